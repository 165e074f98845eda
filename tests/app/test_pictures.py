"""The export page takes a picture of a page."""

import io
import json

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.app.exporting import (
    INVOICE,
    choose,
    controls_shown,
    paste,
    save_as,
    saved,
    submit,
    use_source,
)
from tests.app.visitors import barriers, requests_to
from tympan.board.exports.formats import APPLIES_TO, PICTURE_FORMATS
from tympan.board.exports.options import Options

PAGE = """<title>Card</title><body style="margin: 0; height: 2000px">
<div id="card" style="width: 120px; height: 80px; background: #f00"></div>"""
SCROLLING = """<title>Box</title><body style="margin: 0; height: 100vh; overflow: hidden">
<main style="height: 100%; overflow: auto"><p style="height: 4000px">Top</p><p>End</p></main>"""


def picture(page, name):
    return Image.open(io.BytesIO(saved(page, name)))


def test_a_picture_is_previewed_downloaded_and_found_again(visit, server, ada):
    page = visit(server, "export", ada)
    paste(page, PAGE)
    page.get_by_label("Paper").select_option("A5")
    page.locator("[name=pdfa]").check()
    save_as(page, "png")
    expect(page.locator(".export-actions .primary")).to_have_text("Make the picture")
    expect(page.locator("[name=pdfa]")).to_be_hidden()
    page.get_by_label("Transparent background").check()
    submit(page)
    whole = picture(page, "Card.png")
    assert (whole.format, whole.size) == ("PNG", (1280, 2000))
    assert [whole.getpixel((9, 9)), whole.getpixel((500, 9))[3]] == [(255, 0, 0, 255), 0]
    expect(page.locator(".pdf-title")).to_contain_text("1280 × 2000 pixels")
    assert barriers(page) == []

    save_as(page, "pdf")
    expect(page.get_by_label("Paper")).to_have_value("A5")
    submit(page)
    assert saved(page, "Card.pdf").startswith(b"%PDF")
    expect(page.locator(".history-label")).to_have_text(["Card.pdf", "Card.png"])

    [job] = ada.jobs(kind="screenshot")
    page.goto(f"{server.url}/?job={job['id']}")
    page.get_by_role("dialog").get_by_role("link", name="Open the result").click()
    expect(page.get_by_role("img", name="Preview of Card.png")).to_be_visible()


def test_each_format_shows_the_options_that_the_server_takes_for_it(visit, server, ada):
    page = visit(server, "export", ada)
    page.locator(".export-more summary").click()
    for name in PICTURE_FORMATS:
        save_as(page, name)
        page.get_by_label("What to capture").select_option("element")
        applying = {each for each in Options.model_fields if name in APPLIES_TO.get(each, [name])}
        assert controls_shown(page) == applying - {"format", "media"}

    use_source(page, "data")
    choose(page, "many.json", json.dumps([INVOICE] * 2).encode(), "data")
    expect(page.get_by_role("radiogroup", name="Save as")).to_be_hidden()
    expect(page.get_by_label("Paper")).to_be_visible()


@pytest.mark.slow
def test_a_window_and_an_element_and_the_mistakes_in_them(visit, server, ada):
    page = visit(server, "export", ada, locale="nb-NO", width=320, color_scheme="dark")
    paste(page, PAGE)
    page.locator("[name=output][value=pdf]").focus()
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    page.locator("[name=capture]").select_option("viewport")
    page.locator("select[name=viewport]").select_option("other")
    for name, wrong, right, rule in [
        ("windowWidth", "", "400", "Vinduets bredde og høyde"),
        ("windowHeight", "0", "300", "Vinduets bredde og høyde"),
        ("quality", "101", "40", "Kvaliteten må være"),
    ]:
        (control := page.locator(f"[name={name}]")).fill(wrong)
        submit(page)
        expect(page.get_by_role("alert")).to_contain_text(rule)
        expect(control).to_be_focused()
        control.fill(right)
    sent = requests_to(page, "POST", "/api/exports")
    submit(page)
    window = picture(page, "Card.jpeg")
    assert (window.format, window.size) == ("JPEG", (400, 300))
    assert Options(**sent[0].post_data_json["options"]).quality == 40

    save_as(page, "webp")
    page.locator("[name=capture]").select_option("element")
    for selector, said in [("", "Oppgi hvilket"), ("##", "CSS-velger"), ("#a", "viser ingenting")]:
        page.locator("[name=element]").fill(selector)
        submit(page)
        expect(page.get_by_role("alert")).to_contain_text(said)
    page.locator("[name=element]").fill("#card")
    submit(page)
    card = picture(page, "Card.webp")
    assert (card.format, card.size) == ("WEBP", (120, 80))

    paste(page, SCROLLING)
    page.locator("[name=capture]").select_option("page")
    submit(page)
    expect(page.locator(".pdf-warnings p")).to_contain_text("er ikke med i bildet")
    assert barriers(page) == []
