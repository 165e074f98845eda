"""Problems that show only in the browser's log.

Most are lost assets. Either they never became a request, or the browser refused our answer.
"""

import re

from .devtools import Json
from .site import WRONG_TYPE, Site

_READ_CHARS = 4096
_CORS = re.compile(r"Access to [\w ]+ at '(.+?)' .*blocked by CORS policy")
_CORS_MESSAGE = (
    "Its host does not let other sites use it (CORS). Have the host send the header "
    "Access-Control-Allow-Origin: *, or send the file with the page."
)
_WEBSOCKET = re.compile(r"WebSocket connection to '(.+?)(?:' failed|$)")
_WEBSOCKET_MESSAGE = "A page cannot open a WebSocket, not even to an allowed host."
# Chromium has worded this in two ways. A policy that only reports has other words.
_POLICY = re.compile(
    r"(?:Loading [\w ]+|Connecting to|Framing) '(.+?)' violates .* has been blocked"
    r"|Refused to (?:load [\w ]+|connect to|frame) '(.+?)' because it violates"
)
# The browser gave up by itself, as after too many redirects. Our own refusals have other names.
_GIVEN_UP = re.compile(r"Failed to load resource: (net::ERR_(?!BLOCKED_BY|ABORTED)\w+)")
_PROBLEMS = (
    (
        r"Refused to display '(.+?)' in a frame",
        "asset_blocked",
        "Its host does not let other sites show it in a frame.",
    ),
    (
        r"Mixed Content: .* requested an insecure [\w ]+ '(.+?)'\. This request has been blocked",
        "asset_blocked",
        "A page that came by HTTPS may not load it by HTTP.",
    ),
    (r"Not allowed to load local resource: (.+)", "asset_blocked", None),
    (r"Failed to decode downloaded font: (.+)", "asset_unreadable", None),
    (
        r"Refused to execute script from '(.+?)' .*MIME",
        "asset_unreadable",
        WRONG_TYPE,
    ),
    (r"Failed to load module script", "asset_unreadable", WRONG_TYPE),
    (
        r"Failed to find a valid digest in the 'integrity' attribute for resource '(.+?)'",
        "asset_blocked",
        "It does not match its integrity attribute.",
    ),
    (
        r"Subresource Integrity: The resource '(.+?)' has an integrity attribute, but",
        "asset_blocked",
        "It has an integrity attribute, and so needs a crossorigin attribute too.",
    ),
    (
        r"Failed to load resource: net::ERR_BLOCKED_BY_(?:RESPONSE|ORB)",
        "asset_blocked",
        "Its host does not let other sites use it.",
    ),
)


def hear_log(site: Site, entry: Json) -> None:
    text = entry["text"][:_READ_CHARS]
    if entry["source"] == "worker" and entry["level"] == "error" and text.startswith("Uncaught "):
        line = entry["lineNumber"] + 1 if "lineNumber" in entry else None
        site.warn_of_script(text, text.removeprefix("Uncaught "), entry.get("url", ""), line)
    elif found := _CORS.match(text):
        site.warn("asset_blocked", found[1], _CORS_MESSAGE, cause="cors")
    elif found := _WEBSOCKET.match(text):
        site.warn("asset_blocked", found[1], _WEBSOCKET_MESSAGE, cause="websocket")
    elif found := _POLICY.match(text):
        site.warn_of_policy(found[1] or found[2])
    elif site.url and (found := _GIVEN_UP.match(text)):
        why = f"The browser could not load it ({found[1]})."
        site.warn("asset_missing", entry.get("url", ""), why, error=found[1])
    for pattern, code, message in _PROBLEMS:
        if found := re.match(pattern, text):
            site.warn(code, found[1] if found.groups() else entry.get("url", ""), message)
