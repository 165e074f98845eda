"""What depends on where the content falls on the paper."""

import io
import itertools
import random
import re

import pypdf
import pypdfium2
import pytest
from PIL import ImageOps

from tests.pdfs import picture_of
from tests.supervisor.browser.support import both_browsers, box_of, inches, pages, red_png, running

MM = 1 / 25.4
ROW = "".join(f"<td>cell-{number}-{'w' * 8}" for number in range(1, 21))
TABLE = f"<table style='white-space: nowrap'><tr>{ROW}</table>"
LINES = "".join(f"<p>line {number}" for number in range(1, 91))
CUT_AT_THE_SIDE = [
    TABLE,
    f"<p style='height: 3000px'></p>{TABLE}",
    f"<html dir=rtl>{TABLE}",
    f"<body style='overflow-x: hidden'>{TABLE}",
    f"<div style='overflow-x: auto; max-width: 500px'>{TABLE}</div>",
    f"<div style='overflow: hidden'>{TABLE}</div>",
    f"<div style='overflow: hidden; width: 300px'>{TABLE}</div>",
    f"<div style='overflow: auto'><div style='transform: translateZ(0)'>{TABLE}</div></div>",
    f"<div><template shadowrootmode=open>{TABLE}</template></div>",
    f"<pre>{'a long line ' * 30}cell-20-wwwwwwww</pre>",
    """<div style='position: relative; width: 2500px; height: 50px'>
        <span style='position: absolute; left: 2200px'>cell-20-wwwwwwww</span></div>""",
]
CUT_OTHERWISE = [
    "<img src=red.png width=2500 height=50>",
    """<div style='position: relative; height: 99px; overflow: hidden'>
        <canvas width=900 height=99 style='position: absolute'></canvas></div>""",
    f"<textarea>{'many words ' * 99}</textarea>",
    f"<iframe srcdoc='{LINES}'></iframe>",
    "<h1 style='margin-left: -60px'>Heading</h1>",
    f"<div style='height: 200px; overflow: auto'>{LINES}</div>",
    f"<style>html, body {{ height: 100%; overflow: hidden }}</style>{LINES}",
    f"<div style='position: fixed; top: 0'>{LINES}</div>",
]
NOT_CUT = [
    "<table width=1000><td>shrunk by the browser<td align=right>itself</table>",
    "<a style='position: absolute; left: -9999px'>Skip to the content</a>",
    "<h1 style='text-indent: -9999px'>Logo</h1>",
    "<h1 style='text-indent: 100%; white-space: nowrap; overflow: hidden'>Logo</h1>",
    f"<p style='position: absolute; width: 1px; height: 1px; overflow: hidden'>{'label' * 99}",
    "<nav style='position: fixed; right: 0; width: 300px; transform: translateX(100%)'>Menu</nav>",
    "<nav style='position: absolute; left: 5000px'>Menu</nav>",
    "<nav style='position: absolute; top: -200px'>Menu</nav>",
    "<b style='position: fixed; top: 20px; right: -40px; rotate: 45deg'>PAID IN FULL TODAY</b>",
    "<img src=red.png style='width: 110%; height: 99px; margin-left: -5%'>",
    "<b style='position: fixed; left: -10%; font-size: 170px; opacity: 0.1'>CONFIDENTIAL</b>",
    "<img src=red.png width=400 style='position: absolute; left: -200px'>",
    "<div style='height: 99px; overflow: hidden'><img src=red.png width=2500></div>",
    f"<p style='white-space: nowrap; overflow: hidden; text-overflow: ellipsis'>{'word ' * 99}",
    f"<div style='height: 0; overflow: hidden'>{LINES}</div>",
    f"<div style='max-height: 60px; overflow: hidden'>{LINES}</div>",
    f"<div style='display: flex; overflow: hidden'>{'<p style=flex:none;width:100%>slide</p>' * 3}",
    f"<div style='visibility: hidden'>{TABLE}</div>",
    f"<details><summary>More</summary>{TABLE}</details>",
    f"<p style='white-space: pre-wrap'>spaces{' ' * 999}hang",
    "<div style='width: 3000px; height: 9px; background: red'></div><p>only a stripe is cut",
    "<h1 style='margin: 0; font-size: 90px; line-height: 0.8'>Tight</h1>",
    f"<html style='writing-mode: vertical-rl'>{LINES}",
    """<style>@page wide { size: A3 landscape }</style><p>upright
        <p style='page: wide; text-align: right'>on its side""",
]


def codes(printed):
    return [warning.code for warning in printed.warnings]


@both_browsers
async def test_what_is_cut_off_is_reported_unless_it_was_put_away(tmp_path, browser):
    async with running(tmp_path, browser) as rig:

        async def warned(bodies):
            return [
                body[:99]
                for body in bodies
                if codes(await rig.print(f"<!doctype html>{body}", {"red.png": red_png()}))
            ]

        assert await warned(NOT_CUT) == []
        cut = CUT_AT_THE_SIDE + CUT_OTHERWISE
        assert await warned(cut) == [body[:99] for body in cut]
        assert codes(await rig.print(f"<p id=references><p id=state>{TABLE}")) == ["content_cut"]


