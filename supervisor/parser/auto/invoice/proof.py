"""Proves a reading: every line holds, and the lines add up to the total that follows them.

It is the first total after the last line that must hold, so that a failing one cannot be passed
over for some later figure that happens to fit.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from ...model import PageCite
from .arithmetic import HUNDRED, half_unit, rounds_to
from .entries import Entry
from .layout import Item
from .sums import Adjustments, Sums, Way, total_of

# The totals after the proving one only have to show that nothing is billed that was not read.
# Their tax is rounded in many ways, cash is rounded to a whole unit, and a tax may go unprinted.
TAX_ROUNDINGS = 4
CASH_ROUNDING = Decimal(1)
HIGHEST_TAX = Decimal("0.3")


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
    adjustments: Adjustments = ()
    line_discounts_apart: bool = False  # They are in the total, and in none of the adjustments.
    tax_on_top: bool | None = None  # None: the totals do not tell.


def prove(lines: list[Item], entries: Sequence[Entry]) -> Proof:
    sums = Sums(lines, entries)
    proof = Proof(lines, [*_line_flaws(lines), *_unread_rows(sums), *_subtotal_flaws(sums)])
    match _first_total(sums, lines[-1]):
        case Flaw() as flaw:
            proof.flaws.append(flaw)
        case (at, way):
            proof.total = sums.after[at]
            _follow_to_the_end(proof, sums, at, way)
    return proof


def _line_flaws(lines: list[Item]) -> Iterator[Flaw]:
    is_credit_note = all(line.amount <= 0 for line in lines)
    for line in lines:
        if line.working is None or (line.working.negated and not is_credit_note):
            exact = (1 if line.qty is None else line.qty) * line.price
            shown = exact.quantize(line.amount)
            says = (
                f"{line.qty:f} x {line.price:f} is {shown if shown == exact else exact:f}"
                if line.qty is not None
                else f"the price is {line.price:f}"
            )
            aside = ", which is with the line's tax" if line.only_holds_with_tax else ""
            message = f"{says}, the invoice prints {line.amount:f}{aside}"
            yield Flaw("line_arithmetic", message, line.row.cite)


def _unread_rows(sums: Sums) -> Iterator[Flaw]:
    """If the total holds without them, what was read may be the rows that group them."""
    for entry in sums.among:
        is_an_item = entry.kind == "unknown" and entry.priced and entry.value
        if is_an_item and not sums.sums_its_neighbours(entry):
            message = f"no quantity and price in the row give its amount, {entry.value:f}"
            yield Flaw("line_arithmetic", message, entry.row.cite)


def _subtotal_flaws(sums: Sums) -> Iterator[Flaw]:
    repeated = {entry.value for entry in sums.after}  # Some print the totals on every page.
    for entry in sums.among:
        is_a_subtotal = entry.tags & {"total", "subtotal"} and "due" not in entry.tags
        is_a_sum = entry.kind == "carry" or (entry.kind == "total" and is_a_subtotal)
        is_otherwise = entry.may_be_partial or entry.value in repeated
        if is_a_sum and not is_otherwise and not sums.sums_its_neighbours(entry):
            yield _not_a_sum(entry)


def _first_total(sums: Sums, last_line: Item) -> tuple[int, Way] | Flaw:
    passed_over: list[Entry] = []
    for at, entry in enumerate(sums.after):
        unnamed = entry.kind == "unknown" and (entry.in_column or entry.tabular)
        if (entry.kind == "total" or unnamed) and not entry.derived and not entry.in_a_sentence:
            for way in sums.ways_to(at):
                sure = entry.names_a_total and not entry.may_be_partial
                if way.value == entry.value and (sure or all(map(way.uses, passed_over))):
                    return at, way
        if (sums.sums_its_neighbours(entry) and entry.kind != "total") or entry.derived:
            continue
        if entry.kind == "carry" and entry.in_column:
            return _not_a_sum(entry)
        if entry.kind == "total" and _ends_a_section(sums, entry):
            continue
        if entry.names_a_total and (not entry.may_be_partial or _is_the_only_base(sums, at)):
            return _mismatch(sums, at)
        is_money = not entry.figure.digits.isdigit()
        if (unnamed or entry.kind == "total") and is_money and not sums.is_tax(entry):
            passed_over.append(entry)
    message = f"the lines add up to {sums.of_lines:f}, and no total after them says so"
    return Flaw("total_missing", message, last_line.row.cite)


def _ends_a_section(sums: Sums, entry: Entry) -> bool:
    """With no section before it, it sums the last few lines only by chance."""
    is_of_all = entry.in_column and not any(map(sums.sums_its_neighbours, sums.among))
    if is_of_all and entry.value != sums.of_lines:
        return False
    return bool(entry.value) and sums.sums_its_neighbours(entry)


def _is_the_only_base(sums: Sums, at: int) -> bool:
    """A tax that is its rate of the whole invoice shows that its base is no mere part."""
    wholes = [way.value for way in sums.ways_to(at) if not way.tax]
    return not sums.after[at].tabular and any(
        rounds_to(whole * tax.rate / HUNDRED, tax.value)
        for tax in sums.after[at + 1 : at + 2]
        if tax.kind == "tax" and tax.rate
        for whole in wholes
    )


def _follow_to_the_end(proof: Proof, sums: Sums, proving: int, way: Way) -> None:
    """Learn from the later totals which charges are billed, and that nothing else is."""
    confirmed = [way]
    first_final = 1 if sums.after[proving].is_a_bare_subtotal else 0
    for at, entry in enumerate(sums.after[proving + 1 :], proving + 1):
        is_taxed = any(each.tax for each in confirmed[first_final:])
        if (entry.kind in ("paid", "earlier") and entry.value and len(confirmed) > 1) or (
            entry.kind == "unknown" and is_taxed and entry.in_column
        ):
            break
        if entry.derived or not (
            entry.names_a_total or (entry.kind == "unknown" and entry.in_column)
        ):
            continue
        if found := _closest(sums, at):
            confirmed.append(found)
        elif _must_hold(entry, sums.after[proving:at]):
            proof.flaws.append(_mismatch(sums, at))
            return
        elif entry.names_a_total and not entry.may_be_partial and not is_taxed:
            if flaw := _unexplained(sums, at):
                proof.flaws.append(flaw)
                return
            confirmed.append(_as_printed(sums, at))
    if len(confirmed) == 1 and not way.tax:
        confirmed.append(_as_printed(sums, len(sums.after)))
    fullest = max(reversed(confirmed), key=lambda each: len(each.adjustments))
    proof.adjustments = tuple(each for each in fullest.adjustments if each[0].kind != "rounding")
    proof.line_discounts_apart = fullest.with_line_discounts
    proof.flaws += _unused(proof, sums, proving, confirmed)
    if any(each.tax for each in confirmed):
        proof.tax_on_top = True
    elif _has_tax_inside(sums, proving):
        proof.tax_on_top = False


def _must_hold(total: Entry, since_the_proof: Sequence[Entry]) -> bool:
    """A table of taxes that holds does not overrule the invoice's own first total."""
    if not total.names_a_total or total.may_be_partial or total.by_rate:
        return False
    of_the_lines = "subtotal" in total.tags and not total.tags & {"gross", "with"}
    return all(
        entry.by_rate or entry.kind == "tax" or (entry.tabular and of_the_lines)
        for entry in since_the_proof
    )


