"""Screenshots as jobs: their options, their kind, and their replies."""

import base64
import io
import random

import pytest
from PIL import Image, ImageOps

from tests.board.exports.templates.support import sample
from tests.servers import refusal
from tympan.board.exports.file_names import with_suffix
from tympan.board.exports.formats import APPLIES_TO, PICTURE_FORMATS
from tympan.board.exports.options import Options
from tympan.board.problems import InvalidRequest
from tympan.board.validation import validate

BY_MEDIA = """<style>html { background: blue } @media print { html { background: red } }</style>"""
LARGE = {"assets": {"large.bin": base64.b64encode(bytes(2**20)).decode()}}
UNUSUAL = {
    **dict.fromkeys(("landscape", "fit_width", "tagged", "outline", "pdfua", "factur_x"), True),
    "separate": True,
    "transparent": True,
    "background": False,
    "header_from": 2,
    "paper": "A5",
    "margin": "1cm",
    "scale": 0.5,
    "page_ranges": "1",
    "pdfa": "2b",
    **dict.fromkeys(("header_html", "footer_html", "record_name", "element"), "p"),
    "finish": [{"op": "flatten"}],
    "viewport": "9x9",
    "capture": "viewport",
    "quality": 0,
}


def picture(response):
    return Image.open(io.BytesIO(response.raise_for_status().content))


def faulty_fields(options):
    try:
        validate(Options, options)
    except InvalidRequest as problem:
        return [error["field"] for error in problem.members["errors"]]
    return []


@pytest.mark.parametrize("format", ["pdf", *PICTURE_FORMATS])
def test_an_option_either_has_an_effect_or_is_refused_by_name(format):
    assert set(UNUSUAL) == set(APPLIES_TO)
    plain = validate(Options, {"format": format})
    for name, value in UNUSUAL.items():
        given = {name: value, "format": format}
        assert faulty_fields(given) == ([] if format in APPLIES_TO[name] else [name])
        if format != "pdf" and format in APPLIES_TO[name]:
            assert validate(Options, given).for_printing() != plain.for_printing()


def test_options_are_the_same_after_a_journey_as_json():
    chance = random.Random(18)
    for _ in range(100):
        format = chance.choice(PICTURE_FORMATS)
        fitting = [name for name in UNUSUAL if format in APPLIES_TO[name] and name != "capture"]
        given = {name: UNUSUAL[name] for name in fitting if chance.random() < 0.5}
        given |= chance.choice([{}, {"media": "print"}, {"media": "screen"}])
        options = validate(Options, {**given, "format": format})
        assert options.media == given.get("media", "screen")
        assert validate(Options, options.model_dump(mode="json")) == options


def test_values_that_are_refused():
    for options, field in (
        ({"format": "gif"}, "format"),
        ({"format": "png", "viewport": "wide"}, "viewport"),
        ({"format": "png", "viewport": "0x10"}, "viewport"),
        ({"format": "jpeg", "quality": 101}, "quality"),
        ({"format": "png", "capture": "viewport", "element": "p"}, "element"),
        ({"pixel_ratio": 0.5}, "pixel_ratio"),
    ):
        assert faulty_fields(options) == [field]


def test_names_end_as_the_format_does():
    assert with_suffix("card.JPG", ".jpeg") == "card.JPG"
    assert {with_suffix(name, ".png") for name in ("a", "a.pdf", "a.webp", "a.png")} == {"a.png"}
    assert with_suffix("scan.png", ".pdf") == "scan.png.pdf"


def test_a_format_makes_a_job_of_the_kind_screenshot(ada):
    for format in PICTURE_FORMATS:
        response = ada.export(BY_MEDIA, format=format, viewport="90x50", filename="card.pdf")
        image, job = picture(response), ada.job(response.headers["Tympan-Job"])
        assert (image.format, image.size) == (format.upper(), (90, 50))
        assert image.convert("RGB").getpixel((9, 9)) == pytest.approx((0, 0, 255), abs=5)
        assert (job["kind"], job["outputs"]) == ("screenshot", [f"screenshot.{format}"])
        later = ada.get(f"/api/jobs/{job['id']}/outputs/screenshot.{format}")
        for reply in (response, later):
            assert reply.content == response.content
            assert reply.headers["Content-Type"] == f"image/{format}"
            assert reply.headers["Content-Disposition"] == f'inline; filename="card.{format}"'
    on_paper = picture(ada.export(BY_MEDIA, format="PNG", media="print"))
    assert (on_paper.size, on_paper.convert("RGB").getpixel((9, 9))) == ((1280, 720), (255, 0, 0))


def test_warnings_and_failures_reach_the_caller(ada):
    assert ada.export("<img src=a.png>", format="png").headers["Tympan-Warnings"] == "1"
    strict = ada.export("<p>a<p>b", format="png", element="p", strict=True)
    assert (refusal(strict), strict.json()["reason"]) == ((422, "pdf_render_failed"), "warnings")
    records = {"template": "invoice", "data": [sample("invoice-data.json")] * 2}
    merge = ada.post("/api/exports", json={**records, "options": {"format": "png"}})
    assert [error["field"] for error in merge.json()["errors"]] == ["options.format"]


@pytest.mark.slow
def test_every_form_of_source_can_be_a_picture(ada):
    options = {"format": "jpeg", "viewport": "900x500"}
    for source in (
        {"markdown": "# Hello"},
        {"markdown": "# Hello", **LARGE},
        {"html": "Hello", **LARGE},
        {"template": "invoice", "data": sample("invoice-data.json")},
    ):
        source = {**source, "options": options}
        stored = ada.post("/api/documents", json={"name": "a", **source}).json()["id"]
        for response in (
            ada.post("/api/exports", json=source),
            ada.post(f"/api/documents/{stored}/export", json={}),
        ):
            assert (picture(response).format, picture(response).width) == ("JPEG", 900)
            assert ada.job(response.headers["Tympan-Job"])["kind"] == "screenshot"
        left, *_ = ImageOps.invert(picture(response).convert("L")).point(lambda v: v > 99).getbbox()
        assert left == pytest.approx(8 if "html" in source else 32, abs=4)
        published = ada.put(f"/api/documents/{stored}/publication")
        assert refusal(published) == (400, "invalid_request")
        assert "format" in published.json()["detail"]


def test_the_socket_submits_screenshots(ada):
    def stored(**options):
        source = {"name": "a", "html": "a", "options": options}
        return ada.post("/api/documents", json=source).json()["id"]

    with ada.socket() as socket:
        for method, params, output in (
            ("screenshot.submit", {"html": "a"}, "screenshot.png"),
            ("export.submit", {"html": "a", "options": {"format": "jpg"}}, "screenshot.jpeg"),
            ("screenshot.submit", {"document": stored()}, "screenshot.png"),
            ("screenshot.submit", {"document": stored(format="webp")}, "screenshot.webp"),
        ):
            job = socket.call(method, **params)
            assert (job["kind"], ada.ended(job["id"])["outputs"]) == ("screenshot", [output])
        refused = socket.reply_to("screenshot.submit", html="a", options={"format": "pdf"})
        assert "options.format" in str(refused["error"])
