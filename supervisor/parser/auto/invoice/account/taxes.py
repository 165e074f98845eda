"""Works out what an invoice leaves unsaid about its tax.

`Taxes` says which money each tax was reckoned on, so that the verifier can work it out again.
`taxes_of_the_lines` offers the tax that follows from the table, in case the totals do not print it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import chain

from ...bill import RatedTax
from ...bill.arithmetic import HUNDRED, ZERO, total_of
from ...bill.verifier import tax_leeway
from ...numbers import Mark
from ...words import box_of
from ..entries import Entry, TaxRow
from ..layout import Item, figure_in, net_by_rate
from ..vocabulary import meanings_of
from .course import Course, Move
from .meanings import UNUSUAL, Candidate, Meaning
from .needs import Need
from .sections import Known


class Taxes:
    def __init__(
        self, lines: Sequence[Item], candidates: Sequence[Candidate], known: Known
    ) -> None:
        self._lines, self._known = lines, known
        self._printed = [c.entry for c in candidates if not c.is_foreign]
        by_rate = net_by_rate(lines)
        self._by_line_rate = {rate: net for rate, net in by_rate.items() if rate is not None}
        self._all_have_rates = all(line.tax_rate is not None or not line.net for line in lines)

    def of(self, course: Course) -> list[RatedTax]:
        moves = [move for move in course.moves if move.role in ("tax", "included_tax")]
        rows = self._rows(moves)
        if moves and not rows:
            return self._from_the_lines(moves, course)
        by_name = defaultdict(list)
        for row in rows:
            by_name[_name(row.label)].append(row)
        rated = (self._with_bases(name, each, course) for name, each in by_name.items())
        return list(chain.from_iterable(rated))

    def hold(self, taxes: Sequence[RatedTax], course: Course) -> bool:
        return all(self._fits(tax.base, tax.rate, tax.amount, course) for tax in taxes)

    def _rows(self, moves: list[Move]) -> list[TaxRow]:
        """The rates of the taxes that count, or else those of figures that say the same again."""
        billed = total_of(move.amount for move in moves)
        own = [row for move in moves for row in _rows_of(move)]
        counted = {move.entry for move in moves}
        others = [e for e in self._printed if e.kind == "tax" and e not in counted]
        again = {(row.rate, abs(row.amount)): row for entry in others for row in entry.tax_rows}
        if total_of(row.amount for row in own) == billed and own:
            twins = ((row, again.get((row.rate, abs(row.amount)), row)) for row in own)
            return [replace(r, base=twin.base) if r.base is None else r for r, twin in twins]
        repeated = total_of(row.amount for row in again.values())
        if again and abs(repeated) == abs(billed):
            sign = 1 if repeated == billed else -1
            return [replace(row, amount=sign * row.amount) for row in again.values()]
        rates = {entry.value: entry for entry in others if entry.figure.percent}
        if len(rates) == 1 and len(moves) == 1 and billed and not own:
            [(rate, entry)] = rates.items()
            return [TaxRow(entry.label, rate, None, billed, moves[0].entry.row)]
        return own

    def _fits(self, base: Decimal, rate: Decimal, amount: Decimal, course: Course) -> bool:
        return abs(base * rate / HUNDRED - amount) <= self._leeway(base, rate, amount, course)

    def _leeway(self, base: Decimal, rate: Decimal, amount: Decimal, course: Course) -> Decimal:
        roundings = len(self._lines) + len(course.amounts("charge", "discount"))
        return tax_leeway(rate, base, amount, roundings)

    def _with_bases(self, name: str, rows: list[TaxRow], course: Course) -> Iterator[RatedTax]:
        unknown, used = [], ZERO
        for row in rows:
            base = self._printed_base(row, course)
            if base is None:
                unknown.append(row)
            else:
                used += base
                yield _rated(name, row, base)
        for row, base in zip(unknown, self._shares(unknown, used, course), strict=False):
            yield _rated(name, row, base)

    def _printed_base(self, row: TaxRow, course: Course) -> Decimal | None:
        if not row.amount:
            return ZERO
        if not row.rate:  # Then no base could give the amount.
            return row.base or course.opening
        inside = row.amount if course.amounts("included_tax") else ZERO
        if row.base is not None:
            base = row.base.copy_sign(row.amount)
            is_gross = inside and self._fits(base - inside, row.rate, row.amount, course)
            return base - inside if is_gross else base
        bases = [e for e in self._printed if e.kind == "total" and e.may_be_partial]
        fitting = [e for e in bases if self._fits(e.value, row.rate, row.amount, course)]
        named = [e for e in bases if e.rate == row.rate and "taxable" in e.tags and not inside]
        return next((entry.value for entry in fitting or named), None)

    def _shares(self, rows: list[TaxRow], used: Decimal, course: Course) -> list[Decimal]:
        """How the money that is left is split between rates. Empty if that cannot be told."""
        if not rows:
            return []
        implied = [row.amount * HUNDRED / row.rate for row in rows]
        pairs = list(zip(rows, implied, strict=True))
        reaches = [
            self._leeway(b, row.rate, row.amount, course) * HUNDRED / row.rate for row, b in pairs
        ]
        wanted, slack = total_of(implied) + used, total_of(reaches)
        wholes = _taxable_wholes(course, rows)
        whole = next((each for each in wholes if abs(each - wanted) <= slack), None)
        if rows[1:] and any(self._fits(wholes[0], r.rate, r.amount, course) for r in rows):
            whole = whole or wanted  # One is a tax on everything, so the others are on more.
        if whole is None and abs(wanted) < abs(wholes[0]):
            inside = total_of(course.amounts("included_tax"))
            is_taxable = self._known.is_taxable(abs(wanted + inside), slack, course)
            if is_taxable is None:
                return []
            whole = wanted if is_taxable else None
        if whole is None:
            whole = wholes[0] - self._by_line_rate.get(ZERO, ZERO)
        spread = (b + (whole - wanted) * r / slack for b, r in zip(implied, reaches, strict=True))
        return [base.quantize(rows[0].amount, ROUND_HALF_UP) for base in spread]

    def _from_the_lines(self, moves: list[Move], course: Course) -> list[RatedTax]:
        """A tax with no rate of its own, where each line has one."""
        billed, row = total_of(move.amount for move in moves), moves[0].entry.row
        if not self._all_have_rates or not billed:
            return []
        is_inside = moves[0].role == "included_tax"
        adjustments = total_of(course.amounts("charge", "discount"))
        whole = total_of(self._by_line_rate.values())
        scale = 1 + total_of(course.amounts("discount")) / whole if whole else 1
        charges, highest = total_of(course.amounts("charge")), max(self._by_line_rate)
        attempts = []
        for factor, extra in ((scale, charges), (scale, ZERO), (1, adjustments), (1, ZERO)):
            taxes, rest = [], billed
            for rate, net in sorted(self._by_line_rate.items()):
                money = net * factor + (extra if rate == highest else 0)
                share = money * rate / (HUNDRED + rate if is_inside else HUNDRED)
                amount = rest if rate == highest else share.quantize(billed, ROUND_HALF_UP)
                base = (money - amount if is_inside else money).quantize(billed, ROUND_HALF_UP)
                taxes.append(_rated("", TaxRow("", rate, base, amount, row), base))
                rest -= amount
            if self.hold(taxes, course):
                return taxes
            attempts.append(taxes)
        # Which rate a charge bears is not printed, but it is none above the highest.
        most = attempts[0][-1]
        is_too_high = abs(most.amount) > abs(most.base * most.rate / HUNDRED)
        is_sure = not adjustments or (is_too_high and bool(highest or not charges))
        return attempts[0] if is_sure else []


def _rated(name: str, row: TaxRow, base: Decimal) -> RatedTax:
    return RatedTax(name, row.rate, base, row.amount, row.row.cite, box_of(row.row.words))


def _rows_of(move: Move) -> list[TaxRow]:
    entry = move.entry
    if entry.figure.percent:
        return [TaxRow(entry.label, entry.value, None, move.amount, entry.row)]
    sign = 1 if move.amount == entry.value else -1
    return [replace(row, amount=sign * row.amount) for row in entry.tax_rows]


def _taxable_wholes(course: Course, rows: list[TaxRow]) -> list[Decimal]:
    """What a tax on the whole invoice may be reckoned on, the most usual first.

    A discount that is printed above the tax lowers its base. A charge may be free of tax.
    """
    cites = {row.row.cite for row in rows}
    taxes = [m for m in course.moves if m.role in ("tax", "included_tax")]
    first = next((move for move in taxes if move.entry.row.cite in cites), taxes[0])
    before = course.moves[: course.moves.index(first)]
    discounts = total_of(move.amount for move in before if move.role == "discount")
    charges = total_of(move.amount for move in before if move.role == "charge")
    inside = total_of(course.amounts("included_tax"))
    net, adjusted = course.opening - inside, total_of(course.amounts("charge", "discount"))
    return [
        *(net + discounts + charges, net + discounts, net + adjusted),
        course.balances[len(before)],
        *([net] if inside else []),
    ]


def _name(label: str) -> str:
    """The words that tell one tax from another: GST from PST, and state tax from city tax."""
    telling = (word for word, tags in meanings_of(label) if not tags or tags & {"tax", "of_tax"})
    return " ".join(word for word in telling if word != "%")


def taxes_of_the_lines(lines: Sequence[Item], mark: Mark) -> Iterator[Candidate]:
    """The tax that the table itself gives, for an invoice whose totals do not print it again."""
    if amounts := [amount for amount in dict.fromkeys(_amounts_of_line_tax(lines, mark)) if amount]:
        line = lines[-1]
        entry = Entry(line.row, line.figures["amount"], amounts[0], "", "tax", derived=True)
        meanings = tuple(Meaning("tax", amount, UNUSUAL) for amount in amounts)
        yield Candidate(entry, Need.NEVER, meanings, follows_lines=False)


def _amounts_of_line_tax(lines: Sequence[Item], mark: Mark) -> Iterator[Decimal]:
    """From a column of taxes, from one of amounts with tax, or from the lines' rates."""
    yield total_of(line.tax for line in lines)
    gross = [
        figure_in(line.row, column)
        for line in lines
        for column in line.layout.of_role("amount")[-1:]
        if "gross" in column.tags and column.left > line.layout.amount.left
    ]
    if len(gross) == len(lines) and all(gross):
        with_tax = total_of(each.value(mark) for each in gross if each)
        yield with_tax - total_of(line.net for line in lines)
    if any(line.tax_rate for line in lines):
        like = lines[0].amount + Decimal("0.00")
        for shares in (net_by_rate(lines).items(), ((line.tax_rate, line.net) for line in lines)):
            exact = ((rate or 0) * net / HUNDRED for rate, net in shares)
            yield total_of(tax.quantize(like, ROUND_HALF_UP) for tax in exact)
