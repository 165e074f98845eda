"""From a PDF's bytes to the words that a person would see on its pages, and pictures of them."""

import pypdfium2

from ... import strict
from .attachments import embedded_xml
from .pages import read_pages
from .pictures import previews

__all__ = ["VERSIONS", "embedded_xml", "previews", "read_pages", "warm_up"]

VERSIONS = {
    "pdfium": str(pypdfium2.PDFIUM_INFO.version),
    "pypdfium2": str(pypdfium2.PYPDFIUM_INFO.version),
    **strict.VERSIONS,
}


def warm_up() -> None:
    """Load all that is loaded on first use, for a process that will open no file."""
    # PDFium would list the machine's fonts, and then find no text in those that it cannot open.
    # Its built-in fonts need no file, and are the same everywhere.
    pypdfium2.raw.FPDF_SetSystemFontInfo(None)
    strict.warm_up()  # Both profiles use pypdf.
