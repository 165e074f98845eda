"""Makes the same workbook in each format, and reads one as an order."""

import io
import zipfile
from dataclasses import dataclass, field, replace
from decimal import localcontext
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest
import xlsxwriter
import xlwt

from tympan.supervisor.parser.auto.order import read_order
from tympan.supervisor.parser.model import ARITHMETIC, RowCite
from tympan.supervisor.parser.refusal import Refusal
from tympan.supervisor.tasks.messages import Payload
from tympan.supervisor.workbooks.messages import is_workbook
from tympan.supervisor.workbooks.task import run

SAMPLES = Path(__file__).parent / "samples"
HEADER = ["SKU", "Qty", "Unit price"]
ODS_SPACES = (
    " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    + ' xmlns:number="urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0"'
)


@dataclass
class Number:
    value: float
    code: str
    shown: str


@dataclass
class Formula:
    """One that was saved without its value."""


@dataclass
class Error:
    """A cell that shows #N/A."""


@dataclass
class Sheet:
    name: str
    rows: list
    hidden: bool = False
    merges: list = field(default_factory=list)  # A column, and its first and last row, from 0.

    def cells(self):
        for row, cells in enumerate(self.rows):
            for column, cell in enumerate(cells):
                if cell is not None and cell != "":
                    yield row, column, cell

    def merged_below(self, row, column):
        return next((last - row for *top, last in self.merges if top == [column, row]), 0)


