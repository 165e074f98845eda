"""PDFs of each kind that the strict profile accepts or excludes, all with the same text."""

import io
import zlib

import pypdf
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.pairs import HELVETICA, assemble, stream, text_pdf
from tests.supervisor.parser.outcomes import CONTENT, INVOICE, TEXT
from tympan.supervisor.parser.messages import KIB, MIB

FLATE = "/Filter /FlateDecode"
DEFLATED = zlib.compress(CONTENT)
START = b"BT /F1 10 Tf 12 TL 50 800 Td (INVOICE USD) Tj (SKU QTY UNIT_PRICE) ' "


def plain(data=CONTENT, **parts):
    return assemble([stream(data)], **parts)


def flate(data=DEFLATED, entries=FLATE):
    return assemble([stream(data, entries)])


def with_operators(operators):
    return plain(CONTENT + operators)


def padded(size, data=b""):
    """A compressed stream that expands to exactly `size` bytes."""
    return stream(zlib.compress(data.ljust(size)), FLATE)


def reportlab(font="Helvetica", *, also=lambda canvas: None, compress=False, **options):
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pageCompression=compress, **options)
    canvas.setFont(font, 11)
    for number, line in enumerate(TEXT):
        canvas.drawString(50, 800 - 16 * number, line)
    also(canvas)
    canvas.save()
    return buffer.getvalue()


def rewritten(pdf, change, **options):
    writer, buffer = pypdf.PdfWriter(io.BytesIO(pdf), **options), io.BytesIO()
    change(writer)
    writer.write(buffer)
    return buffer.getvalue()


def draw_picture(canvas):
    canvas.drawImage(ImageReader(Image.new("RGB", (2, 2))), 0, 0)


ACCEPTED = {
    "plain": plain(),
    "flate": flate(),
    "predictor 1": flate(entries=f"{FLATE} /DecodeParms << /Predictor 1 >>"),
    "reportlab": reportlab(),
    "reportlab in Times": reportlab("Times-BoldItalic"),
    "reportlab with a frame": reportlab("Courier", also=lambda c: c.roundRect(9, 9, 99, 99, 5)),
    "compressed by pypdf": rewritten(reportlab(), lambda w: w.pages[0].compress_content_streams()),
    "harmless entries": plain(
        catalog="/PageMode /UseNone /Names << >> /OpenAction [6 0 R /Fit]",
        page="/Rotate 0 /Trans << >> /Annots []",
        resources="/ProcSet [/PDF /Text /ImageB] /XObject << >>",
        trailer="/Info 4 0 R",
        extra=["<< /Title (/JavaScript /XObject) >>"],
    ),
    "a font named like an action": plain(CONTENT.replace(b"/F1", b"/AA")).replace(b"/F1", b"/AA"),
    "MacRoman": plain(font=HELVETICA.replace("WinAnsi", "MacRoman")),
    "Standard": plain(font=HELVETICA.replace("WinAnsi", "Standard")),
    "quotes": plain(START + b"(PEN-01 3 1.50) ' 0 0 (INK 2 12.00) \" ET"),
    "kerning": plain(START + b"T* [(PE) 20 (N-01) -900 (3) -900 (1.50)] TJ (INK 2 12.00) ' ET"),
    "cells": plain(
        START + b"0 -12 Td (PEN-01) Tj 90 0 Td (3) Tj 90 0 Td (1.50) Tj"
        b" 1 0 0 1 50 700 Tm (INK) Tj 1 0 0 1 150 700 Tm (2 12.00) Tj ET % the end"
    ),
    "a restored render mode": plain(b"q 3 Tr Q " + CONTENT),
    "the largest streams": assemble([padded(2 * MIB, CONTENT), padded(2 * MIB)]),
    "ten pages": text_pdf([TEXT, *[[]] * 9]),
    "a blank line after the end": INVOICE + b"\r\n",
}

