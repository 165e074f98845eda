"""What allowed hosts have answered lately. It is in memory only, and no two owners share any."""

from collections import OrderedDict
from dataclasses import dataclass, replace

import trio
from werkzeug.datastructures import ResponseCacheControl
from werkzeug.http import parse_cache_control_header

from ...supervisor.browser.messages import Request, Response
from ..basics import MIB

MAX_BYTES = 64 * MIB
MAX_ENTRIES = 1000
DEFAULT_SECONDS, MAX_SECONDS = 60, 3600
_LASTING_STATUSES = (200, 301, 308)
_ALLOW_ORIGIN = "access-control-allow-origin"

_Key = tuple[str, str, str | None, bool]


@dataclass(frozen=True)
class _Kept:
    response: Response
    origin: str | None
    expires: float


class FetchCache:
    def __init__(self) -> None:
        self._kept: OrderedDict[_Key, _Kept] = OrderedDict()  # the longest unused comes first

    def get(self, owner: str, request: Request) -> Response | None:
        key = _key(owner, request)
        if (kept := self._kept.get(key)) is None or kept.expires <= trio.current_time():
            return None
        self._kept.move_to_end(key)
        response = kept.response
        # Many hosts grant access by repeating the origin that asked, and each job has a new one.
        if kept.origin and response.headers.get(_ALLOW_ORIGIN) == kept.origin:
            granted = {**response.headers, _ALLOW_ORIGIN: request.headers["origin"]}
            return replace(response, headers=granted)
        return response

    def put(self, owner: str, request: Request, response: Response, control: str | None) -> None:
        wishes = parse_cache_control_header(control, cls=ResponseCacheControl)
        seconds = DEFAULT_SECONDS if wishes.max_age is None else min(wishes.max_age, MAX_SECONDS)
        unwanted = wishes.no_store or wishes.no_cache or seconds <= 0
        if unwanted or response.status not in _LASTING_STATUSES:
            return
        key, expires = _key(owner, request), trio.current_time() + seconds
        self._kept[key] = _Kept(response, request.headers.get("origin"), expires)
        self._kept.move_to_end(key)
        size = sum(len(kept.response.body) for kept in self._kept.values())
        while size > MAX_BYTES or len(self._kept) > MAX_ENTRIES:
            size -= len(self._kept.popitem(last=False)[1].response.body)


def _key(owner: str, request: Request) -> _Key:
    return owner, request.url, request.headers.get("accept"), "origin" in request.headers
