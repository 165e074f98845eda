"""A record comes out as it does alone, however it was printed."""

import base64
import io
import re

import pikepdf
import pytest

from tests.board.exports.mail_merge.merging import assert_as_alone, invoice, made, picture
from tests.board.exports.templates.support import sample
from tests.board.exports.templates.test_folder import write
from tests.pdfs import text_of
from tympan.board.exports.conversion.filling import Filler
from tympan.board.exports.conversion.groups import MAX_RECORDS
from tympan.board.exports.sources import Source

FOOTER = "<span class=title></span> <span class=pageNumber></span>/<span class=totalPages></span>"
LETTER = """<!doctype html><html lang="{{ language }}"><title>To {{ name }}</title>
<style>
  @page { size: {{ paper }}; @top-right { content: counter(page) " of " counter(pages) } }
  @page :first { margin-top: 50mm }
  body { background: {{ colour }}; counter-reset: part } body > :first-child { color: red }
  h2::before { counter-increment: part; content: counter(part) ". " } h2 { break-before: page }
  a::after { content: " on page " target-counter(attr(href), page) }
</style>
<p id="greeting"></p><a href="#end">The end</a><i style="position: fixed; bottom: 0">{{ name }}</i>
{% for _ in range(parts) %}<h2>Part</h2>{% endfor %}<p id="end">Yours</p>
<script>
  const seen = localStorage.seen = Number(localStorage.seen ?? 0) + 1;
  document.getElementById('greeting').textContent = `Dear ${document.title}, visit ${seen}`;
</script>"""


def encoded(content):
    return base64.b64encode(content).decode()


def groups_for(records, own=(), **options):
    source = Source(template="invoice", data=records, options=options)
    groups = Filler(dict(own)).fill(source).groups
    return {start: len(group.headings) for start, group in groups.items()}


def test_invoices_that_are_printed_together_look_as_they_do_alone(ada):
    records = [
        invoice("A-1", 22),
        invoice("</title> &  2", 1, language="nb", seller="counter(page) } </style>"),
        invoice("", 1, notes="", payment={}, charges=[{"description": "Off", "amount": -9999}]),
    ]
    assert groups_for(records) == {0: 3}
    joined = assert_as_alone(ada, "invoice", records)
    numbers = re.findall(r"(?:Page|Side) (\d) (?:of|av) (\d)", text_of(joined))
    assert numbers == [("1", "2"), ("2", "2"), ("1", "1"), ("1", "1")]
    # Had the page been printed again record by record, each would have brought its own fonts.
    assert len(joined) < 1.8 * len(made(ada, "invoice", records[0]).content)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"paper": "A5", "landscape": True, "margin": "13mm", "scale": 0.8, "media": "screen"},
        {"footer_html": FOOTER, "header_from": 2},
    ],
)
def test_so_do_they_with_logos_and_with_options(ada, options):
    assets = {"a.png": encoded(picture()), "b.jpg": encoded(picture("JPEG", (90, 90)))}
    logos = ("a.png", "", "b.jpg", "a.png")
    sizes = (13, 45, 1, 12)
    records = [invoice(f"N{n}", n, logo=logo) for n, logo in zip(sizes, logos, strict=True)]
    assert_as_alone(ada, "invoice", records, options, assets=assets)


@pytest.mark.slow
def test_so_do_they_in_the_full_browser(serve):
    ada = serve("real", chromium="chromium").user()
    assert_as_alone(ada, "invoice", [invoice("A", 30), invoice("B")])


@pytest.mark.slow
def test_a_template_with_scripts_ids_and_page_rules_looks_as_it_does_alone(serve, tmp_path):
    folder = write(tmp_path / "templates", {"letter.html": LETTER})
    ada = serve("real", templates_dir=folder).user()
    records = [
        {"name": "Bo", "language": "sv", "paper": "A5", "colour": "ivory", "parts": 2},
        {"name": "Cy", "language": "cy", "paper": "A6 landscape", "colour": "azure", "parts": 1},
    ]
    text = text_of(assert_as_alone(ada, "letter", records))
    assert re.findall(r"Dear To (\w+), visit (\d)", text) == [("Bo", "1"), ("Cy", "1")]
    assert re.findall(r"on page (\d)", text) == ["3", "2"]
    assert_as_alone(ada, "cv", [sample("cv.json"), {"basics": {"name": "Bo"}}])


def test_only_the_built_in_invoice_is_grouped_and_only_if_no_option_counts_pages():
    records = [invoice(f"N{n}", 1) for n in range(MAX_RECORDS + 2)]
    assert groups_for(records) == {0: MAX_RECORDS, MAX_RECORDS: 2}
    two = records[:2]
    assert groups_for(two, pdfua=True, paper="A5") == groups_for(two, separate=True) == {0: 2}
    for options in (
        {"page_ranges": "1"},
        {"header_html": FOOTER},
        {"paper": "80mmxauto"},
        {"fit_width": True},
        {"wait_expression": "true"},
        {"pdfua": True, "separate": True},
    ):
        assert groups_for(two, **options) == {}
    page = Filler({}).fill(Source(template="invoice", data=two[0])).document.files["index.html"]
    assert groups_for(two, {"invoice.html": {"index.html": page}}) == {}


def test_a_print_file_holds_a_picture_once(ada):
    records = [invoice(name, logo="a.png") for name in "AB"]
    source = {"assets": {"a.png": encoded(picture())}, "options": {"page_ranges": "1"}}
    with pikepdf.open(io.BytesIO(made(ada, "invoice", records, **source).content)) as pdf:
        shown = [image.objgen for page in pdf.pages for image in page.Resources.XObject.values()]
    assert len(shown) == 2
    assert len(set(shown)) == 1
