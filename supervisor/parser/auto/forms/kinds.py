"""Tells what a file is from its first bytes. Its name is never asked."""

import re
from typing import Literal

from ..pdf.sheets import HEADER_WITHIN

FileKind = Literal["pdf", "xml", "mail", "picture", "other"]

_PICTURE = re.compile(rb"\xff\xd8\xff|\x89PNG\r\n|II[*+]\0|MM\0[*+]")
# UTF-16 and UTF-32 put zeros between the characters.
_XML = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\0{0,2}\xfe\xff)?[\s\0]*<")
_HTML = re.compile(rb"<(?:!doctype html|html)\b", re.IGNORECASE)
_FIRST_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:From [^\n]*\n)?[A-Za-z][\w-]{0,80}:")
_MAIL_HEADER = re.compile(
    rb"^(?:from|mime-version|content-type|received|message-id):", re.IGNORECASE | re.MULTILINE
)
MAIL_HEADERS_WITHIN = 64 * 1024

# Files that people do send, each with what to do instead.
OTHER_FORMATS = {
    re.compile(rb"\xd0\xcf\x11\xe0"): "an Outlook message or an office file. Save a message as "
    ".eml, and a document as PDF",
    re.compile(rb"PK\x03\x04"): "a ZIP archive or an office file. Unpack it, or save it as PDF",
    re.compile(rb"(?s:....)ftyp|RIFF(?s:....)WEBP|GIF8|BM"): "a picture of another format than "
    "JPEG, PNG and TIFF. Save it as one of those",
    _HTML: "a web page. Print it to PDF",
}


def kind_of(data: bytes) -> FileKind:
    if _PICTURE.match(data):
        return "picture"
    # A mail may quote a PDF near its start, and a PDF may follow some bytes of another kind.
    if _FIRST_HEADER.match(data) and _MAIL_HEADER.search(data, 0, MAIL_HEADERS_WITHIN):
        return "mail"
    if b"%PDF-" in data[:HEADER_WITHIN]:
        return "pdf"
    return "xml" if _XML.match(data) and not _HTML.search(data, 0, HEADER_WITHIN) else "other"


def advice_on(data: bytes) -> str | None:
    """What a file of another kind seems to be, and what to do with it."""
    start = data[:HEADER_WITHIN].lstrip()
    return next((advice for pattern, advice in OTHER_FORMATS.items() if pattern.match(start)), None)
