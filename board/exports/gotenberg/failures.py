"""What Gotenberg says when Chromium cannot make a page, in place of what Tympan says."""

import http.client

from ...problems import InvalidRequest, Problem, RenderFailed
from .form import INVALID, GotenbergForm
from .values import shortened

# How Gotenberg's own texts begin. Tympan's forms and its browser use some of them directly.
_THEIR_OPENINGS = (
    *(INVALID, "Invalid HTTP status code ", "Chromium ", "Markdown file(s) not found"),
    *("The page ranges '", "The expression '", "The selector '", "The requested "),
    *("omitBackground requires ", "file:// URLs "),
)
# For an option that the browser refused: the field, and what Gotenberg says of its value.
_REFUSED_BY_BROWSER = {
    "page_ranges": ("nativePageRanges", "The page ranges {} exceeds the page count"),
    "wait_expression": (
        "waitForExpression",
        "The expression {} returned an exception or undefined",
    ),
    "wait_for": ("waitForSelector", "The selector {} returned an exception or undefined"),
    "element": ("selector", "The selector {} matched no element with a visible box"),
}


def is_in_their_words(problem: Problem) -> bool:
    return problem.detail.startswith(_THEIR_OPENINGS)


def in_their_words(form: GotenbergForm, problem: Problem) -> Problem | None:
    """None if Gotenberg has no other words for it."""
    if not isinstance(problem, RenderFailed):
        return None
    members = problem.members
    if status := members.get("http_status"):
        return bad_main_status(status, **members)
    if members.get("reason") == "unreachable" and (error := members.get("net_error")):
        return InvalidRequest(f"Chromium returned {error}", **members)
    # The browser's complaint opens with the name of the option.
    if known := _REFUSED_BY_BROWSER.get(problem.detail.partition(" ")[0]):
        return InvalidRequest(known[1].format(quoted(form, known[0])), **members)
    return None


def bad_main_status(status: int, /, **members: object) -> RenderFailed:
    phrase = http.client.responses.get(status, "")
    text = f"Invalid HTTP status code from the main page: {status}: {phrase}"
    return RenderFailed(text, **members | {"reason": "status"})


def quoted(form: GotenbergForm, name: str) -> str:
    return f"'{shortened(form.text(name))}' ({form.sent_as(name)})"