def xlsx(*sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for sheet in sheets:
            page = book.add_worksheet(sheet.name)
            page.hide() if sheet.hidden else page.activate()
            for column, first, last in sheet.merges:
                page.merge_range(first, column, last, column, "")
            for row, column, cell in sheet.cells():
                match cell:
                    case Number(value, code):
                        page.write(row, column, value, book.add_format({"num_format": code}))
                    case Formula():
                        page.write_formula(row, column, "=1+1")
                    case Error():
                        page.write_formula(row, column, "=NA()", None, "#N/A")
                    case str():
                        page.write_string(row, column, cell)
                    case _:
                        page.write(row, column, cell)
    return file.getvalue()


def xls(*sheets):
    book, file = xlwt.Workbook(), io.BytesIO()
    for sheet in sheets:
        page = book.add_sheet(sheet.name, cell_overwrite_ok=True)
        page.visibility = int(sheet.hidden)
        for column, first, last in sheet.merges:
            page.merge(first, last, column, column)
        for row, column, cell in sheet.cells():
            match cell:
                case Number(value, code):
                    page.write(row, column, value, xlwt.easyxf(num_format_str=code))
                case Formula():
                    page.write(row, column, xlwt.Formula("1+1"))
                case Error():
                    page.row(row).set_cell_error(column, 0x2A)
                case _:
                    page.write(row, column, cell)
    book.save(file)
    return file.getvalue()


def ods(*sheets):
    """It knows only formats such as `0000`, `0.00` and `0%`."""
    codes = set()

    def cell_of(cell, below):
        match cell:
            case None | "":
                kind, shown = "", ""
            case Number(value, code, shown):
                name = "percentage" if code.endswith("%") else "float"
                kind = f'office:value-type="{name}" office:value="{value!r}"'
                kind += f' table:style-name="{code}"'
                codes.add(code)
            case Formula():
                return '<table:table-cell table:formula="of:=1+1"/>'
            case Error():
                kind, shown = 'table:formula="of:=NA()" office:value-type="string"', "#N/A"
            case str(shown):
                kind = 'office:value-type="string"'
            case _:
                kind, shown = f'office:value-type="float" office:value="{cell!r}"', repr(cell)
        start = f'<table:table-cell {kind} table:number-rows-spanned="{below + 1}">'
        return f"{start}<text:p>{escape(shown)}</text:p></table:table-cell>"

    tables = ""
    for sheet in sheets:
        style = "hidden" if sheet.hidden else "shown"
        tables += f'<table:table table:name={quoteattr(sheet.name)} table:style-name="{style}">'
        for row, cells in enumerate(sheet.rows):
            made = (cell_of(cell, sheet.merged_below(row, at)) for at, cell in enumerate(cells))
            tables += f"<table:table-row>{''.join(made)}</table:table-row>"
        tables += "</table:table>"
    return ods_of(tables, "".join(map(ods_style, codes)))


def ods_style(code):
    """A cell's style whose name is its format."""
    whole, _, decimals = code.removesuffix("%").partition(".")
    digits = f'number:min-integer-digits="{len(whole)}" number:decimal-places="{len(decimals)}"'
    return (
        f'<number:number-style style:name="N{code}"><number:number {digits}/></number:number-style>'
        f'<style:style style:name="{code}" style:family="table-cell" '
        f'style:data-style-name="N{code}"/>'
    )


def ods_of(tables, styles=""):
    content = (
        f"<office:document-content {ODS_SPACES}><office:automatic-styles>{styles}"
        '<style:style style:name="hidden"><style:table-properties table:display="false"/>'
        "</style:style></office:automatic-styles><office:body>"
        f"<office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    return zipped({"content.xml": content})


def xml2003(*sheets):
    codes = []

    def cell_of(cell):
        """The cell's attributes, its type and its text."""
        match cell:
            case Number(value, code):
                codes.append(code)
                return f'ss:StyleID="s{len(codes)}"', "Number", repr(value)
            case Formula():
                return 'ss:Formula="=1+1"', "Number", ""
            case Error():
                return "", "Error", "#N/A"
        return "", "String" if isinstance(cell, str) else "Number", escape(str(cell))

    body = ""
    for sheet in sheets:
        rows = {}
        for row, column, cell in sheet.cells():
            more, kind, text = cell_of(cell)
            place = f'ss:Index="{column + 1}" ss:MergeDown="{sheet.merged_below(row, column)}"'
            made = f'<Cell {place} {more}><Data ss:Type="{kind}">{text}</Data></Cell>'
            rows[row + 1] = rows.get(row + 1, "") + made
        table = "".join(f'<Row ss:Index="{number}">{row}</Row>' for number, row in rows.items())
        options = "<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions>"
        body += f"<Worksheet ss:Name={quoteattr(sheet.name)}><Table>{table}</Table>"
        body += f"{options * sheet.hidden}</Worksheet>"
    styles = "".join(
        f'<Style ss:ID="s{number}"><NumberFormat ss:Format={quoteattr(code)}/></Style>'
        for number, code in enumerate(codes, 1)
    )
    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    start = f'<?xml version="1.0"?>\n<Workbook xmlns={space} xmlns:ss={space}>'
    return f"{start}<Styles>{styles}</Styles>{body}</Workbook>".encode()


in_each_format = pytest.mark.parametrize("save", [xlsx, xls, ods, xml2003])


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def outcome(data, asked=None, invoice=(), **options):
    """The order or the refusal, by the way that the server would take."""
    sheets = None
    if is_workbook(data):
        reply = run(Payload(files={"order": data}))
        if not isinstance(reply, Payload):
            return reply
        data, sheets = b"", reply.files["sheets.json"]
    try:
        with localcontext(ARITHMETIC):
            return read_order(data, asked, invoice, sheets=sheets, **options)
    except Refusal as refusal:
        return refusal.refused


def items(data, *clues, **options):
    order = outcome(data, *clues, **options)
    assert hasattr(order, "lines"), order
    return [(line.sku, str(line.qty), str(line.unit_price)) for line in order.lines]


def fault(data, *clues, **options):
    refused = outcome(data, *clues, **options)
    assert hasattr(refused, "extra"), refused
    assert refused.extra.get("cell", "") in refused.message
    assert refused.extra.get("sheet", "") in refused.message
    return refused.extra["reason"], refused.extra.get("sheet"), refused.extra.get("cell")


def without_sheets(order):
    assert hasattr(order, "lines"), order
    lines = tuple(replace(line, cite=RowCite(line.cite.row)) for line in order.lines)
    return replace(order, lines=lines)
