"""The recognition task, in a real confined child. It needs the `ocr` extra, and fails without."""

import io
import struct
import zlib
from contextlib import asynccontextmanager, closing
from dataclasses import asdict
from decimal import Decimal
from importlib import import_module

import pikepdf
import pytest
from PIL import Image, ImageOps
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.samples import OWN
from tests.supervisor.tasks.bench import Bench
from tympan.supervisor.parser.auto.scan import pages_from, read_scanned
from tympan.supervisor.recognition.messages import MOST_PAGES, RECOGNISE
from tympan.supervisor.tasks.messages import Payload

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

INBOX = OWN / "month" / "inbox"
EXIF_ORIENTATION, MIRRORED_AND_TURNED = 0x0112, 5
ROWS = [
    ("Description", "Qty", "Price", "Amount"),
    ("Hex bolt, zinc plated", "20", "2.50", "50.00"),
    ("Torque wrench", "1", "1,040.00", "1,040.00"),
    ("Sample pack", "3", "0.00", "0.00"),
    ("Returned pallet", "-1", "12.00", "-12.00"),
]
SUMS = [("", "", "Subtotal", "1,078.00"), ("", "", "VAT 20%", "215.60")]
SUMS += [("", "", "Total EUR", "1,293.60")]
TRUE = [tuple(Decimal(cell.replace(",", "")) for cell in row[1:]) for row in ROWS[1:]]


def write_page(canvas, rows, font="Helvetica"):
    """With a dark band behind the headings, and rules close to the figures."""
    canvas.setFont(font, 10)
    for at, text in enumerate(["Fjord Fittings Ltd", "Invoice no. 2041", "Date: 3 November 2026"]):
        canvas.drawString(60, 780 - 16 * at, text)
    canvas.rect(55, 694, 485, 18, fill=True)
    for at, (name, *cells) in enumerate(rows):
        canvas.setFillGray(0 if at else 1)
        canvas.drawString(60, 700 - 18 * at, name)
        for x, cell in zip((330, 430, 535), cells, strict=True):
            canvas.drawRightString(x, 700 - 18 * at, cell)
            canvas.line(x + 3, 712 - 18 * at, x + 3, 694 - 18 * at)
    canvas.drawString(60, 480, "Please pay within thirty days of the date above.")


def invoice_pdf(*pages, font="Helvetica", stamp=None):
    canvas = Canvas(file := io.BytesIO(), invariant=True)
    for rows in pages or [ROWS + SUMS]:
        write_page(canvas, rows, font)
        if stamp:
            canvas.rotate(25)
            canvas.setFont("Helvetica-Bold", 40)
            canvas.drawString(300, 150, stamp)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


@pytest.fixture
def scans():
    return import_module("scripts.simulated_scans")


@asynccontextmanager
async def recognising(tmp_path, **limits):
    with closing(Bench(tmp_path / "witnesses")) as bench:

        async def recognise(scan, previews=False):
            async with bench.launch(kill_after=60) as child:
                assert all(layer.active for layer in child.layers if "landlock" not in layer.name)
                return await child.call(Payload({"previews": previews}, {"scan": scan}))

        async with bench.hosting(real=True, **asdict(RECOGNISE) | limits):
            assert [process.num_threads() for process in bench.processes()] == [1]
            yield recognise


def invoice_in(reply):
    assert isinstance(reply, Payload), reply
    return read_scanned(pages_from(reply.files["words.json"]))


def figures(reply):
    return [(line.qty, line.unit_price, line.amount) for line in invoice_in(reply).lines]


@pytest.mark.parametrize("name", ["19-photo.jpg", "20-scan.pdf"])
async def test_the_months_photo_and_scan_are_read(tmp_path, name):
    async with recognising(tmp_path) as recognise:
        reply = await recognise((INBOX / name).read_bytes())
    invoice = invoice_in(reply)
    assert [(line.sku, line.qty, line.amount) for line in invoice.lines] == [("SF-5", 60, 192)]
    assert invoice.header.number.value == "E-45"
    assert invoice.totals.amount_due.value == Decimal("230.40")
    assert list(reply.files) == ["words.json"]


