import base64
import io
import random

import pypdf
import pypdfium2
import pytest
import trio

from tests import samples
from tests.supervisor.browser.support import (
    FONT,
    both_browsers,
    box_of,
    inches,
    pages,
    problems,
    red_png,
    running,
    shows_red,
)
from tympan.supervisor.browser import loading, resting
from tympan.supervisor.browser.messages import Document, PrintFailed, Response

ASSETS = {"art/red.png": red_png(), "art/face.ttf": FONT}
FACE = "@font-face { font-family: Own; src: url(art/face.ttf) }"
THREE_PAGES = "<style>h1 + h1 { break-before: page }</style><h1>first</h1><h1>second</h1><h1>third"


@both_browsers
async def test_text_is_utf8_unless_declared_otherwise(tmp_path, browser):
    text = "Smørbrød à 5 €"
    async with running(tmp_path, browser) as rig:
        for head, encoding in [
            ("", "utf-8"),
            ("", "utf-16"),
            ("<!-- <meta charset=koi8-r> -->", "utf-8"),
            ("<meta charset='windows-1252'>", "cp1252"),
            ('<META HTTP-EQUIV=Content-Type CONTENT="text/html; charset=iso-8859-15">', "latin9"),
            ("<meta charset=windows-1252>", "utf-8-sig"),
        ]:
            assert await rig.text(f"{head}<p>{text}".encode(encoding)) == text


@both_browsers
async def test_late_fonts_images_and_frames_are_awaited(tmp_path, browser):
    far = "<p style='height: 9000px'>top</p>"
    async with running(tmp_path, browser) as rig:
        for page in [
            f"<style>{FACE} @media print {{ p {{ font-family: Own }} }}</style><p>text",
            f"<style>{FACE}</style><p id=p>text<script>onload = () => "
            "requestAnimationFrame(() => p.style.fontFamily = 'Own')</script>",
        ]:
            assert b"BitstreamVera" in (await rig.print(page, ASSETS)).pdf
        assert shows_red(await rig.print(f"{far}<img loading=lazy src=art/red.png>", ASSETS), -1)
        on_sight = f"""{far}<img id=i width=60 height=60><script>new IntersectionObserver(
            ([seen]) => seen.isIntersecting && (i.src = 'art/red.png')).observe(i)</script>"""
        assert shows_red(await rig.print(on_sight, ASSETS, scroll=True), -1)
        fading = """<style>@keyframes in { from { opacity: 0 } }</style>
            <img style='animation: in 60s' src=art/red.png>"""
        assert shows_red(await rig.print(fading, ASSETS))
        fetching = """<p id=p><script type=module>
            const next = await (await fetch('a.json')).json();
            const text = await (await fetch(next)).text();
            requestAnimationFrame(() => p.textContent = text)</script>"""
        assert await rig.text(fetching, {"a.json": b'"b.txt"', "b.txt": b"fetched"}) == "fetched"


@both_browsers
async def test_data_is_awaited_until_the_page_has_read_it(tmp_path, browser):
    """Until the page begins to read, no more than the head of so long an answer can arrive."""
    page = """<p id=p>early<script type=module>const answer = await fetch('https://far.invalid/');
        setTimeout(async () => p.textContent = (await answer.text()).length, 300)</script>"""
    never_read = "<p>shown<script>fetch('https://far.invalid/'); new Worker('w.js')</script>"

    async def fetch(request):
        await trio.lowlevel.checkpoint()
        return Response(200, "text/plain", bytes(2**22), {"access-control-allow-origin": "*"})

    async with running(tmp_path, browser) as rig:
        assert await rig.text(page, fetch=fetch) == str(2**22)
        printed = await rig.print(never_read, {"w.js": b""}, fetch=fetch)
        assert (pages(printed), printed.warnings) == (["shown"], ())


@both_browsers
async def test_dialogs_and_breakpoints_do_not_hold_the_page(tmp_path, browser):
    page = """<script>debugger; alert(1); document.write(confirm(2), ' ', prompt(3)); print();
        onbeforeunload = event => event.preventDefault()</script>"""
    async with running(tmp_path, browser) as rig:
        assert await rig.text(page) == "false null"
        assert await rig.text("next") == "next"
        assert len(rig.registry.records) == 1


