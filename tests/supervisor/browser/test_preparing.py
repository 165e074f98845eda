"""Hyphens, photos, fonts, metadata and the reader's language."""

import base64
import io
import random
import re

import pypdf
import pyphen
import pytest
import trio
from PIL import Image, ImageChops, ImageFilter, ImageStat

from tests.pdfs import picture_of
from tests.supervisor.browser.support import both_browsers, pages, running
from tympan.supervisor.browser.messages import PrintFailed, Response

WORDS = {
    "de-CH": ("de_CH", "Unbedenklichkeitsbescheinigung"),
    "no": ("nb_NO", "høyesterettsjustitiarius"),
    "nn": ("nn_NO", "verksemdsoverdraging"),
    "sv": ("sv", "arbetsförmedlingen"),
    "da": ("da_DK", "arbejdsløshedsforsikring"),
    "EN-gb": ("en_GB", "responsibilities"),
    "fr": ("fr", "anticonstitutionnellement"),
    "es-MX": ("es", "responsabilidades"),
    "it": ("it_IT", "amministrazione"),
    "pt": ("pt_PT", "responsabilização"),
    "nl": ("nl_NL", "arbeidsongeschiktheid"),
    "pl": ("pl_PL", "odpowiedzialność"),
    "cs": ("cs_CZ", "nejdůležitější"),
    "ru": ("ru_RU", "ответственность"),
}
NARROW = "<style>p { hyphens: auto; width: 0; hyphenate-limit-chars: 5 2 2; margin: 0 }</style>"


def syllables(printed):
    text = "\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(printed.pdf)).pages)
    return re.sub(r"\s*-\s*", "-", text).split()


@both_browsers
async def test_each_language_is_hyphenated_by_its_own_dictionary(tmp_path, browser):
    page = NARROW + "".join(f"<p lang={tag}>{word}" for tag, (_, word) in WORDS.items())
    expected = [pyphen.Pyphen(lang=name).inserted(word) for name, word in WORDS.values()]
    async with running(tmp_path, browser) as rig:
        assert syllables(await rig.print(page, strict=True)) == expected
        assert all("-" in word for word in expected)
        left_whole = """<html lang=en><p>information@example.com <p>www.information.example
            <p style='hyphens: manual'>information <p lang=''>information <p lang=ja>information"""
        assert "-" not in "".join(syllables(await rig.print(NARROW + left_whole, strict=True)))
        [warning] = (await rig.print(f"{NARROW}<p lang=tlh>information")).warnings
        assert (warning.code, "tlh" in warning.message) == ("print_differs", True)


def photo(kind, mode="RGB", orientation=1, **saving):
    """Grainy enough to grow if it is stored without loss, and different in each corner."""
    corners = Image.new("RGB", (2, 2))
    corners.putdata([(200, 0, 0), (0, 200, 0), (0, 0, 200), (200, 200, 0)])
    grain = Image.frombytes("RGB", (900, 600), random.Random(1).randbytes(900 * 600 * 3))
    picture = Image.blend(corners.resize(grain.size), grain.filter(ImageFilter.BoxBlur(2)), 0.3)
    if mode == "RGBA":
        picture.putalpha(Image.linear_gradient("L").resize(picture.size))
    (exif := Image.Exif())[0x0112] = orientation
    picture.save(file := io.BytesIO(), kind, exif=exif, **saving)
    return file.getvalue()


@both_browsers
async def test_a_photo_stays_small_and_looks_as_the_browser_shows_it(
    tmp_path, browser, monkeypatch
):
    box = "width: 300px; height: 200px"
    turned, webp = photo("JPEG", orientation=6), photo("WEBP")
    inline = f"data:image/jpeg;base64,{base64.b64encode(turned).decode()}"
    cases = [("<img src=p width=300>", photo("JPEG", orientation=turn)) for turn in range(2, 9)]
    cases += [
        ("<img src=p>", webp),
        ("<img src=p width=300>", photo("AVIF")),
        ("<img src=https://far.invalid/p width=300>", webp),
        (f"<img src='{inline}' width=300>", turned),
        ("<picture><source srcset='p 3x'><img></picture>", turned),
        (f"<img src=p style='{box}; object-fit: cover; border-radius: 50%'>", turned),
        ("<img src=p style='width: 300px; image-orientation: none'>", turned),
        (
            f"<style>p::before {{ content: ''; display: block; {box}; "
            "background: url(p) 0 0 / 99px }</style><p>",
            turned,
        ),
        (f"<p style='{box}; background: url(p) center / cover'>", webp),
        ("<svg width=300 height=200><image href=p width=300 height=200 /></svg>", webp),
    ]

    async def fetch(request):
        await trio.lowlevel.checkpoint()
        return Response(200, "image/webp", webp)

    async def sizes_and_pictures(page, data):
        printed = await rig.print(page, {"p": data}, fetch=fetch, strict=True)
        return len(printed.pdf), picture_of(printed.pdf).crop((0, 0, 595, 400)).reduce(8)

    async with running(tmp_path, browser) as rig:
        small = [await sizes_and_pictures(*case) for case in cases]
        clear = await sizes_and_pictures("<img src=p>", photo("WEBP", "RGBA"))
        monkeypatch.setattr("tympan.supervisor.browser.preparing.PHOTO_PATIENCE", -1)
        assert clear == await sizes_and_pictures("<img src=p>", photo("WEBP", "RGBA"))
        for (page, data), (size, picture) in zip(cases, small, strict=True):
            grown, original = await sizes_and_pictures(page, data)
            assert size < min(grown / 3, 4 * len(data)), page[:99]
            assert max(ImageStat.Stat(ImageChops.difference(picture, original)).mean) < 1, page[:99]


