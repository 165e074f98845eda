"""The ways of reading and joining two sources. All that follows the join is shared."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from . import reconcile, strict
from .auto import einvoice, forms, header, pdf
from .auto import order as orders
from .matching import match
from .messages import SHEETS, WORDS, Request
from .model import Invoice, Order
from .reconcile import Reconciliation
from .refusal import Refusal

# Gives `page-N.png` for these pages, within so many bytes.
Draw = Callable[[Iterable[int], int], dict[str, bytes]]


class Sources(NamedTuple):
    invoice: Invoice
    order: Order
    draw: Draw | None = None


@dataclass(frozen=True)
class Profile:
    # It gets the two sources, and whatever other tasks have made of them, by name.
    read: Callable[[Request, Mapping[str, bytes]], Sources]
    join: Callable[[Invoice, Order, dict[str, str]], Reconciliation]
    warm_ups: tuple[Callable[[], None], ...]
    versions: dict[str, str]
    max_keys: int


def _read_auto(request: Request, files: Mapping[str, bytes]) -> Sources:
    found = forms.invoices_in(files["invoice"], forms.Recognition(request.ocr, files.get(WORDS)))
    billed, printed_in = forms.choose(found, request.invoice_number, request.order_number)
    named = billed.header.order_numbers or billed.header.possible_order_numbers
    try:
        ordered = orders.read_order(
            files["order"],
            request.order_number,
            billed.text,
            invoice_orders=[number.value for number in named],
            columns=request.columns,
            sheets=files.get(SHEETS),
        )
    except Refusal as refusal:
        raise forms.offering(refusal, billed.available, billed.position) from None
    if WORDS in files and billed.page_sizes:
        return Sources(billed, ordered, partial(_straightened_pages, files))
    return Sources(billed, ordered, partial(pdf.previews, printed_in) if printed_in else None)


def _straightened_pages(
    files: Mapping[str, bytes], pages: Iterable[int], budget: int
) -> dict[str, bytes]:
    """Text recognition has drawn them already."""
    pictures = {}
    for name in (f"page-{number}.png" for number in pages):
        if name in files and (budget := budget - len(files[name])) >= 0:
            pictures[name] = files[name]
    return pictures


def _read_strict(request: Request, files: Mapping[str, bytes]) -> Sources:
    return Sources(strict.read_invoice(files["invoice"]), strict.read_order(files["order"]))


PROFILES = {
    "auto": Profile(
        read=_read_auto,
        join=reconcile.reconcile,
        warm_ups=(pdf.warm_up, header.warm_up, forms.warm_up, orders.warm_up, reconcile.warm_up),
        versions=pdf.VERSIONS | einvoice.VERSIONS | orders.VERSIONS,
        max_keys=5000,
    ),
    "strict": Profile(
        read=_read_strict,
        join=lambda invoice, order, _: Reconciliation(match(invoice, order), (), {}),
        warm_ups=(strict.warm_up,),
        versions=strict.VERSIONS,
        max_keys=1000,
    ),
}