UNSUPPORTED = {
    "not_pdf": [b"", b"SKU,QTY,UNIT_PRICE\n"],
    "damaged_pdf": [
        INVOICE[:-30],
        INVOICE + b"9 0 obj\n<< /Type /Page",
        INVOICE.replace(b"3 0 obj", b"7 0 obj"),
        INVOICE.replace(b"/Count 1", b"/Count 2"),
        plain(CONTENT[:-3]),
        with_operators(b"(EXTRA 1 1.00)"),
        with_operators(b"BT (A 1 1.00) (B 1 1.00) Tj ET"),
        with_operators(b"BT (EXTRA 1 1.00) Tx ET"),
        with_operators(b"BT [[(EXTRA 1 1.00)]] TJ ET"),
        with_operators(b"1.2.3 w"),
        with_operators(b"Q"),
    ],
    "encryption": [reportlab(encrypt="secret"), rewritten(INVOICE, lambda w: w.encrypt("", "o"))],
    "xref_stream": [
        b"%PDF-1.5\n1 0 obj\n<< /Size 1 /Type /XRef >>\nendobj\nstartxref\n9\n%%EOF\n",
        plain(extra=[stream(b"", "/Type /ObjStm /N 0 /First 0")]),
    ],
    "no_contents": [plain(page="/Contents null")],
    "content_array": [plain(page="/Contents [4 0 R]")],
    "filter_array": [flate(entries="/Filter [/FlateDecode]"), reportlab(compress=True)],
    "filter": [flate(CONTENT.hex().encode() + b">", "/Filter /ASCIIHexDecode")],
    "predictor": [flate(entries=f"{FLATE} /DecodeParms << /Predictor 12 /Columns 4 >>")],
    "flate_truncated": [flate(DEFLATED[:-4]), flate(DEFLATED[:60]), flate(b"")],
    "flate_tail": [flate(DEFLATED + b"\n"), flate(DEFLATED + DEFLATED)],
    "flate_corrupt": [
        flate(DEFLATED[:-4] + bytes(4)),
        flate(DEFLATED[2:]),
        plain(extra=[stream(b"unused", FLATE)]),
    ],
    "image": [reportlab(also=draw_picture)],
    "inline_image": [with_operators(b"BI /W 1 /H 1 /BPC 8 /CS /G ID x EI")],
    "xobject": [
        plain(resources="/XObject << /X 4 0 R >>", extra=[stream(b"", "/Subtype /Form")]),
        with_operators(b"/Missing Do"),
    ],
    "embedded_font": [
        plain(font=f"{HELVETICA} /FontDescriptor << /FontFile{kind} 4 0 R >>", extra=[stream(b"")])
        for kind in ("", "2", "3")
    ],
    "to_unicode": [plain(font=f"{HELVETICA} /ToUnicode 4 0 R", extra=[stream(b"")])],
    "font": [
        plain(font=HELVETICA.replace(*swap))
        for swap in [("Type1", "TrueType"), ("Helvetica", "Arial"), ("Helvetica", "Symbol")]
    ],
    "font_encoding": [
        plain(font=HELVETICA.replace("/WinAnsiEncoding", encoding))
        for encoding in ("null", "/Identity-H", "<< /Differences [49 /nine] >>")
    ],
    "form": [reportlab(also=lambda canvas: canvas.acroForm.textfield(name="total"))],
    "annotation": [plain(page="/Annots [<< /Subtype /Text /Contents (Pay) >>] /Contents 4 0 R")],
    "attachment": [
        rewritten(INVOICE, lambda writer: writer.add_attachment("a.txt", b"text")),
        flate(entries=f"{FLATE} /F (elsewhere)"),
    ],
    "action": [
        plain(catalog="/Names << /JavaScript << /Names [(a) << /JS (print) >>] >> >>"),
        plain(catalog="/OpenAction << /S /Named /N /Print >>"),
        plain(page="/AA << /O << >> >>"),
        plain(extra=["<< /S /Launch >>"]),
    ],
    "hidden_text": [
        with_operators(b"BT 3 Tr (EXTRA 1 1.00) Tj ET"),
        with_operators(b"7 Tr q Q BT [(EXTRA 1 1.00)] TJ ET"),
        with_operators(b"BT /F1 0 Tf (EXTRA 1 1.00) Tj ET"),
        plain(catalog="/OCProperties << /D << /BaseState /OFF >> >>"),
    ],
    "unaccounted_text": [
        with_operators(b"(EXTRA 1 1.00) Tj"),
        with_operators(b"BT /F2 9 Tf (EXTRA 1 1.00) Tj ET"),
        with_operators(b"BT (A 1 1.00\\nB 1 1.00) Tj ET"),
        plain(extra=[stream(CONTENT, "/PatternType 1 /PaintType 1")]),
    ],
}

OVER_LIMIT = {
    "invoice_too_large": [INVOICE.ljust(2 * MIB + 1)],
    "too_many_pages": [text_pdf([TEXT, *[[]] * 10])],
    "stream_too_large": [assemble([padded(2 * MIB + 1, CONTENT)])],
    "streams_too_large": [assemble([padded(2 * MIB, CONTENT), padded(2 * MIB), padded(1)])],
    "too_much_text": [text_pdf([TEXT, [" " * 128] * KIB])],
}
