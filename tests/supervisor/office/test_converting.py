"""What LibreOffice makes of each kind of file, and of each option."""

import io
import random
import zipfile

import pytest
from PIL import Image

from tests import offices
from tests.offices import docx, needs_libreoffice, odt, pptx, rtf, xlsx
from tests.supervisor.office.engine import notices_of, pages_of, texts_of
from tympan.supervisor.tasks.host import ChildDied

pytestmark = [pytest.mark.slow, needs_libreoffice]
MAKERS = {".docx": docx, ".odt": odt, ".pptx": pptx, ".rtf": rtf}
TABLE = b"<html><body><h1>Stock</h1><table><tr><td>bolt<td>7</table></body></html>"


def size_of(converted):
    return [round(side) for side in pages_of(converted)[0].mediabox[2:]]


@pytest.mark.parametrize("suffix", MAKERS)
def test_each_page_comes_out_and_ranges_choose_among_them(engine, suffix):
    content = MAKERS[suffix]("one", "two", "three")
    whole = engine.convert(content, suffix)
    assert (texts_of(whole), whole.notices) == (["one", "two", "three"], ())
    assert texts_of(engine.convert(content, suffix, page_ranges="1, 3-")) == ["one", "three"]


@pytest.mark.parametrize("ranges", ["3", "foo", "0", "1,,2", "-"])
def test_ranges_that_select_nothing_are_refused(engine, ranges):
    assert engine.convert(docx("one", "two"), ".docx", page_ranges=ranges).code == "page_range"


def test_a_workbook_is_calculated_with_fresh_random_numbers(engine):
    book = xlsx([[2, 3, "=A1*B1"], ["=RAND()"]])
    texts = {texts_of(engine.convert(book, ".xlsx"))[0] for _ in range(3)}
    assert all(text.startswith("2 3 6 ") for text in texts)
    assert len(texts) > 1


def test_a_picture_keeps_its_colour(engine):
    Image.new("RGB", (40, 40), "red").save(picture := io.BytesIO(), "PNG")
    converted = engine.convert(picture.getvalue(), ".png", export={"UseLosslessCompression": True})
    assert pages_of(converted)[0].images[0].image.getpixel((5, 5)) == (255, 0, 0)
    assert engine.convert(picture.getvalue()[:-20], ".png").code == "unreadable"


@pytest.mark.parametrize(
    ("content", "suffix", "text"),
    [
        (rtf("Stock"), ".doc", "Stock"),
        (TABLE, ".doc", "Stock bolt 7"),
        (TABLE, ".xls", "Stock bolt 7"),
        (b"bolt\t007\nnut\t8", ".xls", "bolt 007 nut 8"),
        (odt("Stock"), ".docx", "Stock"),
    ],
    ids=["rtf", "html as doc", "html as xls", "tabs", "odt"],
)
def test_the_content_decides_what_a_file_is(engine, content, suffix, text):
    [page] = texts_of(engine.convert(content, suffix))
    assert text in page


@pytest.mark.parametrize("suffix", [".docx", ".xls", ".pptx", ".csv"])
def test_a_damaged_file_is_not_printed_as_text(engine, suffix):
    for content in (docx("one")[:200], random.Random(1).randbytes(2000), b""):
        assert engine.convert(content, suffix).code == "unreadable"


def test_cells_of_a_csv_stay_as_written(engine):
    content = "vare;pris;kode\r\nblåbær;1,50;007\r\n=1+1;1-2;x\r\n".encode("cp1252")
    [page] = texts_of(engine.convert(content, ".csv"))
    assert page.replace("Page 1", "").strip() == "vare pris kode blåbær 1,50 007 =1+1 1-2 x"


def test_no_cell_of_a_csv_is_cut_off(engine):
    rows = [["髪限表アオズゴ", "long words " * 40 + "END"], ["Müller", "x" * 300]]
    content = "\n".join(map(";".join, rows)).encode()
    printed = "".join(texts_of(engine.convert(content, ".csv"))).replace(" ", "")
    assert [cell for row in rows for cell in row if cell.replace(" ", "") not in printed] == []


@pytest.mark.parametrize(
    ("make", "suffix"), [(offices.encrypted_docx, ".docx"), (offices.encrypted_odt, ".odt")]
)
def test_passwords(engine, make, suffix):
    locked = make("blåbær", "secret")
    assert texts_of(engine.convert(locked, suffix, password="blåbær")) == ["secret"]
    assert engine.convert(locked, suffix).code == "password_needed"
    assert engine.convert(locked, suffix, password="other").code == "password_wrong"
    assert engine.convert(MAKERS[suffix]("a"), suffix, password="a").code == "password_not_needed"


