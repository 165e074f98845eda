"""What is repaired on the way to PDF/UA, and what is refused."""

import base64
import io
import json

import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.board.exports.finishing.books import all_data, edited
from tests.board.exports.finishing.steps_here import run_steps
from tests.board.exports.finishing.tagged import artifacts, drawn, elements, read_aloud, tagged
from tests.pdfs import picture_of
from tests.servers import refusal
from tympan.board.exports.finishing.pdfua.languages import guess_language
from tympan.board.problems import PdfNonconforming

PDFUA = {"op": "pdfua"}
LABEL = b"pdfuaid:part"
Image.new("RGB", (20, 20), "red").save(_file := io.BytesIO(), "PNG")
RED = _file.getvalue()
RED_URL = f"data:image/png;base64,{base64.b64encode(RED).decode()}"


def letter(canvas):
    canvas.setFontSize(20)
    canvas.drawString(72, 760, "Dear reader")
    canvas.roundRect(60, 600, 400, 140, 5)
    canvas.setFontSize(10)
    text = canvas.beginText(72, 700)
    text.textLines("This is the first\nparagraph of it.\n\n\nAnd this is the last.")
    canvas.drawText(text)
    canvas.linkURL("https://example.com/", (72, 690, 140, 710))


def with_picture(canvas):
    canvas.drawString(72, 700, "Look")
    canvas.drawImage(ImageReader(io.BytesIO(RED)), 72, 600)


def with_form_twice(canvas):
    canvas.beginForm("shared")
    canvas.drawString(72, 700, "Shared")
    canvas.endForm()
    for _ in range(2):
        canvas.doForm("shared")
        canvas.translate(0, -100)


def with_field(canvas):
    canvas.drawString(72, 700, "Agreed")
    canvas.acroForm.checkbox(name="agreed", tooltip="I agree", x=130, y=700)


def with_content(change):
    def rewrite(pdf):
        pdf.pages[0].Contents.write(change(pdf.pages[0].Contents.read_bytes()))

    return edited(tagged(("P", "a1"), ("P", "b1")), rewrite)


def with_annotation(kind):
    def add(pdf):
        pdf.pages[0].Annots = [Dictionary(Subtype=Name(f"/{kind}"), Rect=[72, 690, 140, 710])]

    return edited(tagged(("P", "a1")), add)


def spanning(across=1, down=1):
    return {"A": Dictionary(O=Name.Table, ColSpan=across, RowSpan=down)}


def with_cycle(pdf):
    top = pdf.Root.StructTreeRoot.K
    top.K[0].K = Array([top, *top.K[0].K, 10**9, None, "junk"])


# Each with what a screen reader finds in it afterwards. The slow tests give them to veraPDF.
REPAIRS = {
    "untagged": (
        drawn(letter),
        "P(Dear reader) P(This is the first paragraph of it.) P(And this is the last.) Link(@)",
    ),
    "blank": (drawn(lambda canvas: None), ""),
    "a form drawn twice": (drawn(with_form_twice), "P(<form>) P(<form>)"),
    "a field": (drawn(with_field), "P(Agreed) Form(@)"),
    "a highlight": (with_annotation("Highlight"), "P(a1) Annot(@)"),
    "skipped headings": (
        tagged(("H2", "a1"), ("H5", "b1"), ("H4", "c1"), ("H2", "d1")),
        "H1(a1) H2(b1) H2(c1) H1(d1)",
    ),
    "headings without levels": (
        tagged(("H", "a1"), ("Sect", ("H", "b1"), ("H", "c1"))),
        "H1(a1) Sect(H2(b1) H2(c1))",
    ),
    "lists": (
        tagged(("L", ("Div", ("LI", ("Lbl", "a1"), "b1")), ("P", "c1")), ("LI", "d1")),
        "L(LI(Lbl(a1) LBody(b1)) LI(LBody(P(c1)))) L(LI(LBody(d1)))",
    ),
    "a ragged table": (
        tagged(
            (
                "Table",
                ("THead", ("TR", ("TH", "a1"), ("TH", spanning(down=5), "b1"), ("TH", "c1"))),
                ("TR", ("TD", "d1"), ("TD", spanning(down=2), "e1")),
                ("Caption", "f1"),
                ("TR", ("TD", spanning(across=3), "g1")),
                ("P", "h1"),
            ),
            ("TD", "i1"),
        ),
        "Table(Caption(f1) TBody(TR(TH(a1) TH(b1) TH(c1))) TR(TD(d1) TD(e1) TD()) "
        "TR(TD(g1) TD()) TR(TD(P(h1)) TD() TD())) Div(i1)",
    ),
    "odd roles and entries": (
        tagged(
            ("One", {"Lang": "no such"}, "a1"),
            *(("Note", {"ID": "same"}, "b1"), ("Note", {"ID": "same"}, "c1"), ("Note", "d1")),
            RoleMap=Dictionary(One=Name.Two, Two=Name.One, Note=Name.P),
        ),
        "One(a1) Note(b1) Note(c1) Note(d1)",
    ),
    "a mark that no element has": (
        with_content(lambda content: content.replace(b"MCID 1", b"MCID 7")),
        "P(a1) P(b1)",
    ),
    "marks that do not pair": (
        with_content(lambda content: b"EMC " + content[: content.rindex(b"EMC")]),
        "P(a1) P(b1)",
    ),
    "an artifact in a mark": (
        with_content(
            lambda content: content.replace(b"EMC", b"/Artifact BMC .0000001 0 9 9 re S EMC EMC")
        ),
        "P(a1) P(b1)",
    ),
    "a cycle": (edited(tagged(("P", "a1")), with_cycle), "P(a1)"),
}


