"""The columns that the user has named, and how a refusal asks for that."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ...messages import COLUMN_ROLES
from ...refusal import Refusal, quote
from ...wording import listed
from .headings import Heading
from .sheet import MAX_COLUMNS, Row, column_name

LONGEST_SHOWN = 80

# Refusals of a cell that may be right, in a column that was given the wrong role.
_OF_A_CELL = frozenset(
    {"missing_item", "missing_value", "missing_order_number", "not_a_number", "wrong_line_total"}
    | {"ambiguous_discount", "unexplained_total", "unknown_currency", "mixed_currencies"}
    | {"formula_without_value", "cell_error", "merged_cell"}
)
_NOT_OF_COLUMNS = frozenset({"too_many_rows", "extra_cell"})
_COLUMNS_BY_LETTER = {column_name(column): column for column in range(MAX_COLUMNS)}


@dataclass
class Named:
    """What the user's names mean under one header. A role's `None` says that no column has it."""

    roles: dict[str, int | None] = field(default_factory=dict)
    ignored: set[int] = field(default_factory=set)
    unknown: list[str] = field(default_factory=list)  # The names that fit no column.
    by_heading: int = 0  # How many of the names are headings, not letters.

    def left_free(self, headings: list[Heading]) -> dict[int, Heading]:
        """The headings of the columns that the user has neither named nor set aside."""
        taken = self.ignored | set(self.roles.values())
        return {column: each for column, each in enumerate(headings) if column not in taken}

    def with_role(self, role: str, column: int) -> "Named":
        return replace(self, roles={**self.roles, role: column})


def resolve(names: Mapping[str, str], header: Row) -> Named:
    named = Named()
    if not names:
        return named
    cells = header.cells[:MAX_COLUMNS]
    headings: dict[str, int] = {}
    for column, cell in enumerate(cells):
        headings.setdefault(_folded(cell), column)
        headings.setdefault(_folded(cell[:LONGEST_SHOWN]), column)

    def find(name: str) -> int | None:
        if _folded(name) in headings:
            named.by_heading += 1
            return headings[_folded(name)]
        column = _COLUMNS_BY_LETTER.get(name.strip().upper(), MAX_COLUMNS)
        if column < len(cells):
            return column
        named.unknown.append(name.strip())
        return None

    for role, name in names.items():
        if role == "ignore":
            found = map(find, _listed(name, headings))
            named.ignored = {column for column in found if column is not None}
        else:
            named.roles[role] = find(name) if name.strip() else None
    return named


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())


def _listed(names: str, headings: dict[str, int]) -> list[str]:
    """The names in a list. A comma inside a heading does not split it."""
    pieces, found = names.split(",")[:MAX_COLUMNS], []
    while pieces:
        lengths = (n for n in (4, 3, 2) if _folded(",".join(pieces[:n])) in headings)
        length = next(lengths, 1)
        found.append(",".join(pieces[:length]))
        del pieces[:length]
    return [name for name in found if name.strip()]


def check(named: Named, header: Row) -> None:
    """Refuse names that cannot be followed."""
    taken = dict.fromkeys(named.ignored, "ignore")
    if named.unknown:
        raise _wrong_name(
            header,
            f"no column is called {quote(named.unknown[0])}. Name it by one of the headings "
            f"{listed_headings(header)}, or by its letter.",
        )
    for role, column in named.roles.items():
        if role not in COLUMN_ROLES:
            complaint = f"{quote(role)} is no role of a column. Use {', '.join(COLUMN_ROLES)}."
            raise _wrong_name(header, complaint)
        if column is not None and taken.setdefault(column, role) != role:
            raise _wrong_name(
                header,
                f"column {column_name(column)} is named both as {taken[column]} and as {role}. "
                "Give it one role.",
            )


def _wrong_name(header: Row, complaint: str) -> Refusal:
    message = f"The order, {header.place}: {complaint}"
    return header.invalid("unknown_column", message, headings=shown(header))


def shown(header: Row) -> list[str]:
    return [cell[:LONGEST_SHOWN] for cell in header.cells[:MAX_COLUMNS]]


def listed_headings(header: Row) -> str:
    return listed(filter(None, header.cells), quote, 12)


def name_of(header: Row, column: int) -> str:
    """The name by which `resolve` finds this column: its heading, or else its letter."""
    heading = header[column][:LONGEST_SHOWN]
    before = (_folded(cell[:LONGEST_SHOWN]) for cell in header.cells[:column])
    return heading if heading and _folded(heading) not in before else column_name(column)


def as_role(role: str, header: Row, column: int) -> str:
    """A naming as the user would write it, for a message."""
    return quote(f"{role}={name_of(header, column)}")


@contextmanager
def offering_names(header: Row) -> Iterator[None]:
    """Add the headings to a refusal that naming a column could mend."""
    try:
        yield
    except Refusal as refusal:
        _offer_naming(refusal, header)
        raise


def _offer_naming(refusal: Refusal, header: Row) -> None:
    refused = refusal.refused
    reason, message = refused.extra["reason"], refused.message
    if reason in _OF_A_CELL:
        letter = refused.extra["cell"].rstrip("0123456789")
        message += (
            f" If column {letter} was taken for the wrong thing, name the columns yourself, as in "
            f"'qty=C' or 'ignore={letter}'."
        )
    if reason not in _NOT_OF_COLUMNS:
        extra = refused.extra | {"headings": shown(header)}
        refusal.refused = replace(refused, message=message, extra=extra)
