"""Which row is the header, and under which delimiter."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ...refusal import Refusal, invalid_csv
from .figures import read_figure
from .headings import AMOUNTS, ITEM_CODES, ITEMS, PRICES, QUANTITIES, REMAINDERS, read_headings
from .naming import Named, check, listed_headings, resolve, shown
from .sheet import MAX_COLUMNS, Row, Sheet, filled_rows, read_lines, sheet_under

MAX_TITLE_ROWS = 50


class _Need(NamedTuple):
    what: str
    kinds_by_role: dict[str, frozenset[str]]


_NEEDS = (
    _Need("the item's code or description", {"sku": ITEM_CODES, "description": ITEMS}),
    _Need("the quantity", {"qty": QUANTITIES | REMAINDERS}),
    _Need("the unit price", {"unit_price": PRICES, "total": AMOUNTS}),
)


class Header(NamedTuple):
    """A row that may be the header."""

    row: Row
    named: Named
    missing: list[_Need]

    @property
    def likeness(self) -> tuple[bool, int]:
        """A header has many cells, all of them words, where a title has few."""
        cells = [cell for cell in self.row.cells[:MAX_COLUMNS] if cell]
        words = sum(read_figure(cell) is None for cell in cells)
        usable = not self.missing and not self.named.unknown
        return usable, words - len(self.missing) + self.named.by_heading

    def is_certain(self, names: Mapping[str, str]) -> bool:
        # Letters fit any row that is wide enough, so with names all rows are weighed.
        return not self.missing and not names

    def check(self) -> None:
        """Refuse unless it names all that is needed."""
        row, missing = self.row, self.missing
        check(self.named, row)
        if missing:
            example = f"{next(iter(missing[0].kinds_by_role))}=C"
            raise row.invalid(
                "missing_column",
                f"The order, {row.place}: none of the headings {listed_headings(row)} is known "
                f"to name {' or '.join(need.what for need in missing)}. Name the columns "
                f"yourself, each by its heading or its letter, as in '{example}'.",
                headings=shown(row),
            )


def read_sheet(data: bytes, invoice_text: Sequence[str], names: Mapping[str, str]) -> Sheet:
    lines, delimiters = read_lines(data, invoice_text)
    header, delimiter = _find_header(lines, delimiters, names)
    header.check()
    return sheet_under(header.row, filled_rows(lines, delimiter))


def header_among(rows: Iterable[Row], names: Mapping[str, str]) -> Header:
    """The first row that names all that is needed. Failing that, the one most like a header."""
    candidates = []
    for candidate in _candidates(rows, names):
        if candidate.is_certain(names):
            return candidate
        candidates.append(candidate)
    if not candidates:
        raise empty_order()
    return max(candidates, key=lambda candidate: candidate.likeness)


def empty_order() -> Refusal:
    return invalid_csv("empty_order", "The order is empty. Export it again.")


def _find_header(lines: list[str], delimiters: str, names: Mapping[str, str]) -> tuple[Header, str]:
    found: list[tuple[Header, str]] = []
    malformed = None
    for delimiter in delimiters:
        try:
            for header in _candidates(filled_rows(lines, delimiter), names):
                if header.is_certain(names):
                    return header, delimiter
                found.append((header, delimiter))
        except Refusal as refusal:
            malformed = malformed or refusal  # Its quotes may be right for another delimiter.
    if not found:
        raise malformed or empty_order()
    return max(found, key=lambda each: each[0].likeness)


def _candidates(rows: Iterable[Row], names: Mapping[str, str]) -> Iterator[Header]:
    for place, row in enumerate(islice(rows, MAX_TITLE_ROWS + 1)):
        named = resolve(names, row)
        figures = (named.roles.get(role) for role in ("qty", "unit_price"))
        if all(read_figure(row[column]) for column in figures):
            if place == 0:  # The file has no header, and its columns are named by their letters.
                blank = Row(row.number - 1, [""] * len(row.cells), row.sheet)
                yield Header(blank, named, _missing(blank, named))
            return
        yield Header(row, named, _missing(row, named))


def _missing(row: Row, named: Named) -> list[_Need]:
    kinds = [each.kinds for each in named.left_free(read_headings(row.cells)).values()]
    found = set().union(*kinds)
    if sum(bool(column & AMOUNTS) for column in kinds) < 2:
        found.discard("qty_or_amount")  # `Amount` counts things only beside a line total.

    def is_met(need: _Need) -> bool:
        return any(
            named.roles[role] is not None if role in named.roles else found & of_role
            for role, of_role in need.kinds_by_role.items()
        )

    return [need for need in _NEEDS if not is_met(need)]