def causes_of(content):
    with pytest.raises(PdfNonconforming) as refused:
        run_steps(content, PDFUA)
    return " ".join(refused.value.members["causes"])


def warnings_of(user, response):
    job = user.job(response.raise_for_status().headers["Tympan-Job"])
    return {warning["code"]: warning["message"] for warning in job["details"]["warnings"]}


@pytest.mark.parametrize("name", REPAIRS)
def test_an_upload_is_repaired_and_looks_the_same(name):
    before, expected = REPAIRS[name]
    after = run_steps(before, PDFUA).content
    assert read_aloud(after) == expected
    assert LABEL in all_data(after)
    assert picture_of(after) == picture_of(before)
    assert read_aloud(run_steps(after, PDFUA).content) == expected


def test_what_was_assumed_of_an_untagged_upload_is_said(ada):
    files = {"files": ("To you.pdf", drawn(letter, "More"))}
    finished = ada.post("/api/pdfs", files=files, data={"finish": json.dumps([PDFUA])})
    warnings = warnings_of(ada, finished)
    assert warnings.keys() == {"structure_assumed", "language_assumed"}
    assert "pages 1 and 2" in warnings["structure_assumed"]
    with pikepdf.open(io.BytesIO(finished.content)) as pdf:
        assert (pdf.docinfo.Title, pdf.Root.Lang) == ("To you", "en")
        assert pdf.pages[0].Annots[0].Contents == "https://example.com/"


def test_untagged_pages_of_a_merge_are_read_in_their_place():
    files = [drawn("first"), tagged(("P", "a1")), drawn("x", "y"), tagged(("P", "b1"))]
    merged = run_steps({f"{n}.pdf": it for n, it in enumerate(files)}, {"op": "merge"}, PDFUA)
    assert read_aloud(merged.content) == "P(first) Part(P(a1)) P(x) P(y) Part(P(b1))"
    assert "pages 1, 3 and 4" in merged.warnings[0]["message"]


def without_characters(pdf):
    for font in pdf.pages[0].Resources.Font.values():
        del font["/ToUnicode"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (drawn("Text", with_picture), "A picture on page 2 has no description"),
        (drawn(lambda canvas: canvas.circle(99, 99, 50)), "A picture on page 1"),
        (drawn("Text", font="Helvetica"), "page 1, the font Helvetica is not embedded"),
        (edited(drawn("Text"), without_characters), "Text on page 1 cannot be read aloud"),
        (tagged(("P", "a1"), ("Formula", "x2")), "A formula on page 2 has no description"),
        (with_annotation("Ink"), "An annotation of the kind Ink on page 1"),
    ],
    ids=["picture", "shapes", "font", "characters", "formula", "annotation"],
)
def test_what_cannot_be_repaired_is_named_with_its_page(content, cause):
    assert cause in causes_of(content)


