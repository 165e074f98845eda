"""Pictures of pages, judged by their pixels."""

import io
import random

import pypdfium2
import pytest
from PIL import Image, ImageChops

from tests.supervisor.browser.support import RED, both_browsers, pages, red_png, running
from tympan.supervisor.browser import screenshot
from tympan.supervisor.browser.messages import PrintFailed
from tympan.supervisor.browser.picture_options import PictureOptions

BLUE = (0, 0, 255)
START = f"<!doctype html><style>body {{ margin: 0 }} .red {{ background: rgb{RED} }}</style>"
VIEWPORT = (400, 300)
GAP = "<div style='height: 1000px'></div>"


def red(style="", more=""):
    return f"<div class=red style='width: 60px; height: 40px; {style}' {more}></div>"


class Shot:
    def __init__(self, printed):
        self.image = Image.open(io.BytesIO(printed.pdf))
        self.size = self.image.size
        self.codes = [warning.code for warning in printed.warnings]

    def box_of(self, colour):
        """Left, top, right and bottom of all that has this colour."""
        image = self.image.convert("RGB")
        difference = ImageChops.difference(image, Image.new("RGB", self.size, colour))
        first, second, third = difference.split()
        largest = ImageChops.lighter(ImageChops.lighter(first, second), third)
        return largest.point(lambda value: 255 * (value == 0)).getbbox()

    def is_all(self, colour):
        return self.image.convert("RGB").getcolors(1) == [(self.size[0] * self.size[1], colour)]


async def shoot(rig, html, files=(), *, pixel_ratio=None, transparent=False, **picture):
    picture = PictureOptions(**{"viewport": VIEWPORT, **picture})
    options = {"media": "screen", "pixel_ratio": pixel_ratio, "transparent": transparent}
    return Shot(await rig.print(START + html, files, picture=picture, **options))


@both_browsers
async def test_the_page_the_viewport_and_an_element(tmp_path, browser):
    page = f"<div style='height: 100vh; background: blue'></div>{GAP}{red('margin-left: 30px')}"
    async with running(tmp_path, browser) as rig:
        whole = await shoot(rig, page)
        assert (whole.size, whole.codes) == ((400, 1340), [])
        assert whole.box_of(BLUE) == (0, 0, 400, 300)
        assert whole.box_of(RED) == (30, 1300, 90, 1340)
        window = await shoot(rig, page, capture="viewport", pixel_ratio=2)
        assert (window.size, window.is_all(BLUE)) == ((800, 600), True)
        for ratio, size in ((None, (60, 40)), (3, (180, 120)), (0.5, (30, 20))):
            one = await shoot(rig, page, element=".red", pixel_ratio=ratio)
            assert (one.size, one.is_all(RED), one.codes) == (size, True, [])


@both_browsers
async def test_a_tab_keeps_nothing_of_the_last_job(tmp_path, browser):
    asks = "<style>@media (width: 123px) { p::after { content: 'narrow' } }</style><p>Text"
    async with running(tmp_path, browser) as rig:
        before = await rig.print(asks)
        clear = await shoot(rig, red(), viewport=(123, 77), transparent=True, pixel_ratio=2)
        assert clear.size == (246, 154)
        assert clear.image.getchannel("A").getbbox() == (0, 0, 120, 80)
        assert pages(await rig.print(asks)) == pages(before)
        await shoot(rig, GAP, transparent=True)
        plain = await shoot(rig, "")
        assert (plain.size, plain.image.convert("RGBA").getpixel((9, 9))) == (VIEWPORT, (255,) * 4)


async def test_formats_and_quality(tmp_path):
    chance = random.Random(1)
    page = "".join(chance.choices("abcdefg ", k=400))
    async with running(tmp_path) as rig:
        for format in ("jpeg", "webp"):
            rough, fine, usual = [
                await shoot(rig, page, format=format, quality=q) for q in (0, 80, None)
            ]
            assert (fine.image.format, fine.size) == (format.upper(), VIEWPORT)
            assert rough.image.tobytes() != fine.image.tobytes() == usual.image.tobytes()
        clear = await shoot(rig, red(), format="webp", transparent=True)
        assert clear.image.getchannel("A").getbbox() == (0, 0, 60, 40)


async def test_an_element_that_cannot_be_shown_is_refused(tmp_path):
    async with running(tmp_path) as rig:
        for style, selector, words in (
            ("", "p[", "not a valid"),
            ("", "#none", "nothing in the page"),
            ("display: none", ".red", "visible"),
            ("visibility: hidden", ".red", "visible"),
            ("height: 0", ".red", "visible"),
            ("position: absolute; left: -999px", ".red", "outside"),
        ):
            with pytest.raises(PrintFailed, match=f"^element .*{words}") as caught:
                await shoot(rig, red(style), element=selector)
            assert caught.value.reason == "options"