@both_browsers
async def test_assets_are_found_by_path_and_the_rest_are_reported(tmp_path, browser):
    page = """<link rel=stylesheet href=gone.css><img src='../bilder/blå %231.png?v=2'>
        <img src=/bad.png><img src=file:///nowhere/logo.png><img src=https://cdn.invalid/a.png>
        <iframe src=https://cdn.invalid/frame></iframe><iframe src=gone.html></iframe>"""
    files = {"så/my page": page.encode(), "bilder/bla\u030a #1.png": red_png(), "bad.png": b"?"}
    async with running(tmp_path, browser) as rig:
        printed = await rig.print(Document(files, "så/my page"))
        assert shows_red(printed)
        assert pages(printed) == [""]
        assert problems(printed) == {
            ("asset_missing", "så/gone.css"),
            ("asset_missing", "så/gone.html"),
            ("asset_unreadable", "bad.png"),
            ("asset_blocked", "file:///nowhere/logo.png"),
            ("asset_blocked", "https://cdn.invalid/a.png"),
            ("asset_blocked", "https://cdn.invalid/frame"),
        }
        with pytest.raises(PrintFailed, match=r"gone\.png") as failure:
            await rig.print("<img src=gone.png>", strict_assets=True)
        assert (failure.value.reason, len(failure.value.warnings)) == ("assets", 1)
        assert not (await rig.print("<img src=art/red.png>", ASSETS, strict_assets=True)).warnings


async def test_a_document_of_many_megabytes_arrives_whole(tmp_path):
    padding = base64.b64encode(random.Random(1).randbytes(6 * 2**20)).decode()
    async with running(tmp_path) as rig:
        assert await rig.text(f"<p>start<!--{padding}--><p>end") == "start end"


async def test_a_page_that_never_finishes_loading_is_printed_with_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "LOAD_PATIENCE", 0.2)
    monkeypatch.setattr(resting, "SETTLE_PATIENCE", 0.2)
    page = "<p>body</p><iframe id=f></iframe><script>f.contentDocument.open()</script>"
    async with running(tmp_path) as rig:
        printed = await rig.print(page)
    assert pages(printed) == ["body"]
    assert problems(printed) == {("asset_stalled", "index.html")}


async def test_a_page_that_cuts_itself_short_is_printed_with_a_warning(tmp_path):
    async with running(tmp_path) as rig:
        printed = await rig.print("half<script>stop()</script> the rest")
    assert pages(printed) == ["half"]
    assert problems(printed) == {("asset_stalled", "index.html")}


@both_browsers
async def test_options_win_over_the_page_and_the_page_over_defaults(tmp_path, browser):
    own = "<style>@page { size: A5; margin: 2in } body { margin: 0 }</style>Hello"
    async with running(tmp_path, browser) as rig:
        assert inches(await rig.print("Hello")) == [8.27, 11.69]
        assert inches(await rig.print("Hello", landscape=True)) == [11.69, 8.27]
        assert inches(await rig.print(own, landscape=True)) == [8.27, 5.83]
        by_length = "<style>@media print { @page { size: 3in 127mm } }</style>"
        assert inches(await rig.print(by_length, landscape=True)) == [5, 3]
        printed = await rig.print(own)
        assert inches(printed) == [5.83, 8.27]
        assert box_of(printed, "Hello")[0] == pytest.approx(144, abs=2)
        printed = await rig.print(own, paper=(8.5, 11), margin=(0, 0, 0, 1))
        assert inches(printed) == [8.5, 11]
        assert box_of(printed, "Hello")[0] == pytest.approx(72, abs=2)


