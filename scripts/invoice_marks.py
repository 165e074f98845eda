"""What the reader took for what, as boxes that can be drawn on the page."""

from dataclasses import dataclass
from decimal import localcontext

from tympan.supervisor.parser.auto.bill.arithmetic import WIDE
from tympan.supervisor.parser.auto.invoice.attempts import best_reading
from tympan.supervisor.parser.auto.invoice.documents import first_invoice
from tympan.supervisor.parser.auto.invoice.rows import find_rows
from tympan.supervisor.parser.auto.words import Page, box_of
from tympan.supervisor.parser.model import Box


@dataclass(frozen=True)
class Mark:
    page: int
    box: Box
    role: str


def marks_of(pages: list[Page]) -> list[Mark]:
    """They are given whether or not the reading could be proved."""
    with localcontext(WIDE):
        reading, _ = first_invoice(best_reading(pages, find_rows(pages)), pages)
    marks = []
    for header in filter(None, (table.header for table in reading.tables)):
        page = header.row.cite.page
        marks += [Mark(page, box_of(heading.words), "header") for heading in header.headings]
    for line in reading.lines:
        for role, figure in line.figures.items():
            shown = role if line.working else f"{role} (fails)"
            marks.append(Mark(line.row.cite.page, box_of(figure.words), shown))
    steps = (
        {entry: step for step, entry in reading.proposal.entries.items()}
        if reading.proposal
        else {}
    )
    for entry in reading.entries:
        step = steps.get(entry)
        role = f"outside ({entry.kind})" if step is None else step.role
        role = "proof" if step and step is reading.verified.total else role
        marks.append(Mark(entry.row.cite.page, box_of(entry.figure.words), role))
    return marks
