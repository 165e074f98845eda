"""What a host's answer means for the page that is to be printed: go on, or fail and say why."""

from dataclasses import replace
from http import HTTPStatus
from urllib.parse import urlsplit

from .charsets import declared_charset
from .messages import NotFetched, PrintFailed, Response
from .warning_list import without_query


def status_in_words(status: int) -> str:
    try:
        return f"{status}: {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)


def refused(url: str, refusal: NotFetched) -> PrintFailed:
    message = f"The page at {without_query(url)} was not loaded. {refusal}"
    if refusal.cause == "host":
        return PrintFailed("forbidden", message, host=urlsplit(url).netloc.rpartition("@")[2][:300])
    return PrintFailed("unreachable", message, net_error=refusal.error)


def not_a_page(url: str, what: str) -> PrintFailed:
    message = f"{without_query(url)} gives {what}, and not a page that can be printed."
    return PrintFailed("not_a_page", message, net_error="net::ERR_ABORTED")


def bad_status(url: str, response: Response, failing: frozenset[int] | None) -> PrintFailed | None:
    status = response.status
    if status >= 400 if failing is None else status in failing:
        message = f"The page at {without_query(url)} was answered with {status_in_words(status)}."
        return PrintFailed("status", message, http_status=status)
    return None


def in_place_of_a_page(response: Response) -> str | None:
    """What the answer is, if a browser would stay where it was. Only it knows all such types."""
    if response.status in (204, 205, 304):
        return "nothing"
    if response.content_type.lower().startswith("application/pdf"):
        return "a PDF"
    offer = response.headers.get("content-disposition", "")
    return "a download" if offer.strip().lower().startswith("attachment") else None


def as_page(response: Response) -> Response:
    kind = response.content_type
    if not response.body:  # With an error status, the browser would show a page of its own.
        return replace(response, content_type="text/html", body=b"<!doctype html>")
    if kind.lower().startswith("text/") and "charset" not in kind.lower():
        try:
            response.body.decode()
        except UnicodeDecodeError:
            return response  # The browser will guess.
        return replace(response, content_type=f"{kind}; charset={declared_charset(response.body)}")
    return response
