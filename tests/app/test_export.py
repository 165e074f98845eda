"""The export page, from files or pasted text to a download."""

import io
import os
import zipfile
from typing import get_args

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.app.exporting import choose, paste, saved, submit
from tests.app.visitors import MARKUP, barriers, drop, requests_to
from tests.servers import ASYNC, STUCK, until
from tympan.board.exports.formats import APPLIES_TO
from tympan.board.exports.options import Options
from tympan.supervisor.office.messages import NoticeCode

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
# DevTools does not show the body of a request that holds files.
NOTE_UPLOADS = """() => {
  const send = fetch;
  window.uploads = [];
  window.fetch = (address, options) => {
    const files = options.body instanceof FormData && options.body.getAll("files");
    if (files) uploads.push(files.map(({name}) => name));
    return send(address, options);
  };
}"""
FINISHING = {"pdfa", "pdfua", "factur_x", "finish", "separate", "record_name"}
FORMATS = {
    "html": [
        "<style>\n* { margin: 0 }\n</style>\n<h1>Sale</h1>",
        "Dear Ada,\n<p>Hello\n\n    <p>Bye",
        "Dear Ada,<br>\nhello",
        "<div><pre>\n# root\n- a\n\n```\n</pre>\n- Bob\n</div>",
        "<!-- a -->\n<!-- b -->\n<!DOCTYPE html>\n# 1",
        "<script>\nconst a = `b`;\n\n- 1\n</script>",
        '<img src="a_b_.png" alt="**">',
    ],
    "markdown": [
        "Only words.",
        "<https://example.com> is ours.",
        '<p align="center"><img src="a.png"></p>\n\nSome **bold** words',
        "<div>\n\n## Inside\n\n</div>",
        "<!-- a -->\nTitle\n=====",
        "<b>Note</b>: one.\n\nTwo.",
        "<h1>Steps</h1>\n\n1. One\n2. Two",
        "Write:\n\n```html\n<div><script>\n```",
        "Use `<div>` or `<style>` here.",
    ],
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def download(page, name):
    """The pages of the PDF that is offered under that name."""
    return PdfReader(io.BytesIO(saved(page, name))).pages


def test_a_dropped_folder_becomes_a_download(visit, server, ada, tmp_path):
    files = {
        "index.html": '<h1>Front</h1><img src="/img/logo.svg"><img src=".git/HEAD">'
        '<iframe src="about.html"></iframe><link rel=stylesheet href=".theme/a.css">'
        '<a href=".theme/linked.svg"></a><img src=".theme/gone.svg">',
        "about.html": '<h1>About</h1><img src="img/logo.svg">',
        "notes/plan.md": "# Plan\n\n![](../img/logo.svg) ![](../.theme/b%20c.svg)"
        " `'../.theme/linked.svg'`",
        "img/logo.svg": LOGO,
        ".git/HEAD": "main",
        ".theme/a.css": "h1 { background: url('b c.svg') }",
        ".theme/b c.svg": LOGO,
        ".theme/linked.svg": LOGO,
        ".DS_Store": "",
    }
    folder = write(tmp_path / "Årsrapport", files)
    page = visit(server, "export", ada)
    downloads = []
    page.on("download", lambda started: downloads.append(started))
    drop(page, folder)
    expect(page.locator(".export-chosen")).to_contain_text("4 files")
    page.get_by_label("Paper").select_option("A5")
    page.get_by_label("Orientation").select_option(label="Landscape")
    page.get_by_label("Page numbers").check()
    page.evaluate(NOTE_UPLOADS)
    submit(page)

    expect(page.locator(".pdf-warnings p:has-text('are hidden') + ul")).to_have_text(".git/HEAD")
    expect(page.locator(".pdf-warnings p:has-text('not found') + ul")).to_have_text(
        ".theme/gone.svg"
    )
    assert barriers(page) == []
    assert downloads == []
    [sheet] = download(page, "Årsrapport.pdf")
    assert sheet.extract_text().split() == ["Front", "About", "1", "/", "1"]
    assert [sheet.mediabox.width, sheet.mediabox.height] == pytest.approx([595, 420], abs=2)

    for path, name in (("about.html", "about"), ("notes/plan.md", "plan")):
        page.get_by_label("Page to export").select_option(path)
        submit(page)
        assert download(page, f"{name}.pdf")[0].extract_text().startswith(name.title())
        expect(page.locator(".pdf-warnings")).to_have_count(0)

    hidden = [[name for name in names if name[0] == "."] for names in page.evaluate("uploads")]
    assert list(map(sorted, hidden)) == [[".theme/a.css", ".theme/b c.svg"], [], [".theme/b c.svg"]]

    os.utime(folder / "notes/plan.md", (1, 1))
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("Choose it again")


def test_pasted_text_is_exported_reopened_and_deleted(visit, server, ada):
    page = visit(server, "export", ada, locale="nb-NO", width=390, color_scheme="dark")
    paste(page, "# Blåbær\n\n**Fet** tekst ![](borte.png)")
    page.get_by_label("Sider", exact=True).and_(page.locator("input")).fill("3-1")
    submit(page)
    expect(page.get_by_role("alert")).to_have_text("Skriv sidene slik: 1-3, 7.")
    expect(page.locator("[name=page_ranges]")).to_be_focused()
    page.locator("[name=page_ranges]").fill("")
    submit(page)
    assert "Fet tekst" in download(page, "Blåbær.pdf")[0].extract_text()
    expect(page.locator(".pdf-warnings")).to_contain_text("ble ikke funnet")
    first = page.url

    paste(page, '<meta charset="latin1"><title>Brev</title>\n    <p>Kjære *deg*')
    submit(page)
    assert download(page, "Brev.pdf")[0].extract_text() == "Kjære *deg*"
    page.reload()
    expect(page.locator(".pdf h2")).to_have_text("Brev.pdf")
    page.locator(".history-open", has_text="Blåbær.pdf").press("Enter")
    expect(page.locator(".pdf h2")).to_have_text("Blåbær.pdf")
    assert page.url == first
    assert barriers(page) == []

    page.get_by_role("button", name="Slett Blåbær.pdf").click()
    page.get_by_role("dialog").get_by_role("button", name="Slett").click()
    expect(page.locator(".history-label")).to_have_text(["Brev.pdf"])
    expect(page.locator(".pdf")).to_have_count(0)
    assert len(ada.jobs()) == 1


def test_the_guessed_format_is_shown_and_can_be_corrected(visit, server, ada):
    page = visit(server, "export", ada)
    for name, texts in FORMATS.items():
        for text in texts:
            paste(page, text)
            assert (
                page.locator("[name=format] :checked").inner_text().lower() == f"looks like {name}"
            ), text
    paste(page, "Stay *plain*")
    page.get_by_label("Format").select_option("html")
    page.reload()
    submit(page)
    assert download(page, "Stay plain.pdf")[0].extract_text() == "Stay *plain*"


def test_pasted_text_is_kept_for_one_sign_in_only(visit, server, ada, bob):
    def keeps_it(tab):
        return "Secret" in tab.evaluate("JSON.stringify([sessionStorage, localStorage])")

    page = visit(server, "export", ada)
    paste(page, "Secret")
    page.reload()
    expect(page.locator("[name=text]")).to_have_value("Secret")
    page.goto(f"{server.url}/healthz")  # The app does not see the change of account.
    assert page.request.post(f"{server.url}/api/session", data={"token": bob.token}).ok
    page.goto(f"{server.url}/export")
    expect(page.locator("[name=text]")).to_have_value("")
    assert not keeps_it(page)

    other = page.context.new_page()
    other.goto(page.url)
    for tab in (page, other):
        paste(tab, "Secret")
        assert keeps_it(tab)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("User name")).to_be_visible()
    expect(other.get_by_role("dialog", name="You are signed out")).to_be_visible()
    assert [keeps_it(page), keeps_it(other)] == [False, False]


