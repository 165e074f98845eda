"""Healthy PDFs that are written in ways which few programs choose."""

import io
import zlib

import pikepdf
import pytest
from pikepdf import Dictionary, Name, Object, String

from tests.board.exports.finishing.books import (
    all_data,
    book,
    edited,
    link_targets,
    outline,
    reader,
    texts,
)
from tests.board.exports.finishing.drawings import saved
from tests.board.exports.finishing.forms import form, photo, stored
from tests.board.exports.finishing.steps_here import run_steps
from tympan.board.exports.finishing import damage
from tympan.board.problems import TooLarge

A, B = book("a"), book("b", 2)
FIRST = {"op": "select", "pages": "1"}
CHINESE = b"/#CB#CE#CC#E5"  # In GBK, which is not UTF-8.


def behind_b(content):
    return run_steps({"b.pdf": B, "a.pdf": content}, {"op": "merge"}).content


def drawing(pdf, content, **members):
    return pdf.make_stream(content, BBox=[0, 0, 99, 99], **members)


@pytest.mark.parametrize("kind", ["/Pattern", "/ExtGState", "/XObject"])
def test_what_only_another_page_draws_is_left_out_with_it(kind):
    def share(pdf):
        shared = pdf.make_indirect(Dictionary({kind: {}, "/Font": pdf.pages[0].Resources.Font}))
        for number, page in enumerate(pdf.pages, 1):
            drawn = drawing(pdf, b"(secret %d) Tj" % number, Resources=shared)
            is_mask = kind == "/ExtGState"
            shared[kind][f"/R{number}"] = Dictionary(SMask={"/G": drawn}) if is_mask else drawn
            operator = {"/Pattern": "scn", "/ExtGState": "gs", "/XObject": "Do"}[kind]
            page.contents_add(f"/R{number} {operator}".encode())
            page.Resources = shared

    data = all_data(run_steps(edited(A, share), FIRST).content)
    assert [b"secret %d" % number in data for number in (1, 2, 3)] == [True, False, False]


def test_what_a_drawing_takes_from_its_pages_resources_stays():
    def nest(pdf):
        outer, inner = drawing(pdf, b"/In#6eer Do"), drawing(pdf, b"(borrowed) Tj")
        pdf.pages[0].Resources.XObject = Dictionary(Outer=outer, Inner=inner)
        pdf.pages[0].contents_add(b"/Outer Do")

    assert b"borrowed" in all_data(run_steps(edited(A, nest), FIRST).content)


def test_a_reset_button_does_not_bring_other_pages_values_along():
    def add_button(pdf):
        reset = Dictionary(S=Name.ResetForm, Fields=list(pdf.Root.AcroForm.Fields))
        button = Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9], A=reset)
        pdf.pages[0].Annots.append(pdf.make_indirect(button))

    result = run_steps(edited(book("a", form=True), add_button), FIRST).content
    assert b"value a1" in all_data(result)
    assert b"value a2" not in all_data(result)
    assert "field1" in reader(result).pages[0]["/Annots"][-1].get_object()["/A"]["/Fields"]


def by_index(pdf):
    return [[index, Name.Fit] for index in range(3)]


def by_names_in_gbk(pdf):
    names, pdf.Root.Dests = [Object.parse(CHINESE + b"%d" % n) for n in range(3)], Dictionary()
    for name, page in zip(names, pdf.pages, strict=True):
        pdf.Root.Dests[name] = [page.obj, Name.Fit]
    return names


def by_strings_in_two_encodings(pdf):
    keys = [String(b"b\x9f"), String("c"), String(b"\xfe\xff\0a")]
    pairs = [(key, [page.obj, Name.Fit]) for key, page in zip(keys, pdf.pages, strict=True)]
    pdf.Root.Names = Dictionary(Dests=Dictionary(Names=[each for pair in pairs for each in pair]))
    return keys


