"""Requests to the hosts in `webhook_allow_hosts`. This module loads slowly, as httpx does."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress

import httpx
import trio

from ..basics import MIB
from ..outbound import NotAllowed, NotReached, Outbound
from ..store.vault import Reader
from .backoff import Outcome

LOOKUP_SECONDS = 2
ANSWER_SECONDS = 30  # A file gets a second more for each MiB.


class Receivers:
    def __init__(self, allowed: Sequence[str], setting: str) -> None:
        self._outbound = Outbound(allowed, setting)

    async def objection(self, address: str) -> str | None:
        """Why nothing may be sent there. A name that has no address now may have one later."""
        try:
            url = self._outbound.listed(address)
            with suppress(NotReached), trio.move_on_after(LOOKUP_SECONDS):
                await self._outbound.addresses(url)
        except NotAllowed as refusal:
            return str(refusal)
        return None

    async def send(
        self, method: str, address: str, headers: Mapping[str, str], body: bytes | Reader
    ) -> Outcome:
        """The answer's body is never read, and a redirect is an answer like any other."""
        length = len(body) if isinstance(body, bytes) else body.file.length or 0
        content = body if isinstance(body, bytes) else _pieces(body)
        sent = {**headers, "Content-Length": str(length)}
        try:
            with trio.fail_after(ANSWER_SECONDS + length / MIB):
                async with self._outbound.send(
                    method, address, sent, content, silence_seconds=ANSWER_SECONDS
                ) as answer:
                    status, retry_after = answer.status_code, answer.headers.get("Retry-After", "")
                    return Outcome(None if answer.is_success else "refused", status, retry_after)
        except NotAllowed:
            return Outcome("not_allowed")
        except (trio.TooSlowError, httpx.TimeoutException):
            return Outcome("timeout")
        except (NotReached, httpx.HTTPError, OSError):
            return Outcome("unreachable")


async def _pieces(reader: Reader) -> AsyncIterator[bytes]:
    while piece := await reader.read():
        yield piece
