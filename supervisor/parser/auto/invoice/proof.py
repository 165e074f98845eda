"""Proves a reading: every line holds, and the lines add up to the total that follows them.

It is the first total after the last line that must hold, so that a failing one cannot be passed
over for some later figure that happens to fit. Discounts and charges are used all or not at all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import accumulate

from ...model import PageCite
from ..currencies import denoted_by
from .arithmetic import HUNDRED, half_unit
from .entries import Entry, kind_of
from .items import Item
from .rows import Row

ZERO = Decimal(0)
# The totals after the proving one only have to show that nothing more is billed than was read.
# Tax on them is rounded in many ways, and cash totals are rounded to a whole unit.
LATER_TOTAL_SLACK = Decimal(1)
MAX_ENTRIES = 60


@dataclass(frozen=True)
class Flaw:
    code: str
    message: str
    cite: PageCite


@dataclass
class Proof:
    lines: list[Item]
    flaws: list[Flaw] = field(default_factory=list)
    total: Entry | None = None
    adjustments: list[tuple[Entry, Decimal]] = field(default_factory=list)
    tax_on_top: bool | None = None  # None: the totals do not tell.


def place(row: Row) -> tuple[int, int]:
    return row.cite.page, row.cite.ordinal


def prove(lines: list[Item], entries: list[Entry]) -> Proof:
    proof = Proof(lines, list(_line_flaws(lines)))
    sums = _Sums(lines, entries)
    proof.flaws += sums.flaws_among_the_lines()
    sums.prove_total(proof)
    return proof


def _line_flaws(lines: list[Item]) -> Iterator[Flaw]:
    is_credit_note = all(line.amount <= 0 for line in lines)
    for line in lines:
        if line.working is None or (line.working.negated and not is_credit_note):
            if line.qty is None:
                says = f"no quantity can be read for the price {line.price:f}"
            else:
                exact = line.qty * line.price
                shown = exact.quantize(line.amount)
                says = f"{line.qty:f} x {line.price:f} is {shown if shown == exact else exact:f}"
            message = f"{says}, the invoice prints {line.amount:f}"
            yield Flaw("line_arithmetic", message, line.row.cite)


@dataclass(frozen=True)
class _Way:
    """One way of getting from the lines to a total."""

    value: Decimal
    used: tuple[Entry, ...]
    tax: Decimal


class _Sums:
    def __init__(self, lines: list[Item], entries: list[Entry]) -> None:
        self.lines = lines
        self.sum = sum((line.amount for line in lines), ZERO)
        self.pending = sum((line.pending for line in lines), ZERO)
        currency = denoted_by(lines[0].figures["amount"].currency or "")
        first, last = place(lines[0].row), place(lines[-1].row)
        ours = [
            entry
            for entry in entries
            if place(entry.row) > first
            and not (
                currency
                and entry.figure.currency
                and currency.isdisjoint(denoted_by(entry.figure.currency))
            )
        ]
        self.among = [entry for entry in ours if place(entry.row) < last and entry.in_column]
        self.after = [entry for entry in ours if place(entry.row) > last][:MAX_ENTRIES]
        self.inline = [entry for entry in self.among if self._adjusts(entry)]
        self.runs = self._running_sums()

    def _adjusts(self, entry: Entry) -> bool:
        unnamed_discount = (
            entry.kind == "unknown" and entry.in_column and entry.value * self.sum < 0
        )
        return bool(entry.value) and (entry.kind in ("discount", "charge") or unnamed_discount)

    def signed(self, entry: Entry) -> Decimal:
        """A discount is often printed without its sign. It shrinks a credit as it does a debt."""
        if entry.kind == "discount" and "charge" not in entry.tags:
            return abs(entry.value) if self.sum < 0 else -abs(entry.value)
        return entry.value

    def _running_sums(self) -> list[tuple[list[tuple[int, int]], list[Decimal]]]:
        plain = [(place(line.row), line.amount) for line in self.lines]
        adjusted = sorted(plain + [(place(e.row), self.signed(e)) for e in self.inline])
        return [
            ([at for at, _ in run], [ZERO, *accumulate(value for _, value in run)])
            for run in (plain, adjusted)
        ]

    def _is_sum_of_neighbours(self, entry: Entry) -> bool:
        """Of the lines just above it, as a subtotal is, or just below, as a section's title."""
        from bisect import bisect

        for places, sums in self.runs:
            here = sums[bisect(places, place(entry.row))]
            if here - entry.value in self._known(sums) or here + entry.value in self._known(sums):
                return True
        return False

    def _known(self, sums: list[Decimal]) -> set[Decimal]:
        cache = self.__dict__.setdefault("_sets", {})
        return (
            cache.setdefault(id(sums), None)
            or cache.__setitem__(id(sums), set(sums))
            or cache[id(sums)]
        )

    def flaws_among_the_lines(self) -> Iterator[Flaw]:
        repeated = {entry.value for entry in self.after}  # Some print the totals on every page.
        for entry in self.among:
            is_a_sum = entry.kind == "carry" or (
                entry.kind == "total" and entry.tags & {"total", "subtotal"}
            )
            with_tax = entry.tags & {"gross", "due"} or entry.may_be_partial
            if (
                is_a_sum
                and not with_tax
                and entry.value not in repeated
                and not self._is_sum_of_neighbours(entry)
            ):
                yield self._not_a_sum(entry)

    def _not_a_sum(self, entry: Entry) -> Flaw:
        message = f"{_named(entry)} is printed as {entry.value:f}, which the lines above it do not add up to"
        return Flaw("subtotal_mismatch", message, entry.row.cite)

    def prove_total(self, proof: Proof) -> None:
        passed_over: list[Entry] = []
        for at, entry in enumerate(self.after):
            could_be = entry.kind == "total" or (entry.kind == "unknown" and entry.in_column)
            ways = self._ways_to(at) if could_be and not entry.derived else []
            way = next((way for way in ways if way.value == entry.value), None)
            unsure = entry.kind == "unknown" or entry.may_be_partial
            if way and not (unsure and any(each not in way.used for each in passed_over)):
                proof.total = entry
                return self._follow_to_the_end(proof, at, way)
            if entry.kind == "carry" and entry.in_column and not self._is_sum_of_neighbours(entry):
                return proof.flaws.append(self._not_a_sum(entry))
            if not could_be or entry.may_be_partial or self._is_sum_of_neighbours(entry):
                continue
            if entry.kind == "total" and (
                entry.in_column or entry.tags & {"total", "subtotal", "due", "net"}
            ):
                return proof.flaws.append(self._mismatch(entry, at))
            if (
                entry.kind == "unknown"
                and not entry.figure.digits.isdigit()
                and not self._is_tax(entry)
            ):
                passed_over.append(entry)
        message = f"the lines add up to {self.sum:f}, and no total after them says so"
        proof.flaws.append(Flaw("total_missing", message, self.lines[-1].row.cite))
        return None

    def _mismatch(self, total: Entry, at: int) -> Flaw:
        used = [*self.inline, *filter(self._adjusts, self.after[:at])]
        says = f"the lines add up to {self.sum:f}"
        if used:
            says += f" ({self.sum + sum(map(self.signed, used)):f} with discounts and charges)"
        return Flaw(
            "total_mismatch",
            f"{says}, the invoice prints {total.value:f} as {_named(total)}",
            total.row.cite,
        )

    def _is_tax(self, entry: Entry) -> bool:
        if entry.kind != "unknown" or entry.rate is None:
            return entry.kind == "tax"
        return entry.value * self.sum > 0

    def _adjustment_sets(self, entries: Sequence[Entry]) -> list[tuple[Entry, ...]]:
        """All of them; or, where some only sum up or restate the others, either kind alone."""
        named = [entry for entry in entries if self._adjusts(entry)]
        unnamed = [
            entry
            for entry in entries
            if entry.kind == "rounding"
            or (
                entry.kind == "unknown"
                and entry.in_column
                and entry.beside_numbers
                and not self._is_tax(entry)
                and not self._adjusts(entry)
                and not entry.figure.digits.isdigit()
            )
        ]
        kinds = [
            named,
            [entry for entry in named if not entry.sums_others],
            [entry for entry in named if entry.sums_others],
            [entry for entry in named if entry.in_column],
            [entry for entry in named if entry.in_column and not entry.sums_others],
        ]
        sets = [tuple(kind + extra) for extra in ([], unnamed) for kind in kinds]
        return list(dict.fromkeys(sets))

    def _taxes(self, base: Decimal) -> list[Decimal]:
        printed = [entry for entry in self.after if self._is_tax(entry)]
        single = [entry.value for entry in printed if not entry.sums_others]
        options = [
            sum(single, ZERO),
            sum(set(single), ZERO),
            *(entry.value for entry in printed if entry.sums_others),
        ]
        options += [
            sum((e.value for e in printed if e.rate is not None), ZERO),
            sum((line.tax for line in self.lines), ZERO),
        ]
        return [tax for tax in dict.fromkeys(options) if tax]

    def _ways_to(self, at: int) -> list[_Way]:
        """Simplest first. Discounts and charges may be printed after the total that has them."""
        before, everything = (
            [*self.inline, *self.after[:at]],
            [*self.inline, *self.after[:at], *self.after[at + 1 :]],
        )
        sets = [(), *self._adjustment_sets(before), *self._adjustment_sets(everything)]
        starts = dict.fromkeys([self.sum + self.pending, self.sum])
        untaxed = [
            _Way(start + sum(map(self.signed, used)), used, ZERO)
            for start in starts
            for used in dict.fromkeys(sets)
        ]
        return untaxed + [
            _Way(way.value + tax, way.used, tax)
            for way in untaxed
            for tax in self._taxes(way.value)
        ]

    def _follow_to_the_end(self, proof: Proof, proving: int, way: _Way) -> None:
        """Learn from the later totals which charges are billed, and that nothing else is."""
        best, confirmed = way, [way]
        for at in range(proving + 1, len(self.after)):
            entry = self.after[at]
            if entry.kind in ("paid", "earlier") and (best.tax or len(confirmed) > 1):
                break
            if entry.kind != "total" or entry.derived:
                continue
            ways = self._ways_to(at)
            close = [
                w
                for w in ways
                if abs(w.value - entry.value)
                <= 4 * half_unit(entry.value) * (bool(w.tax) or bool(self.pending))
            ]
            if close:
                confirmed.append(found := min(close, key=lambda w: abs(w.value - entry.value)))
                best = (
                    found
                    if (len(found.used), bool(found.tax)) >= (len(best.used), bool(best.tax))
                    or (found.tax and found.used)
                    else best
                )
            elif entry.may_be_partial or best.tax:
                continue
            elif flaw := self._unexplained(entry, at, ways):
                return proof.flaws.append(flaw)
            else:  # Not proved to the cent, so every charge that is printed must be reckoned with.
                named = self._adjustment_sets([*self.inline, *self.after[:at]])[0]
                best = _Way(entry.value, named, ZERO) if len(named) > len(best.used) else best
        if len(confirmed) == 1 and not any(e.kind == "total" for e in self.after[proving + 1 :]):
            trailing = [
                e
                for e in self.after[proving + 1 :]
                if e.kind == "charge" and e.in_column and e.value
            ]
            best = _Way(
                best.value, (*best.used, *(e for e in trailing if e not in best.used)), best.tax
            )
        proof.adjustments = [(e, self.signed(e)) for e in best.used if e.kind != "rounding"]
        if any(w.tax for w in confirmed):
            proof.tax_on_top = True
        elif (
            self._taxes(ZERO)
            and any(e.kind == "tax" and e.value for e in self.after)
            and (len(confirmed) > 1 or any("gross" in e.tags for e in self.after))
        ):
            proof.tax_on_top = False
        proof.flaws += self._unused(proof, proving, best, confirmed)
        return None

    def _unexplained(self, total: Entry, at: int, ways: list[_Way]) -> Flaw | None:
        """A later total may be lower for many reasons. A higher one bills what was not read."""
        if "subtotal" in total.tags and total.in_column and not total.tags & {"gross", "with"}:
            return self._mismatch(total, at)
        between = [
            e
            for e in self.after[:at]
            if e.kind in ("unknown", "earlier", "tax") and e.value != self.sum
        ]
        most = max(abs(way.value) for way in ways) + sum(
            abs(e.value) for e in between if not self._is_tax(e)
        )
        tax_is_unprinted = not self._taxes(ZERO) and ("gross" in total.tags or self.rates_printed)
        if abs(total.value) <= most + LATER_TOTAL_SLACK or (
            tax_is_unprinted and abs(total.value) <= most * Decimal("1.3")
        ):
            return None
        message = f"the lines, charges and taxes come to {most:f} at most, the invoice prints {total.value:f} as {_named(total)}"
        return Flaw("total_mismatch", message, total.row.cite)

    rates_printed = True

    def _unused(
        self, proof: Proof, proving: int, best: _Way, confirmed: list[_Way]
    ) -> Iterator[Flaw]:
        """A discount that no total takes off could hide a missing line of the same size."""
        taken = abs(sum((line.amount - line.price * (line.qty or 1) for line in self.lines), ZERO))
        if not best.used:
            for entry in (*self.inline, *self.after[:proving]):
                restates = abs(abs(entry.value) - taken) <= half_unit(entry.value) * 2 * len(
                    self.lines
                )
                if self._adjusts(entry) and entry.in_column and not restates:
                    yield Flaw(
                        "adjustment_unused",
                        f"{_named(entry)} of {entry.value:f} is in no total",
                        entry.row.cite,
                    )
                    return
        if self.pending:
            slack = half_unit(self.lines[0].amount) * 2 * len(self.lines)
            net_of_it = any(
                abs(w.value - w.tax - sum(map(self.signed, w.used)) - self.sum - self.pending)
                <= slack
                for w in confirmed
            )
            as_an_entry = any(abs(self.signed(e) - self.pending) <= slack for e in best.used)
            if not (net_of_it or as_an_entry):
                line = next(line for line in self.lines if line.pending)
                yield Flaw(
                    "adjustment_unused",
                    "the line's discount is neither in its amount nor in the total",
                    line.row.cite,
                )


def _named(entry: Entry) -> str:
    return f'"{entry.label[:60].rstrip(": ")}"' if entry.label else "the total"
