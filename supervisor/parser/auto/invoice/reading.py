"""One attempt at an invoice, under one way of reading its numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..bill.verifier import Flaw, Verified, verify
from ..currencies import denoted_by
from ..numbers import Mark
from .account.proposal import Proposal, may_be_a_lump_sum, propose
from .currency import mark_of_the_lines
from .entries import Entry
from .labels import read_entries
from .layout import Item
from .lines import select_lines, without_groups, without_lone_exceptions
from .lump_sums import ALIGNED, amount_only, find_lump_tables
from .rows import Row, place
from .tables import Table, Undecidable, find_tables


@dataclass(frozen=True)
class Reading:
    rows: Sequence[Row]
    mark: Mark
    tables: list[Table]
    lines: list[Item] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    proposal: Proposal = field(default_factory=Proposal)
    verified: Verified = field(default_factory=Verified)
    doubts: tuple[Flaw, ...] = ()

    @property
    def flaws(self) -> list[Flaw]:
        return [*self.verified.flaws, *self.doubts]

    @property
    def is_proven(self) -> bool:
        return self.verified.total is not None and not self.flaws

    @property
    def is_sound(self) -> bool:
        """Proven, and with nothing wrong in what follows the lines."""
        return self.is_proven and not self.verified.findings

    @property
    def total(self) -> Entry:
        """The one that proves the lines. Only a proven reading has it."""
        assert self.verified.total is not None
        return self.proposal.entries[self.verified.total]

    @property
    def figures(self) -> list[object]:
        return [(line.qty, line.price, line.amount) for line in self.lines]


def read(rows: Sequence[Row], mark: Mark) -> Reading:
    try:
        tables = find_tables(rows, mark)
    except Undecidable as doubt:
        message = "no heading, unit or currency tells the quantities from the prices"
        flaw = Flaw("ambiguous_columns", message, doubt.items[0].row.cite)
        return Reading(rows, mark, [], doubt.items, doubts=(flaw,))
    reading = read_tables(rows, tables, mark)
    is_headed = any(table.header and table.items for table in tables)
    if not reading.is_proven and not is_headed:
        lump_sums = read_tables(rows, find_lump_tables(rows, mark), mark)
        if lump_sums.is_proven or (lump_sums.lines and not reading.lines):
            return lump_sums
    return reading


def read_tables(rows: Sequence[Row], tables: list[Table], mark: Mark) -> Reading:
    items = [item for table in tables for item in table.items]
    entries = _entries(tables, items, mark)
    totals = [entry.row for entry in entries if entry.names_a_total]
    has_prices = any("price" in item.figures for item in items)
    lines = without_lone_exceptions(select_lines(items, totals)) if has_prices else items
    if not lines:
        return Reading(rows, mark, tables)
    if len(lines) < len(items):
        entries = _entries(tables, lines, mark)
    reading = _prove(Reading(rows, mark, tables, lines, entries))
    if reading.flaws and len(members := without_groups(lines)) < len(lines):
        grouped = _prove(replace(reading, lines=members))
        if all(line.working for line in lines) and grouped.is_proven:
            reading = grouped
    return _with_lump_sums(reading) if reading.is_proven else reading


def _prove(reading: Reading) -> Reading:
    currency = denoted_by(mark_of_the_lines(reading.lines, reading.entries, reading.rows))
    proposal = propose(reading.lines, reading.entries, reading.rows, currency, reading.mark)
    verified = verify(proposal.bill)
    return replace(reading, proposal=proposal, verified=verified, doubts=tuple(proposal.doubts))


def _entries(tables: list[Table], lines: list[Item], mark: Mark) -> list[Entry]:
    taken = {row for line in lines for row in (*line.rows, *line.spent)}
    entries: list[Entry] = []
    layout = lines[0].layout if lines else None
    for table in tables:
        if layout := (table.layout if table.items else layout):
            entries += read_entries(table.rows, taken, layout, mark)
    return entries


def _with_lump_sums(reading: Reading) -> Reading:
    """A row of the table that prints only a name and an amount is an item, and not a charge."""
    lumps = list(_lump_sums(reading))
    if not lumps:
        return reading
    tables, lines = [], list(reading.lines)
    for table in reading.tables:
        layout, here = table.layout or lines[0].layout, set(table.rows)
        added = [amount_only(e.row, e.figure, layout, reading.mark) for e in lumps if e.row in here]
        tables.append(replace(table, items=sorted(table.items + added, key=lambda i: place(i.row))))
        lines += added
    lines.sort(key=lambda line: place(line.row))
    entries = [entry for entry in reading.entries if entry not in lumps]
    return _prove(replace(reading, tables=tables, lines=lines, entries=entries))


def _lump_sums(reading: Reading) -> Iterator[Entry]:
    total, last = reading.total.row, reading.lines[-1].row
    for step, entry in reading.proposal.entries.items():
        if step.role == "charge" and may_be_a_lump_sum(entry) and place(entry.row) < place(total):
            is_like_the_total = abs(entry.row.words[0].left - total.words[0].left) < ALIGNED
            if place(entry.row) < place(last) or not is_like_the_total:
                yield entry
