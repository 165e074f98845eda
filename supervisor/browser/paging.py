"""Getting a page onto paper. Trial prints settle whatever depends on where the content falls."""

from collections.abc import Iterator
from typing import Any

import trio

from . import in_page
from .devtools import Json, Refused
from .layout import PIXELS_PER_INCH
from .long_messages import LongString
from .messages import PrintFailed, PrintOptions
from .preparing import Prepared, attempt
from .site import Site
from .tab import Tab

MIN_SCALE = 0.1
MAX_HEIGHT = 900.0  # inches. The full browser refuses a paper that is much taller.
_TRIALS = 5
_MEASURING_PATIENCE = 1.0
_OTHER_SCREEN = (811, 607)
_SPARE_WIDTH = 1.02  # for the borders and padding around what was cut
_DOUBTFUL_NUMBERS = "The page numbers from target-counter() may be wrong."
_CUT_AT = {
    "side": "{} is cut off at the side of the paper. The option fit_width shrinks the page to fit.",
    "start": "{} is cut off, since it begins outside the paper's margin.",
    "bottom": "{} is cut off at the bottom, since the box that holds it has a fixed height.",
    "top": "{} is cut off at the top of the paper.",
    "box": "{} is cut off by a box that scrolls, which paper cannot. Give the box "
    "`overflow: visible` in print. If it scrolls sideways, the option fit_width does that.",
}