async def test_the_remaining_options(tmp_path):
    async with running(tmp_path) as rig:
        coloured = "<body style='background: rgb(220 20 20)'>text"
        assert shows_red(await rig.print(coloured))
        assert not shows_red(await rig.print(coloured, background=False))
        by_media = "<style>@media print { b { display: none } }</style>all <b>screen</b>"
        assert await rig.text(by_media, media="screen") == "all screen"
        assert await rig.text(by_media) == "all"
        assert pages(await rig.print(THREE_PAGES, page_ranges="1,3")) == ["first", "third"]
        small, large = [box_of(await rig.print("H", scale=scale), "H") for scale in (1, 2)]
        assert large[3] - large[1] == pytest.approx(2 * (small[3] - small[1]), rel=0.1)
        assert b"/StructTreeRoot" in (await rig.print(THREE_PAGES, tagged=True)).pdf
        assert b"/StructTreeRoot" not in (await rig.print(THREE_PAGES)).pdf
        with pypdfium2.PdfDocument((await rig.print(THREE_PAGES, outline=True)).pdf) as pdf:
            assert [mark.get_title() for mark in pdf.get_toc()] == ["first", "second", "third"]
        late = """<body><script>setTimeout(() => {
            document.body.innerHTML = '<b>late</b>'; window.app = {ready: 1} }, 400)</script>"""
        for option in ({"wait_for": "b"}, {"wait_expression": "app.ready;"}, {"delay": 0.5}):
            assert await rig.text(late, **option) == "late"


async def test_a_bad_option_is_named_and_costs_no_browser(tmp_path):
    async with running(tmp_path) as rig:
        for name, value in [
            ("page_ranges", "7-9"),
            ("page_ranges", "x"),
            ("wait_for", "p["),
            ("wait_expression", "1 +"),
            ("margin", (9, 9, 9, 9)),
            ("scale", 9),
        ]:
            with pytest.raises(PrintFailed, match=name) as failure:
                await rig.print("text", **{name: value})
            assert failure.value.reason == "options"
        assert len(rig.registry.records) == 1


@both_browsers
async def test_header_and_footer_have_their_assets_and_clear_the_body(tmp_path, browser):
    header = f"""<style>{FACE}</style><div style='font-family: Own'>
        <img src=art/red.png><img src=https://cdn.invalid/a.png><br>one<br>Header</div>"""
    footer = "<p><span class=pageNumber></span> of <span class=totalPages></span>"
    async with running(tmp_path, browser) as rig:
        printed = await rig.print(THREE_PAGES, ASSETS, header_html=header, footer_html=footer)
        assert await rig.text("body", footer_html=footer) == "body 1 of 1"
    assert "Header" in pages(printed)[1]
    assert "2 of 3" in pages(printed)[1]
    assert shows_red(printed, 2)
    assert b"BitstreamVera" in printed.pdf
    _, bottom, _, top = box_of(printed, "Header")
    assert top - bottom > 5
    assert bottom > box_of(printed, "first")[3]
    assert problems(printed) == {("asset_blocked", "https://cdn.invalid/a.png")}


async def test_a_pages_own_margins_grow_to_fit_a_header_and_a_footer(tmp_path):
    page = """<style>@media print {{ @page {{ margin: {} }} }}</style>
        <p style="margin: 0">first<p style="position: fixed; bottom: 0; margin: 0">last"""
    parts = {"header_html": "<div><p>one<p>Header</div>", "footer_html": "<div><p>Footer<p>2</div>"}
    async with running(tmp_path) as rig:
        narrow, wide, none = [await rig.print(page.format(m), **parts) for m in ("1cm", "3in", "0")]
        for printed in (narrow, await rig.print(page.format("1cm"), paper=(5, 7), **parts)):
            assert box_of(printed, "Header")[1] > box_of(printed, "first")[3]
            assert box_of(printed, "Footer")[3] < box_of(printed, "last")[1]
    assert box_of(wide, "last")[1] > 3 * 72
    assert box_of(none, "last")[1] < 20


@both_browsers
async def test_a_page_may_move_only_within_its_document(tmp_path, browser):
    ways = ["<script>location = '{}'</script>", "<meta http-equiv=refresh content='0; url={}'>"]
    async with running(tmp_path, browser) as rig:
        for way in ways:
            assert await rig.text(way.format("next/"), {"next/index.html": b"there"}) == "there"
            for address in ("https://away.invalid/", "gone.html", "about:blank"):
                with pytest.raises(PrintFailed, match=address) as failure:
                    await rig.print(way.format(address))
                assert failure.value.reason == "navigated"
        staying = "here<script>location.hash = 'a'; history.pushState(0, '', 'b')</script>"
        assert await rig.text(staying) == "here"
        with pytest.raises(PrintFailed, match="keeps navigating"):
            await rig.print("<script>location.reload()</script>")
        assert len(rig.registry.records) == 1


