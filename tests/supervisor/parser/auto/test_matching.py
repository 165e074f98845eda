"""Which lines are taken for one item, and which only get a hint."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.supervisor.parser.auto.joined import line, result, rows


def ways(billed, ordered):
    return [(row["key"], row["matched_by"]) for row in rows(billed, ordered)]


def paired(billed, ordered):
    return [(key, how) for key, how in ways(billed, ordered) if how]


def test_the_three_ways_and_the_order_of_the_rows():
    billed = [line(name="Ink  BLUE"), line("X"), line(name="Pen [P-1]"), line("A", name="Pad")]
    ordered = [line("GONE"), line("A"), line("P-1"), line("I-7", name="ink blue")]
    assert ways(billed, ordered) == [
        ("I-7", "description"),
        ("X", None),
        ("P-1", "sku_in_text"),
        ("A", "sku"),
        ("GONE", None),
    ]


def test_an_earlier_way_wins_and_keeps_its_item_to_itself():
    ordered = [line("A-1", name="Pen"), line("B-1", name="Pad")]
    billed = [line("A-1", name="Pad"), line(name="Pen", text="B-1"), line(name="Cap for A-1")]
    assert ways(billed, ordered) == [("A-1", "sku"), ("B-1", "sku_in_text"), ("Cap for A-1", None)]


@pytest.mark.parametrize(
    ("sku", "text"),
    [
        *(("A-1", text) for text in ["[A-1]", "A-1, blue", "No.:A-1", "Pen (A-1).", "A-1 - pen"]),
        ("90.750", "Hose 90.750."),
        ("AB 12", "Pen AB  12 blue"),
        ("=1+1", "Pen =1+1"),
        ("a|b", "Pen a|b"),
        ("Ø-5", "Rør Ø-5"),
    ],
)
def test_a_sku_stands_as_a_whole_word(sku, text):
    assert paired([line("OWN", name="Thing", text=text)], [line(sku)]) == [(sku, "sku_in_text")]


@pytest.mark.parametrize(
    ("sku", "text"),
    [
        *(("A-1", text) for text in ["A-1-B", "XA-1", "B-A-1", "A-10", "A-1.5", "A-1/2", "a-1"]),
        *((sku, text) for sku in ["90", "750", "90.75"] for text in ["90.750", "90,750"]),
        ("C", "Book on C++"),
        ("-", "Pen - blue"),
    ],
)
def test_part_of_a_word_is_no_sku(sku, text):
    assert paired([line(name=text)], [line(sku)]) == []


def test_a_sku_in_the_text_of_two_items_matches_neither_but_two_lines_may_be_one_item():
    assert paired([line(name="Lid for A-1"), line(name="Pot A-1")], [line("A-1")]) == []
    [row] = rows([line(name="Pot A-1"), line(name="pot  A-1")], [line("A-1", 2)])
    assert (row["status"], len(row["invoice"]["cites"])) == ("match", 2)
    [row] = rows([line("S", text="yours: A-1"), line("S")], [line("A-1", 2)])
    assert row["status"] == "match"


def test_a_line_that_names_two_skus_is_billed_for_neither():
    assert paired([line(name="A-1 with B-1")], [line("A-1"), line("B-1")]) == []


def test_lines_with_one_description_are_told_apart_by_their_codes():
    billed = [line(name="Bolt", text=f"Bolt {sku}") for sku in ("A-1", "A-2", "A-9")]
    ordered = [line("A-2", name="Bolt"), line("A-1", name="Bolt")]
    assert ways(billed, ordered) == [("A-1", "sku_in_text"), ("A-2", "sku_in_text"), ("Bolt", None)]


def test_a_description_matches_whole_or_by_its_first_lines():
    wrapped = line(name="Große Tasse blau spülfest", titles=("Große Tasse", "Große Tasse blau"))
    for name in ("GROSSE TASSE", "große tasseblau", "Große Tasse blau spülfest"):
        assert paired([wrapped], [line(name=name)]) == [(name, "description")]
    assert paired([wrapped], [line(name="Große")]) == []


def test_a_whole_description_goes_before_a_title():
    billed = [line(name="Pen refill", titles=("Pen",)), line(name="Pen")]
    assert ways(billed, [line(name="Pen")]) == [("Pen refill", None), ("Pen", "description")]


@pytest.mark.parametrize(
    ("billed", "ordered"),
    [
        ([line("A", name="Pen")], [line("B", name="Pen")]),
        ([line(name="Pen")], [line("A", name="Pen"), line("B", name="Pen")]),
        ([line("A", name="Pen"), line("B", name="Pen")], [line(name="Pen")]),
        ([line(name=f"Pen {x}", titles=("Pen",)) for x in "ab"], [line(name="Pen")]),
    ],
)
def test_a_description_that_leaves_doubt_is_only_a_hint(billed, ordered):
    assert paired(billed, ordered) == []
    assert "(row 2)" in rows(billed, ordered)[0]["hint"]


def test_lines_with_no_name_are_not_one_item():
    assert ways([line()], [line()]) == [("page 1, item 1", None), ("row 2", None)]


@pytest.mark.parametrize(
    ("printed", "saved"),
    [("0017", "17"), ("90.750", "90.75"), ("ab-1", "AB-1"), ("AB-1", "AB1"), ("A-007", "A-7")],
)
def test_a_near_miss_is_a_hint_on_both_rows(printed, saved):
    for billed in (line(printed), line(name=f"Hose {printed}")):
        first, second = rows([billed], [line(saved)])
        assert (first["status"], second["status"]) == ("only_in_invoice", "only_in_order")
        assert f"“{saved}” (row 2)" in first["hint"]
        assert f"{printed}” (page 1, item 1)" in second["hint"]


def test_other_codes_get_no_hint():
    found = rows([line("170"), line("B")], [line("17"), line("C")])
    assert [row["hint"] for row in found] == [None] * 4


def test_repeated_keys_are_summed_and_each_line_is_cited():
    [row] = rows([line("A", 2, "1.50"), line("A", 3, "1.50")], [line("A", 5, "1.5")])
    assert row["status"] == "match"
    assert row["invoice"] == {
        "qty": "5",
        "unit_price": "1.50",
        "total": "7.50",
        "formula": "2 * 1.50 + 3 * 1.50",
        "cites": [
            {"page": 1, "ordinal": 3, "position": 1},
            {"page": 1, "ordinal": 4, "position": 2},
        ],
    }


def test_any_of_the_orders_codes_counts_but_not_one_that_two_items_share():
    ordered = [line("V-1", other_codes=("A-1", "X")), line("V-2", other_codes=("A-2", "X", "V-1"))]
    assert paired([line("A-1"), line(name="Pad A-2")], ordered) == [
        ("V-1", "sku"),
        ("V-2", "sku_in_text"),
    ]
    assert paired([line("X")], ordered) == []
    assert paired([line("V-1")], ordered) == [("V-1", "sku")]
    assert paired([line(name="Pen A-1 / V-1")], ordered) == [("V-1", "sku_in_text")]


@pytest.mark.parametrize(
    ("sku", "name", "matches"),
    [
        ("S-9", "Toner Your item no. OF-210", True),
        ("S-9", "Toner Ihre Art.-Nr.: OF-210", True),
        ("S-9", "Toner (Customer P/N OF-210)", True),
        ("S-9", "Toner, votre réf. OF-210", True),
        (None, "500ml toner OF-210", True),
        ("S-9", "Waste bottle for OF-210", False),
        ("S-9", "Waste bottle OF-210", False),
        ("S-9", "Waste bottle for your item no. OF-210", False),
        (None, "Restbehälter für Art. OF-210", False),
        (None, "OF-880 Waste bottle (OF-210)", False),
    ],
)
def test_a_code_in_the_text_counts_only_as_the_items_own(sku, name, matches):
    billed = [line(sku, name=name, text=f"{sku or ''} {name}")]
    assert bool(paired(billed, [line("OF-210")])) == matches


def test_lines_that_begin_with_one_code_in_brackets_are_one_item():
    [row] = rows([line(name="[A-1] Pen, red"), line(name="[A-1] Pen, blue")], [line("A-1", 2)])
    assert (row["status"], row["matched_by"]) == ("match", "sku_in_text")


def test_an_accessory_does_not_keep_its_machine_from_matching():
    billed = [line("S-1", name="Your no. A-1"), line("S-2", name="Lid for A-1, your no. B-1")]
    assert [key for key, _ in paired(billed, [line("A-1"), line("B-1")])] == ["A-1", "B-1"]


@pytest.mark.parametrize("billed", [line("0017"), line(name="Hose 0017 " + "long " * 60)])
def test_a_confirmed_hint_is_a_match_whose_figures_still_count(billed):
    keys = rows([billed], [line("17")])[1]["confirm"]
    same = {keys["invoice"]: keys["order"]}
    found = result([billed], [line("17")], same_items=same)
    assert (found["verdict"], found["confirmed"]) == ("match", [keys])
    assert result([billed], [line("17", price="0.50")], same_items=same)["summary"] == {
        "overbilled": "0.50",
        "not_billed": "0.00",
    }


NAMES = st.sampled_from([None, "A", "B", "a", "A B", "B-1"])
LINES = st.lists(
    st.builds(line, NAMES, name=NAMES, text=st.sampled_from(["", "A", "B"])), max_size=6
)


@given(LINES.filter(bool), LINES)
def test_every_line_is_cited_exactly_once(billed, ordered):
    found = rows(billed, ordered)
    for side, part, first, lines in (
        ("invoice", "ordinal", 3, billed),
        ("order", "row", 2, ordered),
    ):
        cited = [cite[part] for row in found if row[side] for cite in row[side]["cites"]]
        assert sorted(cited) == list(range(first, first + len(lines)))
