"""Excel's workbooks before 2007, which many ERP systems still write."""

import io
import struct
from collections.abc import Iterator

import xlrd
from xlrd.compdoc import CompDoc

from .cells import ERROR, UNCALCULATED, boolean_cell, text_cell
from .formats import Format, read_format
from .grid import Grid
from .messages import COMPOUND_FILE
from .numbers import DAY_ZERO, DAY_ZERO_1904, number_cell
from .refusals import encrypted, not_a_workbook

_RECORD = struct.Struct("<HH")  # Its type and its length.
_BEGIN, _FORMULA, _PASSWORD, _CALCULATED_BY = 0x0809, 0x0006, 0x002F, 0x01C1
_WORKSHEET = b"\x10\x00"


def read_xls(data: bytes, grid: Grid) -> None:
    stream = _workbook_stream(data) if data.startswith(COMPOUND_FILE) else data
    if any(kind == _PASSWORD for kind, _ in _records(stream)):
        raise encrypted()
    book = xlrd.open_workbook(
        file_contents=stream,
        logfile=io.StringIO(),
        formatting_info=True,
        ragged_rows=True,
        on_demand=True,
    )
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    formats = {at: read_format(codes.get(xf.format_key, "")) for at, xf in enumerate(book.xf_list)}
    doubtful = _uncalculated_formulas(stream)
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        grid.begin_sheet(sheet.name, hidden=bool(sheet.visibility))
        for row in range(0 if sheet.visibility else sheet.nrows):
            cells = {}
            for column, kind in enumerate(sheet.row_types(row)):
                if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                    cell = sheet.cell(row, column)
                    if not cell.value and (index, row, column) in doubtful:
                        cells[column] = UNCALCULATED
                    elif text := _cell(
                        cell, formats.get(cell.xf_index or 0, Format()), book.datemode
                    ):
                        cells[column] = text
            grid.add_row(row + 1, cells)
        for top, end, column, _ in sheet.merged_cells:
            grid.merge_down(column, top + 1, end)
        book.unload_sheet(index)


def _workbook_stream(data: bytes) -> bytes:
    container = CompDoc(data, logfile=io.StringIO())
    if any(entry.name == "EncryptedPackage" for entry in container.dirlist):
        raise encrypted()  # An .xlsx with a password is kept in the older container.
    stream = container.get_named_stream("Workbook") or container.get_named_stream("Book")
    if not stream:
        raise not_a_workbook("an Office document without sheets, such as a Word file")
    return stream


def _cell(cell: xlrd.sheet.Cell, shown_as: Format, since_1904: int) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_TEXT:
            return text_cell(str(cell.value))
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            return number_cell(cell.value, shown_as, DAY_ZERO_1904 if since_1904 else DAY_ZERO)
        case xlrd.XL_CELL_BOOLEAN:
            return boolean_cell(bool(cell.value))
    return ERROR + xlrd.error_text_from_code.get(int(cell.value), "")


def _uncalculated_formulas(stream: bytes) -> set[tuple[int, int, int]]:
    """The sheet, row and column of each formula, unless a spreadsheet program saved the file.

    A library that cannot calculate stores an empty text or zero, and xlrd passes that on as the
    value. Excel and LibreOffice leave a record of which version did the calculating.
    """
    sheet, found = -1, set()
    for kind, body in _records(stream):
        if kind == _CALCULATED_BY:
            return set()
        if kind == _BEGIN and body[2:4] == _WORKSHEET:
            sheet += 1
        elif kind == _FORMULA:
            row, column = struct.unpack_from("<HH", body)
            found.add((max(sheet, 0), row, column))
    return found


def _records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    end = 0
    while (start := end + _RECORD.size) <= len(stream):
        kind, length = _RECORD.unpack_from(stream, end)
        end = start + length
        yield kind, stream[start:end]
