"""Requests that are cheap to send and could be costly to serve. `costs` measures each of them."""

import base64
import io
import json
import random
import socket
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from http.client import HTTPResponse

from tests.servers import Client, at_once
from tympan.board.basics import MIB

from .stage import settle
from .wire import PATIENCE, request

GOTENBERG = "/forms/chromium/convert"
MARKDOWN = (
    "Some *words* in a line of plain text, and then a [link](a) to something else.\n\n" * 12_500
)
LARGE_PDF = """<body><script>for (let n = 0; n < 4; n++) {
  const canvas = Object.assign(document.createElement('canvas'), {width: 2048, height: 2048});
  const pixels = new Uint32Array(2048 * 2048).map(() => Math.random() * 2 ** 24 | 255 << 24);
  const picture = new ImageData(new Uint8ClampedArray(pixels.buffer), 2048);
  canvas.getContext('2d').putImageData(picture, 0, 0);
  document.body.append(canvas);
  canvas.style.width = '600px';
}</script>"""


@dataclass(frozen=True)
class Load:
    """`run` is the part that is measured, and returns the statuses that it was answered with."""

    size: int  # The bytes that it moves, against which memory is judged.
    run: Callable[[], list[int]]


def opened(user: Client, message: bytes) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", user.server.port), PATIENCE)
    with suppress(ConnectionError):  # A refusal may come before all is sent.
        connection.sendall(message)
    return connection


def status_of(user: Client, message: bytes) -> int:
    with opened(user, message) as connection:
        reply = HTTPResponse(connection)
        reply.begin()
        while reply.read(MIB):
            pass
        return reply.status


def sent(user: Client, method: str, path: str, copies: int = 1, **body: object) -> Load:
    message = request(user, method, path, **body)
    ask = partial(status_of, user, message)
    return Load(copies * len(message), lambda: at_once([ask] * copies))


def posted(user: Client, kind: str, content: bytes | str, copies: int = 1) -> Load:
    headers = {"Content-Type": kind}
    return sent(user, "POST", "/api/exports", copies, content=content, headers=headers)


def as_json(user: Client, path: str = "/api/exports", **members: object) -> Load:
    return sent(user, "POST", path, json=members)


def to_gotenberg(user: Client, route: str = "html", files: object = (), **fields: str) -> Load:
    files = [("files", each) for each in {"index.html": "<p>x", **dict(files)}.items()]
    return sent(user, "POST", f"{GOTENBERG}/{route}", files=files, data=fields)


def on_socket(user: Client, copies: int = 1, **params: object) -> Load:
    submit = {"jsonrpc": "2.0", "id": 1, "method": "export.submit", "params": params}
    call = json.dumps(submit, ensure_ascii=False)

    def run() -> list[int]:
        with user.socket() as link:
            for _ in range(copies):
                link.connection.send(call)
            answers = []
            while len(answers) < copies:
                answers += [each for each in [link.receive()] if "id" in each]
        return [each["error"]["data"]["status"] if "error" in each else 200 for each in answers]

    return Load(copies * len(call), run)


def in_frames(user: Client) -> Load:
    one_blank = b"\x81\0\0\0\0 "
    frames = b"\x01" + one_blank + (b"\0" + one_blank) * 100_000 + b"\x80" + one_blank

    def run() -> list[int]:
        with user.socket() as link:
            link.connection.socket.sendall(frames)
            return [link.receive()["error"]["data"]["status"]]

    return Load(len(frames), run)


def stored(user: Client, **source: object) -> str:
    made = user.post("/api/documents", json={"name": "a", **source}).raise_for_status()
    return made.headers["Location"]


def noise(size: int) -> str:
    return base64.b64encode(random.Random(0).randbytes(size)).decode()


def cv(entries: int) -> dict:
    return {"basics": {"name": "A"}, "work": [{"name": "B", "position": "C"}] * entries}


def members(count: int) -> dict:
    return {f"{number:x}": 0 for number in range(count)}


def form(head: bytes, content: bytes, parts: int) -> bytes:
    part = b"--b\r\nContent-Disposition: form-data; name=f; %b\r\n\r\n%b\r\n" % (head, content)
    return part * parts + b"--b--\r\n"


