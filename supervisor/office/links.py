"""Finds the macros in a file, and its links to content that is kept elsewhere.

Neither can do anything in a confined child. They are looked for only so that the owner is told.
LibreOffice drops some links as it loads a file, and an encrypted file shows none from outside,
so both the file and the open document are searched.
"""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from .library import HERE
from .loading import filter_of, supports
from .messages import Conversion, Notice
from .scrolling import ZIP_ERRORS
from .uno import Object, UnoError

_MOST_LINKS, _LONGEST_ADDRESS, _LARGEST_PART = 50, 500, 32 * 1024 * 1024
_SEARCHED_PARTS = re.compile(r"\.rels$|(content|styles|document|sheet\d+)\.xml$")
_MACRO_PARTS = re.compile(r"vbaProject\.bin$|^Basic/.*/(?!script-l)[^/]+\.xml$|^Scripts/.")
_MACRO_MARKS = ("_VBA_PROJECT".encode("utf-16-le"), b"<ooo:source-code")
# A hyperlink or a template adds nothing to the page, and a chart keeps a copy of its data.
_RELATION = re.compile(
    rb"<Relationship\s(?=[^<>]*TargetMode=.External)(?![^<>]*/(?:hyperlink|attachedTemplate)[\"'])"
    rb"[^<>]*?\bTarget=[\"']([^\"']+)"
)
_ELEMENT = re.compile(
    rb"<(?:\w+:)?(?:img|image|fill-image|background-image|object|object-ole|floating-frame|iframe"
    rb"|section-source|table-source|cell-range-source|link(?=[^<>]*stylesheet))\s"
    rb"(?:[^<>]*?[\s:])?(?:href|src)=[\"']?(?!data:|#)([^\"'<>\s][^\"'<>]*)",
    re.IGNORECASE,
)
_FIELD = re.compile(rb"(?:INCLUDETEXT\s+|WEBSERVICE\()(?:\"|&quot;)((?:(?!&quot;)[^\"<>])+)")
# Without \d, Word keeps a copy of the picture in the file.
_PICTURE_FIELD = re.compile(rb"INCLUDEPICTURE\s+\"([^\"<>]+)\"[^<>{}\x14]{0,80}\\d\b")


def notices(request: Conversion, document: Object) -> list[Notice]:
    is_text = filter_of(document).startswith("Text")
    addresses, has_macros = _in_file(b"" if is_text else request.content)
    with suppress(UnoError):
        addresses += _in_document(document)
    shown = {_as_written(address): None for address in addresses if address.strip()}
    message = "A link to content outside the file was not followed. Embed that content instead."
    found = [Notice("link_left_out", message, address) for address in list(shown)[:_MOST_LINKS]]
    if has_macros:
        found.append(Notice("macros_not_run", "The file has macros, which were not run."))
    return found


def _in_file(content: bytes) -> tuple[list[str], bool]:
    if not content.startswith(b"PK"):
        return _addresses(content), any(mark in content for mark in _MACRO_MARKS)
    addresses, names = [], []
    with suppress(*ZIP_ERRORS), zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        for name in filter(_SEARCHED_PARTS.search, names):
            if "/charts/" not in name:
                with archive.open(name) as part:
                    addresses += _addresses(part.read(_LARGEST_PART))
    inside = {*names, *(name.rpartition("/")[0] for name in names)}
    outside = [each for each in addresses if each.removeprefix("./").rstrip("/") not in inside]
    return outside, any(map(_MACRO_PARTS.search, names))


def _addresses(data: bytes) -> list[str]:
    patterns = (_RELATION, _ELEMENT, _FIELD, _PICTURE_FIELD)
    found = (address for pattern in patterns for address in pattern.findall(data))
    return [html.unescape(address.decode(errors="replace")) for address in found]


def _in_document(document: Object) -> Iterator[str]:
    if supports(document, "sheet.SpreadsheetDocument"):
        yield from document["ExternalDocLinks"].call("container.XNameAccess.getElementNames")
        yield from document["SheetLinks"].call("container.XNameAccess.getElementNames")
        yield from (link["Url"] for link in document["AreaLinks"])
    if document.query("text.XTextSectionsSupplier"):
        for section in document.call("text.XTextSectionsSupplier.getTextSections"):
            yield section["FileLink"]["FileURL"]
        for picture in document.call("text.XTextGraphicObjectsSupplier.getGraphicObjects"):
            yield from _origin(picture)
    elif document.query("drawing.XDrawPagesSupplier"):
        for page in document.call("drawing.XDrawPagesSupplier.getDrawPages"):
            for shape in page:
                if shape.call("drawing.XShapeDescriptor.getShapeType").endswith("ObjectShape"):
                    yield from _origin(shape)


def _origin(picture: Object) -> Iterator[str]:
    with suppress(UnoError):
        if graphic := picture["Graphic"]:
            yield graphic["OriginURL"]


def _as_written(address: str) -> str:
    """LibreOffice makes a relative address absolute, with the folder that the file is in here."""
    relative = address.removeprefix(f"file://{HERE}/input/").removeprefix("../")
    return unquote(relative)[:_LONGEST_ADDRESS]
