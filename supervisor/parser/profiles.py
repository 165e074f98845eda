"""The ways of reading and joining two sources. All that follows the join is shared."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from . import strict
from .matching import match
from .messages import Request
from .model import Finding, Invoice, Order, Row


@dataclass(frozen=True)
class Reading:
    invoice: Invoice
    order: Order
    pages: tuple[int, ...] = ()  # Those that can be previewed.


@dataclass(frozen=True)
class Profile:
    read: Callable[[Request, bytes, bytes], Reading]
    join: Callable[[Invoice, Order], tuple[tuple[Row, ...], tuple[Finding, ...]]]
    warm_ups: tuple[Callable[[], None], ...]
    versions: dict[str, str]
    max_keys: int
    previews: Callable[[bytes, Iterable[int], int], dict[str, bytes]] | None = None


def _read_strict(request: Request, invoice: bytes, order: bytes) -> Reading:
    return Reading(strict.read_invoice(invoice), strict.read_order(order))


PROFILES = {
    "strict": Profile(
        read=_read_strict,
        join=lambda invoice, order: (match(invoice, order), ()),
        warm_ups=(strict.warm_up,),
        versions=strict.VERSIONS,
        max_keys=1000,
    ),
}
