"""Loading a document in a tab, until it is ready to be captured.

The waits that we choose are bounded. Those that the page or the caller chose (a busy script,
`wait_for`) end at the job's deadline.
"""

import json

import trio

from . import in_page, visit
from .emulation import SCREEN
from .layout import screen_for
from .messages import PrintFailed, PrintOptions, Reason
from .resting import Resting
from .site import Site
from .tab import Tab

LOAD_PATIENCE = 10.0
SCROLL_PATIENCE = 15.0
_POLL_INTERVAL = 0.025
_MAX_MOVES = 30


class Loading:
    def __init__(self, tab: Tab, site: Site, options: PrintOptions) -> None:
        self._tab = tab
        self._site = site
        self._options = options
        self._is_only_text = False

    async def set_scene(self) -> None:
        """Give the tab the screen, the language and the time zone that the options ask for."""
        tab, options = self._tab, self._options
        uses_frames = options.scroll or options.header_html or options.footer_html
        is_lively = not self._site.looks_still()
        tab.show(bool(is_lively or uses_frames or options.wait_expression or tab.fetches))
        if is_lively:
            await tab.begin_documents_with("clock")
        elif tab.is_shown or options.picture or self._site.needs_screen_layout():
            await tab.begin_documents_with(None)
        else:  # Laying it out for a screen would take a seventh of the time, and serve nothing.
            await tab.begin_documents_with("postponed_layout")
            self._is_only_text = not self._site.may_have_pictures()
        if options.locale and not await tab.run(in_page.KNOWS_LOCALE, options.locale):
            raise self.failure("options", f"locale: The browser does not know {options.locale}.")
        if unknown := await tab.emulate(options, screen_for(options) if is_lively else SCREEN):
            raise self.failure("options", f"{unknown}: The browser does not know this one.")

    async def open(self) -> None:
        tab, site = self._tab, self._site
        if site.url or site.may_ask_for_data():
            await tab.follow_deliveries()
        if site.url:
            await visit.open_page(tab, site, site.url)
            self.check_still_here()
        else:
            await tab.navigate(site.entry_url)

    async def until_loaded(self) -> None:
        tab, site = self._tab, self._site
        while True:
            await tab.until(lambda: tab.parsed or tab.left_for or tab.moves > _MAX_MOVES)
            self.check_still_here()
            with trio.move_on_after(LOAD_PATIENCE) as patience:
                await tab.until(lambda: tab.loaded or tab.left_for or tab.moves > _MAX_MOVES)
            self.check_still_here()
            if not (site.url and await visit.moves_on(tab)):
                break
        if patience.cancelled_caught or tab.cut_short:
            site.warn("asset_stalled", site.url or site.entry_url)

    async def as_long_as_asked(self) -> None:
        """Do the waiting that the options ask for."""
        options = self._options
        if self._site.url and options.failing_asset_statuses:
            await visit.ask_for_icon(self._tab)
        if options.waits_for_idle_network and not self._tab.inert:
            await Resting(self._tab, self._site).wait_for_idle_network()
        if options.scroll:
            await self._tab.run(in_page.SCROLL, SCROLL_PATIENCE * 1000)
        while not await self._conditions_hold():
            self.check_still_here()
            # What it waits for may be the work of a script that was blocked, or that threw.
            if options.needs_code or options.needs_scripts:
                self.check_warnings()
            await trio.sleep(_POLL_INTERVAL)
        await trio.sleep(options.delay)

    async def until_at_rest(self) -> None:
        if not (self._is_only_text and self._tab.inert and self._site.requests == 1):
            await Resting(self._tab, self._site).wait()
        selector = self._options.wait_for
        if selector and not await self._tab.run(in_page.MATCHES, selector):
            message = "What wait_for matched had gone again when the page was printed."
            self._site.warn_of_page("print_differs", message)
        self.check_still_here()

    async def _conditions_hold(self) -> bool:
        if selector := self._options.wait_for:
            matches = await self._tab.run(in_page.MATCHES, selector)
            if matches is None:
                raise self.failure("options", "wait_for is not a valid CSS selector.")
            if not matches:
                return False
        if not (expression := self._options.wait_expression):
            return True
        self._tab.taint()
        answer = await self._tab.call(
            "Runtime.evaluate",
            expression=in_page.HOLDS.format(json.dumps(expression)),
            awaitPromise=True,
        )
        thrown = answer.get("exceptionDetails", {}).get("exception", {})
        if thrown.get("className") == "SyntaxError":
            raise self.failure("options", "wait_expression is not valid JavaScript.")
        # Unless a boolean is demanded, an exception means that what it mentions does not exist yet.
        holds = answer["result"].get("value")
        if self._options.needs_boolean and not isinstance(holds, bool):
            self.check_warnings()  # a blocked script is the likelier cause
            raise self.failure("options", "wait_expression threw, or gave no boolean.")
        return bool(holds)

    def check_still_here(self) -> None:
        if failure := self._site.failure:
            failure.warnings = self._site.warnings
            raise failure
        if self._tab.moves > _MAX_MOVES:
            raise self.failure("navigated", "The page keeps navigating, so it cannot be printed.")
        if url := self._tab.left_for:
            address = self._site.as_written(url)
            fault = (
                "could not be opened" if self._site.url else "is not one of the document's files"
            )
            raise self.failure("navigated", f"The page navigated to {address}, which {fault}.")

    def check_warnings(self) -> None:
        """Fail if there is a warning that the options do not put up with."""
        options, site = self._options, self._site
        failing, ignored = options.failing_asset_statuses, options.ignored_status_domains
        if message := site.failed.with_status(failing, ignored):
            raise self.failure("assets", message)
        if options.needs_files and (message := site.failed.with_error()):
            raise self.failure("assets", message)
        if options.needs_scripts and (errors := site.noted.of_scripts.values()):
            listed = "".join(f"\n{error.url}: {error.message}" for error in errors)
            raise self.failure("warnings", f"Chromium console exceptions:{listed}")
        if options.needs_code and (url := site.blocked_code):
            raise self.failure(
                "assets",
                f"The script or stylesheet {url} was blocked. Send it with the page, "
                "or have the operator add its host to export_allow_hosts.",
            )
        if options.strict_assets and (first := next(iter(site.noted.of_assets.values()), None)):
            message = f"strict_assets is set, and {first.url} did not load. {first.message}"
            raise self.failure("assets", message)
        if options.strict and (first := next(iter(site.warnings), None)):
            message = f"strict is set, and {first.url} has the warning {first.code}."
            raise self.failure("warnings", f"{message} {first.message}")

    def failure(self, reason: Reason, message: str) -> PrintFailed:
        return PrintFailed(reason, message, self._site.warnings)
