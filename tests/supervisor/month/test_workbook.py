import io
import zipfile

import pytest
from lxml import etree

from tests.supervisor.month.runs import export, invoice, item, run

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
SHEETS = ("Documents", "Differences", "Orders", "Control totals", "Supplier notes")


def cells_of(workbook, name):
    """Each row's values. A number is a float, and a formula is refused."""
    archive = zipfile.ZipFile(io.BytesIO(workbook))
    texts = ["".join(x.itertext()) for x in etree.fromstring(archive.read("xl/sharedStrings.xml"))]
    sheet = etree.fromstring(archive.read(f"xl/worksheets/sheet{SHEETS.index(name) + 1}.xml"))
    assert sheet.find(f".//{MAIN}f") is None
    assert sheet.find(f".//{MAIN}hyperlink") is None
    return [
        {
            cell.get("r")[0]: texts[int(value)] if cell.get("t") == "s" else float(value)
            for cell in row
            if (value := cell.findtext(f"{MAIN}v"))
        }
        for row in sheet.iter(f"{MAIN}row")
    ]


def table(workbook, name):
    head, *rows = cells_of(workbook, name)
    return [{head[column]: value for column, value in row.items()} for row in rows]


@pytest.fixture(scope="module")
def workbook():
    orders = export(("PO-1", "A", 10, "5.00", 9), ("PO-1", "B", 4, "2.50", 4), more="Received")
    documents = {
        "a.xml": invoice("0017", item("A", 6, "5.00")),
        "b.xml": invoice("18", item("B", 4, "3.00")),
        "c.pdf": b"%PDF-",
    }
    return run(documents, orders).workbook


def test_each_document_has_a_row_with_real_numbers_and_dates(workbook):
    unread, disputed, paid = table(workbook, "Documents")
    assert (unread["Decision"], disputed["At stake"], disputed["Withheld"]) == ("check", 2, 14.4)
    assert (paid["Number"], paid["Amount due"], paid["Payable"]) == ("0017", 36, 36)
    assert (paid["Due date"], paid["IBAN"]) == (46359, "DE02120300000000202051")
    assert "amount due: XML /Invoice/LegalMonetaryTotal/PayableAmount" in paid["Cites"]


def test_the_lines_that_differ_and_what_remains_of_the_orders(workbook):
    [line] = table(workbook, "Differences")
    assert (line["Billed price"], line["Ordered price"], line["In the export"]) == (3, 2.5, "row 3")
    wanted = ("Item", "Passed in this run", "Left to bill", "Received, not billed")
    rows = [[row[name] for name in wanted] for row in table(workbook, "Orders")]
    assert rows == [["A", 6, 4, 3], ["B", 0, 4, 4], ["Z", 0, 1, 0]]


def test_the_control_totals(workbook):
    rows = {row["A"]: list(row.values())[1:] for row in cells_of(workbook, "Control totals")}
    assert (rows["Files in"], rows["Files with a row"], rows["Rows out"]) == (
        [3],
        [3, "agrees"],
        [3],
    )
    assert rows["EUR"] == [50.4, 36, 14.4, 0, 2, 2]
    assert "Invoice 18" in table(workbook, "Supplier notes")[0]["Note"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "1e5", "http://a.example", "<r>x</r>", "{=A1}"])
def test_text_stays_text(text):
    found = run({text: invoice("1", item("A", 1, "5"))}, export(("PO-1", "A", 10, "5.00")))
    assert table(found.workbook, "Documents")[0]["File"].strip() == text
