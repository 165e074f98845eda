"""The task in a real child, which can open no file and has limits on memory and time."""

import io
import struct
import subprocess
import sys
from contextlib import asynccontextmanager, closing
from dataclasses import asdict

import pytest
import xlsxwriter

from tests.supervisor.tasks.bench import Bench
from tests.supervisor.workbooks.books import HEADER, SAMPLES, ods_of, parts_of, xlsx, zipped
from tests.supervisor.workbooks.test_files import FORMS, ORDER, REFUSED, SHEET
from tympan.supervisor.parser.auto.order import read_order
from tympan.supervisor.tasks.messages import MIB, Payload
from tympan.supervisor.workbooks.messages import READ_WORKBOOK
from tympan.supervisor.workbooks.task import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")

ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
DOCTYPE = f'<!DOCTYPE worksheet [<!ENTITY e0 "ha">{ENTITIES}]>'


@asynccontextmanager
async def confined(tmp_path):
    async def read(data):
        async with bench.launch() as child:
            return await child.call(Payload(files={"order": data}))

    with closing(Bench(tmp_path / "witnesses")) as bench:
        async with bench.hosting(real=True, **asdict(READ_WORKBOOK)):
            yield read


def with_sheet(rows, doctype=""):
    sheet = f"{doctype}<worksheet><sheetData>{rows}</sheetData></worksheet>"
    return zipped(parts_of(xlsx(ORDER)) | {SHEET: sheet})


def stating_size(size):
    """Its sheet unpacks to 8 MiB, whatever size the archive's directory states."""
    data = with_sheet(" " * 8 * MIB)
    at = data.rindex(SHEET.encode()) - 22
    assert struct.unpack_from("<I", data, at)[0] > 8 * MIB
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


def repeated(rows, columns, text="x"):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}">'
    cell += f"<text:p>{text}</text:p></table:table-cell>"
    return f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'


def table(rows):
    return ods_of(f'<table:table table:name="S">{rows}</table:table>')


async def test_a_child_gives_what_an_unconfined_process_gives(tmp_path):
    files = [path.read_bytes() for path in SAMPLES.iterdir() if path.suffix != ".csv"]
    files += [*FORMS.values(), *(data for data, *_ in REFUSED.values())]
    async with confined(tmp_path) as read:
        for data in files:
            assert await read(data) == run(Payload(files={"order": data}))


async def test_a_workbook_that_would_exhaust_the_child_is_refused(tmp_path):
    bomb = '<row><c t="inlineStr"><is><t>&e10;</t></is></c></row>'
    cases = [
        (stating_size(4000 * MIB), "unpacks to more than"),
        (stating_size(1000), "damaged"),
        (with_sheet(bomb, DOCTYPE), "too much memory"),
        (with_sheet(bomb.replace("e10", "e1"), DOCTYPE), "document type"),
        (with_sheet("<a/>" * 3 * MIB), "too much memory"),
        (with_sheet(f"<row>{'<c/>' * 10_000}</row>" * 101), "too many empty"),
        (with_sheet('<row><c r="XFD1"><v>1</v></c></row>' * 200), "2,000,000 cells"),
        (table(repeated(1_000_000, 1)), "100,000 rows"),
        (table(repeated(1, 1_000_000_000)), "16,384 columns"),
        (table(repeated(1000, 100, "x" * 1000)), "characters"),
        (ods_of("<table:table/>" * 501), "500 sheets"),
        (b"<table><tr><td colspan=999999999 rowspan=999999999>x</table>", "16,384 columns"),
        (b"<table><tr><td colspan=16000 rowspan=999>" + b"<tr><td>" * 200, "2,000,000 cells"),
    ]
    async with confined(tmp_path) as read:
        for data, words in cases:
            assert words in (await read(data)).message


async def test_what_lies_far_away_or_is_empty_does_no_harm(tmp_path):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", HEADER)
        sheet.write_row("A2", ["A-1", 2, 3])
        sheet.write("XFD1048576", "x")
    header, item = (
        "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in cells)
        for cells in (HEADER, ["A-1", 2, 3])
    )
    rows = [f"<table:table-row>{cells}</table:table-row>" for cells in (header, item)]
    far = table(repeated(1_000_000, 1_000_000, "").join(rows))
    async with confined(tmp_path) as read:
        for data, row in [(file.getvalue(), 2), (far, 1_000_002)]:
            sheets = (await read(data)).files["sheets.json"]
            (line,) = read_order(b"", None, (), sheets=sheets).lines
            assert (line.sku, line.cite.row) == ("A-1", row)


async def test_the_largest_export_is_read_within_the_limits(tmp_path):
    def row(*cells):
        text = '<c t="inlineStr"><is><t>{}</t></is></c>'
        made = ((text if isinstance(c, str) else "<c><v>{}</v></c>").format(c) for c in cells)
        return f"<row>{''.join(made)}</row>"

    rows = [row("PO number", *HEADER, *(f"Note {n}" for n in range(11)))]
    rows += [row(f"PO-{n // 10}", f"A-{n}", 2, n / 100, *range(11)) for n in range(20_000)]
    async with confined(tmp_path) as read:
        sheets = (await read(with_sheet("".join(rows)))).files["sheets.json"]
    last = read_order(b"", "PO-1999", (), sheets=sheets).lines[-1]
    assert (last.sku, str(last.unit_price), last.cite.row) == ("A-19999", "199.99", 20_001)


def test_neither_the_server_nor_the_reader_of_orders_loads_a_workbook_library():
    script = (
        "import sys, tympan.supervisor.workbooks.messages, tympan.supervisor.parser.auto.order\n"
        "sys.exit(bool({'lxml', 'xlrd'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
