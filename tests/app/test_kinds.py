"""The cockpit shows a kind of job that only the server knows of."""

import sys

import pytest
from playwright.sync_api import expect

from tests import standin
from tests.app.visitors import barriers
from tests.servers import Server


@pytest.fixture(scope="module")
def toys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toys")
    server = Server(folder, chromium=standin.write_launcher(folder))
    yield server.start([sys.executable, "-m", "tests.toy_kind"])
    server.close()


def submit(client, kind, text):
    with client.socket() as socket:
        return socket.call(f"{kind}.submit", text=text)["id"]


def test_it_shows_in_the_list_the_filter_and_the_drawer(toys, visit):
    ada = toys.user()
    ada.export().raise_for_status()
    job = ada.ended(submit(ada, "shout", "hello"))["id"]
    page = visit(toys, "", ada)
    rows, kind = page.locator(".jobs [data-job-id]"), page.locator("select[name=kind]")
    expect(rows.locator(".jobs-job a")).to_contain_text(["Shout · hello", "Export"])
    expect(kind.locator("option")).to_have_text(
        [
            "All",
            "Export",
            "Screenshot",
            "Office file",
            "PDF tools",
            "Call",
            "Comparison",
            "Month-end run",
            "Shout",
            "Chant",
        ]
    )

    kind.select_option(label="Shout")
    expect(rows).to_have_count(1)
    page.reload()
    expect(kind).to_have_value("shout")
    expect(rows).to_have_attribute("data-job-id", job)

    rows.get_by_role("link").click()
    drawer = page.get_by_role("dialog")
    expect(drawer.locator("h2")).to_have_text("Shout · hello")
    expect(drawer).to_contain_text("Its processes are confirmed gone")
    expect(drawer.get_by_role("link")).to_have_text(["loud.md"])
    with page.expect_download() as saved:
        drawer.get_by_role("link").click()
    assert saved.value.path().read_bytes() == b"HELLO"
    assert barriers(page) == []


def test_its_slot_and_its_title_are_shown_in_the_other_language_too(toys, visit):
    bea = toys.user("bea")
    job = submit(bea, "call", "wait")
    page = visit(toys, f"?job={job}", bea, locale="nb-NO")
    expect(page.locator('[data-gate="export"] [data-phase="shouting"]')).to_contain_text("Arbeider")
    drawer = page.get_by_role("dialog")
    expect(drawer.locator("h2")).to_have_text("Kall · wait")
    bea.post(f"/api/jobs/{job}/cancel").raise_for_status()
    expect(drawer).to_contain_text("Det er bekreftet at prosessene er borte")
    expect(drawer).not_to_contain_text("nettleser")


def test_a_job_whose_kind_is_gone_goes_by_its_name(toys, visit):
    cleo = toys.user("cleo")
    job = cleo.ended(submit(cleo, "shout", "hello"))["id"]
    toys.sql("UPDATE jobs SET kind = 'whisper' WHERE id = ?", job)
    page = visit(toys, f"?job={job}", cleo)
    expect(page.get_by_role("dialog").locator("h2")).to_have_text("whisper · hello")
