"""A cell is read as its value, and one without a value is refused where it could matter."""

from decimal import Decimal

import pytest

from tests.supervisor.workbooks.books import (
    HEADER,
    SAMPLES,
    Error,
    Formula,
    Number,
    Sheet,
    fault,
    in_each_format,
    items,
    ods_of,
    ods_style,
    outcome,
    xls,
    xlsx,
    xml2003,
)

PRICES = [
    (4.2, "4.2"),
    (0.1 + 0.2, "0.3"),
    (1.1 * 3, "3.3"),
    (100_000.1 - 100_000, "0.1"),
    (1.234, "1.234"),
    (1234, "1234"),
    (0.00001, "0.00001"),
    (1 / 30, "0.033333333333333"),
    (Number(1.5, "0.00", "1,50"), "1.50"),
    (Number(1.2345, "0.00", "1.23"), "1.2345"),
    (Number(2.5, "0", "3"), "2.5"),
    (Number(1234, "#,##0", "1.234"), "1234"),
    (Number(1234567, r"#\ ###\ ##0", "1 234 567"), "1234567"),
    (Number(-1234.5, "#,##0.00;[Red](#,##0.00)", "(1,234.50)"), "-1234.50"),
    (Number(1500, '#,##0,"k"', "2k"), "1500"),
    (Number(1.5, "# ?/?", "1 1/2"), "1.5"),
]
CODES = [
    Number(17, "0000", "0017"),
    Number(1234, r"00\-000", "01-234"),
    Number(12345, "00-000", "12-345"),
    Number(42, '"A-"000', "A-042"),
    Number(4006381333931, "General", "4006381333931"),
    Number(36000291452, "0000000000000", "0036000291452"),
]
LONG_CODE = Number(4006381333948, "0.00E+00", "4.01E+12")
FORMATS = Sheet(
    "S",
    [HEADER]
    + [[f"A-{at}", 1, price] for at, (price, _) in enumerate(PRICES)]
    + [[code, 1, 2] for code in (*CODES, LONG_CODE)],
)


def as_libreoffice_saved_it(_sheet):
    """The file is `xlsx(FORMATS)`, opened and saved as .ods."""
    return (SAMPLES / "formats.ods").read_bytes()


@pytest.mark.parametrize("save", [xlsx, xls, xml2003, as_libreoffice_saved_it])
def test_a_number_has_no_noise_and_a_code_keeps_its_form(save):
    read = items(save(FORMATS))
    assert [price for *_, price in read[: len(PRICES)]] == [price for _, price in PRICES]
    codes = [sku for sku, *_ in read[len(PRICES) :]]
    assert codes == [*(code.shown for code in CODES), "4006381333948"]


def test_an_ods_cell_may_have_its_format_from_elsewhere():
    def number(value, shown="", kind="float", more=""):
        start = f'<table:table-cell office:value-type="{kind}" office:value="{value}" {more}>'
        return f"{start}<text:p>{shown}</text:p></table:table-cell>"

    child = '<style:style style:name="c" style:family="table-cell" style:parent-style-name="0.00"/>'
    columns = '<table:table-column table:number-columns-repeated="2"/>'
    columns += '<table:table-column table:default-cell-style-name="c"/>'
    cells = number(17, "0017") + number(2) + number(1.5, "", "currency", 'office:currency="NOK"')
    table = f"<table:table>{columns}<table:table-row>{cells}</table:table-row></table:table>"
    data, names = (
        ods_of(table, ods_style("0.00") + child),
        {"sku": "A", "qty": "B", "unit_price": "C"},
    )
    assert items(data, columns=names) == [("0017", "2", "1.50")]
    assert outcome(data, columns=names).currency == "NOK"


@in_each_format
def test_text_with_decimal_commas_does_not_change_a_stored_number(save):
    rows = [HEADER, ["A-1", 1.234, 1.234], ["A-2", "2,5", "1,50"], ["A-3", "1.234", "1,234"]]
    expected = [("A-1", "1.234", "1.234"), ("A-2", "2.5", "1.50"), ("A-3", "1234", "1.234")]
    assert items(save(Sheet("S", rows))) == expected


def test_a_stored_number_does_not_decide_what_text_means():
    rows = [HEADER, ["A-1", 1, 1.5], ["A-2", 1, "1.234"]]
    assert fault(xlsx(Sheet("S", rows))) == ("ambiguous_number", "S", "C3")