@pytest.mark.parametrize("kind", ["150dpi", "300dpi", "photo"])
async def test_a_worn_copy_is_read(tmp_path, scans, kind):
    async with recognising(tmp_path) as recognise:
        assert figures(await recognise(scans.simulate(kind, invoice_pdf(), 1))) == TRUE


async def test_typewritten_text_keeps_its_phrases(tmp_path, scans):
    async with recognising(tmp_path) as recognise:
        reply = await recognise(scans.simulate("200dpi", invoice_pdf(font="Courier"), 1))
    assert figures(reply) == TRUE
    assert invoice_in(reply).totals.tax_check == "passed"


async def test_a_decimal_point_as_pale_as_the_dust_is_kept(tmp_path, scans):
    np, cv2 = import_module("numpy"), import_module("cv2")
    [drawn] = scans.drawn(invoice_pdf(font="Times-Roman"), dpi=150)
    faded = 110 + 0.53 * np.asarray(drawn, np.float32)
    dust = 300 * (np.random.default_rng(1).random(faded.shape) < 0.002)
    dust[:600] = 0  # None falls on the table, where it would be a fault of its own.
    page = cv2.GaussianBlur(faded - dust, (0, 0), 0.7).clip(0, 255).astype(np.uint8)
    async with recognising(tmp_path) as recognise:
        assert figures(await recognise(scans.saved([Image.fromarray(page)], "PNG"))) == TRUE


@pytest.mark.parametrize("seed", [1, 2])
async def test_a_fax_of_two_pages_is_one_invoice(tmp_path, scans, seed):
    fax = scans.simulate("fax", invoice_pdf(ROWS[:3], [ROWS[0], *ROWS[3:], *SUMS]), seed)
    async with recognising(tmp_path) as recognise:
        reply = await recognise(fax)
    assert figures(reply) == TRUE
    assert [line.cite.page for line in invoice_in(reply).lines] == [1, 1, 2, 2]


@pytest.mark.parametrize("angle", [85, 180, 275])
async def test_a_turned_page_is_set_upright_and_its_boxes_fit_the_preview(tmp_path, scans, angle):
    turned = scans.drawn(invoice_pdf())[0].rotate(angle, Image.BICUBIC, expand=True, fillcolor=255)
    async with recognising(tmp_path) as recognise:
        reply = await recognise(scans.saved([turned], "PNG"), previews=True)
    assert figures(reply) == TRUE
    [page] = pages_from(reply.files["words.json"])
    preview = Image.open(io.BytesIO(reply.files["page-1.png"]))
    assert preview.size == pytest.approx((1.5 * page.width, 1.5 * page.height), abs=1)
    word = next(word for word in page.words if word.text == "thirty")
    around = [
        round(1.5 * x) for x in (word.left - 1, word.top - 3, word.right + 1, word.bottom + 3)
    ]
    ink = preview.crop(around).point(lambda level: level < 150).getbbox()
    assert ink == pytest.approx((2, 5, around[2] - around[0] - 2, around[3] - around[1] - 5), abs=3)


def with_exif(page, saved):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = MIRRORED_AND_TURNED
    return saved([page.transpose(Image.Transpose.TRANSPOSE)], "JPEG", exif=exif)


def as_alpha(page, saved):
    ink = Image.new("RGBA", page.size)
    ink.putalpha(ImageOps.invert(page))
    return saved([ink], "PNG")


def in_16_bits(page, saved):
    return saved([page.convert("I").point(lambda v: v * 200 + 9000).convert("I;16")], "PNG")


