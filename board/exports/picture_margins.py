"""Tympan's own designs take their margins from the paper, so a picture of one is given some."""

from dataclasses import replace

from ...supervisor.browser.messages import Document, PrintOptions
from ..basics import KIB, STATIC

MARGIN = 32  # CSS pixels
_HEAD_BYTES = 64 * KIB
_OUR_STYLESHEETS = [
    path.read_bytes() for path in (STATIC / "markdown.css", *STATIC.glob("templates/*/*.css"))
]


def with_margin_for(document: Document, options: PrintOptions) -> PrintOptions:
    if not (options.picture and _has_our_design(document)):
        return options
    return replace(options, picture=replace(options.picture, padding=MARGIN))


def _has_our_design(document: Document) -> bool:
    head = document.files.get(document.entry, b"")[:_HEAD_BYTES]
    return any(css in head or css in document.files.values() for css in _OUR_STYLESHEETS)
