"""English and Bokmål."""

import pytest
from playwright.sync_api import expect

from tests.app.visitors import barriers
from tests.servers import ROOT
from tympan.board.problems import Problem

APP = ROOT / "static" / "app"
ONLY_FOR_PROGRAMS = {"method_not_allowed", "cursor_expired", "idempotency_mismatch"}


@pytest.mark.parametrize(
    ("locale", "language"),
    [("nb-NO", "nb"), ("no", "nb"), ("nn", "nb"), ("en-GB", "en"), ("de", "en")],
)
def test_the_language_is_the_browsers(server, visit, locale, language):
    page = visit(server, locale=locale)
    expect(page.get_by_role("heading")).to_have_text({"nb": "Logg inn", "en": "Sign in"}[language])
    expect(page.locator("html")).to_have_attribute("lang", language)


def test_a_switch_loses_nothing_and_is_remembered(server, ada, visit):
    page = visit(server, "account", ada, width=390)
    page.get_by_label("What is it for?").fill("kept")
    page.get_by_role("navigation").get_by_role("link", name="Export").click()
    expect(page).to_have_title("Export · Tympan")
    page.get_by_label("Language", exact=True).first.select_option("nb")
    page.get_by_role("link", name="Konto").click()
    expect(page.get_by_label("Hva skal den brukes til?")).to_have_value("kept")
    expect(page.get_by_placeholder("F.eks. fakturering")).to_be_visible()
    page.reload()
    expect(page).to_have_title("Konto · Tympan")
    assert barriers(page) == []
    assert page.get_by_role("banner").bounding_box()["height"] < 100, "more than two rows"


def test_every_text_is_in_both_languages(server, visit):
    opening = "export function texts(table) {"
    source = (APP / "core" / "language.js").read_text()
    recording = source.replace(opening, f"{opening} (window.tables ??= []).push(table);")
    page = visit(server)
    page.route(
        "**/language.js",
        lambda route: route.fulfill(body=recording, content_type="text/javascript"),
    )
    page.reload()
    calls = {
        path.relative_to(ROOT).as_posix(): path.read_text().count("= texts(")
        for path in APP.rglob("*.js")
    }
    tables, lacking = page.evaluate(
        """async (modules) => {
          await Promise.all(modules.map((path) => import(`./${path}`)));
          const isText = (text) => text && ["function", "string"].includes(typeof text);
          const isWhole = (pair) => Array.isArray(pair) && pair.length === 2 && pair.every(isText);
          const lacking = tables.flatMap(Object.entries).filter(([, pair]) => !isWhole(pair));
          return [tables.length, lacking.map(([key]) => key)];
        }""",
        [path for path, count in calls.items() if count],
    )
    assert tables >= sum(calls.values()) > 0
    assert lacking == []


def test_every_error_that_a_person_can_meet_has_its_own_sentence(server, visit):
    codes = sorted(Problem.by_code.keys() - ONLY_FOR_PROGRAMS)
    for locale in ("en", "nb"):
        sentences = visit(server, locale=locale).evaluate(
            """async (codes) => {
              const { sentence } = await import("./static/app/core/problems.js");
              return codes.map((code) => `${sentence({ code })}`);
            }""",
            codes,
        )
        said = dict(zip(codes, sentences, strict=True))
        assert [code for code in codes if sentences.count(said[code]) > 1] == []
