"""Which currency an invoice is in, as far as it says."""

from ..currencies import code_of, denoted_by
from .reading import Reading


def currency_mark(reading: Reading) -> str | None:
    """The mark nearest to the amounts, or a code elsewhere that says what a bare sign means."""
    line = reading.proof.lines[0]
    headings = filter(None, (line.layout.amount.heading, line.layout.price.heading))
    nearest = [
        *(line.figures[role].currency for role in ("amount", "price")),
        *(word.text.rpartition("/")[2].strip("()[]") for each in headings for word in each.words),
        *(word.text for word in line.row.words if not word.text.isalpha()),
        *(entry.figure.currency for entry in reading.entries if entry.names_a_total),
    ]
    sign = next((mark for mark in nearest if mark and denoted_by(mark)), None)
    if code_of(sign):
        return sign
    words = {word.text.strip("()[]:,.") for row in reading.rows for word in row.words}
    marks = {
        word for word in words if denoted_by(word) and not word.istitle() and not word.islower()
    }
    if sign:
        marks = {mark for mark in marks if denoted_by(mark) < denoted_by(sign)}
    return min(marks) if len({denoted_by(mark) for mark in marks}) == 1 else sign