def _closest(sums: Sums, at: int) -> Way | None:
    total = sums.after[at].value
    way = min(sums.ways_to(at), key=lambda way: abs(way.value - total))
    slack = TAX_ROUNDINGS * half_unit(total) if way.tax or way.with_line_discounts else 0
    return way if abs(way.value - total) <= slack else None


def _as_printed(sums: Sums, end: int) -> Way:
    """With no total to tell which are billed, every charge that is printed is reckoned with."""
    charges = [
        e for e in (*sums.inline, *sums.after[:end]) if e.kind == "charge" and e.figure.alone
    ]
    return Way(sums.of_lines, tuple((e, e.value) for e in charges if sums.adjusts(e)))


def _has_tax_inside(sums: Sums, proving: int) -> bool:
    later = sums.after[proving:]
    highest = max(abs(entry.value) for entry in later if entry.kind in ("total", "unknown"))
    untaxed = {abs(way.value) for way in sums.ways_to(len(sums.after) - 1) if not way.tax}
    return (
        highest in untaxed
        and any(e.kind == "tax" and e.value for e in sums.after)
        and any(e.tags & {"gross", "due"} for e in later)
    )


def _unexplained(sums: Sums, at: int) -> Flaw | None:
    """A later total may be lower for many reasons. A higher one bills what was not read."""
    total, before = sums.after[at], sums.after[:at]
    if "subtotal" in total.tags and total.in_column and not total.tags & {"gross", "with"}:
        return _mismatch(sums, at)
    most = max(abs(way.value) for way in sums.ways_to(at))
    most += total_of(abs(entry.value) for entry in before if entry.kind == "earlier")
    room = CASH_ROUNDING if sums.taxes(sums.after) else most * HIGHEST_TAX
    if abs(total.value) <= most + room:
        return None
    message = f"the lines, charges and taxes come to {most:f} at most, {_printed(total)}"
    return Flaw("total_mismatch", message, total.row.cite)