@both_browsers
async def test_fit_width_shrinks_only_what_is_cut(tmp_path, browser):
    async with running(tmp_path, browser) as rig:
        for body in CUT_AT_THE_SIDE:
            printed = await rig.print(f"<!doctype html>{body}", fit_width=True, strict=True)
            assert "cell-20-wwwwwwww" in pages(printed)[-1], body
        as_it_is, fitted = [await rig.print(LINES, fit_width=fit) for fit in (False, True)]
        assert picture_of(as_it_is.pdf) == picture_of(fitted.pdf)
        mirrored = await rig.print("<html dir=rtl><p>x", scale=0.5)
        assert box_of(mirrored, "x")[2] == pytest.approx(564, abs=3)
        too_wide = await rig.print(f"<pre>{'word ' * 9000}", fit_width=True)
        assert codes(too_wide) == ["content_cut"]


async def test_a_paper_of_the_screens_size_is_printed_and_measured(tmp_path):
    async with running(tmp_path) as rig:
        printed = await rig.print(TABLE, paper=(800 / 96, 600 / 96), margin=(0, 0, 0, 0))
    assert (codes(printed), pages(printed)[0][:6]) == (["content_cut"], "cell-1")


@both_browsers
async def test_one_page_is_as_tall_as_its_content(tmp_path, browser):
    roll = {"paper": (80 * MM, 11), "one_page": True, "strict": True}
    async with running(tmp_path, browser) as rig:
        for page, options in [
            ("<p>line 90", {}),
            (f"<!doctype html><style>p {{ break-after: page }}</style>{LINES}", {}),
            (f"<style>html, body {{ height: 100% }}</style>{LINES}", {"scale": 0.5}),
            ("<!doctype html><main style='min-height: 100vh'>line 90</main>", {}),
            (f"<!doctype html><header style='height: 100vh'></header>{LINES}", {}),
            (f"<!doctype html><div style='position: absolute'>{LINES}</div>", {}),
            (f"<!doctype html><div style='width: 400px'>{LINES}</div>", {"margin": (1, 0, 0.4, 0)}),
            (f"<style>@page {{ size: A5 }}</style>{LINES * 20}", {"landscape": True}),
            (f"<main style='position: absolute; inset: 0; overflow: auto'>{LINES}</main>", {}),
            (f"<!doctype html><div style='height: 50px'>{'<br>line 90' * 90}</div>", {}),
            ("<p>first<footer style='position: fixed; bottom: 0'>line 90</footer>", {}),
            (f"{TABLE}{LINES}", {"fit_width": True}),
        ]:
            printed = await rig.print(page, **roll, **options)
            [text] = pages(printed)
            picture = picture_of(printed.pdf, scale=0.5)
            below = 2 * (picture.height - ImageOps.invert(picture).getbbox()[3])
            assert (text[-7:], picture.width, 26 < below < 60) == ("line 90", 114, True), page[:99]
        files = {"roll.css": b"@media print { @page { size: 58mm auto } }"}
        own = await rig.print(f"<link rel=stylesheet href=roll.css>{LINES}", files)
        assert (len(pages(own)), picture_of(own.pdf).width) == (1, 165)
        overruled = await rig.print(
            f"<link rel=stylesheet href=roll.css>{LINES}", files, paper=(4, 6)
        )
        assert inches(overruled) == [4, 6]


async def test_a_small_paper_is_exact_and_filled_to_its_edge(tmp_path):
    chance = random.Random(14)
    async with running(tmp_path) as rig:
        for turn in range(8):
            width, height = chance.randrange(200, 1300) / 10, chance.randrange(200, 1300) / 10
            box = f"<div style='width: {width}mm; height: {height}mm; background: #000'></div>"
            page = f"<!doctype html><body style='margin: 0'>{box}"
            own = f"<style>@page {{ size: {width}mm {height}mm; margin: 0 }}</style>"
            given = {"paper": (width * MM, height * MM), "margin": (0, 0, 0, 0)}
            printed = await (rig.print(page, **given) if turn % 2 else rig.print(page + own))
            [sheet] = pypdf.PdfReader(io.BytesIO(printed.pdf), strict=True).pages
            size = [side / 72 / MM for side in sheet.mediabox]
            assert size == pytest.approx([0, 0, width, height], abs=0.005)
            assert picture_of(printed.pdf, scale=8).convert("L").getextrema() == (0, 0)
        assert inches(await rig.print("<style>@page { size: A7 landscape }</style>")) == [
            4.13,
            2.91,
        ]


