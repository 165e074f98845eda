"""The strict profile: one small grammar in one plain kind of PDF, and a refusal for all else."""

import codecs
import importlib
import zlib

import pypdf

from .invoice import read_invoice
from .order import ENCODING, read_order

__all__ = ["VERSIONS", "read_invoice", "read_order", "warm_up"]

VERSIONS = {"pypdf": pypdf.__version__, "zlib": zlib.ZLIB_RUNTIME_VERSION}

# What pypdf loads only on meeting a font, or a name or string that is not ASCII.
LAZY_MODULES = ("pypdf._codecs.core_font_metrics", "unicodedata")
LAZY_CODECS = ("ascii", "charmap", "cp1252", "gbk", "latin1", "utf-16", "utf-16-be", "utf-16-le")


def warm_up() -> None:
    for module in LAZY_MODULES:
        importlib.import_module(module)
    for codec in (ENCODING, *LAZY_CODECS):
        codecs.lookup(codec)
