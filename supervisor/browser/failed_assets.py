"""The assets that did not load, for the options that make this fail a print.

Only Gotenberg's routes set those options, so the messages are in its words.
"""

from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from .page_answers import status_in_words
from .warning_list import one_line

_MAX_KEPT = 2000
_MAX_LISTED = 20


class FailedAssets:
    def __init__(self) -> None:
        self._statuses: dict[tuple[str, str], int] = {}  # by host and address
        self._errors: dict[str, str] = {}  # by address

    def add_status(self, url: str, status: int) -> None:
        if len(self._statuses) < _MAX_KEPT:
            self._statuses[urlsplit(url).hostname or "", one_line(url)] = status

    def add_error(self, url: str, use: str, error: str, message: str) -> None:
        if len(self._errors) < _MAX_LISTED:
            self._errors.setdefault(url, f"resource {use}: {error} ({url}: {message})")

    def with_status(self, failing: Collection[int], ignored_domains: Sequence[str]) -> str | None:
        ignored = tuple(f".{domain}" for domain in ignored_domains)
        lines = [
            f"{url} - {status_in_words(status)}"
            for (host, url), status in self._statuses.items()
            if status in failing and not f".{host}".endswith(ignored)
        ]
        heading = "Invalid HTTP status code from resources:"
        return "\n".join([heading, *lines[:_MAX_LISTED]]) if lines else None

    def with_error(self) -> str | None:
        lines = "\n".join(self._errors.values())
        return f"Chromium failed to load resources: {lines}" if lines else None