@both_browsers
async def test_page_numbers_are_those_of_the_pages(tmp_path, browser):
    """The list is long, and its numbers make it longer, which moves every chapter."""
    chance, numbers = random.Random(7), range(60)
    contents = "".join(f"<li><a href='#kap%C3%A5-{n}'>entry-{n}</a>" for n in numbers)
    chapters = "".join(
        f"<h2 id=kapå-{n}>chapter-{n}.</h2><p style='height: {chance.randrange(700)}px'>"
        for n in numbers
    )
    style = b"""@page { size: A5; @bottom-center { content: 'sheet ' counter(page) } }
        @page :first { margin: 0; counter-reset: page 0 } ul { width: 90px }
        @media print { ul {
            a::after { content: ' is on ' target-counter(attr(href url), page) } } }"""
    page = f"<style>@import 'toc.css';</style><ul>{contents}</ul>{chapters}"
    async with running(tmp_path, browser) as rig:
        printed = pages(await rig.print(page, {"toc.css": style}, strict=True))
    listed = dict(re.findall(r"entry-(\d+) is (?:sheet \d+ )?on (\d+)", " ".join(printed)))
    found = {
        number: re.search(r"sheet (\d+)", text)[1]
        for text in printed
        for number in re.findall(r"chapter-(\d+)\.", text)
    }
    assert (len(found), listed) == (60, found)


async def test_the_other_forms_of_a_reference(tmp_path):
    page = """<style>body {{ counter-reset: chapter }} a::after {{ content: {} }}
        h2 {{ break-before: page; counter-increment: chapter 5 }} .plain::after {{ content: none }}
        </style><p><a href=#b data-to=#a>see</a> <a class=plain href=#a>it</a>
        <h2 id=a>Apples</h2><h2 id=b>"Pears" <i>&amp; \\plums</i></h2>"""
    async with running(tmp_path) as rig:
        for content, text in [
            ("target-counter(attr(href), page, upper-roman)", "III"),
            ("target-counter(attr(data-to), page) '+' target-counter(url('#b'), page)", "2+3"),
            ("target-counter(attr(href), chapter)", "10"),
            ("target-counters(attr(href), chapter, '.', lower-alpha)", "j"),
            ("target-text(attr(href))", '"Pears" & \\plums'),
        ]:
            assert pages(await rig.print(page.format(content), strict=True))[0] == f"see{text} it"
        lost = await rig.print(page.format("target-counter('#gone', page)"))
        assert (pages(lost)[0], codes(lost)) == ("see it", ["print_differs"])
        assert "#gone" in lost.warnings[0].message


async def test_a_reference_finds_the_page_on_which_its_target_is_read(tmp_path):
    opening = """<!doctype html><style>a[href]::after { content: target-counter(attr(href), page) }
        h2 { break-before: page; font: 32px/0.9 serif; margin: 0 }</style><p><a href=#t>page </a>"""
    async with running(tmp_path) as rig:
        for body in [
            "<h2><span id=t>Title</span></h2>",
            "<h2 id=t style='position: relative; top: -4px'>Title</h2>",
            "<a id=t></a><h2>Title</h2>",
            "<h2><a name=t style='position: relative; top: -60px'></a>Title</h2>",
            "<div style='position: absolute'><p style='height: 1200px'><p id=t>Title</div>",
        ]:
            printed = pages(await rig.print(opening + body, strict=True))
            assert (body, printed[0][:6], printed[1:]) == (body, "page 2", ["Title"])
        indirect = "<style>a { --page: target-counter(attr(href), page) }</style><a href=#t id=t>"
        assert codes(await rig.print(indirect)) == ["print_differs"]


async def test_a_leader_fills_its_line(tmp_path):
    titles = ["Short", "A title that is so long that it has to go on to a second line, " * 2]
    entries = "".join(f"<li><a href=#a>{title}</a>" for title in titles)
    page = f"""<style>a::after {{ content: leader('.') target-counter(attr(href), page) }}</style>
        <ul>{entries}</ul><h2 id=a style='break-before: page'>Apples</h2>"""
    async with running(tmp_path) as rig:
        printed = await rig.print(page, strict=True)
    with pypdfium2.PdfDocument(printed.pdf) as pdf:
        text = pdf[0].get_textpage()
        letters = [
            (text.get_text_range(at, 1), text.get_charbox(at)) for at in range(text.count_chars())
        ]
    numbers = [box for letter, box in letters if letter == "2"]
    assert [round(box[2]) for box in numbers] == pytest.approx([560, 560], abs=2)
    for number in numbers:
        line = sorted(
            box[0] for letter, box in letters if letter.strip() and abs(box[1] - number[1]) < 4
        )
        assert line[0] < 80
        assert max(after - before for before, after in itertools.pairwise(line)) < 18


async def test_the_pages_before_header_from_are_printed_bare(tmp_path):
    page = "<style>p { break-after: page }</style><p>one<p>two<p>three<p>four"
    async with running(tmp_path) as rig:
        for first, ranges, expected in [
            (3, None, ["one", "two"]),
            (4, "4, 2-", ["two", "three"]),
            (2, "2-3", None),
            (9, "-2", ["one", "two"]),
        ]:
            printed = await rig.print(
                page, footer_html="<p>foot", header_from=first, page_ranges=ranges
            )
            bare = printed.bare_pages and pypdf.PdfReader(io.BytesIO(printed.bare_pages)).pages
            assert (bare and [each.extract_text() for each in bare]) == expected
