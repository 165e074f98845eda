"""Which of a visitor's headers and cookies go with a request. Each goes only where it was meant to.

For a page on the web, the browser keeps the cookies and chooses among them. An uploaded page has
no site that they could belong to, so they are chosen here.
"""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

import trio

from .messages import Document, NotFetched, Request
from .scopes import Scope
from .visitor import Cookie

SCOPE_SECONDS = 1.0  # of processor time, for all of a print's requests
_PORTS = {"http": 80, "https": 443}
_WITH_PORT = re.compile(r"(.*?)(?::([0-9]+))?")
_TEXTS = (".html", ".htm", ".css", ".js", ".mjs", ".svg", ".json")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int | None

    @classmethod
    def of(cls, url: str) -> "Origin":
        parts = urlsplit(url)
        return cls(parts.scheme, parts.hostname or "", parts.port or _PORTS.get(parts.scheme))


def domain_and_port(cookie: Cookie) -> tuple[str, int | None]:
    parts = _WITH_PORT.fullmatch((cookie.domain or "").lower())
    assert parts
    return parts[1], int(parts[2]) if parts[2] else None


class Credentials:
    def __init__(self, document: Document) -> None:
        self._document, self._visitor = document, document.visitor
        self._own = Origin.of(document.url) if document.url else None
        self._scopes: dict[str, Scope] = {}
        self._scope_seconds = 0.0
        self._named: dict[Origin, bool] = {}

    async def added_to(self, request: Request) -> Request:
        visitor = self._visitor
        given = {"user-agent": visitor.user_agent} if visitor.user_agent else {}
        if not (visitor.headers or visitor.cookies):
            return replace(request, given=given)
        origin = Origin.of(request.url)
        for header in visitor.headers:
            if await self._is_meant(header.scope, request.url, origin):
                given[header.name.lower()] = header.value.strip()
        if request.part and "authorization" in request.headers:  # The page has signed in by itself.
            given.pop("authorization", None)
        headers = {name: value for name, value in request.headers.items() if name != "cookie"}
        if cookies := "; ".join(filter(None, [given.get("cookie"), *self._pairs(request, origin)])):
            given["cookie"] = cookies
        return replace(request, headers=headers, given=given)

    async def _is_meant(self, scope: str | None, url: str, origin: Origin) -> bool:
        if scope is None:
            return self._is_own(origin) if self._own else await self._is_named(origin)
        await trio.lowlevel.checkpoint()
        if self._scope_seconds > SCOPE_SECONDS:
            raise NotFetched("asset_blocked", "The headers' scopes took too long to match.")
        began = time.thread_time()
        self._scopes[scope] = self._scopes.get(scope) or Scope(scope)
        covers = self._scopes[scope].covers(url, is_own_origin=self._is_own(origin))
        self._scope_seconds += time.thread_time() - began
        return covers

    def _is_own(self, origin: Origin) -> bool:
        """The page's origin, or the same host once it has sent its visitor on to HTTPS."""
        upgrade = ("http", origin.host, 80), ("https", origin.host, 443)
        return self._own == origin or (self._own, origin) == upgrade

    async def _is_named(self, origin: Origin) -> bool:
        """Whether an uploaded page's own files spell the host out, with its port."""
        if origin not in self._named:
            host = re.escape(f"[{origin.host}]" if ":" in origin.host else origin.host)
            port = f"(?::{origin.port})" + ("?" if origin.port == _PORTS.get(origin.scheme) else "")
            # What is named with https is not to be asked in the clear.
            secure = "" if origin.scheme == "https" else f"(?<!https://{host})"
            address = re.compile(rf"//{host}{secure}{port}(?![\w.:@-])".encode())
            found = False
            for name, text in self._document.files.items():
                if not found and (name == self._document.entry or name.lower().endswith(_TEXTS)):
                    found = address.search(text) is not None
                    await trio.lowlevel.checkpoint()
            self._named[origin] = found
        return self._named[origin]

    def _pairs(self, request: Request, origin: Origin) -> Iterator[str]:
        cookies, path = self._visitor.cookies, urlsplit(request.url).path
        if not self._own:
            yield from (_pair(it) for it in cookies if _fits(it, origin, path))
            return
        # A browser gives a host's cookies to all of its ports, where others may be listening.
        meant = {_pair(it) for it in cookies if self._may_reach(it, origin)}
        withheld = set(map(_pair, cookies)) - meant
        yield from (
            it for it in request.headers.get("cookie", "").split("; ") if it not in withheld
        )

    def _may_reach(self, cookie: Cookie, origin: Origin) -> bool:
        if cookie.domain is None:
            return self._is_own(origin)
        return domain_and_port(cookie)[1] in (None, origin.port)


def _pair(cookie: Cookie) -> str:
    return f"{cookie.name.strip()}={cookie.value.strip()}"


def _fits(cookie: Cookie, origin: Origin, path: str) -> bool:
    domain, port = domain_and_port(cookie)
    is_below = domain.startswith(".") and origin.host.endswith(domain)
    return (
        (is_below or origin.host == domain.strip(".[]"))
        and port in (None, origin.port)
        and (origin.scheme == "https" or not cookie.secure)
        and f"{path}/".startswith(cookie.path.removesuffix("/") + "/")
    )
