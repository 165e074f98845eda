"""Hands out each of a sheet's columns once: as the user named it, or else by its heading."""

from ...refusal import quote
from .headings import read_headings
from .naming import Named, as_role
from .sheet import Sheet, column_name


class Chooser:
    def __init__(self, sheet: Sheet, named: Named) -> None:
        self.sheet, self.named = sheet, named.roles
        self.headings = read_headings(sheet.header.cells)
        self.free = named.left_free(self.headings)

    def ranked(self, *kinds: str) -> list[tuple[tuple[int, ...], int]]:
        """The free columns of these kinds, best first. An empty one comes last."""
        found: list[tuple[tuple[int, ...], int]] = []
        for column, heading in self.free.items():
            if ranks := [rank for rank, kind in enumerate(kinds) if kind in heading.kinds]:
                empty = column not in self.sheet.filled_columns
                basis = ("net", None, "gross").index(heading.basis)
                rank = (empty, not heading.of_line, heading.qualified, basis, ranks[0])
                found.append((rank, column))
        return sorted(found)

    def among(self, *kinds: str) -> list[int]:
        return [column for _, column in self.ranked(*kinds)]

    def take(self, columns: list[int]) -> list[int]:
        for column in columns:
            del self.free[column]
        return columns

    def every(self, *kinds: str) -> list[int]:
        return self.take(self.among(*kinds))

    def first(self, role: str, columns: list[int]) -> int | None:
        if role in self.named:
            return self.named[role]
        return next(iter(self.take(columns[:1])), None)

    def best(self, role: str, *kinds: str) -> int | None:
        return self.first(role, self.among(*kinds))

    def only(self, role: str, *kinds: str) -> int | None:
        """The best column, if no other has as good a claim to different figures."""
        # An empty `Quantity` is still the quantity, so here the heading counts first.
        ranked = sorted(((*rank[1:], rank[0]), column) for rank, column in self.ranked(*kinds))
        if role in self.named or not ranked:
            return self.named.get(role)
        (rank, column), *others = ranked
        header, body = self.sheet.header, self.sheet.body
        for other_rank, other in others:
            if other_rank == rank and any(row[other] != row[column] for row in body):
                raise header.refusal(
                    other,
                    "ambiguous_column",
                    f"{quote(header[other])} and {quote(header[column])} in column "
                    f"{column_name(column)} name the same thing. Name the column that is meant, "
                    f"as in {as_role(role, header, other)}.",
                )
        return self.take([column])[0]
