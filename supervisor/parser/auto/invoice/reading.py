"""One attempt at an invoice, under one way of reading its numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..numbers import Mark
from .entries import Entry
from .labels import read_entries
from .layout import Item
from .lines import select_lines, without_groups
from .proof import Flaw, Proof, prove
from .rows import Row
from .tables import Table, Undecidable, find_tables


@dataclass(frozen=True)
class Reading:
    rows: Sequence[Row]
    mark: Mark
    tables: list[Table]
    entries: list[Entry]
    proof: Proof

    @property
    def is_proven(self) -> bool:
        return bool(self.proof.lines) and not self.proof.flaws

    @property
    def figures(self) -> list[object]:
        return [(line.qty, line.price, line.amount) for line in self.proof.lines]


def read(rows: Sequence[Row], mark: Mark) -> Reading:
    try:
        tables = find_tables(rows, mark)
    except Undecidable as doubt:
        message = "no heading, unit or currency tells the quantities from the prices"
        flaw = Flaw("ambiguous_columns", message, doubt.items[0].row.cite)
        return Reading(rows, mark, [], [], Proof(doubt.items, [flaw]))
    items = [item for table in tables for item in table.items]
    totals = [entry.row for entry in _entries(tables, items, mark) if entry.names_a_total]
    lines = select_lines(items, totals)
    if not lines:
        return Reading(rows, mark, tables, [], Proof([]))
    entries = _entries(tables, lines, mark)
    proof = prove(lines, entries)
    if proof.flaws and len(members := without_groups(lines)) < len(lines):
        grouped = prove(members, entries)
        if all(line.working for line in lines) and not grouped.flaws:
            proof = grouped
    return Reading(rows, mark, tables, entries, proof)


def _entries(tables: list[Table], lines: list[Item], mark: Mark) -> list[Entry]:
    taken = {row for line in lines for row in (*line.rows, *line.spent)}
    entries: list[Entry] = []
    layout = None
    for table in tables:
        if layout := (table.layout if table.items else layout):
            entries += read_entries(table.rows, taken, layout, mark)
    return entries
