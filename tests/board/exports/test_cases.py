"""The faults that users of other exporters have reported, through a real server."""

import io
import unicodedata
import zipfile

import pypdfium2
import pytest

from tests import samples
from tests.board.exports.support import server_with_each_browser
from tests.hosts import hosting, silence
from tests.pdfs import page_sizes, text_of
from tests.servers import refusal
from tests.supervisor.support import living

CASES = samples.OWN / "cases"
IMAGE = b"/Subtype /Image"


server = server_with_each_browser


def send(user, case, port=0, **options):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        page = (CASES / f"{case}.html").read_bytes()
        archive.writestr("index.html", page.replace(b"__PORT__", b"%d" % port))
        archive.write(CASES / "assets" / "swatch.png", "assets/swatch.png")
        archive.write(samples.FONT, "assets/face.ttf")
    headers = {"Content-Type": "application/zip"}
    return user.post("/api/exports", content=packed.getvalue(), headers=headers, params=options)


def pdf_of(*arguments, **options):
    return send(*arguments, **options).raise_for_status().content


def pages_of(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return [page.get_textpage().get_text_bounded() for page in document]


def colours_of(pdf, page=0):
    with pypdfium2.PdfDocument(pdf) as document:
        picture = document[page % len(document)].render().to_pil().convert("RGB")
    return {colour for count, colour in picture.getcolors(2**24) if count > 100}


@pytest.mark.parametrize(
    ("case", "text"),
    [
        ("charset-missing-short", "Blåbærsyltetøy – 12 € – Żółć"),
        ("frame-callbacks", "DRAWN"),
        ("dialogs", "AFTER-DIALOGS"),
        ("outside-file", "INSIDE"),
    ],
)
def test_the_text_is_right(server, ada, case, text):
    for folder in (server.temporary, server.data):
        (marker := folder / "outside-marker.txt").write_text("OUTSIDE")
        try:
            assert text_of(pdf_of(ada, case)) == text
        finally:
            marker.unlink()


def test_a_late_font_is_used(ada):
    assert samples.FONT_NAME.encode() in pdf_of(ada, "webfont-late")


def test_backgrounds_print_unless_turned_off(ada):
    yellow, navy = (0xFF, 0xE9, 0xA8), (0x12, 0x3A, 0x6B)
    assert {yellow, navy} <= colours_of(pdf_of(ada, "background"))
    assert not {yellow, navy} & colours_of(pdf_of(ada, "background", background=False))


def test_five_scripts_have_glyphs(ada):
    # A glyph that is missing is a box, with no character behind it.
    text = unicodedata.normalize("NFKC", text_of(pdf_of(ada, "glyph-coverage")))
    assert set("履歴書שלוםمرحباनमस्ते🍋") <= set(text)


def test_the_page_chooses_its_size(ada):
    assert page_sizes(pdf_of(ada, "page-size")) == [(210, 148)]


def test_header_and_footer_are_on_each_page_and_clear_of_the_body(ada):
    parts = {
        f"{part}_html": (CASES / f"header-footer.{part}.html").read_text()
        for part in ("header", "footer")
    }
    pdf = pdf_of(ada, "header-footer", **parts)
    pages = pages_of(pdf)
    assert len(pages) == 3
    for number, text in enumerate(pages, 1):
        assert "TOP-MARKER" in text
        assert f"leaf {number}/3" in text
    with pypdfium2.PdfDocument(pdf) as document:
        text = document[0].get_textpage()
        header, body = (text.get_charbox(text.search(w).get_next()[0]) for w in ("TOP", "ONE"))
        [logo] = document[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
        assert logo.get_px_size() == (37, 23)
    assert header[3] - header[1] > 5
    assert header[1] > body[3]


@pytest.mark.parametrize(
    ("case", "options"),
    [("lazy-image", {}), ("lazy-observer", {"scroll": True}), ("nested-asset", {})],
)
def test_the_image_is_in_the_pdf(ada, case, options):
    pdf = pdf_of(ada, case, strict_assets=True, **options)
    assert IMAGE in pdf
    assert len(colours_of(pdf, -1)) == 2


def test_a_long_table_is_whole_and_repeats_its_head(ada):
    pages = pages_of(pdf_of(ada, "long-table"))
    assert pages[-1].endswith("row 10000")
    assert all("HEAD-ROW" in page for page in pages)


@pytest.mark.parametrize(
    ("case", "text"), [("loopback-requests", "INSIDE"), ("stalled-resource", "BODY-TEXT")]
)
def test_a_listener_sees_nothing_and_holds_nothing_up(ada, case, text):
    with hosting() as host:
        host.pages["/never-answers"] = silence
        response = send(ada, case, host.port)
    assert (text_of(response.content), host.connections) == (text, 0)
    warnings = ada.job(response.headers["Tympan-Job"])["details"]["warnings"]
    assert {warning["code"] for warning in warnings} == {"asset_blocked"}


def test_storage_is_fresh_for_one_owner_or_two(ada, bob):
    assert [text_of(pdf_of(user, "storage-carryover")) for user in (ada, ada, bob)] == ["FRESH"] * 3


def test_a_busy_loop_ends_at_the_deadline_with_its_processes(serve):
    server = serve("real", export_timeout=3)
    ada = server.user()
    browser = [each for each in server.descendants() if "chrom" in each.name().lower()]
    assert browser
    assert refusal(send(ada, "busy-loop")) == (504, "pdf_render_timeout")
    assert not living(browser)
    assert text_of(pdf_of(ada, "frame-callbacks")) == "DRAWN"
