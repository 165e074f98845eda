import io
import math
import zlib

import pytest
from pypdf import PdfWriter
from pypdf.generic import BooleanObject, DictionaryObject, NameObject, TextStringObject
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from tests.supervisor.parser.auto.test_pdf import document, read, text
from tympan.supervisor.parser.auto import pdf

ROWS = "".join(text(f"Item{y} 4.50", x, y) for y in range(380, 470, 15) for x in (100, 230, 400))


def slanted(words, degrees=30, state="", size=60, x=150, y=350):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix = f"{cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} {x:.2f} {y:.2f}"
    return f"q BT /F {size} Tf 0.6 g {state} {matrix} Tm ({words}) Tj ET Q "


def glyph_by_glyph(words, degrees):
    """From the last letter to the first, and with no glyph for a space."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    starts = [stringWidth(words[:at], "Helvetica", 30) for at in range(len(words))]
    return "".join(
        slanted(letter, degrees, size=30, x=300 + cos * start, y=400 + sin * start)
        for letter, start in reversed([*zip(words, starts, strict=True)])
        if letter != " "
    )


def stamps_of(content, **parts):
    """The stamps over some rows, which must be read as they are without them."""
    (page,) = pdf.read_pages(document(content + ROWS, **parts))
    assert page.words == pdf.read_pages(document(ROWS))[0].words
    return [stamp.text for stamp in page.stamps]


@pytest.mark.parametrize(
    ("content", "stamps"),
    [
        (slanted("CANCELLED"), ["CANCELLED"]),
        (slanted("PRO FORMA", -45, y=600), ["PRO FORMA"]),
        (slanted("DRAFT", 90), ["DRAFT"]),
        (slanted("VOID", state="0.95 g"), ["VOID"]),
        (slanted("VOID", state="1 Tr"), ["VOID"]),
        (slanted("VOID", state="20 Tc"), ["VOID"]),
        (slanted("VOID") + slanted("VOID", x=150.5), ["VOID"]),
        ("".join(slanted("VOID", y=y) for y in (-300, 100, 400)), ["VOID"]),
        *((glyph_by_glyph("PRO FORMA COPY", turn), ["PRO FORMA COPY"]) for turn in (10, 45, 200)),
        (slanted("CANCELLED", 0, "0.9 g", x=110, y=395), ["CANCELLED"]),
        (slanted("PRO FORMA", 0, "1 0 0 rg", size=24, x=200, y=410), ["PRO FORMA"]),
    ],
)
def test_a_stamp_is_read_apart_from_the_rows(content, stamps):
    assert stamps_of(content) == stamps


@pytest.mark.parametrize(
    "hidden",
    [
        *(slanted("VOID", state=state) for state in ("3 Tr", "1 g", "/G gs")),
        slanted("VOID", x=900),
        slanted("VOID") + "1 g 0 0 595 842 re f 0 g ",
    ],
)
def test_a_hidden_stamp_is_not_read_even_under_one_that_shows(hidden):
    assert stamps_of(hidden + slanted("PAID", 35)) == ["PAID"]


def test_a_stamp_has_a_box_around_it():
    (stamp,) = pdf.read_pages(document(slanted("VOID", 90) + ROWS))[0].stamps
    assert stamp.box == pytest.approx((102, 492 - 146.7, 162, 492), abs=0.2)


@pytest.mark.parametrize(
    ("content", "word"),
    [(slanted("INVOICE", 0, y=700), "INVOICE"), (slanted("EUR 99", 0, x=110, y=395), "99")],
)
def test_a_large_title_or_amount_stays_among_the_words(content, word):
    assert word in read(document(content + ROWS))


@pytest.mark.parametrize(
    ("entries", "drawn", "stamps"),
    [
        ("/AP << /N 4 0 R >>", slanted("VOID"), ["VOID"]),
        ("/AP << /N 4 0 R >> /F 2", slanted("VOID"), []),
        ("/AP << /N 4 0 R >> /F 32", slanted("VOID"), []),
        ("/AP << /N 4 0 R >> /Name /Draft", slanted("PAID"), ["PAID"]),
        ("/AP << /N 4 0 R >> /Name /SBVoid", "0 0 9 9 re f", ["Void"]),
        ("/Name /Draft", "", ["Draft"]),
        ("/Name /Draft /F 2", "", []),
    ],
)
def test_a_stamp_annotation(entries, drawn, stamps):
    annotation = f"/Annots [<< /Subtype /Stamp /Rect [0 0 595 842] {entries} >>]"
    assert stamps_of("", entries=annotation, form=zlib.compress(drawn.encode())) == stamps


def form(drawn, held, *, redraw, pictured=True, script=None):
    """A form whose field holds one value, and whose stored picture shows another."""
    blank = io.BytesIO()
    canvas = Canvas(blank)
    canvas.drawString(50, 750, "Quantity")
    canvas.acroForm.textfield(name="quantity", value=drawn, x=150, y=700, height=20)
    canvas.save()
    writer, filled = PdfWriter(clone_from=blank), io.BytesIO()
    field = writer.pages[0]["/Annots"][0].get_object()
    field[NameObject("/V")] = TextStringObject(held)
    writer.root_object["/AcroForm"][NameObject("/NeedAppearances")] = BooleanObject(redraw)
    if not pictured:
        del field["/AP"]
    if script:
        action = {"/S": NameObject("/JavaScript"), "/JS": TextStringObject(script)}
        action = DictionaryObject({NameObject(key): value for key, value in action.items()})
        field[NameObject("/AA")] = DictionaryObject({NameObject(on): action for on in ("/F", "/C")})
        writer.root_object[NameObject("/OpenAction")] = action
    writer.write(filled)
    return filled.getvalue()


@pytest.mark.parametrize(
    ("how", "shown"),
    [
        ({"redraw": True}, "19"),
        ({"redraw": False}, "44"),
        ({"redraw": False, "pictured": False}, "19"),
        ({"redraw": True, "script": "event.value = this.getField('quantity').value = 77;"}, "19"),
    ],
)
def test_a_field_is_read_as_a_viewer_draws_it(how, shown):
    assert read(form("44", "19", **how)) == ["Quantity", shown]


def test_a_preview_shows_the_value_that_was_read():
    def preview(drawn, held):
        return pdf.previews(form(drawn, held, redraw=True), [1], 10**6)["page-1.png"]

    assert preview("44", "19") == preview("19", "19") != preview("44", "44")
