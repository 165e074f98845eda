"""Tags stay with their pages through merge, split and select."""

import io
import random
import re

import pikepdf
import pytest
from pikepdf import Dictionary, Name

from tests.board.exports.finishing.books import all_data
from tests.board.exports.finishing.steps_here import run_steps
from tests.board.exports.finishing.tagged import drawn, elements, read_aloud, tagged

MERGE = {"op": "merge"}
BOOK = tagged(("H1", "head1"), ("Sect", ("P", "a1", "a2"), ("P", "b2")), ("P", "c3"))


def selected(content, pages):
    return run_steps(content, {"op": "select", "pages": pages}).content


def opened(content):
    return pikepdf.open(io.BytesIO(content))


def cell(role, text, name=None, headers=()):
    entries = {"ID": name} if name else {"A": Dictionary(O=Name.Table, Headers=list(headers))}
    return role, entries, text


def test_each_part_of_a_split_has_the_tags_of_its_pages():
    parts = run_steps(BOOK, {"op": "split"}).files.values()
    assert list(map(read_aloud, parts)) == ["H1(head1) Sect(P(a1))", "Sect(P(a2) P(b2))", "P(c3)"]


def test_the_reading_order_follows_the_pages_however_they_are_chosen():
    texts, chance = {1: ["head1", "a1"], 2: ["a2", "b2"], 3: ["c3"]}, random.Random(1)
    for _ in range(12):
        pages = chance.choices([1, 2, 3], k=chance.randint(4, 6))
        read = read_aloud(selected(BOOK, ",".join(map(str, pages))))
        assert re.findall(r"[a-z]+\d", read) == [text for page in pages for text in texts[page]]


def test_nothing_of_a_page_that_is_left_out_comes_along():
    book = tagged(
        ("Sect", {"T": "secret title"}, ("P", {"ActualText": "secret too"}, "a1", "a2")),
        ("Figure", {"Alt": "secret picture", "ID": "secret", "C": Name.secret}, "b2"),
        ("Span", {"ActualText": "stays"}, "c1"),
        ClassMap=Dictionary(secret=Dictionary(O=Name.Layout)),
    )
    data = all_data(selected(book, "1"))
    assert b"secret" not in data
    assert b"stays" in data


def test_a_row_that_is_cut_keeps_its_columns_and_names_no_missing_header():
    head = ("TR", cell("TH", "x1", "x"), cell("TH", "y1", "y"))
    row = ("TR", cell("TD", "a1", headers="x"), cell("TD", "b2", headers="y"))
    part = selected(tagged(("Table", head, row)), "2")
    assert read_aloud(part) == "Table(TR(TD() TD(b2)))"
    with opened(part) as pdf:
        assert [len(each.A[0].Headers) for each in elements(pdf, "TD")] == [0, 0]


def test_merged_files_keep_their_languages_roles_classes_and_headers_apart():
    def file(language, role, align):
        table = ("Table", ("TR", cell("TH", "x1", "x")), ("TR", cell("TD", "a1", headers="x")))
        classes = Dictionary(own=Dictionary(O=Name.Layout, TextAlign=align))
        custom = ("Custom", {"C": Name.own}, "c1")
        return tagged(
            custom, table, language=language, RoleMap=Dictionary(Custom=role), ClassMap=classes
        )

    files = {"a.pdf": file("en", Name.H1, Name.Start), "b.pdf": file("nb", Name.P, Name.End)}
    with opened(run_steps(files, MERGE).content) as pdf:
        root, parts = pdf.Root.StructTreeRoot, elements(pdf, "Part")
        customs = [part.K[0] for part in parts]
        assert [part.Lang for part in parts] == ["en", "nb"]
        assert [root.RoleMap.get(str(each.S), each.S) for each in customs] == ["/H1", "/P"]
        assert [root.ClassMap[each.C[0]][0].TextAlign for each in customs] == ["/Start", "/End"]
        by_name = pikepdf.NameTree(root.IDTree)
        headers = [by_name[str(each.A[0].Headers[0])].objgen for each in elements(pdf, "TD")]
        assert headers == [each.objgen for each in elements(pdf, "TH")]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_pages_without_tags_make_the_tags_suspect(order):
    files = {"a": tagged(("P", "a1")), "b": drawn("plain")}
    merged = run_steps({f"{name}.pdf": files[name] for name in order}, MERGE).content
    assert read_aloud(merged) == "Part(P(a1))"
    with opened(merged) as pdf:
        assert pdf.Root.MarkInfo.Suspects


def test_files_without_tags_get_none():
    with opened(run_steps({"a.pdf": drawn("a"), "b.pdf": drawn("b")}, MERGE).content) as pdf:
        assert not {"/StructTreeRoot", "/MarkInfo"} & pdf.Root.keys()


def test_a_repeated_page_has_links_and_forms_of_its_own(ada):
    page = '<p style="opacity: 0.5"><a href="https://example.com/">faded</a>'
    twice = selected(ada.export(page, tagged=True).content, "1,1")
    assert read_aloud(twice) == "Part(P(Link(<form> @))) Part(P(Link(<form> @)))"


def test_a_page_that_is_redrawn_without_its_header_keeps_the_tags_in_its_forms(ada):
    page = '<p style="opacity: 0.5; break-after: page">faded<p>next'
    header = '<p style="opacity: 0.5">head'
    printed = ada.export(page, tagged=True, header_html=header, header_from=2)
    assert read_aloud(printed.content) == "P(<form>) P(next)"