class Paging:
    def __init__(
        self, tab: Tab, site: Site, options: PrintOptions, page: Prepared, parameters: Json
    ) -> None:
        """`parameters` are those of Page.printToPDF."""
        self._tab, self._site, self._options, self._page = tab, site, options, page
        self._parameters = dict(parameters)
        has_own_size = options.prefer_css_size and (options.verbatim or not options.paper)
        self._roll_width = page.roll_width if has_own_size else None
        self._is_one_page = bool(options.one_page or self._roll_width)

    @property
    def paper(self) -> tuple[float, float]:
        """In inches. The page's own @page rules may choose another."""
        return self._parameters["paperWidth"], self._parameters["paperHeight"]

    async def print(self) -> LongString:
        if self._options.scale != 1:
            await self._set_scale(self._options.scale)
        if self._is_one_page:
            await self._tab.run(in_page.UNPAGINATE, self.paper[1] * PIXELS_PER_INCH)
            if self._roll_width:
                self._parameters["paperWidth"] = self._roll_width / PIXELS_PER_INCH
            await self._set_height(MAX_HEIGHT)
        if self._options.fit_width:
            await self._fit_width()
        if self._page.has_references and await self._trial():
            await self._fill_references()
        if self._is_one_page:
            await self._fit_height()
        # Writing a page number can move a heading to the next page, so it may take several prints.
        for trials_left in reversed(range(_TRIALS)):
            pdf, measured = await self._measured_print(self._is_one_page)
            if not (self._page.has_references and await self._fill_references()):
                break
            if not trials_left:
                self._differs(_DOUBTFUL_NUMBERS)
        if not measured:
            self._differs("The layout could not be measured, so content may be cut off.")
        elif cut := measured["cut"]:
            what = f"The text “{cut['text']}”" if cut.get("text") else "A picture or a field"
            self._site.warn_of_page("content_cut", _CUT_AT[cut["edge"]].format(what))
        if self._is_one_page and measured and not _is_one_page(measured):
            self._differs("The content could not be put on one page.")
        return pdf

    async def print_bare_pages(self) -> LongString | None:
        """The pages before `header_from`, without a header or a footer."""
        ranges = ",".join(_before(self._options.header_from, self._options.page_ranges))
        if not (ranges and self._parameters["displayHeaderFooter"]):
            return None
        return await self._print(pageRanges=ranges, displayHeaderFooter=False)

    async def _fit_width(self) -> None:
        scale = self._options.scale
        for _ in range(_TRIALS):
            cut = (await self._trial()).get("cut")
            if cut and cut["boxes"]:
                await self._tab.run(in_page.OPEN_BOXES)
            elif cut and cut["widening"] > 1 and scale > MIN_SCALE:
                scale = max(scale / cut["widening"] / _SPARE_WIDTH, MIN_SCALE)
                await self._set_scale(scale)
            else:
                return

    async def _set_scale(self, scale: float) -> None:
        is_scaled = await self._tab.run(in_page.SCALE_RIGHT_TO_LEFT, scale)
        self._parameters["scale"] = 1 if is_scaled else scale

    async def _fill_references(self) -> bool:
        """Write what the last print showed into the page, and tell whether that changed it."""
        with attempt(self._site, "filling in target-counter()"):
            filled = await self._tab.run(in_page.FILL_REFERENCES)
            if lost := ", ".join(filled["lost"]):
                self._differs(f"A reference is left empty, as its target is not printed: {lost}.")
            if not filled["isCertain"]:
                self._differs(_DOUBTFUL_NUMBERS)
            return bool(filled["changed"])
        return False

    async def _fit_height(self) -> None:
        """The margins and the scale are the page's to choose, so two trials work them out."""
        tall = await self._trial(with_height=True)
        if not (tall and _is_one_page(tall)):
            return
        # With the margins of the tall page left over as well, this is sure to be high enough.
        enough = min(MAX_HEIGHT * tall["height"] / tall["room"] + 200, MAX_HEIGHT - 1)
        await self._set_height(enough)
        short = await self._trial(with_height=True)
        if short and short["room"] < tall["room"]:
            inches_per_pixel = (MAX_HEIGHT - enough) / (tall["room"] - short["room"])
            unused = short["room"] - short["height"] - 2  # The paper is rounded to whole pixels.
            await self._set_height(max(enough - unused * inches_per_pixel, 0.1))

    async def _set_height(self, inches: float) -> None:
        self._parameters["paperHeight"] = inches
        size = "size: {:f}in {:f}in".format(*self.paper)
        await self._tab.run(in_page.OVERRIDE_PAGE, [size], False)

    async def _trial(self, *, with_height: bool = False) -> Json:
        """All pages are laid out, though only one is drawn."""
        changes = {"pageRanges": "1", "displayHeaderFooter": False}
        return (await self._measured_print(with_height, **changes))[1]

    async def _measured_print(
        self, with_height: bool = False, **changes: object
    ) -> tuple[LongString, Json]:
        """The measures are empty if the page could not be measured."""
        for is_last_try in (False, True):
            async with self._tab.start(in_page.WATCH_PRINT, with_height) as measures:
                pdf = await self._print(**changes)
                # Their answer is nearly always here already, as it comes before any page is drawn.
                with trio.move_on_after(_MEASURING_PATIENCE):
                    try:
                        return pdf, await measures()
                    except Refused:
                        return pdf, {}
            # The page cannot tell a print from the screen if both have the same size.
            if not is_last_try:
                await self._tab.emulate(self._options, screen=_OTHER_SCREEN)
        return pdf, {}

    async def _print(self, **changes: Any) -> LongString:
        try:
            answer = await self._tab.call("Page.printToPDF", **self._parameters | changes)
        except Refused as refusal:
            if complaint := _complaint(str(refusal)):
                raise PrintFailed("options", complaint, self._site.warnings) from refusal
            raise
        return LongString.of(answer.get("data", ""))

    def _differs(self, message: str) -> None:
        self._site.warn_of_page("print_differs", message)


def _is_one_page(measured: Json) -> bool:
    return bool(measured["pages"] == 1 and measured["height"] <= measured["room"] + 1)


def _before(page: int, ranges: str | None) -> Iterator[str]:
    """The parts of the page ranges that come before a page."""
    for part in (ranges or "1-").split(","):
        low, dash, high = (word.strip() for word in part.partition("-"))
        first = int(low or 1)
        last = min(int(high or page) if dash else first, page - 1)
        if first <= last:
            yield f"{first}-{last}"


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
