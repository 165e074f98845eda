"""A mail merge's records, as they are read from a CSV file."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tympan.board.cli.csv_records import CsvChoices, Records
from tympan.board.problems import InvalidRequest

LINES = """number,buyer.name,buyer.city,lines.sku,lines.quantity,lines.unit_price
007,Åse Møller,'s-Hertogenbosch,0017,40,6.25
008,"René; ""R"", Müller","Köln
Süd",ROLL,2.5,1264.00
007,Åse Møller,,INK,10,28.50
"""
INVOICES = [
    {
        "number": "007",
        "buyer": {"name": "Åse Møller", "city": "'s-Hertogenbosch"},
        "lines": [
            {"sku": "0017", "quantity": 40, "unit_price": 6.25},
            {"sku": "INK", "quantity": 10, "unit_price": 28.5},
        ],
    },
    {
        "number": "008",
        "buyer": {"name": 'René; "R", Müller', "city": "Köln\nSüd"},
        "lines": [{"sku": "ROLL", "quantity": 2.5, "unit_price": 1264}],
    },
]


def records(text, template="letter", **choices):
    content = text if isinstance(text, bytes) else text.encode()
    return Records(content, template, CsvChoices(**choices))


def written(rows, delimiter=",", ending="\n"):
    csv.writer(file := io.StringIO(), delimiter=delimiter, lineterminator=ending).writerows(rows)
    return file.getvalue()


def resaved(delimiter):
    return written(csv.reader(io.StringIO(LINES)), delimiter)


GERMAN = resaved(";").replace("6.25", "6,25").replace("2.5", "2,5").replace("28.50", "28,50 €")
SAVED = {
    "clean": LINES.encode(),
    "a mark and CRLF": LINES.replace("\n", "\r\n").encode("utf-8-sig"),
    "Unicode text": resaved("\t").encode("utf-16"),
    "German Excel": GERMAN.replace("1264.00", "1.264").encode("cp1252"),
    "sep=": f"sep=|\n{resaved('|')}".encode(),
    "blank rows": ("\n" + LINES.replace("\n007", "\n,,,,,\n\n007") + ",,\n").encode(),
    "a title": f"Invoices for March,,,,,\n\n{LINES}".encode(),
    "capitals": LINES.replace("number", "Number").replace("unit_price", "Unit price").encode(),
    "accents apart": LINES.replace("Å", "A\u030a", 1).encode(),
    "kept as text": LINES.replace("0017", '"=""0017"""').encode(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_however_it_was_saved_the_records_are_the_same(content):
    assert records(content, "invoice", group_by="number").data == INVOICES


CELL = st.text("aØ07 ,;|\t\"'\n", min_size=1, max_size=6).filter(lambda text: text == text.strip())


