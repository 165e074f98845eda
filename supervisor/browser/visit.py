"""The steps of loading that only a page on the web has."""

import trio

from . import in_page, page_answers
from .credentials import domain_and_port
from .devtools import Refused
from .layout import screen_for
from .messages import PrintFailed, PrintOptions
from .preparing import attempt
from .site import Site
from .tab import Tab
from .visitor import Cookie
from .warning_list import one_line, without_query

LONGEST_REFRESH = 5  # seconds. A page that stays for longer is there to be read.
_LOAD_FONTS = """() => {
  document.body.innerHTML = '<p>a <b>b</b><p style="font-family: sans-serif">a <b>b</b>';
  document.body.getBoundingClientRect();
}"""
_ASK_FOR_ICON = """() => {
  new Image().src = document.querySelector('link[rel~=icon i][href]')?.href ?? '/favicon.ico';
}"""
_VISIBLE_FAULTS = {
    "blank": "The page shows nothing. If its content comes late, name it with wait_for.",
    "malformed": "The page is XML that is not well-formed, so the browser shows an error in it.",
}


async def prepare(tab: Tab) -> None:
    """Do for an idle tab what most visits would begin with."""
    usual = PrintOptions()
    await tab.begin_documents_with("clock")
    await tab.emulate(usual, screen_for(usual))
    await tab.run(_LOAD_FONTS)
    tab.show(False)


async def open_page(tab: Tab, site: Site, url: str) -> None:
    """Returns when the browser has begun to read the page, or `site.failure` says why not."""
    for cookie in site.visitor.cookies:
        tab.taint()
        if not await _set_cookie(tab, cookie, url):
            message = (
                f"cookies: The browser does not take the cookie {one_line(cookie.name)}. It must "
                "be secure if its same_site is None or its name begins with __Secure- or __Host-."
            )
            site.failure = PrintFailed("options", message)
            return
    try:
        await tab.navigate(url)
    except Refused as refusal:
        if (error := str(refusal)) == "net::ERR_ABORTED":
            failure = page_answers.not_a_page(url, "a download or a link to another program")
        else:
            message = f"The page at {without_query(url)} could not be opened ({error})."
            failure = PrintFailed("unreachable", message, net_error=error)
        site.failure = site.failure or failure


async def _set_cookie(tab: Tab, cookie: Cookie, url: str) -> bool:
    if cookie.domain:
        place = {"domain": domain_and_port(cookie)[0]}
    else:
        place = {"url": url.replace("http:", "https:", 1) if cookie.secure else url}
    try:
        answer = await tab.call(
            "Network.setCookie",
            name=cookie.name,
            value=cookie.value,
            path=cookie.path,
            secure=cookie.secure,
            httpOnly=cookie.http_only,
            **place,
            **({"sameSite": cookie.same_site} if cookie.same_site else {}),
        )
    except Refused:
        return False
    return bool(answer.get("success", True))


async def moves_on(tab: Tab) -> bool:
    """Whether the page is on its way to another, or was about to be. Waits for the host."""
    moves = tab.moves
    seconds, tab.refreshes_in = tab.refreshes_in, None
    if seconds is not None and seconds <= LONGEST_REFRESH:
        with trio.move_on_after(seconds + 1):
            await tab.until(lambda: tab.moves != moves)
    return bool(tab.fetches and await tab.fetches.wait_for_page()) or tab.moves != moves


async def ask_for_icon(tab: Tab) -> None:
    """A browser with a window does this by itself."""
    await tab.run(_ASK_FOR_ICON)


async def look_for_faults(tab: Tab, site: Site) -> None:
    """Whoever gives only an address has not seen what its host sends to us."""
    with attempt(site, "checking that the page shows something"):
        if fault := await tab.run(in_page.VISIBLE_FAULT):
            site.warn_of_page("print_differs", _VISIBLE_FAULTS[fault])
