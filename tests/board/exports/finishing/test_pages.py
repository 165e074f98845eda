import json
import random

import pikepdf
import pytest

from tests.board.exports.finishing.books import (
    all_data,
    book,
    edited,
    link_targets,
    outline,
    reader,
    texts,
    with_named_links,
)
from tests.board.exports.finishing.steps_here import run_steps
from tympan.board.exports.file_names import names_in_zip
from tympan.board.problems import InvalidRequest, TooLarge

A, B = book("a"), book("b", 2)
MERGE = {"op": "merge"}


def select(pages):
    return {"op": "select", "pages": pages}


@pytest.mark.parametrize("form", [bytes, with_named_links])
def test_a_merge_keeps_each_files_bookmarks_and_links(form):
    merged = run_steps({"b.pdf": form(B), "a.pdf": form(A)}, MERGE).content
    assert texts(merged) == ["b1", "b2", "a1", "a2", "a3"]
    assert link_targets(merged) == ["b2", "b1", "a2", "a3", "a1"]
    depths = {"b1": 0, "b2": 1, "a1": 0, "a2": 1, "a3": 1}
    assert outline(merged) == [(depth, name, name) for name, depth in depths.items()]
    assert reader(merged).metadata.title == "Book b"


@pytest.mark.parametrize(("rule", "titles"), [("by_name", "xy"), ("by_title", ["Book b"] * 2)])
def test_a_merge_can_put_each_file_under_a_bookmark(rule, titles):
    merged = run_steps({"x.pdf": B, "y.pdf": B}, MERGE | {"bookmarks": rule}).content
    under = [(1, "b1", "b1"), (2, "b2", "b2")]
    assert outline(merged) == [(0, titles[0], "b1"), *under, (0, titles[1], "b1"), *under]


def test_a_cover_and_terms_join_a_document_that_keeps_its_title():
    step = MERGE | {"before": ["cover.pdf"], "after": ["terms.pdf"], "bookmarks": "none"}
    merged = run_steps(A, step, assets={"cover.pdf": book("c", 1), "terms.pdf": B}).content
    assert texts(merged) == ["c1", "a1", "a2", "a3", "b1", "b2"]
    assert (reader(merged).metadata.title, outline(merged)) == ("Book a", [])


def test_fields_of_one_name_keep_their_own_values_in_a_merge():
    forms = {f"{letter}.pdf": book(letter, 1, form=True) for letter in "ab"}
    fields = reader(run_steps(forms, MERGE).content).get_form_text_fields()
    assert sorted(fields.values()) == ["value a1", "value b1"]


def test_attachments_of_one_name_all_survive_a_merge():
    attach = {"op": "attach", "file": "notes.txt"}
    pdfs = {
        f"{number}.pdf": run_steps(A, attach, assets={"notes.txt": notes}).content
        for number, notes in enumerate([b"one", b"two", b"one"])
    }
    merged = reader(run_steps(pdfs, MERGE).content)
    found = {file.name: file.content for file in merged.attachment_list}
    assert found == {"notes.txt": b"one", "notes (2).txt": b"two"}


def test_pages_keep_their_labels_and_the_newest_version_counts():
    def roman(pdf):
        pdf.Root.PageLabels = pikepdf.Dictionary(Nums=[0, {"/S": pikepdf.Name.r}])

    pdfs = {"a.pdf": edited(A, roman), "b.pdf": edited(B, id, min_version="1.7")}
    merged = reader(run_steps(pdfs, MERGE, select("2-")).content)
    assert (merged.page_labels, merged.pdf_header) == (["ii", "iii", "4", "5"], "%PDF-1.7")


@pytest.mark.parametrize(
    ("pages", "wanted"),
    [
        ("3,1", "31"),
        ("2-", "23"),
        ("-2", "12"),
        ("last", "3"),
        ("odd, even", "132"),
        (2, "2"),
        ("2–99", "23"),
        ("1,1", "11"),
    ],
)
def test_pages_are_selected_in_the_order_given(pages, wanted):
    assert texts(run_steps(A, select(pages)).content) == [f"a{number}" for number in wanted]


@pytest.mark.parametrize("form", [bytes, with_named_links])
def test_links_and_bookmarks_to_pages_that_were_left_out_lead_nowhere_else(form):
    kept = run_steps(form(A), select("2-3")).content
    assert link_targets(kept) == ["a3", None]
    assert outline(kept) == [(0, "a2", "a2"), (0, "a3", "a3")]