@both_browsers
async def test_the_made_up_origin_is_nowhere_in_the_pdf(tmp_path, browser):
    links = ["terms.pdf", "../a (1)/?q=/../x#y", "https://far.invalid/b", "/up.html", "#end"]
    page = "".join(f"<a href='{link}'>link</a> " for link in links) + "<p id=end>"
    document = Document({"docs/page.html": page.encode()}, "docs/page.html")
    async with running(tmp_path, browser) as rig:
        printed = await rig.print(
            document, tagged=True, footer_html="<b class=title></b> <b class=url></b>"
        )
    assert b"localhost" not in printed.pdf
    assert "localhost" not in pages(printed)[0]
    pdf = pypdf.PdfReader(io.BytesIO(printed.pdf), strict=True)
    *outward, inward = [link.get_object() for link in pdf.pages[0]["/Annots"]]
    assert [link["/A"]["/URI"] for link in outward] == [
        "terms.pdf",
        "../a%20(1)/?q=/../x#y",
        "https://far.invalid/b",
        "../up.html",
    ]
    assert inward["/Dest"] == "/end"
    assert pdf.metadata.title in (None, "page.html")  # the headless shell gives none


@pytest.mark.parametrize("collection", samples.collections_with("pages"))
async def test_real_documents_print_with_all_that_they_bring(tmp_path, collection):
    folder = samples.pages_of(collection, tmp_path)
    paths = [path for path in folder.rglob("*") if path.is_file()]
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    async with running(tmp_path) as rig:
        for entry in [name for name in files if name.endswith(".html")]:
            printed = await rig.print(Document(files, entry))
            assert any(pages(printed))
            assert not {url for _, url in problems(printed)} & files.keys()


STILL_PAGES = [
    "<p style='height: 3000px'>top<p style='height: 80px; background: url(art/red.png)'>",
    "<style>@keyframes in { from { opacity: 0 } } h1 { animation: in 60s both }</style><h1>fades",
    "<style>h1 { transition: opacity 60s; @starting-style { opacity: 0 } }</style><h1>fades",
    "<picture><source media='(min-width: 700px)' srcset=art/red.png><img decoding=async></picture>",
    "<img sizes=auto loading=lazy width=90 srcset='art/red.png 60w'><img src=art/face.ttf>",
    f"<style>{FACE} p {{ font-family: Own }}</style><details open><p>text</details>",
]


@both_browsers
async def test_a_hidden_page_prints_as_a_shown_one_does(tmp_path, browser):
    async def pictures(page):
        printed = await rig.print(page, ASSETS)
        with pypdfium2.PdfDocument(printed.pdf) as pdf:
            return problems(printed), [bytes(each.render(scale=0.5).buffer) for each in pdf]

    async with running(tmp_path, browser) as rig:
        for page in STILL_PAGES:
            same = await pictures(page) == await pictures(f"{page}<!-- <script> -->")
            assert same, page


@both_browsers
async def test_a_script_that_was_not_foreseen_gets_its_frames(tmp_path, browser):
    change = "requestAnimationFrame(() => document.body.innerText = document.visibilityState)"
    async with running(tmp_path, browser) as rig:
        for earlier in ("<p>hidden", "<p>shown<!-- <script> -->") * 2:
            await rig.print(earlier)
            assert await rig.text(f"<body\tonload='{change}'>too early") == "visible"


@both_browsers
async def test_what_is_rendered_only_on_sight_is_printed_whole(tmp_path, browser):
    lazy = "<div class=lazy><p style='height: 80px; background: url(art/red.png)'></div>"
    files = {**ASSETS, "lazy.css": b".lazy { content-visibility: auto }"}
    async with running(tmp_path, browser) as rig:
        for above in ("", "<p style='height: 9000px'>top</p>"):
            page = f"<link rel=stylesheet href=lazy.css>{above}{lazy}"
            assert shows_red(await rig.print(page, files), -1)
