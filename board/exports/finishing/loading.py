"""What the fork server does ahead, as a confined child can open no file."""

import importlib
import io
from collections.abc import Iterator

import pikepdf

from ....supervisor.tasks.messages import Payload
from . import marks, metadata, pdfa, pdfua, randomness, shrinking

_LATE_IMPORTS = ("encodings.cp437", "encodings.utf_16", "encodings.utf_16_be", "encodings.ascii")


def load_libraries() -> None:
    for name in _LATE_IMPORTS:
        importlib.import_module(name)
    for module in (marks, metadata, pdfa, pdfua, randomness, shrinking):
        module.load()


def sample_runs() -> Iterator[Payload]:
    """Inputs that take the common steps once, which loads whatever pikepdf loads on first use."""
    with pikepdf.new() as pdf:
        pdf.add_blank_page()
        pdf.save(file := io.BytesIO())
    blank = file.getvalue()
    printed = {"name": "a.pdf", "is_printed": True, "has_soft_hyphens": True}
    files = {"pdf/0": blank, "bare_pages/0": blank, "pdf/1": blank, "asset/a.txt": b"a"}
    changes = [
        {"op": "bookmarks", "items": [{"title": "é", "page": 1}]},
        {"op": "attach", "file": "a.txt"},
        {"op": "merge"},
        {"op": "split"},
    ]
    for last in ({"op": "describe"}, {"op": "encrypt", "user_password": "é"}):
        values = {"pdfs": [printed, {"name": "b.pdf"}], "steps": [*changes, last]}
        yield Payload(values, files)
