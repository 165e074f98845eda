"""Fetching from the allowed hosts for a page, whose browser has no network of its own.

A redirect goes back to the browser, so each hop arrives here as a new request and is checked
like the first. An uploaded page gets plain GETs, which may be cached. A page on the web has its
requests and their answers passed on whole, and nothing of them is kept.
"""

import math
import string
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import quote

import httpx
import trio

from ...supervisor.browser.messages import Fetch, NotFetched, Request, Response
from ..basics import MIB
from ..outbound import HostNotAllowed, NotAllowed, NotReached, Outbound, endpoint
from .fetch_cache import FetchCache
from .fetched_bodies import read_body

MAX_FILE_BYTES = 16 * MIB
MAX_JOB_BYTES = 64 * MIB
MAX_JOB_REQUESTS = 500
MAX_VISIT_REQUESTS = 2000
FILE_SECONDS = 10.0
SILENCE_SECONDS = 5.0
_AT_ONCE = 8
_AT_ONCE_IN_A_VISIT, _AT_ONCE_FOR_A_HOST = 32, 6

# For an uploaded page. Its own cookies, credentials and referrer are in neither list.
_SENT = {"accept", "accept-language", "origin", "user-agent"}
_KEPT = {
    "access-control-allow-credentials",
    "access-control-allow-origin",
    "access-control-expose-headers",
    "cross-origin-resource-policy",
    "location",
}
# These are about one connection, or about the body as it travels on that connection.
_NEVER_PASSED = {"connection", "content-length", "keep-alive", "transfer-encoding", "upgrade"}
_NOT_PASSED_BACK = _NEVER_PASSED | {"content-encoding", "content-type", "set-cookie"}


class Fetcher:
    def __init__(self, allowed: Sequence[str]) -> None:
        self._outbound = Outbound(allowed, "export_allow_hosts") if allowed else None
        self._cache = FetchCache()

    def for_job(self, owner: str) -> Fetch | None:
        """A way to fetch that has one job's limits, or None if no host is allowed."""
        return _JobFetcher(self._outbound, self._cache, owner) if self._outbound else None


class _JobFetcher(trio.abc.AsyncResource):
    def __init__(self, outbound: Outbound, cache: FetchCache, owner: str) -> None:
        self._outbound, self._cache, self._owner = outbound, cache, owner
        self._connections = outbound.connections()
        self._turns = trio.CapacityLimiter(_AT_ONCE)
        self._turns_at: dict[object, trio.CapacityLimiter] = defaultdict(
            lambda: trio.CapacityLimiter(_AT_ONCE_FOR_A_HOST)
        )
        self._requests = self._bytes = 0

    async def __call__(self, request: Request) -> Response:
        try:
            url = self._admit(request)
            return await (self._for_visit if request.part else self._for_upload)(url, request)
        except HostNotAllowed as refusal:
            raise _blocked(str(refusal), cause="host") from None
        except NotAllowed as refusal:
            raise _blocked(str(refusal)) from None
        except NotReached as failure:
            raise NotFetched("asset_missing", str(failure), failure.error) from None
        except (trio.TooSlowError, httpx.TimeoutException):
            message = "Its host did not send it in time."
            raise NotFetched("asset_stalled", message, "net::ERR_TIMED_OUT") from None
        except (httpx.HTTPError, OSError, ValueError):
            message = "Its host did not send a complete answer."
            raise NotFetched("asset_missing", message, "net::ERR_CONNECTION_CLOSED") from None

    async def aclose(self) -> None:
        await self._connections.aclose()

    def _admit(self, request: Request) -> httpx.URL:
        url = self._outbound.listed(request.url)
        if request.method != "GET" and not request.part:
            raise _blocked("Only plain GET requests are fetched for a page.")
        self._requests += 1
        if self._requests > (most := MAX_VISIT_REQUESTS if request.part else MAX_JOB_REQUESTS):
            raise _blocked(f"A page may make {most} requests to other hosts.")
        self._spend(len(request.body))
        return url

    async def _for_upload(self, url: httpx.URL, request: Request) -> Response:
        if not request.given and (response := self._cache.get(self._owner, request)):
            self._spend(len(response.body))
            return response
        sent = {name: request.headers[name] for name in _SENT & request.headers.keys()}
        sent = {**sent, **request.given, "accept-encoding": "gzip"}
        with trio.fail_after(FILE_SECONDS):
            async with (
                self._turns,
                self._connections.send("GET", url, sent, None, SILENCE_SECONDS) as answer,
            ):
                body, is_cut = await read_body(answer, self._spend, MAX_FILE_BYTES)
        kind = answer.headers.get("content-type", "")
        kept = {name: answer.headers[name] for name in _KEPT if name in answer.headers}
        response = Response(answer.status_code, kind, body, kept, is_cut=is_cut)
        if not (request.given or is_cut):
            self._cache.put(self._owner, request, response, answer.headers.get("cache-control"))
        return response

    async def _for_visit(self, url: httpx.URL, request: Request) -> Response:
        """The page and its data may take as long as the job has. An asset can hold up neither."""
        sent = {name: it for name, it in request.headers.items() if name not in _NEVER_PASSED}
        sent |= {**request.given, "accept-encoding": "identity" if "range" in sent else "gzip"}
        self._turns.total_tokens = _AT_ONCE_IN_A_VISIT
        sending = self._connections.send(request.method, url, sent, request.body or None, None)
        async with self._turns_at[endpoint(url), request.part], self._turns:
            with trio.fail_after(FILE_SECONDS if request.part == "asset" else math.inf):
                async with sending as answer:
                    body, is_cut = await read_body(answer, self._spend, MAX_FILE_BYTES)
        headers = _as_text(answer.headers)
        kept = {name: it for name, it in headers.items() if name not in _NOT_PASSED_BACK}
        if "location" in headers:  # If it is repeated, a list of addresses is no address.
            kept["location"] = headers.get_list("location")[0]
        kind, cookies = headers.get("content-type", ""), tuple(headers.get_list("set-cookie"))
        return Response(answer.status_code, kind, body, kept, cookies, is_cut)

    def _spend(self, count: int, file_size: int = 0) -> None:
        self._bytes += count
        if file_size > MAX_FILE_BYTES:
            raise _blocked(f"It is larger than {MAX_FILE_BYTES // MIB} MiB.")
        if self._bytes > MAX_JOB_BYTES:
            raise _blocked(f"A page may load {MAX_JOB_BYTES // MIB} MiB from other hosts.")


def _as_text(headers: httpx.Headers) -> httpx.Headers:
    """Left to httpx, one header that is not in UTF-8 would have all of them read as Latin-1."""
    texts = []
    for name, value in headers.raw:
        try:
            text = value.decode()
        except UnicodeDecodeError:
            is_address = name.lower() == b"location"
            text = quote(value, string.punctuation) if is_address else value.decode("latin-1")
        texts.append((name.decode(), text))
    return httpx.Headers(texts, "utf-8")


def _blocked(why: str, cause: str | None = None) -> NotFetched:
    return NotFetched("asset_blocked", why, "net::ERR_BLOCKED_BY_CLIENT", cause)
