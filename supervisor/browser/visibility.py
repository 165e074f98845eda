"""Whether an element can be seen, on paper or on a screen."""

from dataclasses import replace

from .emulation import SCREEN, emulation
from .messages import PrintOptions
from .tab import Tab

_HAS_BOX = "selector => document.querySelector(selector)?.getClientRects().length > 0"


async def is_shown(tab: Tab, options: PrintOptions, selector: str) -> bool:
    """A page that says "ready" on the screen often hides that word in print, so either counts."""
    if await tab.run(_HAS_BOX, selector):
        return True
    if options.media == "screen":
        return False
    await _emulate_media(tab, replace(options, media="screen"))
    try:
        return bool(await tab.run(_HAS_BOX, selector))
    finally:
        await _emulate_media(tab, options)


async def _emulate_media(tab: Tab, options: PrintOptions) -> None:
    for method, params in emulation(options, SCREEN)["media"].items():
        await tab.call(method, **params)
