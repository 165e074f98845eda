import socket
from pathlib import Path

import psutil
import pytest

from tests.supervisor.browser.support import (
    GREEDY,
    both_browsers,
    pages,
    problems,
    red_png,
    running,
    shows_red,
)
from tests.supervisor.support import living, until
from tympan.supervisor.browser import resting
from tympan.supervisor.browser.messages import Document, NotFetched, PrintFailed, Response

LEAVE = """<p id=p></p><script type=module>
document.cookie = 'own=1';
document.cookie = `wide=1; domain=${location.hostname.replace(/^[^.]*/, '')}`;
localStorage.left = sessionStorage.left = window.name = 'left';
history.pushState(0, '', 'deeper');
await new Promise(done => indexedDB.open('left').onsuccess = done);
await (await caches.open('left')).put('x', new Response('left'));
await (await navigator.storage.getDirectory()).getFileHandle('left', {create: true});
await navigator.serviceWorker.register('worker.js').catch(() => {});
await navigator.storageBuckets.open('left');
await new Promise(held => navigator.locks.request('left', () => new Promise(held)));
new Worker('worker.js'); new SharedWorker('worker.js'); open('popup.html');
setInterval(() => fetch('timer'), 5);
p.className = 'done';
</script>"""
LEFT_FILES = {
    "worker.js": b"setInterval(() => fetch('https://worker.invalid/'), 5)",
    "popup.html": b"<script>setInterval(() => fetch('https://popup.invalid/'), 5)</script>",
}
LOOK = """<p id=p></p><script type=module>
p.textContent = JSON.stringify([
  document.cookie, window.name, localStorage.length, sessionStorage.length, history.length,
  document.referrer, await indexedDB.databases(), await caches.keys(),
  await navigator.serviceWorker.getRegistrations(),
  await Array.fromAsync((await navigator.storage.getDirectory()).keys()),
  await navigator.storageBuckets.keys(), (await navigator.locks.query()).held, opener,
]);
p.className = 'done';
</script>"""


@pytest.fixture
def impatient(monkeypatch):
    """A page that never stops asking for things is printed only when the patience has run out."""
    monkeypatch.setattr(resting, "SETTLE_PATIENCE", 0.3)


@both_browsers
async def test_nothing_reaches_the_next_job(tmp_path, browser, impatient):
    async with running(tmp_path, browser) as rig:
        contexts = []

        async def note_context(record):
            contexts.append(rig.slot._browser._lent.context)

        untouched = await rig.text(LOOK, wait_for=".done")
        both = {**LEFT_FILES, "look.html": LOOK.encode()}
        staying = LEAVE.replace("p.className = 'done'", "location = 'look.html'")
        # Within one job the traces do show, so the second page is able to find them.
        assert (await rig.text(staying, both, wait_for=".done", seconds=20)).count("left") >= 5
        for owner in ("ada", "bob"):
            await rig.print(LEAVE, LEFT_FILES, wait_for=".done", on_tree=note_context)
            looked = await rig.print(LOOK, owner=owner, wait_for=".done", delay=0.1)
            assert (pages(looked), looked.warnings) == ([untouched], ())
        # No window or worker can outlive its context.
        alive = await rig.slot._browser._connection.call("Target.getBrowserContexts")
        assert not set(contexts) & set(alive["browserContextIds"])
        assert len(rig.registry.records) == 1


@both_browsers
async def test_a_nested_frames_requests_belong_to_its_own_job(tmp_path, browser):
    url = "https://secret.invalid/"
    nested = f"<iframe srcdoc='<img src={url}>'></iframe>"

    async def fetch(request):
        if request.url == url:
            raise NotFetched("asset_blocked", "Not allowed.")
        return Response(200, "text/html", nested.encode())

    async with running(tmp_path, browser) as rig:
        requests = []

        async def overhear(record):
            def hear(event, details):
                if event == "Fetch.requestPaused" and details["request"]["url"] == url:
                    requests.append(details)
                rig.slot._browser._hear(event, details)

            rig.slot._browser._connection.listeners[None] = hear

        async def arrive_late(record):
            for details in requests:
                rig.slot._browser._hear("Fetch.requestPaused", details)

        # The full browser can give either frame a process of its own.
        for outer in ("src=https://allowed.invalid/", f'sandbox srcdoc="{nested}"'):
            printed = await rig.print(f"<iframe {outer}></iframe>", on_tree=overhear, fetch=fetch)
            assert problems(printed) == {("asset_blocked", url)}
        assert len(requests) >= 2
        assert not (await rig.print("quiet", owner="bob", on_tree=arrive_late)).warnings


