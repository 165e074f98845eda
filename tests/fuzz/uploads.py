"""Targets in what is posted: forms, ZIP archives, and JSON sources with their options."""

import io
import json
import warnings
import zipfile
from contextlib import asynccontextmanager
from dataclasses import asdict
from functools import partial
from unittest import mock

from tests.fuzz.engine import Case
from tests.fuzz.mutations import assert_sendable, few, mutate_bytes, mutate_json, mutate_text
from tests.servers import ROOT
from tympan.board.exports.bundles import MAX_BYTES, MAX_FILES, Bundle
from tympan.board.exports.conversion import tasks
from tympan.board.exports.sources import Source
from tympan.board.jobs.tasks import outputs_of
from tympan.board.problems import Problem
from tympan.board.validation import parse_json, validate
from tympan.board.web.multipart import Form
from tympan.supervisor.browser.messages import Document
from tympan.supervisor.tasks.messages import Payload

MARKDOWN = (
    "---\ntitle: A\n---\n# B\n\n> *c* [d](e) ![f](g.png)[^1]\n\n- [x] h\n\n| i |\n|-|\n| j |\n\n"
    "```python\nk = 'l'\n```\n\n[^1]: <b>m</b>\n"
)
OPTIONS = {
    "paper": "100x150mm",
    "margin": {"top": "1in", "left": "2.5cm"},
    "scale": 1.5,
    "page_ranges": "1-3,7",
    "delay": "20ms",
    "landscape": True,
    "footer_html": "<p>a</p>",
    "filename": "a.pdf",
}
SAMPLES = ROOT / "static" / "samples"
SOURCES = [
    {"html": "<p>a</p>", "assets": {"img/a.png": "YQ==", "b.css": ""}},
    {"html": "<p>a</p>", "options": OPTIONS},
    {"markdown": MARKDOWN},
    {"template": "cv", "data": json.loads((SAMPLES / "cv.json").read_bytes())},
    {"template": "invoice", "data": json.loads((SAMPLES / "invoice-data.json").read_bytes())},
]
NAMES = ["index.html", "a/index.htm", "README.md", "a/b.css", "é.png", "a/", "__MACOSX/a"]
PATH_WORDS = ["..", "../", "..\\", "/", "//", "./", "a/../", "C:", "C:\\", ".md", ".html"]
FORM_WORDS = [
    *("--edge", "\r\n--edge\r\n", "\n--edge\n", "\r--edge--", "--", "\r\n\r\n", "\r\n ", ": "),
    *("; filename*=utf-8''%ff", "; name*0=a", "\r\nContent-Type: a/b; charset=x", "%22"),
]


@asynccontextmanager
async def uploads():
    with mock.patch.object(tasks, "load_libraries"):  # This process can still open files.
        tasks.warm_up(Payload())

    def make(rng):
        match rng.randrange(3):
            case 0:
                data = _form(rng)
                sizes = [max(size, len(data) // 300) for size in rng.choices([1, 2, 7, 64], k=5)]
                check = partial(_check_form, data, sizes)
            case 1:
                check = partial(_check_zip, data := _zip(rng))
            case _:
                data = mutate_json(rng, rng.choice(SOURCES), PATH_WORDS)
                check = partial(_check_source, data)
        return Case(data, partial(_outcome, check))

    yield make


async def _outcome(check):
    try:
        document = await check()
    except Problem as problem:
        if problem.status >= 500:
            raise
        assert_sendable(problem.to_json())
        return problem.code
    assert document.files[document.entry].strip()
    assert len(document.files) <= MAX_FILES
    assert sum(map(len, document.files.values())) <= MAX_BYTES
    for path in document.files:
        assert_sendable(path)
        assert not {"", ".", ".."} & set(path.replace("\\", "/").split("/"))
    return "accepted"


def _files(rng):
    for name in rng.sample(NAMES, rng.randint(1, 3)):
        content = rng.choice([MARKDOWN.encode(), b"<p>a</p>", b"\r\n", b""])
        yield (
            mutate_text(rng, name, PATH_WORDS)[:9000] if rng.random() < 0.3 else name,
            mutate_bytes(rng, content) if rng.random() < 0.3 else content,
        )


def _form(rng):
    head = '--edge\r\nContent-Disposition: form-data; name="f"; filename="{}"\r\n\r\n'
    parts = [head.format(name).encode() + content + b"\r\n" for name, content in _files(rng)]
    form = b"".join(parts) + b"--edge--\r\n"
    return mutate_bytes(rng, form, FORM_WORDS) if rng.random() < 0.8 else form


async def _check_form(data, sizes):
    pieces, at = [], 0
    while at < len(data):
        pieces.append(data[at : (at := at + sizes[len(pieces) % len(sizes)])])
    whole, cut = await _parts([data]), await _parts(pieces)
    if isinstance(whole, Problem) and isinstance(cut, Problem):
        raise whole
    assert whole == cut
    bundle = Bundle()
    for (field, filename), content in whole:
        assert_sendable([field, filename])
        if filename:
            bundle.add(filename, content)
    return _converted("files", bundle.files)


async def _parts(pieces):
    left = iter(pieces)

    async def source():
        return next(left, b"")

    form, parts = Form(source, "edge"), []
    try:
        while part := await form.next_part():
            parts.append((part, await form.read_all()))
    except Problem as problem:
        return problem
    return parts


def _zip(rng):
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w") as archive:
        for name, content in _files(rng):
            member = zipfile.ZipInfo(name)
            member.compress_type = rng.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
            # ZIP64 sizes, and a Unicode path.
            member.extra = rng.choice([b"", b"\1\0\x18\0" + rng.randbytes(24), b"up\6\0\1abcd\xff"])
            with archive.open(member, "w", force_zip64=rng.random() < 0.2) as file:
                file.write(content)
    data = bytearray(buffer.getvalue())
    if rng.random() < 0.2:
        return mutate_bytes(rng, bytes(data), ["PK\1\2", "PK\3\4", "PK\5\6", "PK\6\6", "PK\6\7"])
    heads = [at for at in range(len(data)) if data.startswith(b"PK", at)]
    for _ in few(rng) if rng.random() < 0.7 else ():
        new = rng.choice([b"\0\0", b"\xff" * 4, b"\xff\xff\xff\x7f", rng.randbytes(1)])
        at = rng.choice(heads) + rng.randrange(4, 46, 2)
        data[at : at + len(new)] = new
    return bytes(data)


async def _check_zip(data):
    return _converted("archive", {"archive": data})


async def _check_source(data):
    source = validate(Source, parse_json(data))
    printing = asdict(source.options.for_printing())
    assert_sendable({name: it for name, it in printing.items() if not isinstance(it, frozenset)})
    assert_sendable(source.model_dump(mode="json"))
    return _converted("source", {"source": data})


def _converted(form, files):
    outputs = outputs_of(tasks.convert(Payload({"form": form}, files)))
    # A mail merge sends its records' pages beside the document, under names that begin with /.
    apart = ("/page/", "/group/", "/xml")
    own = {name: outputs.files[name] for name in outputs.files if not name.startswith(apart)}
    return Document(own, outputs.values["entry"])