@pytest.mark.parametrize("targets_in", [by_index, by_names_in_gbk, by_strings_in_two_encodings])
def test_links_and_bookmarks_survive_however_they_name_their_page(targets_in):
    def change(pdf):
        targets = targets_in(pdf)
        pdf.Root.Outlines.First.Dest = targets[0]
        for index, page in enumerate(pdf.pages):
            page.Annots[0].Dest = targets[(index + 1) % 3]

    merged = behind_b(edited(A, change))
    assert link_targets(merged)[2:] == ["a2", "a3", "a1"]
    assert outline(merged)[2] == (0, "a1", "a1")


def test_a_bookmark_still_leads_to_another_file():
    def change(pdf):
        del pdf.Root.Outlines.First.Dest
        pdf.Root.Outlines.First.A = Dictionary(S=Name.GoToR, F="other.pdf", D=[4, Name.Fit])

    with pikepdf.open(io.BytesIO(behind_b(edited(A, change)))) as pdf:
        action = pdf.Root.Outlines.Last.A
        assert (action.S, action.F, action.D[0]) == (Name.GoToR, "other.pdf", 4)


def test_a_field_whose_font_has_a_name_in_gbk_is_flattened():
    pdf = form(V="Ada", DA=String(CHINESE + b" 12 Tf"))
    pdf.Root.AcroForm.DR = Dictionary(Font=Dictionary())
    pdf.Root.AcroForm.DR.Font[Object.parse(CHINESE)] = Dictionary(BaseFont=Object.parse(CHINESE))
    assert "Ada" in texts(run_steps(saved(pdf), {"op": "flatten"}).content)[0]


def test_a_picture_with_a_name_in_gbk_is_shrunk():
    def add_picture(pdf):
        pdf.pages[0].Resources.XObject = Dictionary()
        pdf.pages[0].Resources.XObject[Object.parse(CHINESE)] = stored(pdf, photo(300))
        pdf.pages[0].contents_add(b"72 0 0 72 0 0 cm " + CHINESE + b" Do")

    content = edited(A, add_picture)
    assert len(run_steps(content, {"op": "shrink"}).content) < len(content) / 4


def test_a_rotation_that_is_written_as_a_fraction_is_added_to():
    content = edited(A, lambda pdf: setattr(pdf.pages[0], "Rotate", Object.parse(b"90.0")))
    turned = run_steps(content, {"op": "rotate", "angle": 90}).content
    assert [page.rotation for page in reader(turned).pages] == [180, 90, 90]


@pytest.mark.parametrize("listed", [{}, {"/Names": ["outside", {"/F": "outside.txt"}]}])
def test_a_list_of_attachments_may_be_empty_or_name_files_outside(listed):
    content = edited(A, lambda pdf: setattr(pdf.Root, "Names", Dictionary(EmbeddedFiles=listed)))
    steps = {"op": "attach", "file": "n.txt"}, {"op": "merge"}
    result = run_steps({"a.pdf": content, "b.pdf": content}, *steps, assets={"n.txt": b"note"})
    with pikepdf.open(io.BytesIO(result.content)) as pdf:
        assert pdf.attachments["n.txt"].get_file().read_bytes() == b"note"
        assert len(pdf.attachments) == 1 + len(listed)


@pytest.mark.parametrize(
    ("inner", "data"),
    [("/FlateDecode", zlib.compress(b" " * 2**21)), ("/RunLengthDecode", b"\x81 " * 2**14)],
    ids=["flate", "run length"],
)
def test_data_that_unpacks_to_too_much_behind_two_filters_is_refused(inner, data, monkeypatch):
    def pack(pdf):
        pdf.pages[0].Contents.write(zlib.compress(data), filter=[Name.FlateDecode, Name(inner)])

    content = edited(A, pack, compress_streams=False)
    monkeypatch.setattr(damage, "MAX_STREAM_BYTES", 2**20)
    limits = pikepdf.settings.get_qpdf_limits()
    try:
        with pytest.raises(TooLarge, match="unpacks to more than 1 MiB"):
            run_steps(content, FIRST)
    finally:
        pikepdf.settings.set_qpdf_limits(**limits)
