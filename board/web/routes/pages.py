"""The web app and its samples, served from memory."""

import hashlib
import html
from functools import cache, partial
from pathlib import Path
from typing import Annotated

from quart import Response, request
from quart_trio.wrappers import TrioResponse

from ...basics import STATIC
from ...problems import NotFound
from ..requests import services
from ..routing import BYTES, TEXT, InPath, Reply, Route

route = partial(Route, "pages")

# Not from the system's table, which may be wrong for scripts, and `nosniff` is on.
TYPES = {
    ".css": "text/css",
    ".csv": "text/csv",
    ".fodt": "application/vnd.oasis.opendocument.text-flat-xml",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".md": "text/markdown",
    ".pdf": "application/pdf",
    ".svg": "image/svg+xml",
    ".xml": "application/xml",
}
FILES = {
    path.relative_to(STATIC).as_posix(): path.read_bytes()
    for folder in ("app", "samples")
    for path in (STATIC / folder).rglob("*")
    if path.suffix in TYPES
}
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "frame-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
PAGE_NAMES = "export, pdf, cv, compare, reconcile, account, welcome"
UNCHANGED = {304: Reply("The ETag in If-None-Match is still the right one", headers=["ETag"])}
PAGE = {200: Reply("The page", {"text/html": TEXT}, ["ETag"]), **UNCHANGED}
FILE = {200: Reply("The file", {"*/*": BYTES}, ["ETag"]), **UNCHANGED}

FilePath = Annotated[
    str, InPath("file", "The file's path", TEXT | {"examples": ["samples/order.csv"]})
]


@route("GET /", name="cockpit_page", replies=PAGE)
@route(f"GET /<any({PAGE_NAMES}):page>", name="{page}_page", replies=PAGE)
async def get_page() -> Response:
    """Get a page of the web app."""
    # A proxy that strips /tympan hides whether a slash followed it, which relative addresses need.
    prefix = html.escape(services().settings.public_path)
    start = f'="{prefix}/static/' if prefix else '="static/'
    return _served(FILES["app/index.html"].replace(b'="static/', start.encode()), ".html")


@route("GET /static/<path:file>", replies=FILE)
async def get_static_file(name: FilePath) -> Response:
    """Get a file of the web app, or a sample."""
    if name not in FILES:
        raise NotFound
    return _served(FILES[name], Path(name).suffix)


@cache
def _tag(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _served(content: bytes, suffix: str) -> Response:
    tag = _tag(content)
    body, status = (b"", 304) if request.if_none_match.contains_weak(tag) else (content, 200)
    headers = {"Content-Security-Policy": POLICY, "Cache-Control": "no-cache"}
    response = TrioResponse(body, status, headers, mimetype=TYPES[suffix])
    response.set_etag(tag)
    return response
