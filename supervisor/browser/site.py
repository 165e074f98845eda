"""A document as a web site of its own, answered from memory, and what it failed to get."""

import mimetypes
import posixpath
import re
import secrets
import unicodedata
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Hashable
from urllib.parse import quote, unquote, urlsplit

from .charsets import declared_charset
from .failed_assets import FailedAssets
from .messages import MAX_WARNING_CHARS, Document, PrintFailed, PrintWarning, Response
from .sources import Sources
from .warning_list import WarningList, one_line, without_query

# Names under `localhost` are secure contexts without TLS. All share one registrable domain, so
# a renderer that was warmed on the blank page goes on to serve the document.
_DOMAIN = "tympan.localhost"
BLANK_URL = f"http://blank.{_DOMAIN}/"

_TYPES = mimetypes.MimeTypes()  # Python's own table, which is the same on every host
_TYPE_BY_USE = {"Stylesheet": "text/css", "Script": "text/javascript"}
_TYPES.add_type("application/xhtml+xml", ".xhtml")

# Scripts and what may hold one, what loads only on sight, and text in which neither could be seen.
_LIVELY = re.compile(
    rb"""<(?:script|i?frame|object|embed|video)|[\s/"']on[a-z]{2,30}\s?=|content-visibility|\0"""
)
# A print does not tell where things are inside a box that they overflow, so the screen must have.
_LAYOUT_MARKS = (
    *(b"url(", b"image-set(", b"@import", b"background=", b"<link"),
    *(b"animat", b"transition", b"sizes=", b"<set", b"<use"),
    *(b"overflow:", b"overflow :", b"overflow-x", b"overflow-y"),
)
_STILL_BYTES = 2**19  # Beyond this, looking would hold up the server, and save little.
_SCRIPT = re.compile(rb"<script(?![^<>]{0,100}json)", re.IGNORECASE)
_FOLLOWED_BYTES = 2**21  # A larger page is mostly data: addresses, each of which is reported whole.
# No file has a longer name, and composing a run of accents takes time by the square of its length.
_MAX_COMPOSED_CHARS = 4096
_WEB = ("http://", "https://")
_ERRORS_BY_CAUSE: dict[str | None, str | None] = {
    "host": "net::ERR_CONNECTION_REFUSED",
    "cors": "net::ERR_FAILED",
    "websocket": None,
}
WRONG_TYPE = "Its host sent it with the wrong Content-Type."
_MESSAGES = {
    "asset_missing": "The document has no such file.",
    "asset_blocked": "A page may load only the files that were sent with it.",
    "asset_stalled": "It had not finished loading when the page was printed.",
    "asset_unreadable": "The browser could not decode this file.",
}


_READABLE = {"access-control-allow-origin": "*"}  # for sandboxed frames, headers and footers
# The text makes a new renderer load its fonts before a job is waiting for them.
BLANK_PAGE = Response(
    200,
    "text/html; charset=utf-8",
    b'<!doctype html><p>a <b>b</b><p style="font-family:sans-serif">a <b>b</b>',
    _READABLE,
)
# With an empty body, a frame would show the browser's own error page.
_NOT_FOUND = Response(404, "text/html", b"<!doctype html>", _READABLE)


