"""Printing one document in a tab: load it, wait until it is ready, and check what comes out.

The waits that we choose are bounded here. Those that the page or the caller chose (a busy
script, `wait_for`) end at the job's deadline.
"""

import base64
import json

import trio

from . import in_page
from .devtools import Json, Refused
from .layout import override_page_rules, print_parameters
from .links import remove_origin
from .long_messages import LongString
from .messages import MAX_OUTPUT_BYTES, PrintFailed, PrintOptions, Reason
from .site import Site
from .tab import Tab

LOAD_PATIENCE = 10.0
SETTLE_PATIENCE = 3.0
SCROLL_PATIENCE = 15.0
_DELIVERY_PATIENCE = 1.0
_POLL_INTERVAL = 0.025
_FRAMES = 3
_MAX_MOVES = 30
_BASE64_PIECE = 2**20


def too_large() -> PrintFailed:
    return PrintFailed("too_large", f"The PDF is larger than {MAX_OUTPUT_BYTES // 2**20} MiB.")


class Printing:
    def __init__(self, tab: Tab, site: Site, options: PrintOptions) -> None:
        self.phase = "loading"
        self._tab = tab
        self._site = site
        self._options = options

    async def run(self) -> bytes:
        tab, options = self._tab, self._options
        uses_frames = options.scroll or options.header_html or options.footer_html
        needs_showing = bool(uses_frames or options.wait_expression or tab.fetches)
        shown = needs_showing or not self._site.looks_still()
        await tab.set_scene(shown=shown, media=options.media, features=options.media_features)
        parameters = await print_parameters(tab, self._site, options)
        if self._site.may_ask_for_data():
            await tab.follow_deliveries()
        await tab.navigate(self._site.entry_url)
        # A page may move on to another of the document's files, and then all starts again.
        while True:
            await self._loaded()
            moves = tab.moves
            try:
                await self._get_ready(parameters)
                self._check_still_here()
                encoded = await self._print(parameters)
            except Refused:
                # The news of a navigation can trail the refusal that it caused.
                with trio.move_on_after(0.5):
                    await tab.until(lambda: tab.moves != moves)  # noqa: B023
                if tab.moves == moves:
                    raise
            else:
                self._check_still_here()
                if tab.moves == moves:
                    self._check_assets()
                    return await _finished_pdf(encoded, self._site.entry_url)

    async def _loaded(self) -> None:
        tab = self._tab
        self.phase = "loading"
        await tab.until(lambda: tab.parsed or tab.left_for or tab.moves > _MAX_MOVES)
        self._check_still_here()
        with trio.move_on_after(LOAD_PATIENCE) as patience:
            await tab.until(lambda: tab.loaded or tab.left_for)
        if patience.cancelled_caught or tab.cut_short:
            self._site.warn("asset_stalled", self._site.entry_url)
        self._check_still_here()

    async def _get_ready(self, parameters: Json) -> None:
        options = self._options
        self.phase = "waiting"
        if options.scroll:
            await self._tab.run(in_page.SCROLL, SCROLL_PATIENCE * 1000)
        while not await self._conditions_hold():
            self._check_still_here()
            if self._options.needs_code:
                self._check_assets()  # what it waits for may be the work of a blocked script
            await trio.sleep(_POLL_INTERVAL)
        await trio.sleep(options.delay)
        await override_page_rules(self._tab, options, parameters)
        await self._settle()

    async def _conditions_hold(self) -> bool:
        if selector := self._options.wait_for:
            matches = await self._tab.run(in_page.MATCHES, selector)
            if matches is None:
                raise self._failure("options", "wait_for is not a valid CSS selector.")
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
            raise self._failure("options", "wait_expression is not valid JavaScript.")
        # Unless a boolean is demanded, an exception means that what it mentions does not exist yet.
        holds = answer["result"].get("value")
        if self._options.needs_boolean and not isinstance(holds, bool):
            self._check_assets()  # a blocked script is the likelier cause
            raise self._failure("options", "wait_expression threw, or gave no boolean.")
        return bool(holds)

    async def _settle(self) -> None:
        """Wait for fonts, images and frames until a round passes in which nothing is asked for."""
        fetches = self._tab.fetches
        end = trio.current_time() + SETTLE_PATIENCE
        last_end = trio.current_time() + LOAD_PATIENCE
        while True:
            if fetches and fetches.pending:
                with trio.move_on_at(last_end):
                    await fetches.wait()
                # The time that another host takes is not the page's.
                end = min(trio.current_time() + SETTLE_PATIENCE, last_end)
            await self._delivered()
            before = self._activity()
            frames = _FRAMES if self._tab.is_shown else 0
            found = await self._tab.run(in_page.SETTLE, frames, SETTLE_PATIENCE * 1000)
            pending = fetches.pending if fetches else []
            arriving = self._tab.deliveries and self._tab.deliveries.under_way
            quiet = before == self._activity() and not (pending or arriving)
            if quiet or trio.current_time() > (last_end if pending else end):
                break
        for url in (*pending, *found["late"]):
            self._site.warn("asset_stalled", url)
        for url in found["broken"]:
            self._site.warn("asset_unreadable", url)

    async def _delivered(self) -> None:
        """Wait for what the page has asked for. An answer that it never reads has no end."""
        tab = self._tab
        if deliveries := tab.deliveries:
            awaited = set(deliveries.under_way)
            with trio.move_on_after(_DELIVERY_PATIENCE):
                await tab.until(lambda: awaited.isdisjoint(deliveries.under_way))
            if not (tab.fetches and tab.fetches.pending):
                deliveries.under_way -= awaited

    def _activity(self) -> object:
        tab = self._tab
        elsewhere, delivered = tab.fetches and tab.fetches.begun, tab.deliveries
        return self._site.requests, elsewhere, delivered and delivered.changes, tab.inert

    async def _print(self, parameters: Json) -> LongString:
        self._check_assets()
        self.phase = "printing"
        try:
            answer = await self._tab.call("Page.printToPDF", **parameters)
        except Refused as refusal:
            if complaint := _complaint(str(refusal)):
                raise self._failure("options", complaint) from refusal
            raise
        data = answer.get("data", "")
        return data if isinstance(data, LongString) else LongString(str(data).encode())

    def _check_still_here(self) -> None:
        if self._tab.moves > _MAX_MOVES:
            raise self._failure("navigated", "The page keeps navigating, so it cannot be printed.")
        if url := self._tab.left_for:
            address = self._site.as_written(url)
            message = f"The page navigated to {address}, which is not one of the document's files."
            raise self._failure("navigated", message)

    def _check_assets(self) -> None:
        if self._options.needs_code and (url := self._site.blocked_code):
            raise self._failure(
                "assets",
                f"The script or stylesheet {url} was blocked. Send it with the page, "
                "or have the operator add its host to export_allow_hosts.",
            )
        if self._options.needs_files and (url := self._site.missing_file):
            raise self._failure("assets", f"The resource {url} failed to load.")
        if self._options.strict_assets and (warnings := self._site.warnings):
            first = warnings[0]
            message = f"strict_assets is set, and {first.url} did not load. {first.message}"
            raise self._failure("assets", message)

    def _failure(self, reason: Reason, message: str) -> PrintFailed:
        return PrintFailed(reason, message, self._site.warnings)


