"""Pages that a bare browser prints wrongly without a word, through a real server."""

import io
import re

import pypdf
import pypdfium2
import pytest
from PIL import Image, ImageChops, ImageOps, ImageStat

from tests import samples
from tests.board.exports.support import server_with_each_browser
from tests.hosts import hosting
from tests.pdfs import bar_values, page_sizes, picture_of, text_of
from tests.servers import Server, refusal

PRINTS = samples.OWN / "prints"


server = server_with_each_browser


def send(user, name, port=0, **options):
    files = {path.name: path.read_bytes() for path in (PRINTS / name).iterdir()}
    for part in ("header", "footer"):
        if html := files.pop(f"{part}.html", None):
            options[f"{part}_html"] = html.decode()
    if page := files.get("index.html"):
        files["index.html"] = page.replace(b"__PORT__", b"%d" % port)
        for script in re.findall(r"<script src=([\w.]+)>", page.decode()):
            files[script] = (samples.LIBRARIES / script).read_bytes()
    return user.post("/api/exports", files=[("files", it) for it in files.items()], data=options)


def right(user, name, **options):
    """The PDF, which must have come without a warning."""
    response = send(user, name, strict=True, **options)
    assert response.status_code == 200, response.text
    return response.content


def warned(user, name, **options):
    """The PDF and its one warning, which `strict` must turn into a failure."""
    response = send(user, name, **options).raise_for_status()
    [warning] = user.job(response.headers["Tympan-Job"])["details"]["warnings"]
    failed = send(user, name, strict=True, **options)
    assert refusal(failed) == (422, "pdf_render_failed")
    assert (failed.json()["reason"], failed.json()["warnings"]) == ("warnings", [warning])
    return response.content, warning


def read(pdf):
    return pypdf.PdfReader(io.BytesIO(pdf), strict=True)


