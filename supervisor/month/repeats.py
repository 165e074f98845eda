"""Finds documents that have come before: in this run, or in the register."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from decimal import Decimal

from ..parser.auto.order.vocabulary import phrase_of
from ..parser.reconcile.parties import is_named_in, searchable
from ..parser.wording import named
from .entries import Entry
from .history import Registered
from .reasons import Reason
from .suppliers import Suppliers, is_part_of_either

NumberKey = tuple[str, ...]

_GROUP = re.compile(r"\d+|[^\W\d_]+")


def number_key(number: str | None) -> NumberKey:
    """Equal for `A-0017`, `a 17` and `A17`."""
    return tuple(group.lstrip("0") or "0" for group in _GROUP.findall(phrase_of(number or "")))


def _keys(is_credit: bool, number: str | None, due: Decimal | None) -> list[object]:
    """With an equal sum, the digits alone are enough: `RE-2026-0101` is then `20260101`."""
    groups, digits = number_key(number), "".join(filter(str.isdigit, number or "")).lstrip("0")
    by_digits = [(is_credit, digits, due)] if digits and due else []
    return [(is_credit, groups), *by_digits] if groups else []


def is_from(entry: Entry, supplier: str | None, suppliers: Suppliers) -> bool:
    if not supplier:
        return False
    if suppliers.key(supplier) in entry.supplier_keys:
        return True
    # Unless an order vouches for the name that was read, another name on the page may be right.
    return not entry.match.supplier and is_named_in(supplier, searchable(entry.document.rows))


class Repeats:
    def __init__(self, registered: list[Registered], suppliers: Suppliers) -> None:
        self._suppliers = suppliers
        self._registered: dict[object, list[Registered]] = defaultdict(list)
        self._earlier: dict[object, list[Entry]] = defaultdict(list)
        for each in registered:
            is_credit = each.rows[0].is_credit
            for key in (each["fingerprint"], *_keys(is_credit, each["number"], each.amount_due)):
                self._registered[key].append(each)
            if not is_credit:
                self._registered[each.amount_due].append(each)

    def duplicates(self, entry: Entry) -> Iterator[Reason]:
        """Each entry is asked about once, in its turn."""
        number = entry.document.header.number
        keys = _keys(entry.document.is_credit, entry.document.number, entry.document.amount_due)
        place = (number.cite, number.box) if number else (None, None)
        numbered = (x for key in keys for x in self._earlier[key] if self._is_same(entry, x))
        same_file = self._earlier[entry.fingerprint] if entry.document.invoice else []
        if earlier := next(iter(same_file), None) or next(numbered, None):
            yield Reason("duplicate", _repeated(entry, earlier), None, *place)
        in_register = self._registered[entry.fingerprint] if entry.fingerprint else []
        by_number = [x for key in keys for x in self._registered[key] if self._was(entry, x)]
        for each in (in_register or by_number)[:1]:
            dated = f", dated {each['date']}" if each["date"] else ""
            message = f"The register already has {_name(each['number'])} of this supplier{dated}."
            yield Reason("in_register", message, None, *place)
        self._earlier[entry.fingerprint].append(entry)
        if entry.document.type != "other":  # A reminder must not keep its invoice from payment.
            for key in keys:
                self._earlier[key].append(entry)

    def twins(self, invoices: Collection[Entry]) -> Iterator[tuple[Entry, Reason]]:
        """Invoices that differ from another in nothing but their number."""
        alike: dict[object, list[Entry]] = defaultdict(list)
        for entry in invoices:
            if entry.date and entry.document.amount_due and entry.match.orders:
                alike[entry.date, entry.document.amount_due, *entry.match.numbers].append(entry)
        for entries in alike.values():
            for entry in entries:
                others = (x for x in entries if x is not entry and self._is_same(entry, x))
                other = next(others, None)
                twin = (
                    f"{_name(other.document.number)} in {named(other.label, 200)}" if other else ""
                )
                if twin := twin or self._twin_in_register(entry):
                    message = (
                        f"It has the same supplier, date, amount and order as {twin}. Check that "
                        "they are for two deliveries."
                    )
                    yield entry, Reason("twin", message)

    def _twin_in_register(self, entry: Entry) -> str:
        assert entry.date
        day = sorted(part % 100 for part in entry.date.timetuple()[:3])
        for each in self._registered.get(entry.document.amount_due, ()):
            is_alike = each.day == day and each.orders == set(entry.match.numbers)
            if is_alike and self._was(entry, each):
                return f"{_name(each['number'])} in the register"
        return ""

    def _is_same(self, entry: Entry, other: Entry) -> bool:
        """Whether they are from one supplier. If that cannot be read, the order or sum tells."""
        if entry.supplier and other.supplier:
            either = ((entry, other.supplier), (other, entry.supplier))
            return any(is_from(one, name, self._suppliers) for one, name in either)
        is_equal = entry.document.amount_due == other.document.amount_due is not None
        return is_equal or bool({*entry.match.numbers} & {*other.match.numbers})

    def _was(self, entry: Entry, registered: Registered) -> bool:
        if is_from(entry, registered["supplier"], self._suppliers):
            return True
        if entry.supplier and is_part_of_either(entry.supplier, registered["supplier"]):
            return True  # The register may have been typed by hand.
        # A supplier's name may have changed in the export, but not its invoice's sum and order.
        same_order = bool(registered.orders & {*entry.match.numbers})
        is_equal = entry.document.amount_due == registered.amount_due is not None
        if entry.supplier and registered["supplier"]:
            return same_order and is_equal
        return same_order or is_equal


def _name(number: str | None) -> str:
    return named(number) if number else "a document with no number"


def _repeated(entry: Entry, earlier: Entry) -> str:
    where = named(earlier.label, 200)
    if entry.fingerprint == earlier.fingerprint:
        return f"It is the same file as {where}."
    due = earlier.document.amount_due
    other = f" That one is for {due:f}." if due not in (None, entry.document.amount_due) else ""
    return f"{_name(entry.document.number)} of this supplier came earlier, in {where}.{other}"
