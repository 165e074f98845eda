"""Finds the header of a table of items, and what each of its headings can stand over."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..currencies import denoted_by
from ..words import Word
from .rows import Row, overlap, text_of
from .vocabulary import MONEY, Tags, tags_of, words_for

MAX_HEADER_ROWS = 6
LONGEST_HEADING = 7  # In words.
TIGHT = 0.75  # The gap, in lines, below which two rows can be of one header.

NEVER, MAYBE, LIKELY, NAMED, SURELY = range(5)


@dataclass(eq=False)
class Heading:
    left: float
    right: float
    words: list[Word] = field(default_factory=list)
    meaning: Tags | None = None  # If its neighbours show that it is not what its words say.

    @property
    def text(self) -> str:
        return text_of(sorted(self.words, key=lambda word: (round(word.bottom), word.left)))

    @property
    def tags(self) -> Tags:
        """A currency's code may be an everyday word too, as CAD is Italian for "each"."""
        words = (word for word in self.text.split() if not (word.isupper() and denoted_by(word)))
        return self.meaning or tags_of(" ".join(words)) or tags_of(self.text)


@dataclass(frozen=True)
class Header:
    start: int
    end: int  # The index of the first row under it.
    headings: list[Heading]
    row: Row  # Its first.


def fitness(tags: Tags) -> dict[str, int]:
    """How well a heading suits each role that it does not rule out."""
    money = tags & MONEY
    if "per" in tags:
        return {"base": NAMED}
    if not money and ("pack" in tags or ("packs" in tags and tags & {"pieces", "each"})):
        return {"pack": NAMED}
    if not money and "packs" in tags:
        return {"qty": NAMED}
    if "charge" in tags and tags <= {"charge", "price", "amount", "freight_or_carry"}:
        # A fee may be a line's price or its amount, where no other column is.
        also = {"price": LIKELY} if "price" in tags else {}
        return {"discount": NAMED} | also | ({"amount": LIKELY} if money else {})
    if "discount" in tags and not (money and tags & {"with", "without"}):
        return {"discount": NAMED}
    if "taxable" in tags and not tags & {"price", "each"}:
        return {"amount": LIKELY}
    if "tax" in tags and not tags & {"net", "gross"} and not {"price", "each"} <= tags:
        return {"tax": NAMED}
    if money and "each" in tags and not ("total" in tags and "price" not in tags):
        return {"price": SURELY}
    if tags & {"qty", "billed", "ordered", "time"} and "price" not in tags:
        lesser = "ordered" in tags or not tags & {"qty", "billed"}
        return {"qty": LIKELY if lesser else SURELY if "billed" in tags else NAMED}
    if tags & {"total", "subtotal"} or {"price", "amount"} <= tags:
        return {"amount": SURELY}
    if "price" in tags:
        return {"price": NAMED, "amount": LIKELY}
    if "amount" in tags:  # It heads quantities too, where English is a second language.
        return {"amount": NAMED, "price": MAYBE, "qty": MAYBE}
    if tags & {"net", "gross"}:
        return {"amount": LIKELY, "price": LIKELY if "each" in tags else MAYBE}
    if tags - {"unit"} == {"each"}:
        return {"price": LIKELY, "qty": MAYBE}
    if tags & {"description", "sku", "gtin", "other"}:
        return {}
    if "position" in tags:
        return {"position": NAMED}
    return {"qty": MAYBE, "price": MAYBE, "amount": MAYBE}


def surest_fit(tags: Tags) -> int:
    """How well a heading suits the role that it suits best."""
    return max(fitness(tags).values(), default=NEVER)


def find_headers(rows: Sequence[Row], *, with_prices: bool = True) -> list[Header]:
    headers: list[Header] = []
    at, accepts = 0, _heads_items if with_prices else _heads_lump_sums
    while at < len(rows):
        floor = headers[-1].end if headers else 0
        if _has_number_heading(rows[at]) and (header := _grow(rows, at, floor, accepts)):
            headers.append(header)
            at = header.end
        else:
            at += 1
    return headers


def _names_numbers(tags: Tags) -> bool:
    fit = fitness(tags)
    return any(fit.get(role, NEVER) >= LIKELY for role in ("qty", "price", "amount"))


def _has_number_heading(row: Row) -> bool:
    return row.is_wordy and any(
        len(phrase.words) <= LONGEST_HEADING and _names_numbers(phrase.tags)
        for phrase in row.phrases
    )