def test_nothing_of_a_page_that_was_left_out_stays_in_the_file():
    def entangle(pdf):
        """The pages share their resources, and the fields have one parent."""
        drawings, form = pikepdf.Dictionary(), pdf.Root.AcroForm
        parent = pdf.make_indirect(pikepdf.Dictionary(T="all", Kids=form.Fields))
        form.Fields = [parent]
        shared = pdf.make_indirect(pikepdf.Dictionary(Font=pdf.pages[0].Resources.Font))
        shared.XObject = drawings
        for number, page in enumerate(pdf.pages, 1):
            parent.Kids[number - 1].Parent, page.Resources = parent, shared
            members = {"Subtype": pikepdf.Name.Form, "BBox": [0, 0, 1, 1], "Resources": {}}
            drawings[f"/X{number}"] = pdf.make_stream(b"%% drawing s%d" % number, **members)
            page.contents_add(b"/X%d Do" % number)

    whole = edited(book("s", form=True), entangle)
    parts = [*run_steps(whole, {"op": "split"}).files.values()]
    for part in (parts[1], run_steps(whole, select("2")).content):
        assert all(words in all_data(part) for words in (b"drawing s2", b"value s2"))
        assert not any(
            b"%s s%d" % (w, n) in all_data(part) for w in (b"drawing", b"value") for n in (1, 3)
        )
        assert b"(s1)" not in all_data(part)


@pytest.mark.parametrize(
    ("members", "wanted"),
    [
        ({}, {"a-1.pdf": "1", "a-2.pdf": "2", "a-3.pdf": "3"}),
        ({"every": 2, "from_zero": True}, {"a_0.pdf": "12", "a_1.pdf": "3"}),
        ({"parts": ["3", "1-2"]}, {"a-1.pdf": "3", "a-2.pdf": "12"}),
    ],
)
def test_a_split_gives_a_zip(members, wanted):
    files = run_steps(A, {"op": "split", **members}).files
    assert {name: "".join(texts(pdf)).replace("a", "") for name, pdf in files.items()} == wanted


def test_a_split_into_one_part_gives_a_pdf_and_one_into_too_many_is_refused():
    assert run_steps(A, {"op": "split", "every": 3}).output == "document.pdf"
    with pytest.raises(TooLarge, match="1,000 files"):
        run_steps({"a.pdf": A, "b.pdf": A}, {"op": "split", "parts": ["1"] * 501})


def test_a_split_says_that_its_parts_lack_the_attachments():
    attached = run_steps(A, {"op": "attach", "file": "pay.csv"}, assets={"pay.csv": b"secret"})
    result = run_steps(attached.content, {"op": "split"})
    assert result.codes == ["attachments_dropped"]
    assert not any(b"secret" in all_data(part) for part in result.files.values())


@pytest.mark.parametrize("seed", range(10))
def test_any_split_merges_back_into_the_same_pages(seed):
    dice = random.Random(seed)
    whole = book("p", count := dice.randint(2, 12))
    parts = run_steps(whole, {"op": "split", "every": dice.randint(1, count - 1)}).files
    merged = run_steps(dict(sorted(parts.items())), MERGE).content
    assert texts(merged) == texts(whole) == [title for _, title, _ in outline(merged)]


def test_rotation_adds_to_a_pages_own_even_if_it_is_inherited():
    def turn_all(pdf):
        pdf.Root.Pages.Rotate = 90
        for page in pdf.pages:
            del page.obj.Rotate

    steps = (
        {"op": "rotate", "angle": -90, "pages": "1,1"},
        {"op": "rotate", "angle": 180, "pages": 3},
    )
    pages = reader(run_steps(edited(A, turn_all), *steps).content).pages
    assert [page.rotation for page in pages] == [0, 90, 270]


@pytest.mark.parametrize(
    "step",
    [
        select("2,4"),
        {"op": "rotate", "angle": 90, "pages": "4-"},
        {"op": "bookmarks", "items": [{"title": "x", "page": 4}]},
    ],
)
def test_a_page_that_is_not_there_is_named(step):
    with pytest.raises(InvalidRequest, match=r"a\.pdf has no page 4: it ends with page 3"):
        run_steps(A, step)


def test_bookmarks_are_set_added_to_and_read_back():
    items = [
        {"title": "第一章", "page": 2, "children": [{"title": "é", "page": 3, "children": []}]}
    ]
    step = {"op": "bookmarks", "items": items}
    described = json.loads(run_steps(with_named_links(A), step, {"op": "describe"}).content)
    assert described["pdfs"][0]["bookmarks"] == items
    files = run_steps({"a.pdf": A, "b.pdf": B}, step | {"keep": True, "only": "a.pdf"}).files
    assert outline(files["a.pdf"]) == [*outline(A), (0, "第一章", "a2"), (1, "é", "a3")]
    assert outline(files["b.pdf"]) == outline(B)
    assert outline(run_steps(A, step | {"items": []}).content) == []


def test_names_in_a_zip_unpack_side_by_side_on_any_system():
    wanted = ["a.pdf", "A.PDF", "a (2)", "../x\u202ey?", "nul", " . ", "é" * 300]
    made = ["a.pdf", "A (2).pdf", "a (2) (2).pdf", "_x_y_.pdf", "_nul.pdf", "document.pdf"]
    assert names_in_zip(wanted) == [*made, "é" * 100 + ".pdf"]


def test_a_page_before_the_first_is_named_as_it_was_written():
    with pytest.raises(InvalidRequest, match=r"a\.pdf has no page r4: it ends with page 3"):
        run_steps(A, {"op": "rotate", "angle": 90, "pages": "r4"})
