"""The ways of reading and joining two sources. All that follows the join is shared."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from . import reconcile, strict
from .auto import header, pdf
from .auto import order as orders
from .auto.invoice import read_invoice
from .matching import match
from .messages import Request
from .model import Invoice, Order
from .reconcile import Reconciliation


@dataclass(frozen=True)
class Profile:
    read: Callable[[Request, bytes, bytes], tuple[Invoice, Order]]
    join: Callable[[Invoice, Order, dict[str, str]], Reconciliation]
    warm_ups: tuple[Callable[[], None], ...]
    versions: dict[str, str]
    max_keys: int
    previews: Callable[[bytes, Iterable[int], int], dict[str, bytes]] | None = None


def _read_auto(request: Request, invoice: bytes, order: bytes) -> tuple[Invoice, Order]:
    # No name holds on to the pages, as the order may need the memory that all their words take.
    billed = read_invoice(pdf.read_pages(invoice))
    named = billed.header.order_numbers or billed.header.possible_order_numbers
    ordered = orders.read_order(
        order,
        request.order_number,
        billed.text,
        invoice_orders=[number.value for number in named],
        columns=request.columns,
    )
    return billed, ordered


def _read_strict(request: Request, invoice: bytes, order: bytes) -> tuple[Invoice, Order]:
    return strict.read_invoice(invoice), strict.read_order(order)


PROFILES = {
    "auto": Profile(
        read=_read_auto,
        join=reconcile.reconcile,
        warm_ups=(pdf.warm_up, header.warm_up, orders.warm_up, reconcile.warm_up),
        versions=pdf.VERSIONS | orders.VERSIONS,
        max_keys=5000,
        previews=pdf.previews,
    ),
    "strict": Profile(
        read=_read_strict,
        join=lambda invoice, order, _: Reconciliation(match(invoice, order), (), {}),
        warm_ups=(strict.warm_up,),
        versions=strict.VERSIONS,
        max_keys=1000,
    ),
}
