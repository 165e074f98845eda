"""One job's requests for other hosts, which the server fetches while the browser waits."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import trio

from . import page_answers
from .credentials import Credentials
from .long_messages import LongString, decode_in_place
from .messages import Document, Fetch, NotFetched, PrintOptions, Request, Response
from .site import Site

_CLOSING_PATIENCE = 2.0
_CUT = "It is an event stream that did not end. The page got only its first events."


@dataclass(eq=False)
class Asked:
    """A request of the browser's."""

    request: Request  # without its body
    body: list[LongString]  # in pieces of base64
    use: str  # its type, as DevTools calls it
    name: str | None  # its id among the renderer's own requests
    reply: Callable[[Response | None], None]  # None: there is nothing to give the browser.
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    done: trio.Event = field(default_factory=trio.Event)


class Fetches:
    def __init__(self, document: Document, options: PrintOptions, site: Site, fetch: Fetch) -> None:
        self.begun = 0
        self._site = site
        self._options = options
        self._has_page = False
        self._fetch = fetch
        self._credentials = Credentials(document)
        self._open: set[Asked] = set()

    @property
    def pending(self) -> list[str]:
        return [asked.request.url for asked in self._open]

    def start(self, nursery: trio.Nursery, asked: Asked) -> None:
        self.begun += 1
        if asked.request.part == "page":  # The browser goes to only one at a time.
            self._cancel(lambda other: other.request.part == "page")
        self._open.add(asked)
        nursery.start_soon(self._run, asked)

    async def wait(self) -> None:
        """Wait for those that are under way now."""
        for asked in list(self._open):
            await asked.done.wait()

    async def wait_for_page(self) -> bool:
        """Wait for the main frame's request, and tell whether there was one."""
        pages = [asked for asked in self._open if asked.request.part == "page"]
        for asked in pages:
            await asked.done.wait()
        return bool(pages)

    def abandon(self, name: str) -> None:
        """The page has lost interest in this one."""
        self._cancel(lambda asked: asked.name == name and asked.request.method == "GET")

    async def close(self) -> None:
        """End every request, and the connections that were kept for the next."""
        self._cancel(lambda _: True)
        with trio.move_on_after(_CLOSING_PATIENCE, shield=True):
            await self.wait()
            if isinstance(self._fetch, trio.abc.AsyncResource):
                await self._fetch.aclose()

    def _cancel(self, is_unwanted: Callable[[Asked], bool]) -> None:
        for asked in filter(is_unwanted, self._open):
            asked.scope.cancel()

    async def _run(self, asked: Asked) -> None:
        response = None
        try:
            with asked.scope:
                response = await self._response(asked)
            asked.reply(response)
        finally:
            self._open.remove(asked)
            asked.done.set()

    async def _response(self, asked: Asked) -> Response | None:
        for piece in asked.body:
            await decode_in_place(piece)
        body = b"".join(piece.getvalue() for piece in asked.body)
        site, request = self._site, replace(asked.request, body=body)
        try:
            response = await self._fetch(await self._credentials.added_to(request))
        except NotFetched as refusal:
            why = str(refusal)
            site.warn(refusal.code, request.url, why, cause=refusal.cause, error=refusal.error)
            if request.part == "page":
                site.failure = site.failure or page_answers.refused(request.url, refusal)
            return None
        if response.is_cut:
            site.warn("asset_stalled", request.url, _CUT)
        if request.part == "page":
            return response if response.is_redirect else self._page(asked, response)
        if response.status in self._options.failing_asset_statuses:
            site.failed.add_status(request.url, response.status)
        # The browser asks for an icon by itself.
        if response.status >= 400 and not (asked.use == "Other" and "favicon" in request.url):
            site.warn("asset_missing", request.url, f"Its host answered {response.status}.")
        if site.opened:
            return response
        # Our own script is reading it, for a header or a footer.
        return replace(response, headers={**response.headers, "access-control-allow-origin": "*"})

    def _page(self, asked: Asked, response: Response) -> Response | None:
        site, url = self._site, asked.request.url
        if failure := page_answers.bad_status(url, response, self._options.failing_statuses):
            site.failure = site.failure or failure
            return None
        if other := page_answers.in_place_of_a_page(response):
            if not self._has_page:
                site.failure = site.failure or page_answers.not_a_page(url, other)
            elif response.body:
                site.warn("asset_blocked", url, f"It is {other}, so the page before it is printed.")
            return None
        if response.status >= 400:
            site.warn("asset_missing", url, f"Its host answered {response.status}.")
        self._has_page = True
        # What the last page still waits for is of no use, and a failure would only alarm it.
        for earlier in self._open - {asked}:
            if earlier.use != "Ping":
                earlier.reply = lambda _: None
                earlier.scope.cancel()
        return page_answers.as_page(response)
