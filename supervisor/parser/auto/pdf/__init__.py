"""From a PDF's bytes to the words that a person would see on its pages, and pictures of them."""

import codecs
import importlib
import zlib

import pypdf
import pypdfium2

from .pages import read_pages
from .pictures import previews

__all__ = ["VERSIONS", "previews", "read_pages", "warm_up"]

VERSIONS = {
    "pdfium": str(pypdfium2.PDFIUM_INFO.version),
    "pypdfium2": str(pypdfium2.PYPDFIUM_INFO.version),
    "pypdf": pypdf.__version__,
    "zlib": zlib.ZLIB_RUNTIME_VERSION,
}

# What pypdf loads only on meeting a name or a string that is not ASCII.
LAZY_CODECS = ("ascii", "charmap", "cp1252", "gbk", "latin1", "utf-16", "utf-16-be", "utf-16-le")


def warm_up() -> None:
    """Load all that is loaded on first use, for a process that will open no file."""
    # PDFium would list the machine's fonts, and then find no text in those that it cannot open.
    # Its built-in fonts need no file, and are the same everywhere.
    pypdfium2.raw.FPDF_SetSystemFontInfo(None)
    importlib.import_module("pypdf.filters")
    for codec in LAZY_CODECS:
        codecs.lookup(codec)