async def test_requests_that_outlast_their_job_are_not_told_to_the_next(tmp_path, impatient):
    worker = b"setInterval(() => { for (let n = 20; n--;) fetch('https://secret.invalid/') }, 1)"
    page = "<script>new Worker('w.js'); new SharedWorker('w.js')</script>"
    async with running(tmp_path) as rig:
        for _ in range(2):
            await rig.print(page, {"w.js": worker}, delay=0.2)
            assert not (await rig.print("quiet", owner="bob", delay=0.1)).warnings


async def test_a_reused_page_keeps_no_asset_or_option(tmp_path):
    page = "<link rel=stylesheet href=a.css><body>"
    async with running(tmp_path) as rig:
        for word in ("one", "two"):
            style = f"body::after {{ content: '{word}' }}".encode()
            assert await rig.text(page, {"a.css": style}, footer_html="end") == f"{word} end"
        assert await rig.text(page) == ""


@pytest.mark.parametrize(
    ("page", "next_owner", "reused"),
    [
        ("plain", "ada", True),
        ("plain", "bob", False),
        ("<script>0</script>", "ada", False),
        ("<img src=gone onerror=0>", "ada", False),
        ("<svg onload=0>", "ada", False),
        ("<iframe sandbox=allow-scripts srcdoc='<script>0</script>'></iframe>", "ada", False),
    ],
)
async def test_only_a_page_without_scripts_is_reused_and_only_by_its_owner(
    tmp_path, page, next_owner, reused
):
    async with running(tmp_path) as rig:
        tabs = []

        async def note_tab(record):
            tabs.append(rig.slot._browser._lent)

        await rig.print(page, on_tree=note_tab)
        await rig.print("next", owner=next_owner, on_tree=note_tab)
    assert (tabs[0] is tabs[1]) == reused


@both_browsers
async def test_scripts_stop_when_the_print_is_done(tmp_path, browser):
    page = """text<script>onpagehide = onunload = () => { for (;;); };
        onafterprint = () => setTimeout(() => { for (;;); }, 50)</script>"""
    async with running(tmp_path, browser) as rig:
        renderers = set()

        async def note_renderers(record):
            renderers.update(rig.renderers())

        assert await rig.text(page, on_tree=note_renderers) == "text"
        await until(lambda: len(living(renderers)) < len(renderers))
        assert await rig.text("next") == "next"


@both_browsers
async def test_a_page_opens_no_connection(tmp_path, browser):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        port, udp_port = tcp.getsockname()[1], udp.getsockname()[1]
        here = f"127.0.0.1:{port}"
        page = f"""<link rel=preconnect href=http://{here}><link rel=prefetch href=http://{here}/p>
            <img src=http://localhost:{port}/><iframe src=http://{here}/f></iframe><script>
            navigator.sendBeacon('http://{here}/b'); new EventSource('http://{here}/e');
            new Worker('worker.js'); open('http://{here}/o');
            new WebSocket('ws://{here}/s'); new WebSocket(`ws://${{location.host}}:{port}/`);
            new WebTransport('https://127.0.0.1:{udp_port}/');
            const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{udp_port}'}},
              {{urls: 'turn:{here}?transport=tcp', username: 'a', credential: 'b'}}]}});
            peer.createDataChannel('c'); peer.setLocalDescription();</script>"""
        worker = f"fetch('http://{here}/w'); new WebSocket('ws://{here}/w')".encode()
        async with running(tmp_path, browser) as rig:
            printed = await rig.print(page, {"worker.js": worker}, delay=0.5)
        assert ("asset_blocked", f"ws://{here}/s") in problems(printed)
        tcp.setblocking(False)
        with pytest.raises(BlockingIOError):
            tcp.accept()
        with pytest.raises(BlockingIOError):
            udp.recv(1, socket.MSG_DONTWAIT)


