"""Printing one document in a tab: load it, wait until it is ready, and check what comes out.

A screenshot takes the same way, up to the point where the page is put onto paper.
"""

import io
from collections.abc import Sequence
from dataclasses import replace

import trio

from . import in_page, visit
from .devtools import Json, Refused
from .layout import PIXELS_PER_INCH, fit_screen, override_page_rules, print_parameters, screen_for
from .links import remove_origin
from .loading import Loading
from .long_messages import LongString, decode_in_place
from .messages import MAX_OUTPUT_BYTES, Printed, PrintFailed, PrintOptions
from .paging import Paging
from .pdf_update import Metadata, UnknownFormat, update_of
from .preparing import Prepared, prepare, prepare_for_reading
from .screenshot import Screenshot
from .sections import number_pages, page_counts
from .site import Site
from .tab import Tab

_SMALL_PAPER = 5.5 * PIXELS_PER_INCH  # a side that is shorter than those of A5


def too_large() -> PrintFailed:
    return PrintFailed("too_large", f"The result is larger than {MAX_OUTPUT_BYTES // 2**20} MiB.")


class Printing:
    def __init__(self, tab: Tab, site: Site, options: PrintOptions) -> None:
        self.phase = "loading"
        self._tab = tab
        self._site = site
        self._options = options
        self._while_waiting = (
            replace(options, media="screen") if options.waits_on_screen else options
        )
        self._loading = Loading(tab, site, self._while_waiting)
        self._screenshot = options.picture and Screenshot(tab, site, options, self._loading)

    async def run(self) -> Printed:
        tab, loading = self._tab, self._loading
        await loading.set_scene()
        parameters = await print_parameters(tab, self._site, self._options)
        if self._screenshot:
            await self._screenshot.set_scene()
        await loading.open()
        # A page may move on to another of the document's files, and then all starts again.
        while True:
            self.phase = "loading"
            await loading.until_loaded()
            moves = tab.moves
            try:
                self.phase = "waiting"
                await self._wait_as_asked()
                screenshot = self._screenshot
                printed = await (self._take(screenshot) if screenshot else self._print(parameters))
            except Refused:
                # The news of a navigation can trail the refusal that it caused.
                with trio.move_on_after(0.5):
                    await tab.until(lambda: tab.moves != moves)  # noqa: B023
                if tab.moves == moves:
                    raise
            else:
                loading.check_still_here()
                if tab.moves == moves:
                    loading.check_warnings()
                    return printed
            self._site.noted.of_page.clear()

    async def _wait_as_asked(self) -> None:
        tab, options = self._tab, self._options
        changes_media = self._while_waiting.media != options.media
        if changes_media:  # After a navigation, this is not the first time.
            await tab.emulate(self._while_waiting, screen_for(options))
        await self._loading.as_long_as_asked()
        if changes_media:
            await tab.emulate(options, screen_for(options))

    async def _check_page(self) -> None:
        if self._site.url:
            await visit.look_for_faults(self._tab, self._site)
        self._loading.check_warnings()

    async def _take(self, screenshot: Screenshot) -> Printed:
        await self._loading.until_at_rest()
        await screenshot.reveal()
        await self._check_page()
        self.phase = "printing"
        return await screenshot.take()

    async def _print(self, parameters: Json) -> Printed:
        tab, site, options = self._tab, self._site, self._options
        await override_page_rules(tab, options, parameters)
        if not tab.inert:
            await fit_screen(tab, options, parameters)
        await self._loading.until_at_rest()
        await self._check_page()

        self.phase = "printing"
        if not options.page_background:
            await tab.run(in_page.CLEAR_PAGE_BACKGROUND)
        page = await prepare(tab, site)
        if options.accessible:
            await prepare_for_reading(tab, site, page, options.locale)
        if options.has_sections:
            await number_pages(tab)
        paging = Paging(tab, site, options, page, parameters)
        encoded, bare = await paging.print(), await paging.print_bare_pages()
        papers = self._exact_papers(page, paging)
        pdf = await self._finished(encoded, page.metadata, papers)
        bare_pages = await self._finished(bare, Metadata(), papers) if bare else None
        counts = await page_counts(tab) if options.has_sections else ()
        return Printed(pdf, site.warnings, page.has_soft_hyphens, bare_pages, counts)

    def _exact_papers(self, page: Prepared, paging: Paging) -> list[tuple[float, float]]:
        """The papers on which a strip of a fifth of a millimetre would be noticed."""
        margin = self._options.margin
        reaches_edge = 0 in margin if margin else page.reaches_edge
        width, height = (side * PIXELS_PER_INCH for side in paging.paper)
        papers = [(width, height), *page.sizes]
        return [paper for paper in papers if reaches_edge or min(paper) < _SMALL_PAPER]

    async def _finished(
        self, encoded: LongString, metadata: Metadata, papers: Sequence[tuple[float, float]]
    ) -> bytes:
        await decode_in_place(encoded)
        with encoded.getbuffer() as view:
            if bytes(view[:5]) != b"%PDF-" or not bytes(view[-16:]).rstrip().endswith(b"%%EOF"):
                raise PrintFailed("no_output", "The browser did not produce a complete PDF.")
            await remove_origin(view, self._site.entry_url)
            try:
                update = await update_of(view, metadata, papers)
            except UnknownFormat:
                update = b""
                message = "With this browser, metadata and exact paper sizes cannot be set."
                self._site.warn_of_page("print_differs", message)
        encoded.seek(0, io.SEEK_END)
        encoded.write(update)
        if encoded.tell() > MAX_OUTPUT_BYTES:
            raise too_large()
        return encoded.getvalue()
