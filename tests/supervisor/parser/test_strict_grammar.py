"""The wording of a strict invoice, and the rows of a strict order."""

import pytest

from tests.pairs import HEADING, strict_csv, strict_pdf, text_pdf
from tests.supervisor.parser.outcomes import ITEMS, ORDER, TEXT, cause, refusal, result
from tympan.supervisor.parser.messages import MIB

BAD_FIELDS = {
    "sku": ["pen", "-A", "_A", ".A", "A" * 33, "É", "A/B", "=1+1"],
    "quantity": ["0", "01", "+1", "-1", "1000001", "1.0", "1e3", "1_0"],
    "price": ["1", "1.5", "1.500", ".50", "01.50", "-1.50", "$1.50", "10000000.00", "NaN"],
}


@pytest.mark.parametrize(
    ("field", "value"), [(field, value) for field, values in BAD_FIELDS.items() for value in values]
)
def test_a_bad_field_is_refused_with_its_place(field, value):
    item = {"sku": "A", "quantity": "1", "price": "1.00", field: value}
    lines, reason = [*ITEMS, tuple(item.values())], f"invalid_{field}"
    cell = f"{'ABC'[list(item).index(field)]}4"

    invoice, order = refusal(invoice=strict_pdf(lines)), refusal(order=strict_csv(lines))

    assert (invoice.code, order.code) == ("invoice_unsupported", "csv_invalid")
    assert invoice.extra == {"reason": reason, "page": 1, "ordinal": 5}
    assert order.extra == {"reason": reason, "row": 4, "cell": cell}
    assert f"page 1, line 5: {value!r}" in invoice.message
    assert f"cell {cell}: {value!r}" in order.message


def test_the_edges_of_the_grammar_are_accepted():
    lines = [("0", 1, "0.00"), ("Z_.-" * 8, 1_000_000, "9999999.99"), ("0017", 999_999, "0.01")]
    found = result(strict_pdf(lines), strict_csv(lines))
    assert found["verdict"] == "match"
    assert [row["key"] for row in found["rows"]] == ["0", "Z_.-" * 8, "0017"]


@pytest.mark.parametrize(
    ("pages", "reason", "page", "ordinal"),
    [
        ([[]], "wrong_heading", 1, 1),
        ([[], TEXT], "wrong_heading", 1, 1),
        ([["ACME", *TEXT]], "wrong_heading", 1, 1),
        ([["INVOICE EUR", *TEXT[1:]]], "wrong_heading", 1, 1),
        ([TEXT[:1], TEXT[1:]], "wrong_heading", 1, 2),
        ([[TEXT[0], "SKU UNIT_PRICE QTY"]], "wrong_heading", 1, 2),
        ([[*TEXT, "TOTAL 28.50"]], "not_an_item", 1, 5),
        ([[*TEXT, "A 1 1.00 1.00"]], "not_an_item", 1, 5),
        ([[*TEXT, "A\xa01\xa01.00"]], "not_an_item", 1, 5),
        ([TEXT, HEADING], "not_an_item", 2, 1),
        ([TEXT, TEXT[2:]], "duplicate_sku", 2, 1),
        ([[*TEXT, "A 1".ljust(125) + "1.00"]], "line_too_long", 1, 5),
    ],
)
def test_no_line_of_an_invoice_is_passed_over(pages, reason, page, ordinal):
    assert refusal(text_pdf(pages)).extra == {"reason": reason, "page": page, "ordinal": ordinal}


def test_ordinals_count_filled_lines_and_pages_are_physical():
    pages = [[" ", *HEADING, "", "  ", "PEN-01 3".ljust(124) + "1.50"], [], [" INK  2  12.00 "]]
    cites = [row["invoice"]["cites"] for row in result(text_pdf(pages))["rows"]]
    assert cites == [[{"page": 1, "ordinal": 3}], [{"page": 3, "ordinal": 1}]]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + ORDER,
        ORDER.replace(b"\n", b"\r\n"),
        ORDER.replace(b"\n", b"\r"),
        ORDER.rstrip(),
        ORDER + b"\n\n,,\n \n",
        b'"SKU","QTY","UNIT_PRICE"\n"PEN-01","3","1.50"\n"INK",2,12.00\n',
    ],
)
def test_an_order_reads_the_same_however_it_was_saved(saved):
    assert result(order=saved)["rows"] == result()["rows"]


def test_an_empty_row_keeps_its_number():
    rows = result(order=ORDER.replace(b"INK", b"\n,,\nINK"))["rows"]
    assert [row["order"]["cites"] for row in rows] == [[{"row": 2}], [{"row": 5}]]


@pytest.mark.parametrize(
    ("order", "reason", "row"),
    [
        (b"", "empty_order", None),
        (ORDER.lower(), "wrong_header", 1),
        (ORDER.replace(b",", b";"), "wrong_header", 1),
        (ORDER.replace(b",", b", "), "wrong_header", 1),
        (ORDER.replace(b"\n", b",NOTE\n"), "wrong_header", 1),
        (ORDER.decode().encode("utf-16"), "not_utf8", 1),
        (b"\xef\xbb\xbf" + ORDER + b"\xc9,1,1.00\n", "not_utf8", 4),
        (ORDER + b'A,1,"1.00', "malformed_csv", 4),
        (ORDER + b'A,"1"0,1.00', "malformed_csv", 4),
        (ORDER + b"A,1\n", "not_an_item", 4),
        (ORDER + b"A,1,1,50\n", "not_an_item", 4),
        (ORDER + b"A,,1.00\n", "invalid_quantity", 4),
        (ORDER + "A,١,1.00\n".encode(), "invalid_quantity", 4),
        (ORDER + b'A,1,"1.00\n"\n', "invalid_price", 4),
        (ORDER + b"INK,2,12.00\n", "duplicate_sku", 4),
    ],
)
def test_a_bad_order_is_refused_with_its_row(order, reason, row):
    refused = refusal(order=order)
    assert (refused.code, refused.extra["reason"]) == ("csv_invalid", reason)
    assert refused.extra.get("row") == row


def test_a_message_quotes_little_and_no_control_character():
    message = refusal(order=ORDER + b"\x1b[2J" + b"A" * 9000 + b",1,1.00\n").message
    assert message.isprintable()
    assert len(message) < 300


@pytest.mark.parametrize(
    ("rows", "reason"), [(999, "too_many_skus"), (2000, "too_many_skus"), (2001, "too_many_rows")]
)
def test_rows_and_joined_skus_are_limited(rows, reason):
    order = strict_csv((f"S{n}", 1, "1.00") for n in range(rows))
    assert cause(order=order) == ("limit_exceeded", reason)


def test_an_order_has_one_mebibyte_at_most():
    assert result(order=ORDER.ljust(MIB, b"\n"))["verdict"] == "match"
    assert cause(order=ORDER.ljust(MIB + 1, b"\n")) == ("limit_exceeded", "order_too_large")


def test_nothing_against_nothing_is_no_match():
    assert cause(strict_pdf([]), strict_csv([])) == ("invoice_unsupported", "no_items")
