"""What the reader took for what, as boxes that can be drawn on the page."""

from dataclasses import dataclass

from ...model import Box
from .reading import Reading
from .rows import box_of


@dataclass(frozen=True)
class Mark:
    page: int
    box: Box
    role: str


def marks_of(reading: Reading) -> list[Mark]:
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