def test_a_label_goes_if_a_merge_makes_it_untrue():
    files = {"a.pdf": run_steps(tagged(("P", "a1")), PDFUA).content, "b.pdf": drawn(with_picture)}
    merged = run_steps(files, {"op": "merge"})
    assert merged.codes == ["standard_lost"]
    assert LABEL not in all_data(merged.content)
    assert "A picture on page 2" in causes_of(merged.content)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Wir danken für den Auftrag und bitten Sie, die Rechnung zu zahlen."),
        ("nb", "Det er ikke noe å betale for varer som blir sendt etter fristen."),
        ("fr", "Nous vous remercions pour la commande et les paiements."),
        ("ja", "請求書をお送りします。"),
        ("und", "PEN-01 3 1.50"),
    ],
)
def test_a_language_is_guessed_only_from_enough_words(language, text):
    assert guess_language(text) == language


def test_a_print_has_all_its_text_in_the_tags_but_for_what_is_in_the_margins(ada):
    page = f"""<html lang="en"><style>
        @page {{ @top-left {{ content: "Margin" }} }} .made::before {{ content: "Made " }}</style>
        <h2>Title</h2><p class="made">here <a href="https://example.com/">and there</a>
        <p style="background: red"><img src="{RED_URL}" alt="Red"><img src="{RED_URL}" alt="">
        <table><tr><th>A<th>B<tr><td><td>b</table>"""
    response = ada.export(page, pdfua=True, footer_html="<p>Footer</p>")
    assert read_aloud(response.content) == (
        "H1(Title) P(Made here Link(and there @)) Figure() Table(TR(TH(A) TH(B)) TR(TD() TD(b)))"
    )
    assert artifacts(response.content) == "MarginFooter"
    assert warnings_of(ada, response) == {}
    with pikepdf.open(io.BytesIO(response.content)) as pdf:
        assert (pdf.docinfo.Title, pdf.pages[0].Annots[0].Contents) == ("Title", "and there")
        assert elements(pdf, "Figure")[0].Alt == "Red"


def test_a_link_is_described_by_its_words_even_if_they_wrap_or_come_from_css(ada):
    page = """<style>#made::after { content: "Made by CSS" }</style>
        <p style="width: 1em"><a href="https://example.com/">Two lines</a>
        <p><a id="made" href="https://example.com/"></a>"""
    with pikepdf.open(io.BytesIO(ada.export(page, pdfua=True).content)) as pdf:
        assert {str(link.Contents) for link in pdf.pages[0].Annots} == {"Two lines", "Made by CSS"}


def test_the_remedy_for_a_picture_without_a_name_is_one_for_html(ada):
    page = '<div role="img" style="height: 99px; background: red"></div>'
    files = [("file", ("index.html", page))]
    [cause] = ada.post("/api/exports", files=files, data={"pdfua": "true"}).json()["causes"]
    assert "page 1 has no description. Give it an alt attribute, or an aria-label" in cause


def test_a_picture_in_a_frame_or_a_button_needs_a_description_too(ada):
    page = '<p>Text</p><iframe src="frame.html"></iframe><input type="image" src="go.png">'
    assets = {"index.html": page, "frame.html": '<img src="in.png">', "in.png": RED, "go.png": RED}
    files = [("file", each) for each in assets.items()]
    causes = ada.post("/api/exports", files=files, data={"pdfua": "true"}).json()["causes"]
    assert all(f"“{name}”" in " ".join(causes) for name in ("in.png", "go.png"))


def test_a_page_is_refused_with_the_name_of_each_picture_that_lacks_a_description(ada):
    page = """<img src="art/logo.png"><p style="filter: blur(1px)">Blurred words</p>
        <svg id="chart" width="99" height="99" style="break-before: page; display: block">
        <rect width="50" height="50"/></svg>"""
    files = [("file", ("index.html", page)), ("assets", ("art/logo.png", RED))]
    response = ada.post("/api/exports", files=files, data={"pdfua": "true"})
    assert refusal(response) == (422, "pdf_nonconforming")
    logo, chart, blurred = response.json()["causes"]
    assert "page 1 has no description: “art/logo.png”" in logo
    assert 'page 2 has no description: “<svg id="chart">”' in chart
    assert "“Blurred words”" in blurred


@pytest.mark.parametrize(("locale", "language"), [({}, "de"), ({"locale": "de-AT"}, "de-AT")])
def test_a_page_without_a_language_gets_that_of_locale_or_else_of_its_words(ada, locale, language):
    response = ada.export("<p>Das ist nicht die Sprache von dem Browser.", pdfua=True, **locale)
    assert ("language_assumed" in warnings_of(ada, response)) == (not locale)
    with pikepdf.open(io.BytesIO(response.content)) as pdf:
        assert pdf.Root.Lang == language
        assert "/Lang" not in elements(pdf, "Document")[0]
