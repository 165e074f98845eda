"""The sheet is chosen on evidence, or the refusal names the sheets."""

from tests.supervisor.workbooks.books import (
    HEADER,
    Formula,
    Sheet,
    fault,
    in_each_format,
    items,
    outcome,
    xlsx,
)
from tympan.supervisor.parser.model import SheetCite

COVER = Sheet("Cover", [["Purchasing report"], [], ["PO number", "PO-1001"], ["Net", 4, 0.8]])
PIVOT = Sheet("Pivot", [["Row Labels", "Sum of Qty", "Sum of Total"], ["A-1", 9, 18]])


def numbered(name, *orders):
    rows = ([order, f"{name}-1", 1, 2] for order in orders)
    return Sheet(name, [["PO number", *HEADER], *rows])


def plain(name, **options):
    return Sheet(name, [HEADER, ["A-1", 1, 2]], **options)


def sheets_read(data, *clues, **options):
    order = outcome(data, *clues, **options)
    assert hasattr(order, "lines"), order
    return [line.cite.sheet for line in order.lines]


@in_each_format
def test_other_sheets_titles_and_empty_rows_are_passed_over(save):
    rows = [[None, "Open orders"], [], [None, *HEADER], [], [None, "A-1", 2, 1.5]]
    others = [COVER, Sheet("Empty", []), plain("Old", hidden=True), Sheet("Form", [HEADER]), PIVOT]
    (line,) = outcome(save(*others, Sheet("Lines", rows)), invoice_orders=["PO-1001"]).lines
    assert (line.qty, line.cite) == (2, SheetCite(5, "Lines"))


def test_the_order_that_is_asked_for_or_named_chooses_the_sheet():
    data = xlsx(plain("Summary"), numbered("May", "PO-1", "PO-2"), numbered("June", "PO-3"))
    assert sheets_read(data, "po 2") == ["May"]
    assert sheets_read(data, None, ["Your order no. PO-3"]) == ["June"]
    order = outcome(data, invoice_orders=["PO-3", "PO-1"])
    assert order.numbers == ("PO-1", "PO-3")
    assert [line.sku for line in order.lines] == ["May-1", "June-1"]
    assert fault(data, "PO-4")[0] == "several_sheets"


def test_an_order_may_be_named_by_its_sheet():
    data = xlsx(plain("Total"), plain("PO-1001"), plain("Order 1002 Acme"))
    assert sheets_read(data, None, ["Order total 2.00", "Ref PO-1001"]) == ["PO-1001"]
    assert sheets_read(data, "1002") == ["Order 1002 Acme"]


def test_without_evidence_each_choice_of_the_refusal_gives_its_sheet():
    data = xlsx(COVER, plain("Draft"), numbered("Old", "PO-1", "PO-2"), numbered("New", "PO-1"))
    refused = outcome(data)
    assert (refused.code, refused.extra["reason"]) == ("order_not_found", "several_sheets")
    assert refused.extra["sheets"] == ["Draft", "Old", "New"]
    choices = refused.extra["choices"]
    assert choices == ["Draft", "Old, PO-1", "PO-2", "New"]
    assert [sheets_read(data, each) for each in choices] == [["Draft"], ["Old"], ["Old"], ["New"]]
    assert outcome(data, "PO-1").extra["sheets"] == ["Old", "New"]


def test_an_order_number_does_not_pick_the_sheet_of_that_name_over_its_revision():
    data = xlsx(numbered("PO-1", "PO-1"), numbered("PO-1 revised", "PO-1"))
    assert fault(data, "PO-1")[0] == "several_sheets"


def test_orders_in_two_currencies_are_not_joined():
    euros, dollars = numbered("EU", "PO-1"), numbered("US", "PO-2")
    euros.rows[1][3], dollars.rows[1][3] = "2 EUR", "2 USD"
    assert fault(xlsx(euros, dollars), "PO-1, PO-2")[0] == "several_sheets"


def test_a_fault_on_one_sheet_does_not_make_another_the_choice():
    twice = Sheet("Real", [["PO number", *HEADER, "Qty"], ["PO-1", "A-1", 1, 2, 3]])
    assert fault(xlsx(plain("Example"), twice), "PO-1") == ("ambiguous_column", "Real", "E1")
    linked = Sheet("Real", [HEADER, [Formula()] * 3])
    assert fault(xlsx(plain("Example"), linked))[0] == "several_sheets"


def test_nor_do_unknown_headings_on_the_sheet_that_has_the_order():
    rows = [["Rendelés", "Cikk", "Darab", "Ár"], ["PO-1", "B-1", 1, 2], ["PO-1", "B-2", 3, 4]]
    data = xlsx(plain("Example"), Sheet("Real", rows))
    assert fault(data, invoice_orders=["PO-1"])[0] == "several_sheets"
    assert fault(data, "Real") == ("missing_column", "Real", None)
    columns = {"sku": "Cikk", "qty": "Darab", "unit_price": "Ár"}
    assert sheets_read(data, columns=columns) == ["Real", "Real"]


def test_a_refusal_is_about_the_likeliest_sheet_and_mentions_hidden_ones():
    rows = [["SKU", "Darab", "Unit price", "Note"], ["A-1", 1, 2]]
    data = xlsx(COVER, Sheet("Lines", rows), plain("Data", hidden=True))
    refused = outcome(data)
    assert (refused.extra["sheet"], refused.extra["headings"]) == ("Lines", rows[0])
    assert "If the order is on 'Data', unhide" in refused.message


def test_columns_are_named_by_letter_on_a_sheet_without_a_header():
    columns = {"sku": "A", "qty": "B", "unit_price": "C"}
    assert items(xlsx(Sheet("S", [["A-1", 1, 2]])), columns=columns) == [("A-1", "1", "2")]


@in_each_format
def test_an_empty_workbook_is_an_empty_order(save):
    assert fault(save(Sheet("S", []))) == ("empty_order", None, None)
