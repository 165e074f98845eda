"""Which row is the header, and under which delimiter."""

from collections.abc import Iterator, Mapping, Sequence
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


class _Candidate(NamedTuple):
    row: Row
    delimiter: str
    named: Named
    missing: list[_Need]

    @property
    def likeness(self) -> tuple[bool, int]:
        """A header has many cells, all of them words, where a title has few."""
        cells = [cell for cell in self.row.cells[:MAX_COLUMNS] if cell]
        words = sum(read_figure(cell) is None for cell in cells)
        usable = not self.missing and not self.named.unknown
        return usable, words - len(self.missing) + self.named.by_heading


def read_sheet(data: bytes, invoice_text: Sequence[str], names: Mapping[str, str]) -> Sheet:
    lines, delimiters = read_lines(data, invoice_text)
    header, delimiter, named, missing = _find_header(lines, delimiters, names)
    check(named, header)
    if missing:
        example = f"{next(iter(missing[0].kinds_by_role))}=C"
        raise invalid_csv(
            "missing_column",
            f"The order, row {header.number}: none of the headings {listed_headings(header)} is "
            f"known to name {' or '.join(need.what for need in missing)}. Name the columns "
            f"yourself, each by its heading or its letter, as in '{example}'.",
            row=header.number,
            headings=shown(header),
        )
    return sheet_under(header, lines, delimiter)


def _find_header(lines: list[str], delimiters: str, names: Mapping[str, str]) -> _Candidate:
    """The first row that names all that is needed. Failing that, the one most like a header."""
    candidates: list[_Candidate] = []
    malformed = None
    for delimiter in delimiters:
        try:
            for candidate in _candidates(lines, delimiter, names):
                # Letters fit any row that is wide enough, so with names all rows are weighed.
                if not candidate.missing and not names:
                    return candidate
                candidates.append(candidate)
        except Refusal as refusal:
            malformed = malformed or refusal  # Its quotes may be right for another delimiter.
    if not candidates:
        raise malformed or invalid_csv("empty_order", "The order is empty. Export it again.")
    return max(candidates, key=lambda candidate: candidate.likeness)


def _candidates(lines: list[str], delimiter: str, names: Mapping[str, str]) -> Iterator[_Candidate]:
    for place, row in enumerate(islice(filled_rows(lines, delimiter), MAX_TITLE_ROWS + 1)):
        named = resolve(names, row)
        figures = (named.roles.get(role) for role in ("qty", "unit_price"))
        if all(read_figure(row[column]) for column in figures):
            if place == 0:  # The file has no header, and its columns are named by their letters.
                blank = Row(row.number - 1, [""] * len(row.cells))
                yield _Candidate(blank, delimiter, named, _missing(blank, named))
            return
        yield _Candidate(row, delimiter, named, _missing(row, named))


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
