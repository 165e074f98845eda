"""How much of a line has been received, and how much has been billed."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from .chooser import Chooser
from .figures import is_blank, read_figure
from .sheet import Row
from .vocabulary import is_a

THOUSANDTH = Decimal("0.001")
SAMPLE = 200  # Rows that show what a column holds.


@dataclass(frozen=True)
class Progress:
    received: int | None
    billed: int | None
    to_receive: int | None
    to_bill: int | None
    billed_amount: int | None

    @property
    def knows_billed(self) -> bool:
        return (self.billed, self.to_bill, self.billed_amount) != (None, None, None)

    def of(
        self, row: Row, qty: Decimal, total: Decimal, number: Callable[[int], Decimal]
    ) -> tuple[Decimal | None, Decimal | None]:
        """What was received and what was billed. `number` reads the row's cell in a column."""

        def count(column: int) -> Decimal:
            cell = row[column]
            if is_blank(cell):
                return Decimal(0)
            if cell[0].isalpha() and _is_answer(cell):
                return qty if is_a("yes", cell) else Decimal(0)
            return number(column)

        def done(column: int | None, remainder: int | None) -> Decimal | None:
            if column is not None:
                return count(column)
            return None if remainder is None else qty - count(remainder)

        billed = done(self.billed, self.to_bill)
        if self.billed_amount is not None and total:
            share = qty * count(self.billed_amount) / total
            billed = Decimal(f"{share.quantize(THOUSANDTH).normalize():f}")
        return done(self.received, self.to_receive), billed


def progress_columns(chooser: Chooser, qty: int) -> Progress:
    def of_lines(kind: str) -> list[int]:
        headings = chooser.headings
        return [c for c in chooser.among(kind) if headings[c].of_line or not headings[qty].of_line]

    def best(role: str, kind: str) -> int | None:
        counts = [c for c in of_lines(kind) if _are_counts(chooser.sheet.filled(c))]
        return chooser.first(role, counts)

    received, billed = best("received", "received"), best("billed", "billed")
    to_receive = None if "received" in chooser.named else best("to_receive", "to_receive")
    to_bill = best("open", "to_bill")
    if to_bill is None and (remainder := best("open", "open")) is not None:
        # `Open` does not say what has happened to the rest, but the columns beside it may.
        if billed is not None:
            if to_receive is None and not _add_up(chooser, billed, remainder, qty):
                to_receive = None if "received" in chooser.named else remainder
        elif received is None or not _add_up(chooser, received, remainder, qty):
            to_bill = remainder
    if chooser.named.get("billed", 0) is None and "open" not in chooser.named:
        to_bill = None
    is_settled = "billed" in chooser.named or (billed, to_bill) != (None, None)
    sums = [] if is_settled else of_lines("billed_amount")
    return Progress(
        received,
        billed,
        to_receive if received is None else None,
        to_bill if billed is None else None,
        chooser.first("billed_amount", [c for c in sums if chooser.sheet.filled(c)]),
    )


def _is_answer(cell: str) -> bool:
    return is_a("yes", cell) or is_a("no", cell)


def _are_counts(cells: list[str]) -> bool:
    """`Received` may also head a date, a name or a sum of money."""
    cells = [cell for cell in cells[:SAMPLE] if not is_blank(cell)]
    counts = sum(
        not (figure.currency_mark or figure.percent) if figure else _is_answer(cell)
        for cell, figure in zip(cells, map(read_figure, cells), strict=True)
    )
    return 2 * counts >= len(cells) > 0


def _add_up(chooser: Chooser, done: int, remainder: int, qty: int) -> bool:
    """Whether the remainder is the quantity less what is done, on most rows where it matters."""
    agree = differ = 0
    for row in chooser.sheet.body[:SAMPLE]:
        part, rest, whole = (read_figure(row[column] or "0") for column in (done, remainder, qty))
        if part and rest and whole and not (part.is_zero and rest.values == whole.values):
            holds = any(max(w - part.value(m), 0) == rest.value(m) for m, w in whole.values.items())
            agree, differ = agree + holds, differ + (not holds)
    return agree >= differ
