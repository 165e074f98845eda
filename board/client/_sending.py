"""What every call is made of: sending a request, and raising its refusal."""

from dataclasses import replace

import httpx

from ._replies import (
    refusal,
    unexpected,
)
from ._requests import (
    given,
    path_of,
)
from ._wire import Request, Wire, exchange


class Sender:
    _wire: Wire

    async def _do(self, method: str, *path: str, if_match: str | None = None) -> None:
        response = await self._send(conditional(Request(method, path_of(*path)), if_match))
        if response.status_code != httpx.codes.NO_CONTENT:
            raise unexpected(response)

    async def _ask(self, method: str, *path: str, **query: object) -> httpx.Response:
        return await self._send(Request(method, path_of(*path), {"params": given(query)}))

    async def _send(self, request: Request) -> httpx.Response:
        response = await exchange(self._wire, request)
        if not response.is_success:
            raise refusal(response)
        return response


def conditional(request: Request, if_match: str | None) -> Request:
    return replace(request, headers={**request.headers, **given({"If-Match": if_match})})