@pytest.mark.parametrize("save", [xlsx, xls, xml2003])
@pytest.mark.parametrize(
    ("code", "shown", "currency"),
    [("#,##0.00 [$€-407]", "1.234,00 €", "EUR"), ('"CHF "0.000', "CHF 1234.000", "CHF")],
)
def test_formats_give_rates_and_the_currency_and_dates_do_no_harm(save, code, shown, currency):
    header = [*HEADER, "Discount", "VAT", "Received"]
    rates = [Number(0.1, "0%", "10%"), Number(0.077, "0.0%", "7,7 %")]
    day = Number(46085, "dd.mm.yyyy", "04.03.2026")
    order = outcome(save(Sheet("S", [header, ["A-1", 2, Number(1234, code, shown), *rates, day]])))
    (line,) = order.lines
    assert (line.amount, line.tax_rate) == (Decimal("2221.20"), Decimal("7.7"))
    assert (order.currency, line.received) == (currency, None)


def test_a_date_is_no_quantity():
    rows = [HEADER, ["A-1", Number(46085, "d-mmm", "4-Mar"), 2]]
    assert "'2026-03-04' is not a number" in outcome(xlsx(Sheet("S", rows))).message


def test_a_total_of_a_price_that_does_not_end_holds():
    rows = [[*HEADER, "Line total"], ["A-1", 29, 10 / 3, 29 * 10 / 3]]
    assert items(xlsx(Sheet("S", rows))) == [("A-1", "29", "3.33333333333333")]
    rows[1][3] += 0.0001
    assert fault(xlsx(Sheet("S", rows))) == ("wrong_line_total", "S", "D2")


def test_an_item_that_ends_before_its_figures_is_no_note():
    rows = [["SKU", "Description", "Qty", "Unit price"], ["A-1", "Pen", 1, 2], ["ink", "Blue ink"]]
    assert fault(xlsx(Sheet("S", rows))) == ("missing_value", "S", "C3")


def export(**cells):
    rows = [
        ["Printed", "today"],
        ["Currency", "EUR"],
        ["PO number", *HEADER, "Discount %", "Margin", "Qty accepted", "Received qty"],
        ["PO-1", "A-1", 2, 1.5, 5, 7, 2, 2],
        ["PO-1", "A-2", 3, 2.5, 5, 7, 3, 3],
        ["PO-2", "A-1", 4, 1.5, 5, 7, 4, 4],
    ]
    for (letter, number), cell in cells.items():
        rows[int(number) - 1][ord(letter) - ord("A")] = cell
    return Sheet("Lines", rows)


@in_each_format
def test_a_cell_without_a_value_is_refused(save):
    assert fault(save(export(E5=Formula())), "PO-1") == ("formula_without_value", "Lines", "E5")
    assert fault(save(export(E5=Error())), "PO-1") == ("cell_error", "Lines", "E5")


@pytest.mark.parametrize("cell", ["B2", "E3", "A4", "B4", "C4", "D5", "G4", "H5", "A6"])
def test_it_is_refused_wherever_it_could_matter(cell):
    data = xlsx(export(**{cell: Formula()}))
    assert fault(data, "PO-1") == ("formula_without_value", "Lines", cell)


@pytest.mark.parametrize("cell", ["B1", "F4", "D6"])
def test_it_does_no_harm_elsewhere(cell):
    data = xlsx(export(**{cell: Error()}))
    assert items(data, "PO-1") == [("A-1", "2", "1.5"), ("A-2", "3", "2.5")]


def test_its_column_can_be_ignored():
    assert len(items(xlsx(export(H4=Error())), "PO-1", columns={"ignore": "H"})) == 2


@pytest.mark.parametrize(
    ("rows", "cell"),
    [
        ([HEADER, [Formula()] * 3], "A2"),
        ([HEADER, ["A-1", 1, 2], [Formula()] * 3], "A3"),
        ([HEADER, ["A-1", 1, 2], ["Discount", None, Formula()]], "C3"),
        ([[Formula()] * 3, ["A-1", 1, 2]], "A1"),
        ([[*HEADER, "Beleg X"], ["A-1", 1, 2, Formula()], ["A-1", 1, 2, Formula()]], "D2"),
    ],
)
def test_rows_and_columns_of_formulas_are_not_taken_for_empty(rows, cell):
    assert fault(xlsx(Sheet("S", rows))) == ("formula_without_value", "S", cell)


@in_each_format
def test_a_merged_order_number_holds_for_its_rows_but_a_merged_discount_is_refused(save):
    sheet = export(A5=None)
    sheet.merges = [(0, 3, 4)]
    assert len(items(save(sheet), "PO-1")) == 2
    sheet = export(E5=None)
    sheet.merges = [(4, 3, 4)]
    assert fault(save(sheet), "PO-1") == ("merged_cell", "Lines", "E5")