def zipped(size: int) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("index.html", "<p>x")
        for number in range(999):
            archive.writestr(f"{number}.bin", bytes(size // 999))
    return file.getvalue()


def markdown_while_paused(user: Client) -> Load:
    user.post("/api/gates/export/pause").raise_for_status()
    return posted(user, "text/markdown", MARKDOWN, copies=6)


def printed_link(user: Client) -> Load:
    path = stored(user, markdown=MARKDOWN[:300_000], assets={"a.bin": noise(25 * MIB)})
    slug = user.put(f"{path}/publication").raise_for_status().json()["slug"]
    user.get(f"/p/{slug}.pdf").raise_for_status()
    return sent(user, "GET", f"/p/{slug}.pdf", copies=6)


def slow_reads(user: Client) -> Load:
    message = request(user, "GET", stored(user, html="x", assets={"a.bin": noise(25 * MIB)}))

    def run() -> list[int]:
        with ExitStack() as stack:
            readers = [stack.enter_context(opened(user, message)) for _ in range(28)]
            return [int(reader.recv(12, socket.MSG_WAITALL)[9:]) for reader in readers]

    return Load(25 * MIB, run)


def unfinished_uploads(user: Client) -> Load:
    """The status is that of another owner's export."""
    html, other = {"Content-Type": "text/html"}, user.server.user("other")
    upload = request(user, "POST", "/api/exports", content=bytes(32 * MIB), headers=html)[:-1]
    export = posted(other, "text/html", f"<p>x<!--{'x' * MIB}-->")

    def run() -> list[int]:
        with ExitStack() as stack:
            for _ in range(8):
                stack.enter_context(opened(user, upload))
            settle()
            return export.run()

    return Load(8 * len(upload), run)


def jobs_with_details(user: Client) -> Load:
    page = "".join(f"<img src={number}{'é' * 300}>" for number in range(60))
    for _ in range(100):
        user.export(page).raise_for_status()
    return sent(user, "GET", "/api/jobs?details=true&limit=100")


def with_stored(user: Client, source: dict, method: str, suffix: str, **body: object) -> Load:
    """A small request that makes the server go through a large stored document."""
    load = sent(user, method, stored(user, **source) + suffix, json=body)
    return Load(load.size + len(json.dumps(source)), load.run)


def loads() -> Iterator[tuple[str, Callable[[Client], Load]]]:
    """Each is made only when its turn comes, since together they would fill the memory."""
    multipart = "multipart/form-data; boundary=b"
    accents = "a" + "\u0301\u0316" * 250_000

    def large() -> dict:
        return {"html": "x", "assets": {"a.bin": noise(25 * MIB)}}

    yield from {
        "a margin of 1 MB of commas": lambda u: as_json(
            u, html="x", options={"margin": "," * 10**6}
        ),
        "the same as a form's field, 30 MB": lambda u: sent(
            u, "POST", "/api/exports", files={"a": ("a.html", "x")}, data={"margin": "," * 30 * MIB}
        ),
        "600 kB in punycode": lambda u: posted(u, "text/html; charset=punycode", b"a" * 600_000),
        "30 MB of 0x81 in cp1252": lambda u: posted(
            u, "text/html; charset=cp1252", b"\x81" * 30_000_000
        ),
        "30 MB of blanks after `<meta charset=`": lambda u: posted(
            u, "text/html", b"<meta charset=" + b" " * 30_000_000 + b">"
        ),
        "a 45 MB JSON asset of `AA ` repeated": lambda u: as_json(
            u, html="x", assets={"a": "AA " * 15_000_000}
        ),
        "the same, stored": lambda u: as_json(
            u, "/api/documents", name="a", html="x", assets={"a": "AA " * 15_000_000}
        ),
        "JSON of 100,000 unknown options, under 1 MiB": lambda u: as_json(
            u, html="x", options=members(100_000)
        ),
        "JSON of 120,000 unknown options, over 1 MiB": lambda u: as_json(
            u, html="x", options=members(120_000)
        ),
        "eight calls with 80,000 unknown options on a socket": lambda u: on_socket(
            u, 8, html="x", options=members(80_000)
        ),
        "an asset whose name is 1 MB of accents": lambda u: as_json(
            u, html="x", assets={accents: ""}
        ),
        "500 assets named with accents on a socket": lambda u: on_socket(
            u, html="x", assets={f"{number}{accents[:1000]}": "" for number in range(500)}
        ),
        "100,000 assets that are not base64": lambda u: as_json(
            u, html="x", assets=members(100_000)
        ),
        "a message in 100,000 frames on a socket": in_frames,
        "six Markdown texts of 1 MB, with the gate paused": markdown_while_paused,
        "1 MB of Markdown on a socket": lambda u: on_socket(u, markdown=MARKDOWN[:900_000]),
        "1 MB of Markdown for Gotenberg": lambda u: to_gotenberg(
            u, "markdown", {"index.html": '{{ toHTML "a.md" }}', "a.md": MARKDOWN}
        ),
        "six visitors to a printed link, with Markdown and a 25 MiB asset": printed_link,
        "a CV of 60,000 entries": lambda u: as_json(u, template="cv", data=cv(60_000)),
        "a stored CV, tailored to 6,000 entries": lambda u: with_stored(
            u, {"template": "cv", "data": cv(1)}, "POST", "/export", tailor=cv(6000)
        ),
        "printing a stored 25 MiB asset": lambda u: with_stored(u, large(), "POST", "/export"),
        "28 slow reads of a stored 25 MiB asset": slow_reads,
        "1,000 form parts with long heads": lambda u: posted(
            u, multipart, form(b"a=b;" * 4000, b"", 1000)
        ),
        "a form of 30 MB of near boundaries": lambda u: posted(
            u, multipart, form(b"filename=a.bin", b"\n--b-" * 6_000_000, 1)
        ),
        "1,000 files named with accents for Gotenberg": lambda u: to_gotenberg(
            u, files={f"{number}{accents[:500]}": "" for number in range(999)}
        ),
        "a Gotenberg field of 30 MB of digits": lambda u: to_gotenberg(u, waitDelay="1" * 30 * MIB),
        "a Gotenberg field of 30 MB of JSON": lambda u: to_gotenberg(
            u, metadata=json.dumps(["\\" * 15 * MIB, *[0] * 250_000])
        ),
        "a ZIP that unpacks to 31 MiB in 1,000 files": lambda u: Load(
            31 * MIB, posted(u, "application/zip", zipped(31 * MIB)).run
        ),
        "another's export beside eight unfinished 32 MiB uploads": unfinished_uploads,
        "a list of 100 jobs with 50 long warnings each": jobs_with_details,
        "a PDF of 48 MiB": lambda u: Load(48 * MIB, posted(u, "text/html", LARGE_PDF).run),
    }.items()
