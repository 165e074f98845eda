"""When a page counts as finished, and what its scripts threw on the way."""

import pytest
import trio

from tests.supervisor.browser.support import both_browsers, pages, problems, running, shows_red
from tympan.supervisor.browser import resting
from tympan.supervisor.browser.messages import PrintFailed, Response

# Each ends by writing "done". Most would take longer than the patience if their time were real.
ANIMATIONS = {
    "by the frame's time": """let start; requestAnimationFrame(function step(time) {
        start ??= time; time - start < 9000 ? requestAnimationFrame(step) : done() })""",
    "by the date": """const start = new Date();
        (function step() { new Date() - start < 9000 ? requestAnimationFrame(step) : done() })()""",
    "by counting frames": """let n = 0;
        (function step() { ++n < 500 ? requestAnimationFrame(step) : done() })()""",
    "typing": """let n = 0; const id = setInterval(() => {
        p.append('x'); if (++n == 40) { clearInterval(id); done() } }, 250)""",
    "on a canvas": """const pen = document.createElement('canvas').getContext('2d'); let n = 0;
        (function step() { pen.fillRect(n, 0, 1, 1);
            ++n < 90 ? setTimeout(step, 100) : done() })()""",
    "in a shadow": """const root = p.appendChild(document.createElement('span'))
        .attachShadow({mode: 'closed'}); let n = 0;
        (function step() { root.textContent = n; ++n < 90 ? setTimeout(step, 100) : done() })()""",
    "one animation after another": """(async () => {
        for (let n = 0; n < 4; n++) await p.animate({opacity: [0, 1]}, 9000).finished;
        done() })()""",
    "a transition's event": """p.style.transition = 'color 9s'; getComputedStyle(p).color;
        p.style.color = 'red'; p.ontransitionend = done""",
    "a timer that goes with an animation": """p.animate({opacity: [0, 1]}, 900);
        setTimeout(done, 900)""",
    "in a field": """const field = document.createElement('input'), id = setInterval(() => {
        if (++field.value == 99) { clearInterval(id); done() } }, 20)""",
    "one request after another": """const request = new XMLHttpRequest(); let n = 0;
        const ask = () => { request.open('GET', '/index.html'); request.send() };
        request.onload = () => ++n < 3 ? ask() : done(); ask()""",
    "messages to itself": """const end = performance.now() + 200;
        onmessage = () => performance.now() < end ? postMessage(0) : done(); postMessage(0)""",
    "work in slices": """const {port1, port2} = new MessageChannel(), end = performance.now() + 200;
        port1.onmessage = () => performance.now() < end ? port2.postMessage(0) : done();
        port2.postMessage(0)""",
    "a worker": """const code = 'onmessage = () => setTimeout(() => postMessage(0), 300)';
        const worker = new Worker(URL.createObjectURL(new Blob([code])));
        worker.onmessage = done; worker.postMessage(0)""",
}
PAGE = "<p id=p>early</p><script>const done = () => p.textContent = 'done'; {}</script>"


@both_browsers
async def test_a_busy_page_is_printed_when_it_has_finished(tmp_path, browser):
    async with running(tmp_path, browser) as rig:
        for name, script in ANIMATIONS.items():
            printed = await rig.print(PAGE.format(script))
            assert (name, pages(printed), printed.warnings) == (name, ["done"], ())
        inner = PAGE.format(ANIMATIONS["by the date"]).encode()
        for frame in ("src=in.html", "sandbox=allow-scripts src=in.html"):
            assert await rig.text(f"<iframe {frame}></iframe>", {"in.html": inner}) == "done"
        declared = """<svg><rect height=60 fill='rgb(220 20 20)'>
            <animate attributeName=width from=0 to=60 begin=5s dur=9s fill=freeze /></rect></svg>"""
        assert shows_red(await rig.print(declared))


@both_browsers
async def test_a_frame_from_another_host_is_waited_for_too(tmp_path, browser):
    async def fetch(request):
        await trio.lowlevel.checkpoint()
        script = ANIMATIONS["by the date"] + "; missing()"
        return Response(200, "text/html", PAGE.format(script).encode())

    async with running(tmp_path, browser) as rig:
        printed = await rig.print("<iframe src=https://far.invalid/a></iframe>", fetch=fetch)
    assert pages(printed) == ["done"]
    assert problems(printed) == {("script_error", "https://far.invalid/a")}


@both_browsers
async def test_timers_and_endless_css_are_not_activity(tmp_path, browser):
    async with running(tmp_path, browser) as rig:
        for script in [
            "setTimeout(done, 30000)",
            "setInterval(() => p.title = Date.now(), 1000)",
            "setInterval(() => setTimeout(() => {}), 10)",
            "p.animate({opacity: [0, 1]}, 3000); setTimeout(done, 3000)",
            "onload = () => { print(); setTimeout(() => history.back(), 300) }",
            "setInterval(() => { p.textContent = 'early'; p.className = 'same' }, 10)",
            "p.animate({rotate: ['0deg', '1deg']}, {duration: 500, iterations: Infinity})",
            "cancelAnimationFrame(requestAnimationFrame(done)); clearTimeout(setTimeout(done))",
        ]:
            printed = await rig.print(PAGE.format(script))
            assert (script, pages(printed), printed.warnings) == (script, ["early"], ())