@settings(max_examples=150)
@given(
    st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_text_comes_back_as_it_was_written(rows, delimiter, encoding):
    content = written([("a", "b.c", "d.0"), *rows], delimiter, "\r\n").encode(encoding)
    assert records(content).data == [{"a": a, "b": {"c": c}, "d": [d]} for a, c, d in rows]


def test_headings_make_objects_and_lists():
    text = "No.,to.name,tags.2,tags.1,items.0.n,items.1.n,sales.2026,note\n1,Ada,b,a,,x,5"
    [record] = records(text).data
    assert record == {
        "No.": "1",
        "to": {"name": "Ada"},
        "tags": ["a", "b"],
        "items": [{"n": "x"}],
        "sales": {"2026": "5"},
        "note": "",
    }


def test_one_column_keeps_its_commas_and_a_title_is_told_of():
    assert records("name\nB, C\nAda\n").data == [{"name": "B, C"}, {"name": "Ada"}]
    assert records("Name, first;Town\nB, C;Oslo").data == [{"Name, first": "B, C", "Town": "Oslo"}]
    assert records("Guests\na,b\n1,2").remarks == ["row 1 is taken for a title, and left out."]


def test_rows_that_leave_out_what_they_share_go_on_with_the_record_above():
    text = "id,to,items.n,fees\n1,Ada,a,\n,,b,post\n2,Bob,c,"
    assert records(text, group_by="id", group_into=("items", "fees")).data == [
        {"id": "1", "to": "Ada", "items": [{"n": "a"}, {"n": "b"}], "fees": ["post"]},
        {"id": "2", "to": "Bob", "items": [{"n": "c"}], "fees": []},
    ]


def test_only_the_columns_of_numbers_and_the_dates_of_a_given_format_are_converted():
    text = "code;sum;day\n1.250;1.250;31.03.2026\n1,5;-2,5 %;soon"
    assert records(text, numbers=("sum",), date_format="%d.%m.%Y").data == [
        {"code": "1.250", "sum": 1250, "day": "2026-03-31"},
        {"code": "1,5", "sum": -2.5, "day": "soon"},
    ]
    for mark, value in ((".", 1.25), (",", 1250)):
        assert records("sum\n1.250", numbers=("sum",), decimal_mark=mark).data == [{"sum": value}]
    assert records("a\nŁódź".encode("cp1250"), encoding="cp1250").data == [{"a": "Łódź"}]


@pytest.mark.parametrize(
    ("text", "choices", "words"),
    [
        ("", {}, "a row of headings"),
        ("a,b\n", {}, "a row of headings"),
        (b"PK\x03\x04", {}, "not a CSV file"),
        ("a\n1", {"encoding": "none"}, "Check --encoding"),
        ("a,b,a\n1,2,3", {}, "columns A and C are both headed 'a'"),
        ("a,a.b\n1,2", {}, "'a.b' cannot be a part"),
        ("a,b\n1,2\n\n1,2,3\n3,4", {}, "row 4: column C holds '3'"),
        ('a,b\n1,2\n"3,4\n5,6\n', {}, "row 3: this is not valid CSV"),
        ("a,b\n1,2", {"group_by": "c"}, "No column is headed 'c'. There are: a, b"),
        ("a,b\n1,2", {"group_by": "a"}, "nothing to gather"),
        ("a,lines.0.n\n1,2", {"group_by": "a"}, "leave the number out"),
        ("a,b,lines.n\n1,x,2\n,y,3", {"group_by": "a"}, r"row 3, column A \(a\): it is empty"),
        ("a,b,lines.n\n1,x,2\n1,y,3", {"group_by": "a"}, "row 3.*'y' differs from 'x' in row 2"),
        ("lines.0.quantity\n1.250", {}, "row 2.*may mean 1.25 or 1250"),
        ("lines.0.quantity;prepaid\n1,5;2.5\n1.250;1", {}, "row 3.*may mean"),
        ("prepaid\n2.5", {"decimal_mark": ","}, "not a number with the decimal mark"),
        ("lines.0.discount\n€5", {}, "not a number that fits"),
        ("lines.0.unit_price\n5%", {}, "not a number that fits"),
        ("lines.0.unit_price\n4.50/100", {}, "not a number that fits"),
    ],
)
def test_what_cannot_be_read_for_certain_is_refused_with_its_place(text, choices, words):
    with pytest.raises(InvalidRequest, match=words):
        records(text, "invoice", **choices)


@pytest.mark.parametrize(
    ("said", "told"),
    [
        ("In record 1 of 2, data.0.lines.1.sku: bad.", "row 5, column D (lines.sku): bad."),
        ("data.1.buyer.tax_id: Field required", "row 4, buyer.tax_id: Field required"),
        ("data.0.lines.1: give a sku", "row 5, lines.1: give a sku"),
        ("In records 1, 2 of 2 (data.0, data.1): cut", "row 3, row 4: cut"),
        ("In records 2 and 7 more of 9 (data.1): cut", "row 4 and 7 more: cut"),
        ("In record 1 of 2, data.0: a. In record 2 of 2, data.1: b.", "row 3: a.\n  row 4: b."),
        (
            "In record 1 of 2 (data.0): '1,200.50' is not a number",
            "row 3: '1,200.50' is not a number\n"
            "Name each column of numbers with --number, and fill in all its cells.",
        ),
        ("data.9 and metadata.0", "data.9 and metadata.0"),
    ],
)
def test_a_records_place_is_told_as_the_row_that_a_spreadsheet_shows(said, told):
    assert records(f"sep=,\n\n{LINES}", group_by="number").by_rows(said) == told