@both_browsers
async def test_a_page_reads_no_file_and_writes_none(tmp_path, browser):
    local = tmp_path / "local.txt"
    local.write_text("outside")
    page = f"""private-words<iframe src={local.as_uri()}></iframe><iframe src={local}></iframe>
        <a id=a download=saved.txt href='data:text/plain,private-words'></a>
        <script>localStorage.a = document.cookie = 'private-words'; a.click()</script>"""
    async with running(tmp_path, browser) as rig:
        assert await rig.text(page, delay=0.2) == "private-words"
        commands = [" ".join(psutil.Process(rig.slot.tree.child.pid).cmdline())]
        scratch = Path(commands[0].split("--user-data-dir=")[1].split()[0]).parent
        for file in scratch.rglob("*"):
            assert not file.is_file() or not file.read_bytes().startswith(b"%PDF")
            assert not file.is_file() or b"private-words" not in file.read_bytes()
        assert not (Path.home() / "Downloads" / "saved.txt").exists()
    assert not scratch.exists()


@both_browsers
async def test_a_page_that_allocates_without_end_is_killed_at_the_cap(tmp_path, browser):
    async with running(tmp_path, browser, memory_mb=700) as rig:
        await rig.print("warm")
        tree = rig.processes()
        with pytest.raises(PrintFailed, match="700 MiB") as failure:
            await rig.print(GREEDY, wait_for="never")
        assert not living(tree)
        assert failure.value.reason == "memory"
        assert len(rig.registry.endings) == 1
        assert await rig.text("next") == "next"


@both_browsers
async def test_a_reused_page_shows_the_next_job_nothing_of_the_last(tmp_path, browser):
    policy = """<meta http-equiv=content-security-policy content="default-src 'none'">"""
    first = Document({"secret.html": f"{policy}<title>secret</title>one".encode()}, "secret.html")
    async with running(tmp_path, browser) as rig:
        untouched = await rig.text(LOOK, wait_for=".done")
        await rig.print(first)
        looked = await rig.print(LOOK, wait_for=".done", delay=0.1)
        assert (pages(looked), looked.warnings) == ([untouched], ())

        await rig.print(first)
        with pytest.raises(PrintFailed, match="navigated to") as failure:
            await rig.print("<script>history.back()</script>", wait_for="never", seconds=20)
        assert "secret" not in str(failure.value)

        await rig.print(first)
        assert shows_red(
            await rig.print("two", {"a.png": red_png()}, footer_html="<img src=a.png>")
        )


async def test_a_reused_pages_late_requests_are_not_told_to_the_next_job(tmp_path):
    async with running(tmp_path) as rig:
        requests = []

        def hear(event, details):
            if event == "Fetch.requestPaused" and details["resourceType"] == "Image":
                requests.append(details)
            rig.slot._browser._hear(event, details)

        async def overhear(record):
            rig.slot._browser._connection.listeners[None] = hear

        async def arrive_late(record):
            for details in requests:
                rig.slot._browser._hear("Fetch.requestPaused", details)

        await rig.print("<img src=secret><img src=https://secret.invalid/>", on_tree=overhear)
        assert len(requests) >= 2
        assert not (await rig.print("quiet", on_tree=arrive_late)).warnings


@both_browsers
async def test_a_handler_that_waits_for_the_page_to_be_left_reaches_no_job(tmp_path, browser):
    leave = "window.name = 'left'; document.cookie = 'wide=1; domain=tympan.localhost'"
    events = ("beforeunload", "pagehide", "unload", "popstate")
    waiting = " ".join(f'on{event}="{leave}"' for event in events)
    body = f'<body xmlns="http://www.w3.org/1999/xhtml" {waiting}>one</body>'
    async with running(tmp_path, browser) as rig:
        untouched = await rig.text(LOOK, wait_for=".done")
        for name in ("page.html", "page.xhtml"):
            await rig.print(Document({name: body.encode()}, name))
            assert await rig.text(LOOK, wait_for=".done") == untouched
        assert len(rig.registry.records) == 1
