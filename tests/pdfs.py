"""Looking into the PDFs that come out."""

import io

import pypdf
import pypdfium2


def text_of(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return "\n".join(page.get_textpage().get_text_bounded() for page in document)


def page_sizes(pdf):
    """In whole millimetres."""
    pages = pypdf.PdfReader(io.BytesIO(pdf)).pages
    return [tuple(round(side * 25.4 / 72) for side in page.mediabox.upper_right) for page in pages]