def pages_of(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return [" ".join(page.get_textpage().get_text_bounded().split()) for page in document]


def test_a_chart_has_reached_its_values(ada):
    assert bar_values(right(ada, "chart-animation")) == pytest.approx([40, 70, 100], abs=1)


def test_a_report_that_a_script_lays_out_has_all_its_pages(ada):
    pages = pages_of(right(ada, "pagedjs-partial"))
    assert len(pages) == 40
    for number, text in enumerate(pages, 1):
        assert f"page {number} of 40" in text
        assert f"Text of section {number}." in text


def test_a_script_that_throws_is_reported_to_the_owner_alone(server, ada):
    _, warning = warned(ada, "script-error")
    assert warning == {
        "code": "script_error",
        "url": "index.html",
        "message": "ReferenceError: order is not defined (line 1)",
        "line": 1,
    }
    response = send(ada, "script-error", strict_assets=True).raise_for_status()
    operator = server.operator()
    seen = str([operator.job(response.headers["Tympan-Job"]), operator.jobs(), server.log])
    assert "not defined" not in seen


def test_a_font_that_cors_withholds_is_reported(tmp_path):
    with hosting() as host:
        host.pages["/face.ttf"] = samples.FONT.read_bytes()
        allowing = Server(tmp_path, export_allow_hosts=f"127.0.0.1:{host.port}").start()
        try:
            _, warning = warned(allowing.user(), "font-cors", port=host.port)
        finally:
            allowing.close()
    assert (warning["code"], warning["cause"]) == ("asset_blocked", "cors")
    assert warning["url"] == f"{host.url}/face.ttf"


def test_a_wide_table_is_reported_or_shrunk(ada):
    pdf, warning = warned(ada, "wide-table")
    assert (warning["code"], "column-24" in text_of(pdf)) == ("content_cut", False)
    assert len(re.findall(r"column-\d\d", text_of(right(ada, "wide-table", fit_width=True)))) == 24


@pytest.mark.parametrize("paper", ["A4", "A6"])
def test_a_wide_markdown_table_is_whole(ada, paper):
    printed = "".join(text_of(right(ada, "wide-markdown", paper=paper)).split())
    cells = re.findall(r"\w[^|]*?(?= \|)", (PRINTS / "wide-markdown/index.md").read_text())
    assert len(cells) == 20
    assert [cell for cell in cells if cell.replace(" ", "") not in printed] == []


def test_a_turned_photo_is_upright_and_no_larger(ada):
    photo = PRINTS / "photo-exif/photo.jpg"
    pdf = right(ada, "photo-exif")
    assert len(pdf) < photo.stat().st_size + 10_000
    page = picture_of(pdf)
    drawn = page.crop(ImageOps.invert(page).getbbox())
    upright = ImageOps.exif_transpose(Image.open(photo))
    assert drawn.height / drawn.width == pytest.approx(upright.height / upright.width, rel=0.02)
    difference = ImageChops.difference(drawn.resize((8, 12)), upright.resize((8, 12)))
    assert max(ImageStat.Stat(difference).mean) < 5


def test_hyphenated_words_can_be_found(ada):
    pdf = right(ada, "hyphens")
    lines = read(pdf).pages[0].extract_text().splitlines()
    assert sum(line.endswith("-") for line in lines) >= 5
    words = re.findall(r"\w{8,}", (PRINTS / "hyphens/index.html").read_text().split("</style>")[1])
    # PDFium marks a hyphen that it knows to divide a word, and viewers then search across it.
    with pypdfium2.PdfDocument(pdf) as document:
        marked = document[0].get_textpage().get_text_range()
    for text in ("\n".join(lines).replace("-\n", ""), marked.replace("\ufffe", "")):
        assert [word for word in words if word not in text] == []


def test_a_bookmark_has_no_soft_hyphens(ada):
    pdf = ada.export("<h1 lang=en style='hyphens: auto'>Introduction", outline=True).content
    assert [mark.title for mark in read(pdf).outline] == ["Introduction"]


def test_the_contents_have_page_numbers(ada):
    assert pages_of(right(ada, "toc-page-numbers"))[0] == "Apples ... page 2 Pears ... page 3"


@pytest.mark.parametrize(("options", "width"), [({}, 80), ({"paper": "58mmxauto"}, 58)])
def test_a_receipt_is_one_page_as_tall_as_its_lines(ada, options, width):
    pdf = right(ada, "receipt-height", **options)
    assert [size[0] for size in page_sizes(pdf)] == [width]
    assert text_of(pdf).count("item") == (PRINTS / "receipt-height/index.html").read_text().count(
        "item"
    )
    page = picture_of(pdf)
    assert 8 < page.height - ImageOps.invert(page).getbbox()[3] < 24


@pytest.mark.parametrize("options", [{}, {"outline": True}], ids=["plain", "tagged"])
def test_the_cover_has_no_header_and_no_footer(ada, options):
    pdf = right(ada, "cover-no-header", header_from=2, **options)
    assert pages_of(pdf) == ["Cover", "Page two RUNNING-HEADER page 2"]
    assert [mark.title for mark in read(pdf).outline] == (["Cover"] if options else [])


def test_dates_and_numbers_follow_the_locale_and_the_zone(ada):
    text = text_of(right(ada, "footer-date", locale="de-DE", timezone="asia/tokyo"))
    assert "1.4.2026, 08:30:00 | 1.234,5 | Asia/Tokyo" in text
    assert re.search(r"Gedruckt am \d\d\.\d\d\.20\d\d, \d\d:\d\d", text)
    for name, value in (("locale", "German"), ("timezone", "Mars/Phobos"), ("pixel_ratio", 0)):
        refused = send(ada, "footer-date", **{name: value})
        assert (refused.status_code, name in refused.text) == (400, True)


def test_a_canvas_is_as_sharp_as_asked_for(ada):
    for options, size in (({"pixel_ratio": 3}, (1200, 300)), ({}, (400, 100))):
        with pypdfium2.PdfDocument(right(ada, "canvas-blurry", **options)) as document:
            [canvas] = document[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
            left, _, edge, _ = canvas.get_bounds()
            assert (canvas.get_px_size(), round(edge - left)) == (size, 300)


def test_a_label_is_black_to_the_edge(ada):
    pdf = right(ada, "exact-label", paper="62x29mm", margin=0)
    [page] = read(pdf).pages
    assert [side * 25.4 / 72 for side in page.mediabox] == pytest.approx([0, 0, 62, 29], abs=0.005)
    assert picture_of(pdf, scale=10).convert("L").getextrema() == (0, 0)


def test_the_author_and_the_keywords_are_in_the_pdf(ada):
    facts = read(right(ada, "metadata")).metadata
    assert (facts.title, facts.author, facts["/Keywords"]) == ("T", "Kim Example", "a,b")