async def test_an_element_is_whole_or_warned_of(tmp_path):
    scroller = "<div style='height: 100px; overflow: auto'>"
    async with running(tmp_path) as rig:
        for page, size, codes in (
            (f"{GAP}{scroller}{GAP}{red()}{GAP}</div>", (60, 40), []),
            (f"{scroller}{GAP}{red('height: 500px')}</div>", (60, 100), ["content_cut"]),
            (red("display: none") + red() + red("width: 9px"), (60, 40), ["print_differs"]),
            (red("margin: 10.4px 700.6px"), (60, 40), []),
            (red("position: fixed; bottom: 0") + GAP, (60, 40), []),
            (f"<html dir=rtl>{GAP}{red('margin-right: 900px')}", (60, 40), []),
            (f"{GAP}{red()}{GAP}<script>scrollTo(0, 1500)</script>", (60, 40), []),
        ):
            shot = await shoot(rig, page, element=".red")
            assert (shot.size, shot.is_all(RED), shot.codes) == (size, True, codes), page


async def test_each_part_of_a_whole_page_is_shown_once_and_in_its_place(tmp_path):
    wide = "<div style='width: 900px; height: 10px'></div>"
    async with running(tmp_path) as rig:
        for page, size, box in (
            (red("position: fixed; top: 0") + GAP, (400, 1000), (0, 0, 60, 40)),
            (red("position: fixed; bottom: 0") + GAP, (400, 1000), (0, 960, 60, 1000)),
            (red("position: fixed; top: 100%") + GAP, (400, 1000), None),
            (red("position: fixed; left: 100%") + wide, (900, 300), None),
            (GAP + red("position: sticky; bottom: 0"), (400, 1040), (0, 1000, 60, 1040)),
            ("<html dir=rtl>" + red() + wide, (900, 300), (840, 0, 900, 40)),
            ("<body style='overflow-x: hidden'>" + red() + wide, VIEWPORT, (0, 0, 60, 40)),
            (
                f"<html dir=rtl style='overflow-x: hidden'>{red()}{wide}{GAP}",
                (400, 1050),
                (340, 0, 400, 40),
            ),
            (
                "<html style='writing-mode: vertical-rl'>" + red() + wide,
                (960, 300),
                (900, 0, 960, 40),
            ),
        ):
            shot = await shoot(rig, page)
            assert (shot.size, shot.box_of(RED), shot.codes) == (size, box, []), page


async def test_what_the_picture_lacks_is_warned_of(tmp_path):
    shell = f"<main style='height: 100vh; overflow: auto'>{GAP}</main>"
    async with running(tmp_path) as rig:
        assert (await shoot(rig, shell)).codes == ["content_cut"]
        assert (await shoot(rig, shell, viewport=(400, 1000))).codes == []
        assert (await shoot(rig, shell, capture="viewport")).codes == []
        assert (await shoot(rig, "<body hidden>Text")).codes == ["print_differs"]
        assert (await shoot(rig, "<img src=none.png>")).codes == ["asset_missing"]


@pytest.mark.slow
async def test_what_appears_on_sight_is_in_the_picture(tmp_path):
    show = "it.src = 'red.png'"
    on_sight = f"new IntersectionObserver(([e]) => {{ if (e.isIntersecting) {show} }}).observe(it)"
    on_scroll = f"addEventListener('scroll', () => {{ if (scrollY > 600) {show} }})"
    image = f"{GAP}<img id=it width=60 height=60 style='display: block'"
    fading = "animation: appear both; animation-timeline: view(); height: 60px"
    async with running(tmp_path) as rig:
        for page in (
            f"{image} loading=lazy src=red.png>",
            f"{image}><script>{on_sight}</script>",
            f"{image}><script>{on_scroll}</script>",
            f"<style>@keyframes appear {{ from {{ opacity: 0 }} }}</style>{GAP}{red(fading)}",
            f"{GAP}<div style='content-visibility: auto'>{red('height: 60px')}</div>",
        ):
            shot = await shoot(rig, page, {"red.png": red_png()})
            assert (shot.box_of(RED), shot.codes) == ((0, 1000, 60, 1060), []), page
        endless = f"""{GAP}<script>onscroll = () =>
            document.body.insertAdjacentHTML('beforeend', "{GAP}")</script>"""
        assert (await shoot(rig, endless)).codes == ["page_unsettled"]


