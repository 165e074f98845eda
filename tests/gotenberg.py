"""Requests to the routes under /forms/pdfengines and /forms/pdf, and small PDFs to send them."""

import io
import zipfile

import pikepdf
from PIL import Image

from tests.pdfs import text_of
from tympan.board.exports.gotenberg.form import GotenbergForm


def lettered(*texts, title=None, bookmark=None):
    """A PDF with a page for each text. An empty text needs no font, and so can become a PDF/A."""
    with pikepdf.new() as pdf:
        for text in texts:
            page = pdf.add_blank_page(page_size=(400, 400))
            if text:
                font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
                font = {key: pikepdf.Name(name) for key, name in font.items()}
                page.Resources = pikepdf.Dictionary(Font={"/F": font})
                page.Contents = pdf.make_stream(f"BT /F 12 Tf 150 380 Td ({text}) Tj ET".encode())
        if title:
            pdf.docinfo.Title = title
        if bookmark:
            with pdf.open_outline() as outline:
                outline.root.append(pikepdf.OutlineItem(bookmark, len(texts) - 1))
        pdf.save(file := io.BytesIO())
    return file.getvalue()


def coloured(colour, size):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


SEAL = ("seal.pdf", lettered("seal"))  # Unlike a text, this mark needs no real browser.
XML = ("invoice.xml", b"<invoice/>")
# For each route, the fields and the files of a form that it takes, besides a PDF.
ENGINE_FORMS = {
    "merge": {},
    "split": {"splitMode": "intervals", "splitSpan": "1"},
    "flatten": {},
    "optimize": {},
    "convert": {"pdfa": "PDF/A-2b"},
    "metadata/read": {},
    "metadata/write": {"metadata": '{"Title": "Report"}'},
    "bookmarks/read": {},
    "bookmarks/write": {"bookmarks": '[{"title": "Start", "page": 1}]'},
    "encrypt": {"userPassword": "secret"},
    "embed": {"embeds": XML},
    "watermark": {"watermarkSource": "pdf", "watermark": SEAL},
    "stamp": {"stampSource": "pdf", "stamp": SEAL},
    "rotate": {"rotateAngle": "90"},
    "factur-x": {"facturxXml": XML, "facturxConformanceLevel": "BASIC"},
}
STAGE_FORMS = {
    "pipe": {"stages": '[{"op": "rotate", "angle": 90}]'},
    "merge": {},
    "split": {"every": "1"},
    "select": {"pages": "2,1"},
    "delete": {"pages": "1"},
    "rotate": {"angle": "90"},
    "stamp-text": {"text": "PAID"},
    "stamp-image": {"image": "logo.png", "logo": ("logo.png", coloured("red", (20, 10)))},
    "stamp-pdf": {"source": "seal.pdf", "seal": SEAL},
    "set-metadata": {"title": "Report"},
    "set-bookmarks": {"bookmarks": '[{"title": "Start", "pageNumber": 1}]'},
    "flatten-form": {},
    "attach": {"file": "invoice.xml", "invoice": XML},
    "optimize": {},
    "encrypt": {"userPassword": "secret"},
    "remediate": {"profile": "PDF/A-2b"},
    **{reading: {} for reading in ("info", "metadata", "bookmarks", "attachments")},
}


def parts_of(fields):
    """A list is a repeated field, and a pair of name and content is a file."""
    return [
        (name, value if isinstance(value, tuple) else (None, value))
        for name, values in fields.items()
        for value in (values if isinstance(values, list) else [values])
    ]


def form_of(fields, form=None):
    form = form or GotenbergForm()
    for name, (filename, content) in parts_of(fields):
        if filename:
            form.add_file(name, filename, content)
        else:
            form.add_field(name, content)
    return form


def stage(user, route, pdfs, headers=None, **fields):
    parts = parts_of({"files": [*pdfs.items()], **fields})
    return user.post(f"/forms/pdf/{route}", files=parts, headers=headers)


def use_stage(user, route):
    reply = stage(user, route, {"a.pdf": lettered("", "")}, **STAGE_FORMS[route])
    assert reply.status_code == 200, (route, reply.text)
    return reply


def engine(user, route, pdfs, headers=None, **fields):
    parts = parts_of({"files": [*pdfs.items()], **fields})
    return user.post(f"/forms/pdfengines/{route}", files=parts, headers=headers)


def use_engine(user, route):
    reply = engine(user, route, {"a.pdf": lettered("", "")}, **ENGINE_FORMS[route])
    assert reply.status_code == 200, (route, reply.text)
    return reply


def words_by_name(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        return {name: text_of(files.read(name)).split() for name in files.namelist()}
