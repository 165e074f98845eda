"""Which invoice each credit note is netted against, and what that does to the payment."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..parser.money import ZERO
from ..parser.wording import listed, named
from .assessment import Assessment, Credit
from .credits import Invoices, credit_of, deduct
from .entries import Entry
from .history import Registered, rows_for
from .open_orders import OpenOrders
from .reasons import Reason
from .register import Register
from .repeats import is_from
from .suppliers import Suppliers


@dataclass(eq=False)
class Offer:
    """A credit note that an invoice may be netted against. It is of this run, or was waiting."""

    credit: Credit
    source: Entry | Registered
    is_taken: bool = False


@dataclass(frozen=True)
class Named:
    """The invoices that a credit note names: those of this run, and those passed before."""

    now: list[Entry]
    passed: list[Registered]

    def order_numbers(self, orders: OpenOrders) -> list[str]:
        numbers = [order.number for invoice in self.now for order in invoice.match.orders]
        numbers += [orders.number_for(x) or "" for each in self.passed for x in sorted(each.orders)]
        return [number for number in dict.fromkeys(numbers) if number in orders.by_number]


class Netting:
    def __init__(
        self,
        invoices: list[Entry],
        registered: list[Registered],
        register: Register,
        orders: OpenOrders,
        suppliers: Suppliers,
    ) -> None:
        self._register, self._suppliers = register, suppliers
        self._of_run = Invoices((entry.document.number, entry) for entry in invoices)
        passed = (each for each in registered if not each.rows[0].is_credit)
        self._of_register = Invoices((each["number"], each) for each in passed)
        self._for_invoice: dict[Entry, list[Offer]] = defaultdict(list)
        self._for_order: dict[str, list[Offer]] = defaultdict(list)
        self._for_any: list[Offer] = []  # Those of `_for_order`, each once and in its turn.
        by_fingerprint = {entry.fingerprint: [entry] for entry in invoices}
        for each in (each for each in registered if each["status"] == "waiting"):
            meant = by_fingerprint.get(each["corrects"]) or self._of_run.numbered(each["corrects"])
            for entry in [x for x in meant if self._is_from(x, each["supplier"])][:1]:
                self._for_invoice[entry].append(Offer(each.as_credit(orders), each))

    def named_by(self, note: Entry) -> Named:
        now, passed = (
            self._of_run.named_by(note.document),
            self._of_register.named_by(note.document),
        )
        return Named(
            [each for each in now if self._is_from(note, each.supplier)],
            [each for each in passed if self._is_from(note, each["supplier"])],
        )

    def offer(self, note: Entry, meant: Named) -> None:
        """To its one invoice, or else to every invoice of its orders."""
        offer = Offer(credit_of(note), note)
        if len(meant.now) == 1 and meant.now[0].match.currency == note.match.currency:
            self._for_invoice[meant.now[0]].append(offer)
        elif meant.passed and not meant.now:
            self._deduct(note, offer.credit, meant.passed[0]["number"])
        else:
            self._for_any.append(offer)
            for order in note.match.orders:
                self._for_order[order.number].append(offer)

    def is_cancelled(self, invoice: Entry) -> bool:
        credited = sum((x.credit.amount_due for x in self._for_invoice.get(invoice, ())), ZERO)
        return bool(credited) and invoice.document.amount_due == -credited

    def take(self, invoice: Entry, assess: Callable[[list[Credit]], Assessment]) -> list[Offer]:
        """Assess the invoice with its own credit notes, and any of its orders' that help it."""
        taken = self._for_invoice.pop(invoice, [])
        invoice.assessment = assess([each.credit for each in taken])
        may_pass = "pay" in (invoice.computed, invoice.decision)
        for offer in self._of_orders(invoice) if may_pass else ():
            if invoice.assessment.standing and not offer.is_taken:
                other = assess([each.credit for each in (*taken, offer)])
                if _gravity(other) < _gravity(invoice.assessment):
                    invoice.assessment, offer.is_taken = other, True
                    taken.append(offer)
        return taken

    def settle(self, invoice: Entry, taken: list[Offer]) -> None:
        """A credit note is deducted from its invoice's payment, and so waits for that."""
        has_passed = invoice.decision == "pay"
        if taken:
            invoice.reasons.append(_credited(invoice, taken))
        for offer in taken:
            if isinstance(offer.source, Entry):
                self._net(offer.source, offer.credit, invoice, has_passed)
            elif has_passed:
                for row in offer.source.rows:
                    row.cells["status"] = "netted"
                if invoice.payable is not None:
                    invoice.payable += offer.credit.amount_due

    def deduct_the_rest(self) -> None:
        for offer in self._for_any:
            if isinstance(offer.source, Entry) and not offer.is_taken:
                self._deduct(offer.source, offer.credit)

    def _of_orders(self, invoice: Entry) -> Iterator[Offer]:
        return (x for order in invoice.match.orders for x in self._for_order.get(order.number, ()))

    def _is_from(self, entry: Entry, supplier: str | None) -> bool:
        return not supplier or is_from(entry, supplier, self._suppliers)

    def _net(self, note: Entry, credit: Credit, invoice: Entry, has_passed: bool) -> None:
        note.netted_in, note.payable = invoice, credit.amount_due if has_passed else None
        waits = "" if has_passed else " It is deducted when that invoice is paid."
        _tell(note, f"It is netted against {named(invoice.label, 200)}.{waits}")
        parts = (x._replace(qty=x.qty and -x.qty, amount=-x.amount) for x in credit.parts)
        corrects = invoice.document.number or invoice.fingerprint
        status = "netted" if has_passed else "waiting"
        self._register.rows += rows_for(note, status, parts, corrects)

    def _deduct(self, note: Entry, credit: Credit, corrects: str | None = None) -> None:
        note.payable = note.document.amount_due
        if corrects:
            _tell(note, f"It corrects {named(corrects)}, which the register has as passed.")
        elif note.match.numbers:
            _tell(note, f"It is netted against order {listed(note.match.numbers)}.")
        self._register.rows += rows_for(note, "deducted", deduct(credit), corrects)


def _gravity(assessment: Assessment) -> tuple[object, ...]:
    disputed = [each for each in assessment.standing if each.code != "not_received"]
    return sum((each.at_stake for each in disputed), ZERO), bool(assessment.standing)


def _credited(invoice: Entry, taken: list[Offer]) -> Reason:
    total = -sum((each.credit.amount_due for each in taken), ZERO)
    notes = listed(each.credit.number or "no number" for each in taken)
    message = f"Credit note {notes} takes {total:f} off it."
    if invoice.assessment.is_cancelled:
        message = f"Credit note {notes} cancels all of it."
    if any(isinstance(each.source, Registered) for each in taken):
        message += " That credit has been waiting in the register."
    return Reason("credited", message)


def _tell(note: Entry, sentence: str) -> None:
    note.reasons = [
        replace(each, message=f"{each.message} {sentence}") if each.code == "credit_note" else each
        for each in note.reasons
    ]
