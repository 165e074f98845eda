"""Fetches the files of `downloadFrom` from the allowed hosts, checking each redirect anew."""

import io
import zlib
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

import httpx
import trio
from werkzeug.http import parse_options_header

from ...basics import KIB
from ...outbound import NotAllowed, NotReached, Outbound, endpoint
from ...problems import Forbidden, InvalidRequest, Problem
from .downloads import Download
from .values import shortened

SETTING = "export_allow_hosts"
AT_ONCE = 4
MAX_REDIRECTS = 10
RETRY_SECONDS = (0.25, 1.0)

_REDIRECTS = (301, 302, 303, 307, 308)
_WORTH_A_RETRY = (429, 500, 502, 503, 504)
_PIECE = 256 * KIB


class _Failed(Exception):
    """Says why, as the end of a sentence that names the address."""


class _FailedForNow(_Failed):
    pass


@dataclass(frozen=True, repr=False)
class Downloader:
    outbound: Outbound
    hold: Callable[[int], None]  # Counts bytes that are kept, and raises if they are too many.
    headers: dict[str, str]  # For every host.
    seconds: float
    silence_seconds: float

    async def fetch_all(self, downloads: Sequence[Download]) -> list[tuple[str, bytes]]:
        """The name and the content of each. The first failure ends them all."""
        files: dict[int, tuple[str, bytes]] = {}
        problems: list[Problem] = []
        waiting, deadline = enumerate(downloads), trio.current_time() + self.seconds

        async def fetch_in_turn() -> None:
            try:
                for index, download in waiting:
                    files[index] = await self._fetch(download, deadline)
            except Problem as problem:
                problems.append(problem)
                nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            for _ in range(AT_ONCE):
                nursery.start_soon(fetch_in_turn)
        if problems:
            raise problems.pop(0)
        return [files[index] for index in sorted(files)]

    async def _fetch(self, download: Download, deadline: float) -> tuple[str, bytes]:
        unable = f"Unable to download file from '{shortened(download.url)}'"
        try:
            with trio.fail_at(deadline):
                for seconds in RETRY_SECONDS:
                    try:
                        return await self._follow(download)
                    except (_FailedForNow, NotReached):
                        await trio.sleep(seconds)
                return await self._follow(download)
        except NotAllowed as refusal:
            raise Forbidden(f"{unable}. {refusal}", setting=SETTING) from None
        except (_Failed, NotReached) as failure:
            raise InvalidRequest(f"{unable}: {failure}") from None
        except (trio.TooSlowError, httpx.TimeoutException):
            raise InvalidRequest(f"{unable}: its host did not send it in time") from None
        except (httpx.HTTPError, OSError, zlib.error):
            raise InvalidRequest(f"{unable}: its host sent no complete answer") from None

    async def _follow(self, download: Download) -> tuple[str, bytes]:
        url = first = self.outbound.listed(download.url)
        for _ in range(MAX_REDIRECTS + 1):
            headers = self.headers | {"accept-encoding": "gzip"}
            if (url.scheme, endpoint(url)) == (first.scheme, endpoint(first)):
                headers |= download.headers
            sending = self.outbound.send(
                "GET", str(url), headers, silence_seconds=self.silence_seconds
            )
            async with sending as answer:
                if answer.status_code not in _REDIRECTS or "location" not in answer.headers:
                    return _name(answer, download), await self._content(answer)
            try:
                url = self.outbound.listed(str(url.join(answer.headers["location"])))
            except (httpx.InvalidURL, ValueError):
                raise _Failed("it redirects to a malformed address") from None
            except NotAllowed as refusal:
                raise NotAllowed(f"It redirects to another address. {refusal}") from None
        raise _Failed(f"stopped after {MAX_REDIRECTS} redirects")

    async def _content(self, answer: httpx.Response) -> bytes:
        coding = answer.headers.get("content-encoding", "identity").lower()
        if coding not in ("identity", "gzip", "x-gzip"):
            raise _Failed("its Content-Encoding is not gzip")
        whole, is_whole = io.BytesIO(), True
        decoder = zlib.decompressobj(16 + zlib.MAX_WBITS)
        async with aclosing(aiter(answer.stream)) as stream:  # type: ignore[arg-type,type-var]
            async for data in stream:
                if coding == "identity":
                    self.hold(whole.write(data))
                    continue
                # A piece at a time, as httpx's own decoder unpacks without a limit.
                while data or not is_whole:
                    if decoder.eof:  # Another gzip file may follow.
                        decoder = zlib.decompressobj(16 + zlib.MAX_WBITS)
                    self.hold(size := whole.write(decoder.decompress(data, _PIECE)))
                    data, is_whole = decoder.unconsumed_tail or decoder.unused_data, decoder.eof
                    await trio.lowlevel.checkpoint()
                    if not (data or size):
                        break
        if not is_whole:
            raise _Failed("its gzip data is cut short")
        return whole.getvalue()


def _name(answer: httpx.Response, download: Download) -> str:
    if (status := answer.status_code) != 200:
        failure = _FailedForNow if status in _WORTH_A_RETRY else _Failed
        raise failure(f"got status: '{status} {shortened(answer.reason_phrase)}'")
    source = f"from '{shortened(download.url)}'"
    if not (disposition := answer.headers.get("content-disposition")):
        raise InvalidRequest(f"No 'Content-Disposition' header {source}")
    if not (name := parse_options_header(disposition)[1].get("filename")):
        header = f"'Content-Disposition' header '{shortened(disposition)}'"
        raise InvalidRequest(f"Invalid {header} {source}: no filename")
    return name
