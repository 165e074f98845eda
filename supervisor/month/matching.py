"""Finds a document's orders, and joins its lines with theirs as a single comparison does."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal, DecimalException, localcontext

from ..parser.auto.order.mentions import Clues
from ..parser.auto.order.selection import NotChosen, named
from ..parser.model import ARITHMETIC, CENT, Invoice, Order, Outcome
from ..parser.money import listed_price
from ..parser.reconcile import Joined, join
from ..parser.reconcile.parties import check_order_number, is_named_in, name_key, searchable
from ..parser.wording import listed
from .aliases import with_suppliers_knowledge
from .documents import TOO_MANY_DIGITS, Document
from .open_orders import OpenOrder, OpenOrders
from .reasons import Reason, reason_of
from .suppliers import Suppliers

_DIGIT = re.compile(r"\d")
_NO_ORDER = Order(())


@dataclass
class Match:
    orders: list[OpenOrder] = field(default_factory=list)
    numbers: list[str] = field(default_factory=list)  # Of the orders, or else as they are printed.
    reasons: list[Reason] = field(default_factory=list)
    checks: dict[str, Outcome] = field(default_factory=dict)
    joined: Joined | None = None  # None if its lines cannot be held against an order.
    supplier: str | None = None  # The order's name for it, if that stands on the document.
    currency: str | None = None
    unit: Decimal = CENT  # The currency's smallest.


def order_numbers(document: Document, orders: OpenOrders) -> list[str]:
    """Those of the export's orders that the document is for, in the export's own order."""
    if len(orders.index.numbers) == 1:
        # As in a single comparison, it is for that order unless it names another.
        only = Order((), numbers=tuple(filter(None, orders.index.numbers)))
        names_another = check_order_number(_without_lines(document), only)
        return [] if names_another else list(orders.index.numbers)
    header = document.header
    printed = [each.value for each in header.order_numbers or header.possible_order_numbers]
    try:
        found = named(orders.index, Clues("", printed, document.rows))
    except NotChosen:
        found = {orders.number_for(each.value) or "" for each in header.order_numbers} - {""}
    return sorted(found, key=orders.places.__getitem__)


def match(
    document: Document,
    invoice: Invoice | None,
    numbers: list[str],
    orders: OpenOrders,
    suppliers: Suppliers,
) -> Match:
    """`invoice` is the document's own, or for a credit note the same with positive sums."""
    printed = [each.value for each in document.header.order_numbers]
    found = Match(numbers=[*filter(None, numbers)] or printed)
    if document.failure:
        found.reasons.append(document.failure)
        if document.failure.decision == "check":
            return found
    if problem := _problem_with(document, numbers, orders):
        found.reasons.append(problem)
    else:
        found.orders = [orders.by_number[number] for number in numbers]
    order = _as_one(found.orders) if found.orders else _NO_ORDER
    supplier = _supplier_of(document, order, suppliers)
    # Without its lines, a document can still be checked for its sender and its order.
    billed = invoice or _without_lines(document)
    billed, compared = with_suppliers_knowledge(billed, order, suppliers, document.rows)
    try:
        with localcontext(ARITHMETIC):
            joined = join(billed, compared, {})
    except DecimalException:
        found.reasons.append(Reason("unreadable", TOO_MANY_DIGITS))
        return found
    findings = [each for each in joined.findings if found.orders or each.code != "unordered_charge"]
    found.reasons += map(reason_of, findings)
    found.checks, found.unit, found.supplier = joined.checks, joined.smallest_unit, supplier
    is_comparable = found.orders and not any(each.incomparable for each in findings)
    found.joined = joined if invoice and invoice.lines and is_comparable else None
    is_the_orders = invoice and found.orders and found.checks["currency"] != "failed"
    found.currency = billed.currency or (order.currency if is_the_orders else None)
    if found.joined:
        found.reasons += _unknown_orders(document, found.joined, numbers, orders)
        found.reasons += _unclear_basis(document, found.joined, order)
    return found


def _without_lines(document: Document) -> Invoice:
    return Invoice((), text=document.rows, header=document.header)


def _problem_with(document: Document, numbers: list[str], orders: OpenOrders) -> Reason | None:
    printed = document.header.order_numbers
    place = (printed[0].cite, printed[0].box) if printed else (None, None)
    if not numbers:
        message = "It names none of the export's orders. Ask the supplier for your order number."
        if printed:
            message = (
                f"It is for order {listed(each.value for each in printed)}, which is not in the "
                "export. That order may be closed, or the number may be wrong."
            )
        return Reason("no_order", message, None, *place)
    for number in numbers:
        if refusal := orders.faulty.get(number):
            code = "no_order" if refusal.reason == "cancelled_order" else "order_unreadable"
            return Reason(code, refusal.refused.message, None, *place)
    each_order = [orders.by_number[number].order for number in numbers]
    if len({(x.currency or x.currency_mark, x.tax_basis) for x in each_order}) > 1:
        message = f"Its orders {listed(numbers)} differ in their currency or their basis of tax."
        return Reason("currency_conflict", message, None, *place)
    return None


def _as_one(orders: list[OpenOrder]) -> Order:
    each_order = [each.order for each in orders]
    return replace(
        each_order[0],
        lines=tuple(line for order in each_order for line in order.lines),
        numbers=tuple(number for order in each_order for number in order.numbers),
        suppliers=tuple(dict.fromkeys(name for order in each_order for name in order.suppliers)),
    )


def _supplier_of(document: Document, order: Order, suppliers: Suppliers) -> str | None:
    text = searchable(document.rows)
    for name in filter(name_key, order.suppliers):
        known = suppliers.find(name)
        if any(is_named_in(each, text) for each in (name, *(known.names if known else ()))):
            return name
    return None


def _unknown_orders(
    document: Document, joined: Joined, numbers: list[str], orders: OpenOrders
) -> list[Reason]:
    """Some of its lines may be for a further order, which the export lacks."""
    absent = [x for x in document.header.order_numbers if orders.number_for(x.value) is None]
    if all(item.ordered for item in joined.items):
        # Then it may be a misreading, unless it is numbered as the export's orders are.
        shapes = {_DIGIT.sub("0", number) for number in numbers}
        absent = [each for each in absent if _DIGIT.sub("0", each.value) in shapes]
    if not absent:
        return []
    message = (
        f"It also names order {listed(each.value for each in absent)}, which is not in the export. "
        "Check which of its lines are for that order."
    )
    return [Reason("unknown_order", message, None, absent[0].cite, absent[0].box)]


def _unclear_basis(document: Document, joined: Joined, order: Order) -> list[Reason]:
    """A price that is too high by just its tax is no ground for a dispute, nor for paying."""
    if joined.tax_basis != "gross" or order.tax_basis or (share := document.share_before_tax) == 1:
        return []
    paired = (item for item in joined.items if item.billed and item.ordered)
    prices = ((listed_price(item.billed[0]), listed_price(item.ordered[0])) for item in paired)
    if not any(
        0 < billed - agreed > 10 * abs(billed * share - agreed) for billed, agreed in prices
    ):
        return []
    message = (
        "Its prices include tax, and without that tax they are about the order's. The export does "
        "not say whether its prices include tax. Check the prices by hand."
    )
    return [Reason("tax_basis_conflict", message)]