def test_a_message_names_an_option_by_its_label(visit, server, ada):
    page = visit(server, "export", ada, locale="nb-NO")
    paste(page, "![](borte.png)")
    page.locator(".export-more summary").click()
    for name, value, said in [
        ("page_ranges", "9", "ingen av sidene du valgte under «Sider»"),
        ("wait_for", "##", "«Vent på et element» må være en CSS-velger"),
        ("wait_expression", "((", "«Vent til dette JavaScript-uttrykket er sant» må være"),
    ]:
        page.locator(f"[name={name}]").fill(value)
        submit(page)
        expect(page.get_by_role("alert")).to_contain_text(said)
        expect(page.get_by_role("alert")).not_to_contain_text(name)
        page.locator(f"[name={name}]").fill("")
    page.locator("[name=strict_assets]").check()
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text(
        "«Stopp hvis et bilde eller en skrift mangler»"
    )
    other = """async () => {
      const { withLabels } = await import("./static/app/core/option-names.js");
      return `${withLabels("options.scale: wait_for.js and the paper need fit_width or `paper`.")}`;
    }"""
    assert page.evaluate(other) == (
        "«Skala, %»: wait_for.js and the paper need «Krymp til papirets bredde» or «Papir»."
    )


def test_every_option_has_a_control_whose_value_the_server_takes(visit, server, ada):
    page = visit(server, "export", ada, width=320)
    paste(page, "Receipt")
    page.locator(".export-more summary").click()
    # These have the tests of test_finishing.py, test_mail_merge.py and test_pictures.py.
    of_pictures = {name for name, formats in APPLIES_TO.items() if "png" in formats}
    for name in Options.model_fields.keys() - FINISHING - of_pictures - {"format", "quality"}:
        expect(page.locator(f".export-options [name={name}]")).to_be_visible()
    page.get_by_label("Paper").select_option(label="Another roll")
    for name in ("fit_width", "strict"):
        page.locator(f"[name={name}]").check()
    values = {
        "rollWidth": ("5", "76", "The roll must be"),
        "header_from": ("0", "2", "The first page with"),
        "locale": ("German", "de-DE", "Write the language"),
        "timezone": ("Tokyo", "Asia/Tokyo", "Write the time zone"),
        "pixel_ratio": ("99", "2", "The sharpness"),
    }
    for name, (wrong, right, rule) in values.items():
        (control := page.locator(f"[name={name}]")).fill(wrong)
        submit(page)
        expect(page.get_by_role("alert")).to_contain_text(rule)
        expect(control).to_be_focused()
        control.fill(right)
    assert barriers(page) == []
    sent = requests_to(page, "POST", "/api/exports")
    submit(page)
    assert download(page, "Receipt.pdf")[0].mediabox.width == pytest.approx(76 / 25.4 * 72, abs=2)
    options = Options(**sent[0].post_data_json["options"])
    assert (options.paper, options.fit_width, options.strict) == ("76mmxauto", True, True)
    assert (options.header_from, options.locale, options.pixel_ratio) == (2, "de-DE", 2)