async def test_what_a_page_plans_for_later_does_not_spoil_the_print(tmp_path):
    animated = ANIMATIONS["by the date"]
    async with running(tmp_path) as rig:
        for plan in [
            "setTimeout(() => location = 'gone.html', 3000)",
            "setTimeout(() => p.remove(), 8000)",
        ]:
            assert await rig.text(PAGE.format(f"{animated}; {plan}")) == "done"
        around = """onbeforeprint = () => p.append(' once');
            onafterprint = () => { p.remove(); location = 'gone.html' }"""
        assert await rig.text(PAGE.format(around), fit_width=True, one_page=True) == "early once"
        no_scripts = """<iframe sandbox srcdoc='<p style="animation: in 2s">mail
            <style>@keyframes in { from { opacity: 0 } }</style>'></iframe>"""
        assert await rig.text(no_scripts, strict=True) == "mail"


@both_browsers
async def test_scripts_see_a_window_as_wide_as_the_printed_page(tmp_path, browser):
    page = """<style>@page {{ {} }}</style><p id=p></p>
        <script>(onresize = () => p.textContent = innerWidth)()</script>"""
    async with running(tmp_path, browser) as rig:
        for rule, options, width in [
            ("", {}, 716),
            ("", {"paper": (5, 7), "margin": (1, 1, 1, 1), "scale": 0.5}, 576),
            ("size: A5 landscape; margin: 1in", {}, 601),
            ("size: 4in 9in; margin: 0", {"paper": (5, 7)}, 480),
        ]:
            assert int(await rig.text(page.format(rule), **options)) == pytest.approx(width, abs=1)


async def test_the_clock_waits_while_the_page_waits_for_an_answer(tmp_path):
    async def fetch(request):
        await trio.sleep(0.5)
        return Response(200, "text/plain", b"", {"access-control-allow-origin": "*"})

    script = """let frame; (function spin() { frame = requestAnimationFrame(spin) })();
        const late = setTimeout(() => p.after('timed out'), 15000);
        setTimeout(() => fetch('https://far.invalid/').then(() => {
            clearTimeout(late); cancelAnimationFrame(frame); done() }), 200)"""
    async with running(tmp_path) as rig:
        assert await rig.text(PAGE.format(script), fetch=fetch) == "done"


async def test_a_page_that_never_rests_is_printed_with_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(resting, "SETTLE_PATIENCE", 0.3)
    spinning = PAGE.format("(function spin() { requestAnimationFrame(spin) })()")
    async with running(tmp_path) as rig:
        for page in (spinning, PAGE.format("setInterval(() => p.title += '.', 100)")):
            printed = await rig.print(page, strict_assets=True)
            assert (pages(printed), problems(printed)) == (
                ["early"],
                {("page_unsettled", "index.html")},
            )
        with pytest.raises(PrintFailed, match="page_unsettled") as failure:
            await rig.print(spinning, strict=True)
        assert failure.value.reason == "warnings"
        monkeypatch.setattr(resting, "SETTLE_PATIENCE", 600)
        with trio.fail_after(6):  # The job's own deadline shortens the wait.
            assert problems(await rig.print(spinning)) == {("page_unsettled", "index.html")}
        assert len(rig.registry.records) == 1


async def test_a_page_without_scripts_leaves_its_tab_fit_for_the_next(tmp_path):
    async with running(tmp_path) as rig:
        tabs = []

        async def note_tab(record):
            tabs.append(rig.slot._browser._lent)

        for page in ("<p>plain", "<p>looks lively<video></video>", "<p>plain"):
            await rig.print(page, on_tree=note_tab, locale="de")
        assert len(set(tabs)) == 1


@both_browsers
async def test_what_a_script_throws_is_reported_with_its_place(tmp_path, browser):
    async def thrown(script, **files):
        printed = await rig.print(
            f"<p>text\n<script>{script}</script><script src=a.js></script>",
            {"a.js": files.get("other", b"")},
        )
        assert "localhost" not in str(printed.warnings)
        return [(it.code, it.url, it.line, it.message) for it in printed.warnings]

    async with running(tmp_path, browser) as rig:
        for script, text in [
            ("null.total", "TypeError: Cannot read"),
            ("let 1", "SyntaxError"),
            ("throw 'a word'", "a word"),
            ("Promise.reject(new RangeError(location.href))", "RangeError: index.html"),
            ("(async () => { throw {status: 404} })()", "status: 404"),
            ("setTimeout(() => missing(), 200)", "missing is not defined"),
            ("onbeforeprint = () => missing()", "missing is not defined"),
            ("new OffscreenCanvas(1, 1).getContext('2d').drawImage(null, 0, 0)", "drawImage"),
        ]:
            [(*place, message)] = await thrown(script)
            assert (script, place, text in message) == (
                script,
                ["script_error", "index.html", 2],
                True,
            )
        [(_, url, line, message)] = await thrown(
            "", other=b"\n\nthrow Error('\\x1b[0m' + 'x'.repeat(9e3))"
        )
        assert (url, line, message.isprintable(), len(message) < 400) == ("a.js", 3, True, True)
        [(code, url, line, _)] = await thrown(
            "new Worker('a.js')", other=b"\nthis.document || null.a"
        )
        assert (code, url, line) == ("script_error", "a.js", 2)
        many = await thrown("for (let n = 0; n < 500; n++) reportError(new Error(n % 50))")
        assert [code for code, *_ in many] == ["script_error"] * 10 + ["more_warnings"]
        for harmless in [
            "try { missing() } catch (error) { console.error(error) }",
            "const late = Promise.reject(1); setTimeout(() => late.catch(() => {}), 100)",
        ]:
            assert await thrown(harmless) == []
        unforeseen = await rig.print("<body onload\n\n='missing()'>")
        assert problems(unforeseen) == {("script_error", "index.html")}
