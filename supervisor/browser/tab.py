"""One page in a browser context of its own, and what has happened in it."""

import json
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, Literal, Self

from ..changes import Signal
from . import in_page
from .credentials import Origin
from .deliveries import Deliveries
from .devtools import Connection, Json, Refused
from .emulation import SCREEN, emulation
from .fetches import Fetches
from .logged_problems import hear_log
from .members import ADD_SCRIPT, FOLLOW, NO_BUFFERS, Members
from .messages import PrintOptions
from .scripts import Scripts
from .site import BLANK_URL, Site

Opening = Literal["clock", "postponed_layout"]

_NOWHERE = "about:blank"
_OUR_WORLD = "tympan"
# The latency is only reported, never applied. Without one, nothing is overridden.
_ONLINE = {"offline": False, "latency": 1, "downloadThroughput": -1, "uploadThroughput": -1}
_REFRESHES = ("metaTagRefresh", "httpHeaderRefresh")
_REST_AT = "path => history.replaceState(null, '', location.origin + path)"
_USER_AGENT = "Emulation.setUserAgentOverride"


class Tab:
    def __init__(
        self,
        connection: Connection,
        context: str,
        frame: str,
        session: str,
        on_crash: Callable[[], None],
    ) -> None:
        self.context = context
        self.frame = frame
        self.site: Site | None = None
        self.fetches: Fetches | None = None  # None unless the job may load from other hosts
        self.deliveries: Deliveries | None = None  # None unless the page has scripts
        self.owner: str | None = None  # None until it has held a document
        self.origin: Origin | None = None  # that of the page on the web which it was lent for
        # Until a script, a frame or a cookie appears, a page has had no means to leave anything.
        self.inert = True
        self.resting_at = BLANK_URL  # where it is between jobs: there, or on an emptied document
        self.moves = 0  # navigations begun or announced in the main frame
        self.left_for: str | None = None  # where it went, if that is not part of the document
        self.refreshes_in: float | None = None  # seconds, if the page has named another to go to
        self._address = ""
        self.parsed = self.loaded = False
        self.cut_short = False  # it stopped loading before all of its HTML was read
        self.on_taint: Callable[[], None] = lambda: None
        self._connection = connection
        self._session = session
        self._on_crash = on_crash
        self._needed_blank = False  # whether this job has had a use for the blank page
        self._world: int | None = None
        self.is_shown = False
        self._window = 0
        self._emulated = emulation(PrintOptions(media="screen"), (0, 0))
        self._opening: Opening | None = None
        self._opening_id = ""
        self.scripts = Scripts(connection, lambda: self.site)
        self.members = Members(connection, frame, self.scripts.clock, self._hear_of_scripts)
        self._changed = Signal()
        connection.listeners[session] = self._hear

    @classmethod
    async def open(
        cls, connection: Connection, on_crash: Callable[[], None], for_the_web: bool = False
    ) -> Self:
        """Make a context that lives in memory only, with a renderer warmed on the blank page.

        That renderer would serve no other site. So one `for_the_web` is left without any page.
        """
        call = connection.call
        context = (await call("Target.createBrowserContext"))["browserContextId"]
        await call("Browser.setDownloadBehavior", behavior="deny", browserContextId=context)
        made = await call("Target.createTarget", url=_NOWHERE, browserContextId=context)
        attached = await call("Target.attachToTarget", targetId=made["targetId"], flatten=True)
        tab = cls(connection, context, made["targetId"], attached["sessionId"], on_crash)
        await tab.call("Page.enable")
        await tab.call("Log.enable")
        await tab.call("Target.setAutoAttach", **FOLLOW)
        tab._window = (await call("Browser.getWindowForTarget", targetId=tab.frame))["windowId"]
        tab.show(True)
        # In a network namespace it would think itself offline, and some pages then give up.
        connection.post("Network.overrideNetworkState", tab._session, **_ONLINE)
        if for_the_web:
            tab.resting_at = _NOWHERE
        else:
            await tab.emulate(PrintOptions())
            await tab._go_blank()
        await tab.call("Debugger.enable")  # only to hear of the first script
        await tab.call("Debugger.setSkipAllPauses", skip=True)
        return tab

    def begin_job(self, site: Site, fetches: Fetches | None) -> None:
        self.site, self.fetches = site, fetches
        self._connection.keeps_bodies = site.url is not None  # No other page may send one.

    async def clear(self) -> None:
        """Drop an inert document, and the history that leads back to it.

        A navigation costs a quarter of a small job, and the next job begins with one of its own.
        So the page is only emptied, unless that job is likely to need the blank page too.
        """
        if self.origin:
            await self._clear_page_on_the_web()
        elif not self._needed_blank and (address := await self.run(in_page.EMPTY)):
            self.resting_at = address
            await self._forget_history()
        else:
            await self._go_blank()
        self._needed_blank = False

    async def _clear_page_on_the_web(self) -> None:
        """The blank page would cost it its renderer. It rests where no later job can ask to go."""
        path = f"/{secrets.token_hex(16)}"
        try:
            address = await self.run(in_page.EMPTY)
            await self.run(_REST_AT, path)
        except Refused:  # Its security policy forbids that.
            address = None
        if not address:
            return self.taint()
        self.resting_at = address.removesuffix("/") + path
        return await self._forget_history()

    async def emulate(self, options: PrintOptions, screen: tuple[int, int] = SCREEN) -> str | None:
        """Apply the options that describe the reader. Gives the name of one that was refused."""
        for name, commands in emulation(options, screen).items():
            if _USER_AGENT in commands and self.site and self.site.visitor.user_agent:
                commands[_USER_AGENT]["userAgent"] = self.site.visitor.user_agent
            if commands != self._emulated[name]:
                self._emulated[name] = commands
                try:
                    for method, params in commands.items():
                        await self.call(method, **params)
                except Refused:
                    return name
        return None

    async def begin_documents_with(self, opening: Opening | None) -> None:
        """Choose what runs in each new document, before anything of its own."""
        if opening == self._opening:
            return
        if self._opening:
            await self.call("Page.removeScriptToEvaluateOnNewDocument", identifier=self._opening_id)
        if opening:
            postponing = {"source": f"({in_page.POSTPONE_LAYOUT})()", "worldName": _OUR_WORLD}
            script = {"source": self.scripts.clock} if opening == "clock" else postponing
            self._opening_id = (await self.call(ADD_SCRIPT, **script))["identifier"]
        self._opening = opening

    async def follow_deliveries(self) -> None:
        """From now on. So the tab is not used again, unless for another page on the web."""
        self.deliveries = Deliveries()
        if self.site and self.site.url:
            self.members.bypass_service_workers(self._session)  # This enables the events too.
        else:
            self.taint()
            await self.call("Network.enable", **NO_BUFFERS)

    def show(self, shown: bool) -> None:
        """A hidden page is not drawn for the screen, which saves a fifth of a small job.

        It gets no animation frames either, so it is shown as soon as it could use them.
        """
        if shown != self.is_shown:
            self.is_shown, post = shown, self._connection.post
            bounds = {"windowState": "normal" if shown else "minimized"}
            post("Browser.setWindowBounds", windowId=self._window, bounds=bounds)
            # Only one window is in front, and the others would get no frames.
            post("Emulation.setFocusEmulationEnabled", self._session, enabled=shown)

    async def show_blank(self) -> None:
        """Have a page to work in. An emptied one will not do: its security policy still holds."""
        self._needed_blank = True
        if self.resting_at != BLANK_URL:
            await self._go_blank()

    async def _go_blank(self) -> None:
        await self.navigate(BLANK_URL)
        await self.until(lambda: self.loaded)
        self.resting_at = BLANK_URL
        await self._forget_history()

    async def _forget_history(self) -> None:
        await self.call("Page.resetNavigationHistory")
        self.moves, self.left_for = 0, None

    def site_asking(self, frame: str, url: str) -> Site | None:
        """The job's site, if the request is the job's.

        An earlier job's request can arrive after its page is gone, so a request is this job's only
        if it names its unguessable origin, or comes from a known part of it.
        """
        if self.site is None or self.site.holds(url):
            return self.site
        if frame not in self.members.ids or url.startswith((BLANK_URL, self.resting_at)):
            return None
        return self.site if self.site.opened or self.resting_at in (BLANK_URL, _NOWHERE) else None

    async def close(self) -> None:
        """End the context, with every window, worker and store in it."""
        self.members.stop_hearing()
        del self._connection.listeners[self._session]
        await self._connection.call("Target.disposeBrowserContext", browserContextId=self.context)

    async def call(self, method: str, /, **params: object) -> Json:
        return await self._connection.call(method, self._session, **params)

    async def navigate(self, url: str) -> None:
        self.parsed = self.loaded = self.cut_short = False
        answer = await self.call("Page.navigate", url=url)
        if answer.get("errorText"):
            raise Refused(answer["errorText"])

    async def run(self, function: str, *arguments: object) -> Any:
        """Call one of our functions beside the page's scripts, and wait for its value."""
        async with self.start(function, *arguments) as value:
            return await value()

    @asynccontextmanager
    async def start(
        self, function: str, *arguments: object
    ) -> AsyncIterator[Callable[[], Awaitable[Any]]]:
        """As `run`, but the value is awaited inside the block, and other commands may go first."""
        if (world := self._world) is None:
            moves = self.moves
            made = await self.call(
                "Page.createIsolatedWorld", frameId=self.frame, worldName=_OUR_WORLD
            )
            world = made["executionContextId"]
            self._world = world if moves == self.moves else None

        async def value() -> Any:
            if "exceptionDetails" in (result := await answer()):
                raise Refused(result["exceptionDetails"]["text"])
            return result["result"].get("value")

        with self._connection.start(
            "Runtime.evaluate",
            self._session,
            expression=f"({function})(...{json.dumps(arguments)})",
            contextId=world,
            awaitPromise=True,
            returnByValue=True,
        ) as answer:
            yield value

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._changed.next.wait()

    def leave_for(self, url: str) -> None:
        self.left_for = self.left_for or url
        self._changed.notify()

    def _hear(self, event: str, details: Json) -> None:
        main = details.get("frameId") == self.frame
        match event:
            case "Inspector.targetCrashed" | "Inspector.detached":
                self._on_crash()
            case "Page.javascriptDialogOpening":
                leaving = details["type"] == "beforeunload"
                self._connection.post("Page.handleJavaScriptDialog", self._session, accept=leaving)
            case "Debugger.scriptParsed" | "Debugger.scriptFailedToParse":
                is_isolated = details.get("executionContextAuxData", {}).get("type") == "isolated"
                if not is_isolated and details["url"] != self.scripts.own_name:
                    self.taint()
            case "Page.frameAttached" | "Target.attachedToTarget":
                self.members.hear(self._session, event, details)
                self.taint()  # it may run scripts in a process that we do not hear
            case "Page.frameScheduledNavigation" if main and details["reason"] in _REFRESHES:
                self.taint()
                if not details["delay"]:
                    self.moves += 1
                if details["url"].partition("#")[0] != self._address:
                    self.refreshes_in = details["delay"]
            case "Page.frameStartedNavigating" if main:
                if "samedocument" not in details["navigationType"].lower():
                    self.moves += 1
            case "Page.frameStartedLoading" if main:
                self.loaded = False
            case "Page.frameNavigated" if details["frame"]["id"] == self.frame:
                self.moves += 1
                self.parsed = self.loaded = self.cut_short = False
                self._world = self.refreshes_in = None
                url = self._address = details["frame"]["url"]
                if self.site and self.site.opened and not self.site.may_show(url):
                    self.leave_for(details["frame"].get("unreachableUrl", url))
                if self.origin and Origin.of(url) != self.origin:
                    self.taint()
            case "Page.domContentEventFired":
                self.parsed = True
            case "Page.frameStoppedLoading" if main:
                self.cut_short = self.cut_short or not self.parsed
                self.parsed = self.loaded = True
            case "Network.requestWillBeSent" | "Network.loadingFinished" | "Network.loadingFailed":
                if self.deliveries:
                    self.deliveries.hear(event, details)
                if self.fetches and details.get("canceled"):
                    self.fetches.abandon(details["requestId"])
            case _:
                self._hear_of_scripts(self._session, event, details)
        self._changed.notify()

    def _hear_of_scripts(self, session: str, event: str, details: Json) -> None:
        if event == "Log.entryAdded" and self.site:
            hear_log(self.site, details["entry"])
        elif event == "Target.detachedFromTarget":
            self.scripts.forget(details["sessionId"])
        else:
            self.scripts.hear(session, event, details)

    def taint(self) -> None:
        """Rule the tab out for any later job."""
        if self.inert:
            self.inert = False
            self._connection.post("Debugger.disable", self._session)
            # This also tells of the frames that are there already, and of what they have thrown.
            self._connection.post("Runtime.enable", self._session)
            self.show(True)
            self.on_taint()
