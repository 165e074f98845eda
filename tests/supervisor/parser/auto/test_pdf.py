import base64
import io
import zlib

import pytest
from PIL import Image
from pypdf import PdfWriter

from tympan.supervisor.parser.auto import pdf
from tympan.supervisor.parser.refusal import Refusal

PICTURE = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID C0> EI Q "


def text(words, x=100, y=700, state=""):
    return f"q BT /F 10 Tf {state} {x} {y} Td ({words}) Tj ET Q "


def stream(data, entries=""):
    return f"<< {entries} /Length {len(data)} >>\nstream\n".encode() + data + b"\nendstream"


def document(*pages, entries="", form=None, font="/Subtype /Type1 /BaseFont /Helvetica"):
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 595 842] >>".encode(),
        f"<< /Type /Font {font} >>".encode(),
        stream(
            form or zlib.compress(text("formed").encode()),
            "/Subtype /Form /BBox [0 0 595 842] /Filter /FlateDecode",
        ),
    ]
    resources = "/Font << /F 3 0 R >> /XObject << /X 4 0 R >> /ExtGState << /G << /ca 0 >> >>"
    for page in pages:
        contents = f"/Contents {len(objects) + 2} 0 R /Resources << {resources} >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {contents} {entries} >>".encode())
        objects.append(page if isinstance(page, bytes) else stream(page.encode()))
    data, table = b"%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(data)}\n%%EOF"
    return data + (table + trailer).encode()


def encrypted(data, password=""):
    writer, out = PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(out)
    return out.getvalue()


def read(data):
    return [word.text for page in pdf.read_pages(data) for word in page.words]


@pytest.mark.parametrize(
    "hidden",
    [
        text("999", state="3 Tr"),
        text("999", state="/G gs"),
        text("999", state="1 g"),
        text("999", state="/F 1 Tf"),
        text("999", x=700),
        text("999") + "1 g 90 690 90 30 re f 0 g ",
        "q 0 0 9 9 re W n " + text("999") + "Q ",
        "90 703 m 200 703 l S " + text("999", state="1 g"),
        text("999", y=500, state="1 g"),
        text("999", y=500, state="/G gs"),
    ],
)
def test_text_that_leaves_no_mark_is_not_read(hidden):
    (page,) = pdf.read_pages(document(hidden + text("shown", y=500)))
    assert ([word.text for word in page.words], page.hidden_words) == (["shown"], 1)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("90 690 90 30 re f " + text("white", state="1 g"), ["white"]),
        (text("1.50", state="0.85 g"), ["1.50"]),
        (text("12.50") + text("12.50", x=100.3), ["12.50"]),
        (text("TOTAL DUE", state="3 Tc"), ["TOTAL", "DUE"]),
        (text("1,2") + text("34.00", x=113.9), ["1,234.00"]),
        (text("10.00") + text("20.00", x=125.02), ["10.00", "20.00"]),
        ("BT /F 10 Tf 99 700 Td [(10.00) 50 (20.00)] TJ ET", ["10.00", "20.00"]),
        (text("2024-01-02") + text("Bolt", x=151.14), ["2024-01-02", "Bolt"]),
        (text("1", x=94.44, state="1 g") + text("20.00"), ["20.00"]),
        (text("120.00") + "1 g 90 690 15.6 30 re f", ["20.00"]),
        (text(r"\256ne"), ["fine"]),
        ("/X Do", ["formed"]),
        (text("the body") + "0 1 -1 0 595 0 cm " + text("margin", y=20), ["the", "body"]),
        ("0 1 -1 0 595 0 cm " + text("on side", y=300), ["on", "side"]),
    ],
)
def test_words_are_those_that_a_person_sees(content, words):
    assert read(document(content)) == words


def test_a_word_is_placed_on_the_page_as_displayed():
    content = "0 1 -1 0 595 0 cm " + text("10", y=300)
    (page,) = pdf.read_pages(document(content, entries="/Rotate 90 /CropBox [20 30 595 842]"))
    (word,) = page.words
    assert (page.width, page.height) == (812, 575)
    assert (word.left, word.top, word.right, word.bottom) == pytest.approx(
        (70, 267, 81.12, 277), abs=0.1
    )


def test_a_filled_field_is_read():
    field = "/Annots [<< /Subtype /Widget /FT /Tx /Rect [0 0 595 842] /AP << /N 4 0 R >> >>]"
    assert read(document(text("label", y=800), entries=field)) == ["label", "formed"]


def test_an_empty_password_a_blank_page_and_an_attached_picture_are_no_obstacle():
    assert read(encrypted(document(text("shown"), "", PICTURE))) == ["shown"]


WHOLE = zlib.compress(text("shown").encode())
CUT = document(stream(WHOLE[:-4], "/Filter /FlateDecode"))
REFUSED = [
    ("not_pdf", None, b"SKU,QTY"),
    ("damaged_pdf", None, document(text("shown"))[:-99]),
    ("password", None, encrypted(document(text("shown")), "secret")),
    ("too_many_pages", None, document(*[""] * 101)),
    ("scan", 1, document(PICTURE)),
    ("scan", 1, document(PICTURE + text("recognised", state="3 Tr"))),
    ("hidden_text", 2, document(text("shown"), text("999", state="1 g"))),
    ("no_text", 1, document("")),
    ("damaged_stream", 1, CUT),
    ("damaged_stream", 1, encrypted(CUT)),
    ("damaged_stream", 1, document("/X Do", form=WHOLE[:-4] + bytes(4))),
    (
        "damaged_stream",
        1,
        document(stream(base64.a85encode(WHOLE[:-4]) + b"~>", "/Filter [/A85 /Fl]")),
    ),
    ("stream_too_large", 1, document(stream(zlib.compress(bytes(2**24 + 1)), "/Filter /Fl"))),
    (
        "unmapped_text",
        1,
        document(
            text(r"\0\23\0\44\0\45"),
            font="/Subtype /Type0 /BaseFont /A /Encoding /Identity-H /DescendantFonts "
            "[<< /Type /Font /Subtype /CIDFontType2 /BaseFont /A >>]",
        ),
    ),
]


@pytest.mark.parametrize(("reason", "page", "data"), REFUSED, ids=[case[0] for case in REFUSED])
def test_each_refusal_has_its_reason_and_page(reason, page, data):
    with pytest.raises(Refusal) as caught:
        pdf.read_pages(data)
    extra = caught.value.refused.extra
    assert (extra["reason"], extra.get("page")) == (reason, page)


def test_previews_come_in_order_until_the_budget_is_used():
    data = document(text("one"), "1 0 0 rg 0 0 595 842 re f")
    both = pdf.previews(data, [2, 7, 1], 10**6)
    assert list(both) == ["page-2.png", "page-1.png"]
    red, grey = (Image.open(io.BytesIO(each)) for each in both.values())
    assert (red.getpixel((9, 9)), grey.getextrema()[1]) == ((255, 0, 0), 255)
    assert list(pdf.previews(data, [2, 1], len(both["page-2.png"]))) == ["page-2.png"]
    assert pdf.previews(b"not a PDF", [1], 10**6) == {}