ENCODINGS = {
    "exif": with_exif,
    "alpha": as_alpha,
    "16 bits": in_16_bits,
    "cmyk": lambda page, saved: saved([page.convert("CMYK")], "JPEG"),
    "tall pixels": lambda page, saved: saved(
        [page.resize((page.width, page.height // 2))], "TIFF", dpi=(200, 100)
    ),
    "largest": lambda page, saved: saved([page.resize((6700, 9500)).convert("RGB")], "PNG"),
}


@pytest.mark.parametrize("name", ENCODINGS)
async def test_however_a_picture_is_stored_it_is_read(tmp_path, scans, name):
    picture = ENCODINGS[name](scans.drawn(invoice_pdf())[0], scans.saved)
    async with recognising(tmp_path) as recognise:
        assert figures(await recognise(picture)) == TRUE


async def test_a_scanners_own_text_is_not_read(tmp_path, scans):
    canvas = Canvas(file := io.BytesIO())
    canvas.drawImage(ImageReader(scans.drawn(invoice_pdf())[0]), 0, 0, 595, 842)
    hidden = canvas.beginText(60, 700)
    hidden.setTextRenderMode(3)
    hidden.textLines("Description Qty Price Amount\nHex bolt 9 9.00 81.00\nTotal EUR 81.00")
    canvas.drawText(hidden)
    canvas.save()
    async with recognising(tmp_path) as recognise:
        reply = await recognise(file.getvalue())
    assert figures(reply) == TRUE
    assert b"81.00" not in reply.files["words.json"]


async def test_a_slanted_stamp_counts_and_breaks_no_row(tmp_path, scans):
    async with recognising(tmp_path) as recognise:
        reply = await recognise(scans.simulate("200dpi", invoice_pdf(stamp="CANCELLED"), 1))
    assert figures(reply) == TRUE
    assert invoice_in(reply).header.type.value == "other"


def png_of(width, height):
    """Its header alone gives that size, so decoding it would end in another refusal."""
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (header, b"IDAT" + zlib.compress(b"\0" * 99), b"IEND")
    )


def pdf_of(pages=1, side=595, pixels=None):
    pdf = pikepdf.new()
    for _ in range(pages):
        page = pdf.add_blank_page(page_size=(side, side))
    if pixels:
        name, shape = pikepdf.Name, {"Width": pixels, "Height": pixels, "BitsPerComponent": 1}
        image = pdf.make_stream(b"\0", Subtype=name.Image, ColorSpace=name.DeviceGray, **shape)
        page.Contents = pdf.make_stream(f"{page.add_resource(image, name.XObject)} Do".encode())
    pdf.save(file := io.BytesIO())
    return file.getvalue()


async def test_what_is_too_large_or_broken_is_refused_by_name(tmp_path, scans):
    dot, photo = Image.new("1", (8, 8)), (INBOX / "19-photo.jpg").read_bytes()
    over = [
        ("picture_too_large", png_of(40_000, 25_000)),
        ("picture_too_large", pdf_of(pixels=32_000)),
        ("picture_too_large", scans.saved([dot, dot.resize((9000, 9000))], "TIFF")),
        ("too_many_scanned_pages", scans.saved([dot] * 2000, "TIFF")),
        ("too_many_scanned_pages", pdf_of(pages=MOST_PAGES + 1)),
        ("page_too_large", pdf_of(side=14_400)),
    ]
    unsupported = [
        ("damaged_picture", photo[: len(photo) // 2]),
        ("damaged_pdf", pdf_of()[:-50]),
        ("not_a_picture", scans.saved([dot], "GIF")),
        ("no_text_recognised", scans.saved([dot], "PNG")),
        ("no_text_recognised", scans.saved([Image.new("L", (60_000, 1), 255)], "PNG")),
        ("no_text_recognised", pdf_of()),
    ]
    async with recognising(tmp_path) as recognise:
        for code, cases in ("limit_exceeded", over), ("invoice_unsupported", unsupported):
            for reason, scan in cases:
                reply = await recognise(scan)
                assert (reply.code, reply.extra["reason"]) == (code, reason)


def test_it_gives_up_by_itself_when_its_time_is_over(monkeypatch):
    task = import_module(RECOGNISE.family)
    monkeypatch.setattr(task, "WORKING_SECONDS", -1)
    reply = task.run(Payload({"previews": False}, {"scan": (INBOX / "19-photo.jpg").read_bytes()}))
    assert (reply.code, reply.extra["reason"]) == ("limit_exceeded", "too_much_to_recognise")
