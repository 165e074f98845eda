"""One job's requests for other hosts, which the server fetches while the browser waits."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import trio

from .messages import Fetch, NotFetched, Request, Response
from .site import Site


@dataclass(eq=False)
class _OpenFetch:
    request: Request
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    done: trio.Event = field(default_factory=trio.Event)


class Fetches:
    def __init__(self, site: Site, fetch: Fetch) -> None:
        self.begun = 0
        self._site = site
        self._fetch = fetch
        self._open: set[_OpenFetch] = set()

    @property
    def pending(self) -> list[str]:
        return [fetching.request.url for fetching in self._open]

    def start(
        self, nursery: trio.Nursery, request: Request, reply: Callable[[Response | None], None]
    ) -> None:
        """`reply` is called once, with None if there is nothing to give the browser."""
        self.begun += 1
        self._open.add(fetching := _OpenFetch(request))
        nursery.start_soon(self._run, fetching, reply)

    async def wait(self) -> None:
        """Wait for those that are under way now."""
        for fetching in list(self._open):
            await fetching.done.wait()

    def cancel(self) -> None:
        for fetching in self._open:
            fetching.scope.cancel()

    async def _run(self, fetching: _OpenFetch, reply: Callable[[Response | None], None]) -> None:
        response = None
        with fetching.scope:
            response = await self._response(fetching.request)
        reply(response)
        self._open.remove(fetching)
        fetching.done.set()

    async def _response(self, request: Request) -> Response | None:
        try:
            response = await self._fetch(request)
        except NotFetched as refusal:
            self._site.warn(refusal.code, request.url, str(refusal))
            return None
        if response.status >= 400:
            self._site.warn("asset_missing", request.url, f"Its host answered {response.status}.")
        # A tab that is reused must not remember it.
        headers = {**response.headers, "cache-control": "no-store"}
        if not self._site.opened:  # our own script is reading it, for a header or a footer
            headers["access-control-allow-origin"] = "*"
        return replace(response, headers=headers)
