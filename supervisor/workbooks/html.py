"""An HTML table, which ERP systems name .xls because Excel opens it as a sheet."""

import email
from collections.abc import Iterator
from typing import cast

from charset_normalizer.utils import any_specified_encoding
from lxml import etree

from ..parser.auto.decoding import decode
from .cells import ERROR, UNCALCULATED, text_cell
from .grid import Grid, check_cells, check_width
from .refusals import damaged, not_a_workbook
from .xml import Element

_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!")
_BREAKS = ("br", "p", "div", "li", "td", "th")


def read_web_archive(data: bytes, grid: Grid) -> None:
    """SAP wraps its HTML as a mail is wrapped."""
    pages = []
    for part in email.message_from_bytes(data).walk():
        if part.get_content_type() == "text/html":
            pages.append(
                _page(cast(bytes, part.get_payload(decode=True)), part.get_content_charset())
            )
    _read_pages(pages, grid)


def read_html(data: bytes, grid: Grid) -> None:
    _read_pages([_page(data, None)], grid)


def _page(data: bytes, charset: str | None) -> Element:
    legacy = charset or any_specified_encoding(data) or "cp1252"
    # Pages often declare a code page and hold UTF-8, or the reverse.
    text = decode(data, "cp1252" if legacy.lower().startswith("utf") else legacy)
    if text is None:
        raise damaged("is not text in a known encoding")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(text.encode(), parser)
    if page is None or parser.error_log.filter_from_fatals():
        raise damaged()
    return page


def _read_pages(pages: list[Element], grid: Grid) -> None:
    pages = [page for page in pages if page.find(".//tr") is not None]
    if not pages:
        raise not_a_workbook("a web page or a mail without a table")
    for count, page in enumerate(pages, 1):
        etree.strip_elements(page, "title", "script", "style", "xml", with_tail=False)
        grid.begin_sheet(f"Sheet{count}" if len(pages) > 1 else "")
        _read_rows(page, grid)


def _read_rows(page: Element, grid: Grid) -> None:
    taken_until: dict[int, int] = {}  # By column: the last row that a cell above reaches into.
    table, passed = None, 0
    for number, row in enumerate(_rows(page), 1):
        if isinstance(row, str):
            grid.add_row(number, {0: text_cell(row)})
            continue
        if row.getparent() is not table:
            table, taken_until = row.getparent(), {}
        column, cells = 0, {}
        for element in row.iter("td", "th"):
            while taken_until.get(column, 0) >= number:
                column += 1
            width, height = _span(element, "colspan"), _span(element, "rowspan")
            check_width(column + width)
            if cell := _cell(_text(element)):
                cells[column] = cell
            if height > 1:
                last = number + height - 1
                taken_until |= dict.fromkeys(range(column, column + width), last)
                grid.merge_down(column, number, last)
            column += width
        passed += column  # Empty cells under a spanning one take time too.
        check_cells(passed)
        grid.add_row(number, cells)


def _rows(element: Element) -> Iterator[Element | str]:
    """Each row of a table, and each text between tables, which may be an order's heading."""
    if element.find(".//tr") is None:
        if element.tag == "tr":
            yield element
        elif text := _text(element):
            yield text
        return
    yield from filter(None, [(element.text or "").strip()])
    for child in element:
        yield from _rows(child)
        yield from filter(None, [(child.tail or "").strip()])


def _text(element: Element) -> str:
    for each in element.iterdescendants(*_BREAKS):
        each.tail = f" {each.tail or ''}"
    return " ".join("".join(element.itertext()).split())


def _span(element: Element, name: str) -> int:
    given = element.get(name, "").strip()
    return max(int(given), 1) if given.isdecimal() else 1


def _cell(text: str) -> str:
    """Excel would calculate a cell that begins with `=`. `="0017"` only keeps a code as text."""
    if text in _ERRORS:
        return ERROR + text
    is_formula = text[:1] == "=" and text[1:2].isalnum()
    return UNCALCULATED if is_formula else text_cell(text)
