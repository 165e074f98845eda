"""The export page's choices for the finished PDF: standards, marks and a password."""

import io
import re
import zipfile

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.app.exporting import choose, paste, saved, submit
from tests.app.visitors import MARKUP, barriers
from tests.pdfs import text_of
from tests.servers import ROOT

PASSWORD = " blåbær-7319 "
WITH_VIEWER = "Object.defineProperty(navigator, 'pdfViewerEnabled', {value: true})"
# The first argument of `warn`, as a text or as the name of a constant.
WARNED = re.compile(r'\.warn\(\s*(?:"(\w+)"|(?:\w+\.)?([A-Z_]+))')


def xmp_of(pdf):
    return PdfReader(io.BytesIO(pdf)).root_object["/Metadata"].get_data().decode()


def test_a_password_protects_the_pdf_and_is_kept_nowhere(visit, server, ada):
    page = visit(server, "export", ada)
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("index.md", "Salaries")
    choose(page, "pay.zip", archive.getvalue())
    page.get_by_role("checkbox", name="Protect with a password").check()
    archive_copy = page.get_by_role("checkbox", name="Archive copy")
    expect(archive_copy).to_be_disabled()
    expect(archive_copy).to_have_accessible_description(re.compile("must open without a password"))
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("Choose a password")
    password = page.get_by_label("Password to open it")
    expect(password).to_be_focused()
    password.fill("ø" * 64)
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("127 plain letters at most")
    password.fill(PASSWORD)
    submit(page)

    reader = PdfReader(io.BytesIO(saved(page, "pay.pdf")))
    assert not reader.decrypt(PASSWORD.strip())
    assert reader.decrypt(PASSWORD)
    assert reader.pages[0].extract_text() == "Salaries"
    assert barriers(page) == []
    kept = page.evaluate("JSON.stringify([sessionStorage, localStorage, history.state, location])")
    assert "7319" not in "".join([kept, *addresses, page.content()])

    page.add_init_script(WITH_VIEWER)
    page.reload()
    expect(page.locator(".pdf")).to_contain_text("It has a password, so it cannot be shown here.")
    expect(page.locator("iframe")).to_have_count(0)
    expect(page.locator(".history-label")).to_have_text("pay.pdfPassword")


@pytest.mark.slow
def test_standards_and_marks_are_chosen_in_plain_words(visit, server, ada):
    page = visit(server, "export", ada, locale="nb-NO", width=320, color_scheme="dark")
    paste(page, "Hei")
    for name in ("Arkivkopi", "Universelt utformet", "Legg til et stempel", "vannmerke"):
        page.get_by_role("checkbox", name=name).check()
    expect(page.get_by_role("checkbox", name="Beskytt med passord")).to_be_disabled()
    page.get_by_label("Tekst på stempelet").fill("<b>KOPI")
    submit(page)
    expect(page.get_by_role("alert")).to_have_text("Skriv teksten på vannmerket.")
    page.get_by_label("Tekst på vannmerket").fill("UTKAST")

    picture = "<svg xmlns='http://www.w3.org/2000/svg'><circle r='50'/></svg>"
    letter = (
        f'<html lang="nb"><title>Brev</title><h1>Hei</h1><img src="data:image/svg+xml,{picture}"'
    )
    paste(page, f"{letter}>")
    submit(page)
    refusal = page.locator("[data-code=pdf_nonconforming]")
    expect(refusal).to_contain_text("kan ikke bringes i samsvar")
    expect(refusal).to_contain_text("Brev.pdf cannot be made a PDF/UA-1.")
    expect(refusal.get_by_role("listitem")).to_contain_text(["alt"])
    assert barriers(page) == []

    paste(page, f'{letter} alt="En sirkel">')
    submit(page)
    pdf = saved(page, "Brev.pdf")
    assert {"<b>KOPI", "UTKAST"} <= set(text_of(pdf).split())
    assert re.search(r"pdfaid:part\W+2", xmp_of(pdf))
    assert re.search(r"pdfuaid:part\W+1", xmp_of(pdf))


@pytest.mark.slow
def test_a_cv_is_previewed_as_an_accessible_pdf(visit, server, ada):
    page = visit(server, "cv", ada)
    page.get_by_role("button", name="Try a sample").click()
    page.get_by_label("Accessible").check()
    page.get_by_role("button", name="Preview PDF").click()
    assert re.search(r"pdfuaid:part\W+1", xmp_of(saved(page, "CV – Ingrid Solheim.pdf")))
    page.get_by_label("Accessible").uncheck()
    expect(page.get_by_text("You have made changes since this PDF.")).to_be_visible()


def test_every_warning_of_a_step_has_its_own_advice(visit, server):
    source = "\n".join(path.read_text() for path in (ROOT / "board/exports").rglob("*.py"))
    codes = {
        code or re.search(rf'^{constant} = "(\w+)"', source, re.MULTILINE)[1]
        for code, constant in WARNED.findall(source)
    }
    codes |= set(re.findall(r'\bcode(?:: str = |=)"(\w+_assumed)"', source))
    assert {"standard_lost", "signature_broken", "language_assumed"} <= codes
    page = visit(server)
    expect(page.locator(".door")).to_be_visible()
    advice = page.evaluate(
        """async ([codes, url]) => {
          const { warningList } = await import("./static/app/core/warnings.js");
          const lists = codes.map((code) => warningList([{ code, url, message: "Why." }]));
          document.body.replaceChildren(...lists);
          return lists.map((list) => list.querySelector("p")?.textContent);
        }""",
        [sorted(codes), MARKUP],
    )
    assert [code for code, said in zip(sorted(codes), advice, strict=True) if not said] == []
    expect(page.get_by_role("listitem").last).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