async def test_calibri_and_cambria_get_fonts_with_their_metrics(tmp_path):
    async with running(tmp_path) as rig:
        for family, substitute in (("Calibri", "Carlito"), ("Cambria", "Caladea")):
            printed = await rig.print(f"<p style='font-family: {family}, monospace'>text")
            [page] = pypdf.PdfReader(io.BytesIO(printed.pdf)).pages
            [font] = page["/Resources"]["/Font"].values()
            assert re.search(f"{substitute}|{family}", font["/BaseFont"])


@pytest.mark.parametrize("tagged", [False, True])
async def test_what_the_page_says_about_itself_is_in_the_pdf(tmp_path, tagged):
    author = "Åse (O'Hara) \\ >> 🦊"
    page = f"""<html lang=nb-NO><title>Tittel</title><meta name=Author content="{author}">
        <meta name=description content=' Om saken '><meta name=keywords content='én, to'><p>text"""
    async with running(tmp_path) as rig:
        printed = await rig.print(page, tagged=tagged, strict=True)
        odd = await rig.print("<html lang=') /Evil ('><meta name=author><p>text", strict=True)
    pdf = pypdf.PdfReader(io.BytesIO(printed.pdf), strict=True)
    facts = pdf.metadata
    assert (facts.title, facts.author, facts.subject) == ("Tittel", author, "Om saken")
    assert (facts["/Keywords"], pdf.root_object["/Lang"]) == ("én, to", "nb-NO")
    assert (pages(printed), b"Evil" in odd.pdf, b"/Author" in odd.pdf) == (["text"], False, False)


@both_browsers
async def test_locale_zone_and_pixel_ratio_last_for_one_job(tmp_path, browser):
    page = """<script>const {locale, timeZone} = Intl.DateTimeFormat().resolvedOptions();
        document.write([locale, navigator.language, timeZone, devicePixelRatio])</script>"""
    foreign = {"locale": "nb-NO", "timezone": "Asia/Tokyo", "pixel_ratio": 2.5}
    async with running(tmp_path, browser) as rig:
        usual = await rig.text(page)
        assert await rig.text(page, **foreign, strict=True) == "nb-NO,nb-NO,Asia/Tokyo,2.5"
        await rig.print("<p>Its tab is used again.", **foreign)
        assert await rig.text(page) == usual
        for name, value in (("locale", "xx-YY"), ("timezone", "Mars/Phobos")):
            with pytest.raises(PrintFailed, match=name) as failure:
                await rig.print(page, **{name: value})
            assert failure.value.reason == "options"


async def test_a_name_that_differs_only_in_case_is_pointed_out(tmp_path):
    async with running(tmp_path) as rig:
        [warning] = (await rig.print("<img src=art/logo.png>", {"Art/Logo.PNG": b""})).warnings
    assert (warning.code, warning.similar) == ("asset_missing", "Art/Logo.PNG")
    assert "Art/Logo.PNG" in warning.message


async def test_an_answer_that_the_browser_refuses_is_reported(tmp_path):
    async def fetch(request):
        await trio.lowlevel.checkpoint()
        return Response(200, "text/html", b"p {}", {"cross-origin-resource-policy": "cross-origin"})

    far = "https://far.invalid/a"
    async with running(tmp_path) as rig:
        for page, code, cause in [
            (f"<script type=module src={far}></script>", "asset_blocked", "cors"),
            (f"<script>fetch('{far}').catch(() => {{}})</script>", "asset_blocked", "cors"),
            (f"<img crossorigin src={far}>", "asset_blocked", "cors"),
            (f"<!doctype html><link rel=stylesheet href={far}>", "asset_unreadable", None),
            (f"<script src={far} integrity=sha256-{'A' * 43}=></script>", "asset_blocked", None),
        ]:
            warnings = (await rig.print(page, fetch=fetch)).warnings
            assert [(it.code, it.url, it.cause) for it in warnings] == [(code, far, cause)], page