class Site:
    """One job's files. Its origin is never used again, so no cache or storage can be shared.

    A page on the web has its own origin instead. The files then serve its header and footer.
    """

    def __init__(self, document: Document) -> None:
        self.origin = f"http://{secrets.token_hex(8)}.{_DOMAIN}"
        self.entry_url = f"{self.origin}/{quote(document.entry)}"
        self.url = document.url  # where the page is, if it is not among the files
        self.visitor = document.visitor
        self.failure: PrintFailed | None = None  # why the page at `url` cannot be had
        self.requests = 0
        self.opened = False  # whether the browser has asked for the page yet
        self._entry = _key(document.entry)
        self._files = {_key(path): content for path, content in document.files.items()}
        self._names_by_lower_case = {name.lower(): name for name in self._files}
        self.noted = WarningList()
        self.sources = Sources(None if self.url else self.origin)
        self.failed = FailedAssets()
        self._uses: dict[int, str] = {}  # by hash, as a page may ask for many long addresses
        self.blocked_code: str | None = None  # the first, which no flood of warnings crowds out

    def holds(self, url: str) -> bool:
        return url.removeprefix("blob:").startswith(f"{self.origin}/")

    def may_show(self, url: str) -> bool:
        """Whether the page that is printed may be at this address."""
        if not self.url:
            return self.holds(url)
        return url.removeprefix("blob:").startswith(_WEB) and not url.startswith(BLANK_URL)

    def looks_still(self) -> bool:
        """Whether the page seems to have no use for a screen."""
        if self.url:
            return False
        texts = self._texts()
        is_small = sum(map(len, texts)) < _STILL_BYTES
        return is_small and not any(_LIVELY.search(text.lower()) for text in texts)

    def needs_screen_layout(self) -> bool:
        """Whether a still page may have assets, animations or overflow that only a layout shows."""
        return self._mentions(*_LAYOUT_MARKS)

    def may_have_pictures(self) -> bool:
        return self._mentions(b"<img", b"<image")

    def _mentions(self, *marks: bytes) -> bool:
        return any(mark in text for text in map(bytes.lower, self._texts()) for mark in marks)

    def may_ask_for_data(self) -> bool:
        """Whether it has a script, and is small enough to have its requests followed."""
        texts = self._texts()
        return sum(map(len, texts)) < _FOLLOWED_BYTES and any(map(_SCRIPT.search, texts))

    def _texts(self) -> list[bytes]:
        texts = {
            id(content): content  # One file may have two names.
            for name, content in self._files.items()
            if name == self._entry or name.lower().endswith((".css", ".html", ".htm"))
        }
        return list(texts.values())

    def note_use(self, url: str, use: str) -> None:
        if self._uses.get(hash(url)) not in _TYPE_BY_USE:
            self._uses[hash(url)] = use

    def note_response(self, url: str, use: str, response: Response) -> None:
        kind = response.content_type.partition(";")[0].strip().lower()
        # The browser ignores such a stylesheet, and does not even log that.
        if use == "Stylesheet" and response.status == 200 and kind not in ("text/css", ""):
            self.warn("asset_unreadable", url, WRONG_TYPE)
        self.sources.note(url, use, response.body)

    def respond(self, url: str, use: str) -> Response | None:
        """Answer a request for a DevTools resource type. None means that it is blocked."""
        self.requests += 1
        self.opened |= use == "Document"
        if not self.holds(url):
            self.warn("asset_blocked", url, cause="host" if url.startswith(_WEB) else None)
            return None
        if copy := self.sources.copies.get(url):
            return Response(200, "application/octet-stream", copy)
        path = _key(unquote(urlsplit(url).path))
        for name in (path, _key(f"{path}/index.html")):
            if name in self._files:
                return Response(200, self._content_type(name, use), self._files[name], _READABLE)
        if use != "Other" or path != "/favicon.ico":  # which the browser asks for by itself
            self._warn_of_missing(url, path)
        return _NOT_FOUND

    def as_written(self, url: str) -> str:
        """The address as the document's author would know it."""
        if self.url and url.partition("#")[0] == self.url.partition("#")[0]:
            return without_query(url)
        return one_line(unquote(urlsplit(url).path).removeprefix("/") if self.holds(url) else url)

    def warn(
        self,
        code: str,
        url: str,
        message: str | None = None,
        *,
        similar: str | None = None,
        cause: str | None = None,
        error: str | None = None,
    ) -> None:
        """Note a problem with an asset. `error` is a browser's name for a failure to get it."""
        use, url = self._uses.get(hash(url), "Other"), self.as_written(url)
        message = message or _MESSAGES[code]
        if code == "asset_blocked":
            # To the page, a host that is ruled out is one that takes no connection.
            error = _ERRORS_BY_CAUSE.get(cause, "net::ERR_BLOCKED_BY_CLIENT")
            if use in _TYPE_BY_USE:
                self.blocked_code = self.blocked_code or url
        if error:
            self.failed.add_error(url, use, error, message)
        self.noted.add_asset(PrintWarning(code, url, message, similar=similar, cause=cause))

    def warn_of_policy(self, url: str) -> None:
        """Any browser would block this, so it is not among the assets that failed to load."""
        message = "The page's own security policy (Content-Security-Policy) forbids it."
        self.noted.add_asset(PrintWarning("asset_blocked", self.as_written(url), message))

    def warn_of_script(self, exception: Hashable, text: str, url: str, line: int | None) -> None:
        text = " ".join(text[: 4 * MAX_WARNING_CHARS].replace(f"{self.origin}/", "").split())
        message = one_line(text) + (f" (line {line})" if line else "")
        url = self.as_written(url or self.url or self.entry_url)
        self.noted.add_script_error(exception, PrintWarning("script_error", url, message, line))

    def warn_of_page(self, code: str, message: str) -> None:
        url = self.as_written(self.url or self.entry_url)
        self.noted.of_page[message] = PrintWarning(code, url, one_line(message))

    @property
    def warnings(self) -> tuple[PrintWarning, ...]:
        return self.noted.all()

    def _warn_of_missing(self, url: str, path: str) -> None:
        # On Windows and macOS, the author's browser found it in spite of the difference.
        similar = message = None
        if name := self._names_by_lower_case.get(path.lower()):
            similar = one_line(name.removeprefix("/"))
            message = f"{_MESSAGES['asset_missing']} It has {similar}, which differs only in case."
        self.warn("asset_missing", url, message, similar=similar, error="net::ERR_FILE_NOT_FOUND")

    def _content_type(self, name: str, use: str) -> str:
        if use in _TYPE_BY_USE:
            # These inherit the page's encoding, but hardly any is in UTF-16 without saying so.
            wide = self._files.get(self._entry, b"").startswith((BOM_UTF16_LE, BOM_UTF16_BE))
            return _TYPE_BY_USE[use] + ("; charset=utf-8" if wide else "")
        kind = _TYPES.guess_type(name)[0] or "application/octet-stream"
        if kind == "text/html" or (name == self._entry and not kind.endswith("+xml")):
            return f"text/html; charset={declared_charset(self._files[name])}"
        return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind


def _key(path: str) -> str:
    path = posixpath.normpath("/" + path.lstrip("/"))
    # macOS stores file names decomposed, while pages spell them composed.
    return unicodedata.normalize("NFC", path) if len(path) <= _MAX_COMPOSED_CHARS else path