def _complaint(refusal: str) -> str | None:
    """Say which option Chromium refused, if it was an option."""
    refusal = refusal.lower()
    if "page range" in refusal:
        return "page_ranges is malformed, or selects none of the document's pages."
    if "content area" in refusal or "margin" in refusal or "paper" in refusal:
        return "The paper and margins leave no room for the page."
    if "scale" in refusal:
        return "scale must be from 0.1 to 2."
    return None


async def _finished_pdf(encoded: LongString, entry_url: str) -> bytes:
    """Decode the PDF over its own base64, so that it is in memory only once."""
    size = 0
    with encoded.getbuffer() as view:
        for start in range(0, len(view), _BASE64_PIECE):
            piece = base64.b64decode(bytes(view[start : start + _BASE64_PIECE]), validate=True)
            view[size : size + len(piece)] = piece
            size += len(piece)
            await trio.lowlevel.checkpoint()
    if size > MAX_OUTPUT_BYTES:
        raise too_large()
    encoded.truncate(size)
    with encoded.getbuffer() as view:
        await remove_origin(view, entry_url)
    pdf = encoded.getvalue()
    if not pdf.startswith(b"%PDF-") or not pdf[-16:].rstrip().endswith(b"%%EOF"):
        raise PrintFailed("no_output", "The browser did not produce a complete PDF.")
    return pdf