def _unused(proof: Proof, sums: Sums, proving: int, confirmed: list[Way]) -> Iterator[Flaw]:
    """A discount that no total takes off could hide a missing line of the same size."""
    lines = proof.lines
    slack = 2 * half_unit(lines[0].amount) * len(lines)
    in_the_lines = abs(total_of(line.amount - line.price * (line.qty or 1) for line in lines))
    proven = [way for way in confirmed if way.adjustments and way.value != sums.of_lines]
    for entry in sums.inline + ([] if proven else sums.after[:proving]):
        restates = abs(abs(entry.value) - in_the_lines) <= slack
        used = any(
            way.uses(entry) or any(e.sums_others for e, _ in way.adjustments) for way in proven
        )
        if sums.adjusts(entry) and entry.in_column and not restates and not used:
            message = f"{_named(entry)} of {entry.value:f} is in no total"
            yield Flaw("adjustment_unused", message, entry.row.cite)
            break
    as_an_entry = any(abs(size - sums.line_discounts) <= slack for _, size in proof.adjustments)
    if (
        sums.line_discounts
        and not as_an_entry
        and not any(w.with_line_discounts for w in confirmed)
    ):
        line = next(line for line in lines if line.pending)
        message = "the line's discount is neither in its amount nor in the total"
        yield Flaw("adjustment_unused", message, line.row.cite)


def _not_a_sum(entry: Entry) -> Flaw:
    message = f"the lines do not add up to {entry.value:f}, which is printed as {_named(entry)}"
    return Flaw("subtotal_mismatch", message, entry.row.cite)


def _mismatch(sums: Sums, at: int) -> Flaw:
    says = f"the lines add up to {sums.of_lines:f}"
    if used := sums.inline + list(filter(sums.adjusts, sums.after[:at])):
        says += (
            f" ({sums.of_lines + total_of(map(sums.signed, used)):f} with discounts and charges)"
        )
    return Flaw("total_mismatch", f"{says}, {_printed(sums.after[at])}", sums.after[at].row.cite)


def _printed(total: Entry) -> str:
    return f"the invoice prints {total.value:f} as {_named(total)}"


def _named(entry: Entry) -> str:
    return f'"{entry.label[:60].rstrip(": ")}"' if entry.label else "the total"