@pytest.mark.slow
@both_browsers
async def test_the_page_does_not_notice_its_capture(tmp_path, browser):
    """Chromium shrinks the window for a moment, to capture what is beyond it."""
    hide = "() => it.remove()"
    on_phones = "<style>@keyframes appear {{ from {{ opacity: 0 }} }} "
    on_phones += "@media (width < 99px) {{ #it {{ {} }} }}</style>"
    async with running(tmp_path, browser) as rig:
        for style, more in (
            ("transition: 9s", on_phones.format("opacity: 0")),
            ("animation: appear 9s", on_phones.format("display: none")),
            ("", f"<script>onresize = {hide}</script>"),
            ("", f"<script>matchMedia('(width < 99px)').onchange = {hide}</script>"),
        ):
            shot = await shoot(rig, red(style, "id=it") + GAP + more)
            assert shot.box_of(RED) == (0, 0, 60, 40), more
        choice = (
            "<picture><source media='(width < 99px)' srcset=phone.png><img src=red.png></picture>"
        )
        shot = await shoot(rig, choice + GAP, {"red.png": red_png()})
        assert (shot.box_of(RED), shot.codes) == ((0, 0, 60, 60), [])


@pytest.mark.slow
@both_browsers
async def test_a_long_page_is_whole_or_refused(tmp_path, browser):
    def page(width, height):
        size = f"width: {width}px; height: {height - 40}px"
        return f"<div style='{size}; background: blue'></div>{red()}"

    async with running(tmp_path, browser) as rig:
        for format, width, height in (
            ("png", 100, 200_000),
            ("jpeg", 100, 65_500),
            ("webp", 100, 16_383),
            ("png", 40_000, 100),
        ):
            shot = await shoot(rig, page(width, height), format=format, viewport=(100, 100))
            assert shot.size == (width, height)
            image = shot.image.convert("RGB")
            assert image.getchannel("G").crop((0, 0, width, height - 60)).getextrema()[1] < 30
            assert image.getpixel((20, height - 10)) == pytest.approx(RED, abs=12)
        for format, width, height in (
            ("webp", 400, 16_384),
            ("jpeg", 400, 65_501),
            ("png", 9000, 9000),
        ):
            with pytest.raises(PrintFailed, match=f"{width:,} x {height:,} pixels") as caught:
                await shoot(rig, page(width, height), format=format)
            assert caught.value.reason == "too_large"
        with pytest.raises(PrintFailed, match="smaller viewport"):
            await shoot(rig, "", viewport=(4000, 4000), pixel_ratio=8)


@pytest.mark.slow
async def test_a_page_that_never_paints_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(screenshot, "PAINT_PATIENCE", 0.5)
    stuck = "<script>addEventListener('tympan-hold', () => { while (true); })</script>"
    async with running(tmp_path) as rig:
        with pytest.raises(PrintFailed, match="never painted"):
            await shoot(rig, GAP + stuck)


def corner_of(printed):
    """The colour near the first page's lower right corner, with nothing behind the paper."""
    with pypdfium2.PdfDocument(printed.pdf) as pdf:
        image = pdf[0].render(scale=0.2, fill_color=(0, 0, 0, 0)).to_pil().convert("RGBA")
    return image.getpixel((image.width - 20, image.height - 20))


async def test_a_pdf_can_go_without_the_pages_background(tmp_path):
    strong = f"background: rgb{RED} !important"
    async with running(tmp_path) as rig:
        assert corner_of(await rig.print(f"{START}<body class=red>a")) == (*RED, 255)
        for page in (
            "<body class=red>",
            f"<html style='{strong}'><body style='{strong}; transition: 9s'><img>",
            f"<style>@layer {{ @media print {{ #it {{ {strong} }} }} }}</style><body id=it>",
        ):
            assert corner_of(await rig.print(f"{START}{page}a", page_background=False))[:3] != RED
        box = await rig.print(START + red("width: 100%; height: 99vh"), page_background=False)
        assert corner_of(box) == (*RED, 255)
        dark = "<html style='color-scheme: dark'>a"
        assert corner_of(await rig.print(dark))[3] == 255
        assert corner_of(await rig.print(dark, transparent=True))[3] == 0


async def test_a_page_can_be_waited_for_on_screen_and_then_printed(tmp_path):
    page = "<style>@media print { #it { display: none } }</style><p id=it>Screen</p>Paper"
    async with running(tmp_path) as rig:
        waiting = {"wait_expression": "it.checkVisibility()", "waits_on_screen": True}
        assert await rig.text(page, **waiting) == "Paper"


@pytest.mark.slow
async def test_a_tall_page_of_many_layers_has_no_missing_tiles(tmp_path):
    # Together the layers need more memory than Chromium would spend on tiles by itself.
    layer = "position: absolute; inset: 0; height: 16000px; will-change: transform; background:"
    stripes = "linear-gradient({0} 50%, transparent 50%) 0 0 / 20px 20px"
    below = f"<div style='{layer} {stripes.format('green')}'></div>" * 9
    above = f"<div style='{layer} {stripes.format('blue')}'></div>"
    async with running(tmp_path) as rig:
        shot = await shoot(rig, below + above, viewport=(1280, 720))
    half = 1280 * 8000
    assert set(shot.image.convert("RGB").getcolors()) == {(half, BLUE), (half, (255, 255, 255))}
