"""What a run says about itself as a whole, above all what it could not check."""

from collections.abc import Iterator

from ..parser.auto.order.sheet import Row
from ..parser.result import Json
from ..parser.wording import listed, named
from .deciding import Month
from .entries import Entry


def run_notes(month: Month, stray_receipts: list[Row]) -> list[Json]:
    return [{"code": code, "message": message} for code, message in _notes(month, stray_receipts)]


def _notes(month: Month, stray_receipts: list[Row]) -> Iterator[tuple[str, str]]:
    orders = month.orders
    if all(item.received is None for item in orders.items()):
        yield (
            "delivery_not_checked",
            "Delivery was not checked. The export has no column of received quantities, and no "
            "receipts were given.",
        )
    if not month.register.was_given:
        billed = "" if orders.shows_billed else ", and the export shows no billed quantities"
        yield (
            "no_register",
            f"No register was given{billed}. An invoice that was paid in an earlier month is not "
            "known as a duplicate.",
        )
    if stray_receipts:
        places = listed((row.place for row in stray_receipts), str)
        yield (
            "receipts_not_matched",
            f"These receipts fit no item or unit of their order and were left out: {places}.",
        )
    if faulty := [x for x, refusal in orders.faulty.items() if refusal.reason != "cancelled_order"]:
        yield (
            "orders_not_read",
            f"These orders could not be read: {listed(faulty)}. "
            f"{orders.faulty[faulty[0]].refused.message}",
        )
    if unused := month.suppliers.unused_headings:
        yield "columns_not_used", f"These columns of the suppliers were not used: {listed(unused)}."
    if wrong := [each for each in month.entries if each.has_invalid_iban]:
        yield (
            "invalid_iban",
            f"The IBAN has wrong check digits in {_files(wrong)}, and was left out. Pay into the "
            "account that you have on record.",
        )
    if unread := [each for each in month.entries if each.document.amount_due is None]:
        yield "no_amount", f"No amount due is known for {_files(unread)}. It is in no total."


def _files(entries: list[Entry]) -> str:
    if len(entries) > 3:
        return f"{len(entries):,} documents"
    return " and ".join(named(entry.label, 200) for entry in entries)
