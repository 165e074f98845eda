"""The result of a month-end run, for a person at a terminal.

The table is laid out here and not by rich, since a row's reasons run across all of its columns.
"""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

import click
from rich.cells import cell_len

from ..client import ReconciledDocument, Reconciliation
from .common import plain

# In the order of the table: what needs attention comes first.
COLOURS = {
    "check": "yellow",
    "dispute": "red",
    "hold": "yellow",
    "duplicate": "red",
    "credit": "cyan",
    "pay": "green",
}
SETTLED = ("credit", "pay")
HEADINGS = ("Decision", "File", "Supplier", "Number", "Amount due", "At stake")
GAP = "  "
INDENT = " " * len(f"duplicate{GAP}")
NARROWEST, MOST_SKIPPED = 60, 5

Cells = Sequence[str]


def show_month(month: Reconciliation) -> None:
    width = max(NARROWEST, shutil.get_terminal_size().columns)
    notes = [line for note in _notes(month) for line in _wrapped(note, width)]
    paragraphs = [
        [*_documents(month, width)],
        _wrapped(_counts(month), width),
        _totals(month),
        notes,
    ]
    for note in month.supplier_notes:
        # Its lines are left as they are, so that it can be pasted into a mail.
        title = f"--- A note for {_cell(note.supplier) or 'the supplier'} ---"
        paragraphs.append([click.style(title, bold=True), plain(note.text.strip())])
    for lines in filter(None, paragraphs):
        click.echo("\n".join(lines) + "\n")


def _documents(month: Reconciliation, width: int) -> Iterator[str]:
    """Where the six columns do not fit, the supplier and the number go under the file."""
    documents = sorted(month.documents, key=_urgency)
    in_file = Counter(each.file for each in documents)
    rows = [HEADINGS, *(_row(each, in_file[each.file] > 1) for each in documents)]
    widths = _widths(rows)
    widths[0] = len(INDENT) - len(GAP)
    is_wide = sum(widths) + len(GAP) * (len(widths) - 1) <= width
    room = width - len(INDENT) - sum(len(GAP) + each for each in widths[4:])

    def lines(row: Cells) -> list[str]:
        if is_wide:
            return [_line(row, widths, left=4)]
        decision, file, supplier, number, *sums = row
        below = _wrapped(", ".join(filter(None, (supplier, number))), width, INDENT)
        if cell_len(file) > room:  # A name that is folded cannot be searched for.
            file, below = "", [INDENT + file, *below]
        return [_line([decision, file, *sums], [widths[0], room, *widths[4:]], left=2), *below]

    heading = lines(HEADINGS)
    yield from (click.style(line, bold=True) for line in heading)
    yield "-" * cell_len(heading[0])
    for document, row in zip(documents, rows[1:], strict=True):
        first, *rest = lines(row)
        yield click.style(row[0], fg=COLOURS.get(row[0]), bold=True) + first.removeprefix(row[0])
        yield from rest
        for reason in document.reasons:
            yield from _wrapped(reason.message, width, INDENT, "- ")


def _urgency(document: ReconciledDocument) -> tuple[int, int]:
    known = document.decision in COLOURS
    return [*COLOURS].index(document.decision) if known else -1, document.id


def _row(document: ReconciledDocument, shares_file: bool) -> Cells:
    file = f"{document.file} #{document.position}" if shares_file else document.file
    due = (
        "" if document.amount_due is None else f"{document.amount_due:f} {document.currency or ''}"
    )
    at_stake = f"{document.at_stake:f}" if document.at_stake else ""
    cells = (document.decision, file, document.supplier, document.number, due.strip(), at_stake)
    return [_cell(cell) for cell in cells]


def _counts(month: Reconciliation) -> str:
    counts = month.counts
    decided = ", ".join(f"{counts[name]} {name}" for name in COLOURS if counts.get(name))
    documents, files = _count(counts["documents"], "document"), _count(counts["files"], "file")
    return f"{documents} in {files}: {decided or 'none'}."


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def _totals(month: Reconciliation) -> list[str]:
    rows: list[Cells] = [("Currency", "Documents", "Billed", "Payable", "Withheld", "At stake")]
    for currency, each in month.totals.items():
        sums = (each.billed, each.payable, each.withheld, each.at_stake)
        rows.append((_cell(currency), str(each.documents), *(f"{money:f}" for money in sums)))
    widths = _widths(rows)
    heading, *lines = (_line(row, widths, left=1) for row in rows)
    return [click.style(heading, bold=True), *lines] if lines else []


def _notes(month: Reconciliation) -> Iterator[str]:
    yield from (note.message for note in month.notes)
    if skipped := month.skipped:
        more = f", and {len(skipped) - MOST_SKIPPED} more" if skipped[MOST_SKIPPED:] else ""
        yield f"Left out as system files: {', '.join(skipped[:MOST_SKIPPED])}{more}."


def _cell(text: str | None) -> str:
    return plain(text or "").replace("\n", "\ufffd")


def _widths(rows: Sequence[Cells]) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*rows, strict=True)]


def _line(cells: Cells, widths: Sequence[int], left: int) -> str:
    """The first `left` cells are set to the left, and the others to the right."""
    padded = []
    for place, (cell, width) in enumerate(zip(cells, widths, strict=True)):
        padding = " " * (width - cell_len(cell))
        padded.append(cell + padding if place < left else padding + cell)
    return GAP.join(padded).rstrip()


def _wrapped(text: str, width: int, indent: str = "", mark: str = "") -> list[str]:
    return textwrap.wrap(
        plain(" ".join(text.split())),
        width,
        initial_indent=indent + mark,
        subsequent_indent=indent + " " * len(mark),
        break_long_words=False,
        break_on_hyphens=False,
    )