@pytest.mark.parametrize(
    ("locale", "words"),
    [
        (
            "en",
            ["file is named a.PNG", "b.js, line 3: ", "Try “Shrink to", "“Stop at any warning”"],
        ),
        ("nb", ["Filen heter a.PNG", "b.js, linje 3: ", "Prøv «Krymp til", "«Stopp ved enhver"]),
    ],
)
def test_each_kind_of_warning_has_its_own_advice(visit, server, locale, words):
    warnings = [
        {"code": "asset_missing", "url": "a.png", "similar": "a.PNG"},
        {"code": "asset_missing", "url": "gone.png"},
        {"code": "asset_blocked", "url": "https://a.example/a.woff", "cause": "cors"},
        {"code": "asset_blocked", "url": "https://b.example/b.woff"},
        {"code": "asset_blocked", "url": "wss://b.example/", "cause": "websocket"},
        {"code": "asset_missing", "url": "https://b.example/gone.png"},
        *({"code": code} for code in get_args(NoticeCode) if code != "print_differs"),
        {"code": "script_error", "url": "b.js", "line": 3, "message": f"wait_for {MARKUP}"},
        {"code": "page_unsettled"},
        {"code": "content_cut"},
        {"code": "print_differs", "message": "header_from is past the end."},
    ]
    page = visit(server, locale=locale)
    expect(page.locator(".door")).to_be_visible()
    page.evaluate(
        """async (problem) => {
          const { explain } = await import("./static/app/core/problems.js");
          const { warningList } = await import("./static/app/core/warnings.js");
          document.body.replaceChildren(explain(problem), warningList(problem.warnings));
        }""",
        {
            "code": "pdf_render_failed",
            "reason": "warnings",
            "warnings": [{"url": "", "message": "In English."} | each for each in warnings],
        },
    )
    assert len(set(page.locator(".pdf-warnings p").all_text_contents())) == len(warnings)
    for part in (*words, f"wait_for {MARKUP}", "is past the end."):
        expect(page.locator("body")).to_contain_text(part)
    expect(page.locator("body")).not_to_contain_text("header_from")


