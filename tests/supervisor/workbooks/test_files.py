"""A workbook gives what its CSV gives, whichever program saved it.

In `samples`, LibreOffice 7.4 saved all but `orders.csv` and `orders.xlsx`.
"""

import csv
import io
import quopri
import random
import re
import struct
import zipfile
from decimal import Decimal

import pytest

from tests.supervisor.workbooks.books import (
    HEADER,
    ODS_SPACES,
    SAMPLES,
    Number,
    Sheet,
    fault,
    in_each_format,
    items,
    ods,
    outcome,
    parts_of,
    without_sheets,
    xls,
    xlsx,
    xml2003,
    zipped,
)
from tympan.supervisor.parser.model import RowCite, SheetCite
from tympan.supervisor.workbooks.messages import is_workbook

ORDER = Sheet("S", [HEADER, ["Café-1", 2, 1.5]])
ITEMS = [("Café-1", "2", "1.5")]
SHEET = "xl/worksheets/sheet1.xml"
TABLE = "<table><tr><th>SKU<th>Qty<th>Unit price<tr><td>Café-1<td>2<td>1,5</table>"


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_an_export_of_a_month_gives_what_its_csv_gives(suffix):
    text, book = ((SAMPLES / f"orders.{end}").read_bytes() for end in ("csv", suffix))
    every = ", ".join(outcome(text).extra["choices"])
    assert len(outcome(text, every).numbers) == 23
    assert without_sheets(outcome(book, every)) == outcome(text, every)
    assert outcome(book).extra["orders"] == outcome(text).extra["orders"]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_workbook_with_a_cover_formulas_and_a_comment(suffix):
    data = (SAMPLES / f"order.{suffix}").read_bytes()
    expected = [("0017", "2", "1.50"), ("12-345", "1200", "1.234"), ("4006381333931", "3", "0.30")]
    assert items(data) == expected
    order = outcome(data)
    assert (order.numbers, order.currency) == (("4711",), "EUR")
    assert order.lines[0].description == "Café crème"
    assert (order.lines[1].amount, order.lines[1].cite) == (
        Decimal("1332.72"),
        SheetCite(5, "Lines"),
    )


def random_table(chance):
    def money(amount):
        return Number(float(amount), "0.00", f"{amount:.2f}")

    header = ["PO number", "SKU", "Description", "Qty", "Unit price", "Discount", "Line total"]
    rows = []
    for at in range(chance.randint(2, 12)):
        qty, price = chance.randint(1, 2000), Decimal(chance.randint(1, 99_999)) / 100
        rate, code = chance.choice([0, 7, 29, 57]), chance.randint(101, 99_999)
        total = (qty * price * (100 - rate) / 100).quantize(Decimal("0.01"))
        sku = chance.choice([f"A-{code}", Number(code, "000000", f"{code:06}")])
        name = chance.choice(["Café", "Łódź <b> & co", 'Pipe 3/4"', "Two\nlines", None])
        discount = Number(rate / 100, "0%", f"{rate}%") if rate else None
        rows.append([f"PO-{at // 4}", sku, name, qty, money(price), discount, money(total)])
    columns = chance.sample(range(len(header)), len(header))
    rows = [[row[column] for column in columns] for row in [header, *rows]]
    rows.insert(chance.randint(0, len(rows)), [])
    return [["Open orders"], []][: chance.randint(0, 2)] + rows


@in_each_format
def test_any_table_gives_what_its_csv_gives(save):
    for seed in range(25):
        rows, text = random_table(random.Random(seed)), io.StringIO()
        csv.writer(text).writerows([getattr(c, "shown", c) for c in row] for row in rows)
        expected = outcome(text.getvalue().encode(), "PO-0")
        # As text, since 1.5 and 1.50 are equal.
        assert repr(without_sheets(outcome(save(Sheet("S", rows)), "PO-0"))) == repr(expected)


def rewritten(change):
    return zipped({name: change(part.decode()) for name, part in parts_of(xlsx(ORDER)).items()})


def with_prefix(xml):
    return re.sub(r"<(/?)(?=\w+[ />])", r"<\1x:", xml).replace('xmlns="', 'xmlns:x="')


def as_strict(xml):
    old = r"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
    return re.sub(old, r"purl.oclc.org/ooxml/\1", xml)


def bare_records():
    """As ERP systems write it: no container, no formats and no code page."""
    records = [struct.pack("<6H", 0x809, 8, 0, 0x10, 0, 0)]
    for row, column, cell in ORDER.cells():
        text = str(cell).encode("latin_1")
        label = struct.pack("<6H", 0x204, 8 + len(text), row, column, 0, len(text)) + text
        is_text = isinstance(cell, str)
        records.append(label if is_text else struct.pack("<5Hd", 0x203, 14, row, column, 0, cell))
    return b"".join(records) + struct.pack("<2H", 0xA, 0)