def _grow(
    rows: Sequence[Row], seed: int, floor: int, accepts: Callable[[list[Heading]], bool]
) -> Header | None:
    headings = [Heading(p.left, p.right, list(p.words)) for p in rows[seed].phrases]
    start, end = seed, seed + 1
    while end < len(rows) and end - start < MAX_HEADER_ROWS:
        if not _belongs(headings, rows[end], rows[end - 1].gap_to(rows[end]), above=False):
            break
        absorb(headings, rows[end])
        end += 1
    while start > floor and end - start < MAX_HEADER_ROWS:
        if not _belongs(headings, rows[start - 1], rows[start - 1].gap_to(rows[start]), above=True):
            break
        start -= 1
        absorb(headings, rows[start])
    headings.sort(key=lambda heading: heading.left)
    for heading in [each for each in headings if "description" in each.tags][1:]:
        if heading.text.casefold().rstrip(".") in words_for("description_or_discount"):
            heading.meaning = frozenset({"discount"})
    if not accepts(headings):
        return None
    if end < len(rows) and _numbers_the_columns(rows[end]):
        end += 1
    return Header(start, end, headings, rows[start])


def _belongs(headings: list[Heading], row: Row, gap: float, *, above: bool) -> bool:
    """Whether a row is more of the header, and not an address, a title or the first item's text."""
    if gap > TIGHT or not row.is_wordy or re.search(r"[:@]|\d{4}|[^\W\d]\d\d", text_of(row.words)):
        return False
    short = [phrase for phrase in row.phrases if len(phrase.words) <= 3]
    narrow = [heading for heading in headings[1:] if not heading.tags & {"description", "item"}]
    return (
        gap < 0
        or any(_names_numbers(phrase.tags) or (above and "sku" in phrase.tags) for phrase in short)
        or any(overlap(phrase, heading) > 0 for phrase in short for heading in narrow)
        or (len(row.phrases) > 1 and any(phrase.tags for phrase in short))
        or (not above and _ends_the_heading_of_names(row, headings))
    )


def _ends_the_heading_of_names(row: Row, headings: list[Heading]) -> bool:
    """As in "GOODS OR" over "SERVICES". A name or a title would not be in capitals."""
    are_capitals = all(heading.text.isupper() for heading in headings if len(heading.text) > 3)
    are_capitals = are_capitals and text_of(row.words).isupper()
    return are_capitals and all(tags_of(word.text) & {"description", "item"} for word in row.words)


def absorb(headings: list[Heading], row: Row) -> None:
    phrases = [phrase for phrase in row.phrases if len(phrase.words) <= LONGEST_HEADING]
    for phrase in phrases:
        under = [heading for heading in headings if overlap(phrase, heading) > 0]
        if not under:
            headings.append(Heading(phrase.left, phrase.right, list(phrase.words)))
        elif len(under) == 1:
            under[0].left = min(under[0].left, phrase.left)
            under[0].right = max(under[0].right, phrase.right)
            under[0].words += phrase.words
        else:  # Neighbouring headings that nearly touch, or one that spans several.
            for word in phrase.words:
                max(under, key=lambda heading: overlap(word, heading)).words.append(word)


def _heads_items(headings: list[Heading]) -> bool:
    """Not so the header of a tax table, of a list of payments or of totals set side by side."""
    fits = [fitness(heading.tags) for heading in headings]
    tags = frozenset[str]().union(*(heading.tags for heading in headings))
    money = sum(max(fit.get("price", 0), fit.get("amount", 0)) >= LIKELY for fit in fits)
    of_quantities = (h for h in headings if fitness(h.tags).get("qty", NEVER) >= NAMED)
    if any(h.tags & {"qty", "packs"} or len(h.words) <= 2 for h in of_quantities):
        return money >= 1 and len(headings) >= 3
    priced = any(fit.get("price", NEVER) >= NAMED for fit in fits)
    is_of_taxes = {"tax", "taxable"} <= tags and not tags & {"item", "each"}
    return priced and money >= 2 and bool(tags & {"description", "item", "sku"}) and not is_of_taxes


def _heads_lump_sums(headings: list[Heading]) -> bool:
    names = [at for at, heading in enumerate(headings) if heading.tags & {"description", "item"}]
    after = headings[names[0] + 1 :] if names else []
    return any(fitness(heading.tags).get("amount", NEVER) >= LIKELY for heading in after)


def _numbers_the_columns(row: Row) -> bool:
    texts = [word.text.strip("().") for word in row.words]
    return len(texts) > 3 and texts == [str(number) for number in range(1, len(texts) + 1)]