def test_an_encryption_that_libreoffice_lacks_is_not_called_damage(engine):
    known, unknown = b"\3\0\2\0\x24\0\0\0", b"\3\0\3\0\x1c\0\0\0"  # Its version and flags.
    locked = offices.encrypted_docx("word", "secret").replace(known, unknown)
    assert engine.convert(locked, ".docx", password="word").code == "encryption_unknown"


def test_pages_are_turned_and_sized_or_a_notice_says_why_not(engine):
    assert size_of(engine.convert(docx("a"), ".docx", landscape=True)) == [842, 595]
    assert size_of(engine.convert(xlsx([[1]]), ".xlsx", paper=(5, 7), landscape=True)) == [504, 360]
    slides = engine.convert(pptx("a"), ".pptx", paper=(5, 7), landscape=True)
    assert (size_of(slides), notices_of(slides)) == ([720, 540], [("option_unused", "paper")])


def test_a_table_of_contents_is_updated_on_request(engine):
    content = offices.flat_odf(
        '<text:table-of-content text:name="T">'
        '<text:table-of-content-source text:outline-level="1"/>'
        "<text:index-body><text:p>stale</text:p></text:index-body></text:table-of-content>"
        '<text:h text:outline-level="1">Chapter</text:h>'
    )
    assert texts_of(engine.convert(content, ".fodt", update_indexes=False)) == ["stale Chapter"]
    assert texts_of(engine.convert(content, ".fodt"))[0].count("Chapter") == 2


def test_export_options_reach_the_filter_and_an_unknown_one_is_named(engine):
    for tagged in (True, False):
        options = {"UseTaggedPDF": tagged, "FromTheFuture": True}
        converted = engine.convert(docx("a"), ".docx", export=options)
        assert (b"/StructTreeRoot" in converted.pdf) == tagged
        assert notices_of(converted) == [("option_unused", "FromTheFuture")]


def test_a_scrolled_sheet_on_a_single_page_starts_at_its_first_row(engine):
    with zipfile.ZipFile(io.BytesIO(xlsx([[f"row{n}"] for n in range(1, 80)]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    view = b'<sheetViews><sheetView topLeftCell="A37" workbookViewId="0"/></sheetViews><sheetData>'
    parts["xl/sheet1.xml"] = parts["xl/sheet1.xml"].replace(b"<sheetData>", view)
    converted = engine.convert(offices.zipped(parts), ".xlsx", export={"SinglePageSheets": True})
    assert texts_of(converted) == [" ".join(f"row{n}" for n in range(1, 80))]


def test_on_single_pages_an_empty_sheet_has_a_height_and_a_hidden_one_is_named(engine):
    cell = "<table:table-cell><text:p>pay</text:p></table:table-cell>"
    row = f"<table:table-row>{cell}</table:table-row>"
    sheets = (
        f'<table:table table:name="Shown">{row}</table:table><table:table table:name="Empty"/>'
        f'<table:table table:name="Wages" table:style-name="Hidden">{row}</table:table>'
    )
    style = (
        '<office:automatic-styles><style:style style:name="Hidden" style:family="table">'
        '<style:table-properties table:display="false"/></style:style></office:automatic-styles>'
    )
    book = offices.flat_odf(sheets, "spreadsheet", style)
    converted = engine.convert(book, ".fods", export={"SinglePageSheets": True})
    assert [page.mediabox.height > 3 for page in pages_of(converted)] == [True] * 3
    assert notices_of(converted) == [("print_differs", "Wages")]


def test_a_file_that_needs_too_much_memory_ends_only_its_own_child(engine):
    spaces = '<text:p><text:s text:c="60000"/></text:p>' * 3000
    with pytest.raises(ChildDied, match="memory"):
        engine.convert(offices.flat_odf(spaces), ".fodt", limits={"memory_mb": 256})
    assert texts_of(engine.convert(docx("next"), ".docx", limits={"memory_mb": 256})) == ["next"]


def test_a_full_scratch_folder_is_not_taken_for_a_damaged_file(engine):
    large = rtf("a") + b" " * 3_000_000
    with pytest.raises(ChildDied, match="output"):
        engine.convert(large, ".rtf", limits={"scratch_mb": 2})
