"""Which reader a file's content calls for."""

import io
import re

from .archive import Archive
from .grid import Grid
from .html import read_html, read_web_archive
from .messages import BARE_RECORDS, COMPOUND_FILE, ZIP, first_text
from .ods import read_content, read_ods
from .ods_styles import Styles
from .refusals import not_a_workbook
from .xls import read_xls
from .xlsx import read_xlsx
from .xml2003 import read_xml2003

_FIRST_ELEMENT = re.compile(rb"<(?:[\w.-]+:)?([a-z][\w.-]*)")


def read_workbook(data: bytes, grid: Grid) -> None:
    if data.startswith(ZIP):
        _read_archive(Archive(data), grid)
    elif data.startswith(COMPOUND_FILE) or BARE_RECORDS.match(data):
        read_xls(data, grid)
    else:
        _read_markup(data, grid)


def _read_archive(archive: Archive, grid: Grid) -> None:
    if "_rels/.rels" in archive:
        read_xlsx(archive, grid)
    elif "content.xml" in archive or "encrypted-package" in archive:
        read_ods(archive, grid)
    elif "Index/Document.iwa" in archive or "Index.zip" in archive:
        raise not_a_workbook("a document of Apple's Numbers or Pages")
    else:
        raise not_a_workbook("a ZIP archive, and no workbook")


def _read_markup(data: bytes, grid: Grid) -> None:
    start = first_text(data)
    root = next(iter(_FIRST_ELEMENT.findall(start)), b"")
    if start.startswith(b"mime-version:"):
        read_web_archive(data, grid)
    elif root == b"workbook":
        read_xml2003(io.BytesIO(data.lstrip()), grid)
    elif root == b"document" and b"opendocument" in start:
        read_content(io.BytesIO(data), Styles(), grid)
    elif start.startswith(b"<?xml") and root not in (b"html", b"table"):
        raise not_a_workbook("an XML file, and no workbook")
    else:
        read_html(data, grid)
