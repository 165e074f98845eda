"""Puts an invoice's assessment into sentences, and lists the lines that differ."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from ..parser.messages import LONGEST_NAME
from ..parser.model import Box, Line, PageCite
from ..parser.money import ZERO, quantity_of, rounded, sum_of
from ..parser.outputs import outline
from ..parser.places import Places
from ..parser.wording import listed, named, plain_number, shorten
from .assessment import Assessment
from .billing import Billing, Fault
from .documents import Document
from .reasons import Reason

MOST_OF_ONE_CODE = 50
PRICE_DECIMALS = 6

_FIGURES = (
    *("billed_qty", "billed_price", "ordered_qty", "ordered_price"),
    *("left_qty", "received_qty"),
)


def reasons_of(assessment: Assessment, places: Places, is_duplicate: bool) -> list[Reason]:
    """A duplicate bills every item a second time, which need not be said of each."""
    reasons = [
        Reason(fault.code, _told(fault, _fault(each, fault, places)), fault.at_stake, *_place(each))
        for each in assessment.billings
        for fault in each.faults
        if fault.stands
    ]
    reasons += (
        replace(reason, message=_told(fault, reason.message), amount=fault.at_stake or None)
        for fault, reason in assessment.others.items()
        if fault.stands
    )
    if is_duplicate and (again := [each for each in reasons if each.code == "over_order"]):
        amount = sum((each.amount or ZERO for each in again), ZERO)
        reasons = [each for each in reasons if each.code != "over_order"]
        reasons.append(Reason("over_order", "It bills more than is left on the order.", amount))
    return _at_most(reasons) + list(_remarks(assessment))


def remarks_on_reading(document: Document) -> Iterator[Reason]:
    if document.invoice and document.invoice.read_from == "scan":
        message = "It was read from a scan. Check its number, item codes and IBAN by eye."
        yield Reason("from_scan", message)
    if document.invoice and document.number is None:
        message = "No number was found on it, so only the very same file would count as a repeat."
        yield Reason("no_number", message)


def differences_of(assessment: Assessment, unit: Decimal) -> Iterator[dict[str, Any]]:
    """The members of a document's `differences`."""
    for each in assessment.billings:
        codes = [x.code if x.stands else _excuse(x) for x in each.faults]
        if not (codes := codes + ["lower_price"] * each.is_cheaper):
            continue
        item, is_counted = each.item, bool(each.lines) and not each.is_by_total
        yield {
            "item": shorten(item.key, LONGEST_NAME),
            "description": shorten(item.description or "", LONGEST_NAME) if item.sku else None,
            "codes": list(dict.fromkeys(codes)),
            "billed_qty": _count(quantity_of(item.billed) if item.billed else None),
            "billed_price": _price(item.billed),
            "billed_total": rounded(sum_of(item.billed), unit),
            "ordered_qty": _count(quantity_of(item.ordered) if item.ordered else None),
            "ordered_price": _price(item.ordered),
            "left_qty": _count(each.left if is_counted else None),
            "received_qty": _count(each.received),
            "at_stake": rounded(sum((fault.at_stake for fault in each.faults), ZERO), unit),
            "cite": cite_of(*_place(each)),
            "order_rows": [str(line.cite) for line in item.ordered[:MOST_OF_ONE_CODE]],
        }
    for fault, reason in assessment.others.items():
        if fault.code == "unordered_charge" or (fault.stands and fault.amount):
            yield dict.fromkeys(_FIGURES) | {
                "item": reason.subject or fault.code.replace("_", " ").capitalize(),
                "description": None,
                "codes": [fault.code if fault.stands else "credited"],
                "billed_total": fault.amount if fault.code == "unordered_charge" else None,
                "at_stake": rounded(fault.at_stake, unit),
                "cite": cite_of(reason.cite, reason.box),
                "order_rows": [],
            }


def cite_of(cite: PageCite | None, box: Box | None) -> dict[str, Any] | None:
    return vars(cite) | outline(box) if cite else None


def _excuse(fault: Fault) -> str:
    return "within_tolerance" if fault.is_tolerated else "credited"


def _place(billing: Billing) -> tuple[PageCite | None, Box | None]:
    item = billing.item
    return (item.invoice_cite, item.billed[0].box) if item.billed else (None, None)


