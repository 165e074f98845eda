"""Fetching from the allowed hosts for a page, whose browser has no network of its own.

A redirect goes back to the browser, so each hop arrives here as a new request and is checked
like the first.
"""

import socket
import ssl
import zlib
from collections.abc import Sequence
from contextlib import aclosing, suppress

import httpx
import trio

from ...supervisor.browser.messages import Fetch, NotFetched, Request, Response
from ..basics import MIB
from ..hosts import AllowedHosts
from .fetch_cache import FetchCache

MAX_FILE_BYTES = 16 * MIB
MAX_JOB_BYTES = 64 * MIB
MAX_JOB_REQUESTS = 500
FILE_SECONDS = 10.0
SILENCE_SECONDS = 5.0
_CONNECT_SECONDS = 3.0
_AT_ONCE = 8
_MAX_URL_CHARS = 8192

_PORTS = {"http": 80, "https": 443}
# Cookies, credentials and the referrer are in neither list.
_SENT = {"accept", "accept-language", "origin", "user-agent"}
_KEPT = (
    "access-control-allow-credentials",
    "access-control-allow-origin",
    "access-control-expose-headers",
    "cross-origin-resource-policy",
    "location",
)


class Fetcher:
    def __init__(self, allowed: Sequence[str]) -> None:
        self._hosts = AllowedHosts(allowed)
        self._cache = FetchCache()
        self._tls = httpx.create_ssl_context() if allowed else None

    def for_job(self, owner: str) -> Fetch | None:
        """A way to fetch that has one job's limits, or None if no host is allowed."""
        return _JobFetcher(self._hosts, self._cache, self._tls, owner).fetch if self._tls else None


class _JobFetcher:
    def __init__(
        self, hosts: AllowedHosts, cache: FetchCache, tls: ssl.SSLContext, owner: str
    ) -> None:
        self._hosts, self._cache, self._tls, self._owner = hosts, cache, tls, owner
        self._connections = trio.CapacityLimiter(_AT_ONCE)
        self._requests = self._bytes = 0

    async def fetch(self, request: Request) -> Response:
        url = self._admit(request)
        if response := self._cache.get(self._owner, request):
            self._spend(len(response.body))
            return response
        try:
            with trio.fail_after(FILE_SECONDS):
                async with self._connections:
                    return await self._download(url, request)
        except (trio.TooSlowError, httpx.TimeoutException):
            raise NotFetched("asset_stalled", "Its host did not send it in time.") from None
        except (httpx.HTTPError, OSError):
            raise NotFetched("asset_missing", "Its host did not send a complete answer.") from None

    def _admit(self, request: Request) -> httpx.URL:
        try:
            url = httpx.URL(request.url)
        except (httpx.InvalidURL, ValueError):
            raise _blocked("The address is malformed.") from None
        if url.scheme not in _PORTS or not self._hosts.lists(*_endpoint(url)):
            raise _blocked("Its host is not in export_allow_hosts.")
        if request.method != "GET":
            raise _blocked("Only plain GET requests are fetched for a page.")
        if len(request.url) > _MAX_URL_CHARS:
            raise _blocked(f"The address is longer than {_MAX_URL_CHARS} characters.")
        self._requests += 1
        if self._requests > MAX_JOB_REQUESTS:
            raise _blocked(f"A page may make {MAX_JOB_REQUESTS} requests to other hosts.")
        self._spend(0)
        return url

    async def _download(self, url: httpx.URL, request: Request) -> Response:
        # A bare transport has no cookie jar, no proxy from the environment and no log of URLs.
        async with (
            httpx.AsyncHTTPTransport(verify=self._tls) as transport,
            aclosing(await self._ask(transport, url, request)) as answer,
        ):
            body = await self._read(answer)
        kind = answer.headers.get("content-type", "")
        kept = {name: answer.headers[name] for name in _KEPT if name in answer.headers}
        response = Response(answer.status_code, kind, body, kept)
        self._cache.put(self._owner, request, response, answer.headers.get("cache-control"))
        return response

    async def _ask(
        self, transport: httpx.AsyncHTTPTransport, url: httpx.URL, request: Request
    ) -> httpx.Response:
        """Connect to an address that was checked. The name is not looked up a second time."""
        name, port = _endpoint(url)
        headers = httpx.Headers({"host": url.netloc.decode(), "accept-encoding": "gzip"}, "utf-8")
        for key in _SENT & request.headers.keys():
            headers[key] = request.headers[key]
        extensions = {
            "sni_hostname": name,  # which the certificate must be for
            "timeout": httpx.Timeout(SILENCE_SECONDS, connect=_CONNECT_SECONDS).as_dict(),
        }
        for address in await self._addresses(name, port):
            pinned = url.copy_with(host=address)
            outgoing = httpx.Request("GET", pinned, headers=headers, extensions=extensions)
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await transport.handle_async_request(outgoing)
        doubt = ", or its certificate is not trusted" if url.scheme == "https" else ""
        raise NotFetched("asset_missing", f"Its host could not be reached{doubt}.")

    async def _addresses(self, name: str, port: int) -> list[str]:
        try:
            found = await trio.socket.getaddrinfo(name.encode(), port, type=socket.SOCK_STREAM)
        except OSError:
            raise NotFetched("asset_missing", "Its host's name could not be resolved.") from None
        addresses = dict.fromkeys(str(endpoint[0]) for *_, endpoint in found)
        if permitted := [each for each in addresses if self._hosts.may_connect(each, port)]:
            return permitted
        raise _blocked("Its host has a private address, which is not in export_allow_hosts.")

    async def _read(self, answer: httpx.Response) -> bytes:
        pieces, size = [], 0
        async with aclosing(aiter(answer.stream)) as stream:  # type: ignore[arg-type,type-var]
            async for piece in stream:
                size += len(piece)
                self._spend(len(piece), file_size=size)
                pieces.append(piece)
        body = b"".join(pieces)
        if not body or answer.headers.get("content-encoding", "").lower() != "gzip":
            return body
        body = await trio.to_thread.run_sync(_gunzip, body)
        self._spend(len(body) - size, file_size=len(body))
        return body

    def _spend(self, count: int, file_size: int = 0) -> None:
        self._bytes += count
        if file_size > MAX_FILE_BYTES:
            raise _blocked(f"It is larger than {MAX_FILE_BYTES // MIB} MiB.")
        if self._bytes > MAX_JOB_BYTES:
            raise _blocked(f"A page may load {MAX_JOB_BYTES // MIB} MiB from other hosts.")


def _endpoint(url: httpx.URL) -> tuple[str, int]:
    return url.raw_host.decode(), _PORTS[url.scheme] if url.port is None else url.port


def _blocked(why: str) -> NotFetched:
    return NotFetched("asset_blocked", why)


def _gunzip(packed: bytes) -> bytes:
    """Stops just past the limit, which httpx's own decoder does not."""
    decoder = zlib.decompressobj(16 + zlib.MAX_WBITS)
    with suppress(zlib.error):
        body = decoder.decompress(packed, MAX_FILE_BYTES + 1)
        if decoder.eof or len(body) > MAX_FILE_BYTES:
            return body
    raise NotFetched("asset_unreadable", "Its host sent damaged gzip data.")