def test_the_servers_own_warnings_get_their_advice(visit, server, ada, tmp_path):
    wide = '<p style="white-space: nowrap; width: 9000px; text-align: right">Far</p>'
    files = {
        "index.html": f'<img src="/Logo.svg">{wide}\n<script>lost()</script>',
        "logo.svg": LOGO,
    }
    page = visit(server, "export", ada)
    drop(page, write(tmp_path, files))
    expect(page.locator(".export-chosen")).to_be_visible()
    page.locator(".export-more summary").click()
    page.get_by_label("Stop at any warning").check()
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("“Stop at any warning” is ticked")
    expect(page.locator(".pdf-warnings")).to_contain_text("The file is named logo.svg")
    page.get_by_label("Stop at any warning").uncheck()
    submit(page)
    warnings = page.locator(".pdf .pdf-warnings li")
    expect(warnings.filter(has_text="lost")).to_have_text(
        "index.html, line 2: ReferenceError: lost is not defined"
    )
    expect(warnings.filter(has_text="cut off")).to_contain_text("“Shrink to fit the width”")


def test_the_sample_a_zip_and_wrong_files(visit, server, ada):
    page = visit(server, "export", ada)
    page.get_by_role("button", name="Try a sample").click()
    assert "This page was HTML" in download(page, "Sample.pdf")[0].extract_text()

    sent = requests_to(page, "POST", "/api/exports")
    for name, said in (("a.PDF", "a PDF already"), (f"{MARKUP}.exe", f"{MARKUP}.exe” cannot")):
        choose(page, name, b"x")
        expect(page.get_by_role("alert")).to_contain_text(said)
    assert sent == []

    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("site/index.md", "Packed")
    choose(page, "site.zip", archive.getvalue())
    submit(page)
    assert download(page, "site.pdf")[0].extract_text() == "Packed"

    choose(page, f"{MARKUP}.html", b"<p>Named")
    submit(page)
    for place in (".export-chosen", ".pdf h2", ".history li:first-child"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)


@pytest.mark.slow
def test_a_missing_picture_is_added_to_its_page(visit, server, ada, tmp_path):
    write(tmp_path, {"page.html": '<p>Hi <img src="img/logo.svg">', "img/logo.svg": LOGO})
    page = visit(server, "export", ada)
    drop(page, tmp_path / "page.html")
    expect(page.locator(".export-chosen")).to_be_visible()
    submit(page)
    expect(page.locator(".pdf-warnings li")).to_have_text(["img/logo.svg"])
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(tmp_path / "img")
    expect(page.locator(".export-chosen")).to_contain_text("2 files")
    submit(page)
    expect(page.locator(".history-label")).to_have_text(["page.pdf", "page.pdf1 warning"])
    expect(page.locator(".pdf-warnings")).to_have_count(0)


def test_a_running_export_is_cancelled(visit, server, ada):
    page = visit(server, "export", ada)
    paste(page, STUCK)
    submit(page)
    expect(page.locator(".export-progress")).to_contain_text("Making stuck.pdf")
    page.get_by_role("button", name="Cancel").press("Enter")
    expect(page.get_by_role("alert")).to_have_text("The export was cancelled.")
    expect(page.locator(".export-result")).to_be_focused()
    assert [job["state"] for job in ada.jobs()] == ["cancelled"]


@pytest.mark.slow
def test_busy_and_timeout_are_sentences_and_nothing_retries(visit, serve):
    server = serve("real", export_timeout=2)
    sentences = {
        "en-GB": ("The server is busy with other exports.", "The export took too long"),
        "nb-NO": ("Serveren er opptatt med andre eksporter.", "Eksporten tok for lang tid"),
    }
    ada, bob = server.user("ada"), server.user("bob")

    def let_bob_go_first(route):
        bob.export(STUCK, headers=ASYNC).raise_for_status()
        route.continue_()

    for locale, (busy, timeout) in sentences.items():
        page = visit(server, "export", ada, locale=locale)
        sent = requests_to(page, "POST", "/api/exports")
        paste(page, STUCK)
        page.locator("[name=paper]").select_option("A5")
        page.route("**/api/exports", let_bob_go_first, times=1)
        page.locator(".export-actions .primary").dblclick()
        expect(page.get_by_role("alert")).to_contain_text(busy)
        until(lambda: bob.gate("export")["active"] == 0)
        expect(page.locator("[name=text]")).to_have_value(STUCK)
        assert len(sent) == 1

        submit(page)
        expect(page.get_by_role("alert")).to_contain_text(timeout)
        expect(page.locator(".history li").first).to_have_attribute("data-state", "failed")
        expect(page.locator("[name=text]")).to_have_value(STUCK)
        expect(page.locator("[name=paper]")).to_have_value("A5")
        assert len(sent) == 2
    assert len(ada.jobs()) == 2
