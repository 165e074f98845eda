"""A strict invoice: two lines of heading, and an item on every other line that is not blank."""

from collections.abc import Iterator
from dataclasses import asdict

from ..model import Invoice, PageCite
from ..refusal import over_limit, quote, unsupported
from .items import HEADER, read_items
from .pdf import extract_pages

CURRENCY = "USD"
HEADING = (["INVOICE", CURRENCY], HEADER)
MAX_LINE_BYTES = 128


def read_invoice(data: bytes) -> Invoice:
    lines = _filled_lines(extract_pages(data))
    for ordinal, expected in enumerate(HEADING, 1):
        place = PageCite(1, ordinal)
        cite, words = next(lines, (None, []))
        if cite != place or words != expected:
            found = quote(" ".join(words)) if cite == place else "no text"
            raise unsupported(
                "wrong_heading",
                f"The invoice, {place}: found {found} where {' '.join(expected)} must stand. The "
                "strict profile reads only invoices that begin with the lines "
                f"{' and '.join(' '.join(line) for line in HEADING)}.",
                **asdict(place),
            )
    return Invoice(read_items(lines, "invoice", unsupported), currency=CURRENCY)


def _filled_lines(pages: list[str]) -> Iterator[tuple[PageCite, list[str]]]:
    for page, text in enumerate(pages, 1):
        filled = (line for line in text.split("\n") if line.strip(" "))
        for ordinal, line in enumerate(filled, 1):
            cite = PageCite(page, ordinal)
            if len(line.encode()) > MAX_LINE_BYTES:
                raise over_limit(
                    "line_too_long",
                    f"The invoice, {cite}: the line is longer than {MAX_LINE_BYTES} bytes. "
                    "Put one item on each line, and nothing else.",
                    **asdict(cite),
                )
            yield cite, [word for word in line.split(" ") if word]