INLINE = (
    '<c r="A2" t="inlineStr"><is><r><t>Caf_x00E9_</t></r><r><t>-1</t></r><rPh><t>x</t></rPh></is>'
)
FORMS = {
    "prefixes": rewritten(with_prefix),
    "strict": rewritten(as_strict),
    "UTF-16 parts": rewritten(lambda xml: xml.replace("UTF-8", "UTF-16").encode("utf_16")),
    "no references": rewritten(lambda xml: re.sub(r' r="\w+"', "", xml)),
    "wrong dimension": rewritten(lambda xml: xml.replace("A1:C2", "A1")),
    "inline text": rewritten(lambda xml: re.sub(r'<c r="A2".*?</v>', INLINE, xml)),
    "absolute paths": rewritten(lambda xml: xml.replace('="worksheets/', '="/xl/Worksheets/')),
    "bare records": bare_records(),
    "flat ods": b"<?xml version='1.0'?>"
    + parts_of(ods(ORDER))["content.xml"].replace(b"document-content", b"document"),
    "XML in UTF-16": xml2003(ORDER).decode().encode("utf_16"),
    "XML after a blank line": b"\r\n" + xml2003(ORDER),
    "HTML": TABLE.encode(),
    "HTML in UTF-16": TABLE.encode("utf_16"),
    "HTML in a code page": f"\n<!DOCTYPE html><title>x</title>{TABLE}".encode("cp1252"),
    "HTML that declares one": f'<meta charset="macintosh">{TABLE}'.encode("mac_roman"),
    "HTML in a layout": f"<table><tr><td>Report<tr><td>{TABLE}</table>".encode("utf_8_sig"),
    "web archive": b'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\n'
    b"Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
    + quopri.encodestring(TABLE.encode())
    + b"\n--b--\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_other_ways_to_save_a_workbook(form):
    assert items(FORMS[form]) == ITEMS


def test_html_keeps_its_headings_and_its_spanned_cells_in_place():
    head = "<tr><th colspan=2>Description<th>Qty<th>Unit price"
    first = (
        f"<table>{head}<tr><td>Blue<br>pen<td rowspan=9>x<td>1<td>2<tr><td>Ink<td>3<td>4</table>"
    )
    second = f"<table>{head}<tr><td>Pad<td>y<td>5<td>6</table>"
    page = f"<html><h2>Purchase order 4711</h2>{first}<h2>Purchase order 4712</h2>{second}".encode()
    read = [(line.description, line.qty, line.cite) for line in outcome(page, "4711").lines]
    assert read == [("Blue pen", 1, RowCite(3)), ("Ink", 3, RowCite(4))]
    assert items(page, "4712") == [(None, "5", "6")]
    assert fault(page.replace(b">6", b">=C1*2"), "4712") == ("formula_without_value", None, "D7")


def as_part(name):
    parts = parts_of(xlsx(ORDER))
    relations = parts["_rels/.rels"].replace(b"xl/workbook.xml", name.encode())
    return zipped({"_rels/.rels": relations, name: "<document/>"})


def with_stream(name):
    """An .xls whose one stream has another name, as other Office files have."""
    data, entry = xls(ORDER), f"{name}\0".encode("utf_16_le")
    at = data.rindex("Workbook".encode("utf_16_le"))
    return data[:at] + entry.ljust(64, b"\0") + struct.pack("<H", len(entry)) + data[at + 66 :]


REFUSED = {
    "xlsb": (as_part("xl/workbook.bin"), "not_a_workbook", ".xlsb"),
    "docx": (as_part("word/document.xml"), "not_a_workbook", "Word"),
    "doc": (with_stream("WordDocument"), "not_a_workbook", "Word"),
    "odt": (zipped({"content.xml": f"<office:text {ODS_SPACES}/>"}), "not_a_workbook", "text"),
    "numbers": (zipped({"Index/Document.iwa": "x"}), "not_a_workbook", "Numbers"),
    "zip": (zipped({"order.csv": "x"}), "not_a_workbook", "ZIP"),
    "other XML": (b'<?xml version="1.0"?><Order/>', "not_a_workbook", "XML"),
    "web page": (b"<html><p>Please sign in", "not_a_workbook", "without a table"),
    "locked xlsx": (with_stream("EncryptedPackage"), "encrypted_workbook", "password"),
    "locked xls": ((SAMPLES / "password.xls").read_bytes(), "encrypted_workbook", "password"),
    "locked ods": ((SAMPLES / "password.ods").read_bytes(), "encrypted_workbook", "password"),
    "cut xlsx": (xlsx(ORDER)[:-200], "damaged_workbook", "damaged"),
    "cut xls": (xls(ORDER)[:2000], "damaged_workbook", "damaged"),
    "cut XML": (xml2003(ORDER)[:-40], "damaged_workbook", "damaged"),
    "cut sheet": (
        rewritten(lambda xml: xml.split("</sheetData>")[0]),
        "damaged_workbook",
        "damaged",
    ),
    "bzip2": (zipped(parts_of(xlsx(ORDER)), zipfile.ZIP_BZIP2), "damaged_workbook", "compressed"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_what_cannot_be_read_is_refused_for_what_it_is(form):
    data, reason, word = REFUSED[form]
    refused = outcome(data)
    assert (refused.code, refused.extra) == ("csv_invalid", {"reason": reason})
    assert word in refused.message


@pytest.mark.parametrize("text", ["PK,Qty,Price", "<Item>,Qty", "<p1>;Qty", "\tSKU\tQty", ""])
@pytest.mark.parametrize("encoding", ["utf_8", "utf_16", "utf_16_le"])
def test_a_csv_is_no_workbook(text, encoding):
    assert not is_workbook(text.encode(encoding))