def _told(fault: Fault, message: str) -> str:
    if not fault.credited:
        return message
    return f"{message} A credit note covers {fault.credited:f} of the {fault.amount:f}."


def _fault(billing: Billing, fault: Fault, places: Places) -> str:
    item, total = billing.item, _money(sum_of(billing.item.billed), fault)
    if not item.billed:
        return f"The order takes off {fault.amount:f} for {named(item.key)}. The invoice does not."
    what = f"{named(item.key)} ({places.name(item.invoice_cite)})"
    if not item.ordered:
        hint = f" {item.hint}" if item.hint else ""
        return f"It bills {total} for {what}, which was not ordered.{hint}"
    if billing.is_by_total:
        return _fault_in_total(billing, fault, f"It bills {total} for {what}")
    if fault.code == "price_too_high":
        billed, agreed = (_price(lines) or ZERO for lines in (item.billed, item.ordered))
        if billed <= agreed:  # One of several prices is too high, which their mean hides.
            return f"It bills {what} at more than the order's price: {fault.amount:f} too much."
        return (
            f"It bills {what} at {billed:f}, and the order's price is {agreed:f}. That is "
            f"{fault.amount:f} too much."
        )
    bills = f"It bills {_count(quantity_of(item.billed))} of {what}"
    before = _count(billing.billed_before)
    if fault.code == "over_order":
        ordered = _count(quantity_of(item.ordered))
        if not before:
            return f"{bills}, but only {ordered} were ordered."
        return f"{bills}, but {before} of the {ordered} ordered were billed before."
    earlier = f", of which {before} were billed before" if before else ""
    if not billing.received:
        return f"{bills}, and none has been received."
    return f"{bills}, and only {_count(billing.received)} have been received{earlier}."


def _fault_in_total(billing: Billing, fault: Fault, bills: str) -> str:
    ordered = _money(sum_of(billing.item.ordered), fault)
    if fault.code == "price_too_high":
        return f"{bills}, and the order has {ordered}. That is {fault.amount:f} too much."
    if fault.code == "over_order":
        return (
            f"{bills}, but {billing.billed_before:f} of the {ordered} ordered were billed before."
        )
    return f"{bills}, and goods for {fault.amount:f} of that have not been received."


def _remarks(assessment: Assessment) -> Iterator[Reason]:
    billings = assessment.billings
    tolerated = {each: x for each in billings for x in each.faults if x.is_tolerated}
    if tolerated:
        excess = sum((fault.amount - fault.credited for fault in tolerated.values()), ZERO)
        items = listed(each.item.key for each in tolerated)
        message = f"It bills {excess:f} more than agreed for {items}, which is within tolerance."
        yield Reason("within_tolerance", message, None, *_place(next(iter(tolerated))))
    if cheaper := [each for each in billings if each.is_cheaper]:
        message = f"It bills {listed(each.item.key for each in cheaper)} below the order's price."
        yield Reason("lower_price", message, None, *_place(cheaper[0]))


def _at_most(reasons: list[Reason]) -> list[Reason]:
    """Of very many with one code, the last ones are told as one."""
    kept = []
    for code in dict.fromkeys(reason.code for reason in reasons):
        alike = [reason for reason in reasons if reason.code == code]
        kept += alike[:MOST_OF_ONE_CODE]
        if rest := alike[MOST_OF_ONE_CODE:]:
            amount = sum((reason.amount or ZERO for reason in rest), ZERO)
            kept.append(Reason(code, f"The same holds for {len(rest):,} more items.", amount))
    return kept


def _money(amount: Decimal, like: Fault) -> str:
    return f"{rounded(amount, like.amount):f}"


def _count(qty: Decimal | None) -> Decimal | None:
    return None if qty is None else Decimal(plain_number(round(qty, PRICE_DECIMALS)))


def _price(lines: list[Line]) -> Decimal | None:
    """What one unit costs after discounts. If it is the printed price, it is shown as printed."""
    if not (qty := quantity_of(lines)):
        return None
    mean, printed = sum_of(lines) / qty, lines[0].unit_price
    is_plain = rounded(qty * printed, sum_of(lines)) == sum_of(lines)
    price = printed if is_plain else Decimal(plain_number(round(mean, PRICE_DECIMALS)))
    return price + Decimal("0.00")
