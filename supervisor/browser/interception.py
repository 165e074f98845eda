"""Answers the requests that the browser has paused, from a job's files or through the server."""

from dataclasses import replace
from functools import partial
from typing import Literal

import trio

from .devtools import Connection, Json
from .fetches import Asked
from .long_messages import MAX_BODY_BYTES, LongString
from .messages import Request, Response
from .site import BLANK_PAGE, BLANK_URL, Site
from .tab import Tab

_DATA = ("XHR", "Fetch", "EventSource")
_UNREAD_BODY = f"Its body is a stream, or is larger than {MAX_BODY_BYTES // 2**20} MiB."


def answer(connection: Connection, nursery: trio.Nursery, tab: Tab | None, details: Json) -> None:
    """`tab` is the one that a job has now."""
    url, use = details["request"]["url"], details["resourceType"]
    site = response = None
    if url == BLANK_URL or (tab and url == tab.resting_at):
        response = BLANK_PAGE
    elif tab and (site := _site_asking(tab, details)):
        site.note_use(url, use)
        in_main_frame = _is_for_main_frame(tab, details)
        if not tab.fetches or site.holds(url) or (in_main_frame and not site.url):
            response = site.respond(url, use)
            if in_main_frame and (response is None or response.status != 200):
                tab.leave_for(url)
        elif (body := _body(details["request"]) if site.url else []) is not None:
            request = _request(details, site, in_main_frame)
            reply = partial(_reply_from_host, connection, tab, details, site)
            tab.fetches.start(nursery, Asked(request, body, use, details.get("networkId"), reply))
            return
        else:
            site.warn("asset_blocked", url, _UNREAD_BODY)
    _reply(connection, details, site, response)


def _is_for_main_frame(tab: Tab, details: Json) -> bool:
    return bool(details["resourceType"] == "Document" and details["frameId"] == tab.frame)


def _site_asking(tab: Tab, details: Json) -> Site | None:
    if tab.origin and _is_for_main_frame(tab, details):  # No earlier page could still ask this.
        return tab.site
    return tab.site_asking(details["frameId"], details["request"]["url"])


def _request(details: Json, site: Site, in_main_frame: bool) -> Request:
    fields = details["request"]
    headers = {name.lower(): value for name, value in fields["headers"].items()}
    site.opened |= in_main_frame
    if not (site.url and site.opened):
        return Request(fields["method"], fields["url"], headers)
    # Unless a locale is set, it is the browser's network code that would add this.
    headers.setdefault("accept-language", "en-US,en;q=0.9")
    part: Literal["data", "asset"] = "data" if details["resourceType"] in _DATA else "asset"
    return Request(fields["method"], fields["url"], headers, part="page" if in_main_frame else part)


def _body(fields: Json) -> list[LongString] | None:
    """None unless the browser has given all of it."""
    pieces = [entry.get("bytes") for entry in fields.get("postDataEntries", ())]
    if None in pieces or (fields.get("hasPostData") and not pieces):
        return None
    return [LongString.of(piece) for piece in pieces]


def _has_script(details: Json, response: Response) -> bool:
    return bool(details["resourceType"] == "Document" and b"<script" in response.body)


def _reply_from_host(
    connection: Connection, tab: Tab, details: Json, site: Site, response: Response | None
) -> None:
    # A script would be heard of anyway, but runs sooner if the browser need not tell of it.
    if response and (response.cookies or (tab.origin and _has_script(details, response))):
        tab.taint()
    if response and tab.inert:  # A tab that is reused must not remember it.
        response = replace(response, headers={**response.headers, "cache-control": "no-store"})
    _reply(connection, details, site, response)
    if site.failure and tab.site is site:
        tab.leave_for(details["request"]["url"])


def _reply(
    connection: Connection, details: Json, site: Site | None, response: Response | None
) -> None:
    request, use = details["requestId"], details["resourceType"]
    if response is None:
        # Unlike any other failure, an aborted navigation shows no error page.
        reason = "Aborted" if use == "Document" else "BlockedByClient"
        connection.post("Fetch.failRequest", requestId=request, errorReason=reason)
        return
    if site:
        site.note_response(details["request"]["url"], use, response)
    headers = [("content-type", response.content_type), *response.headers.items()]
    headers += [("set-cookie", cookie) for cookie in response.cookies]
    connection.post(
        "Fetch.fulfillRequest",
        body=response.body,
        requestId=request,
        responseCode=response.status,
        responsePhrase="-",  # without one, Chromium refuses a status that it does not know
        responseHeaders=[{"name": name, "value": value} for name, value in headers],
    )
