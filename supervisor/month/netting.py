"""Which invoice each credit note is netted against, and what that does to the payment."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from ..parser.money import ZERO
from ..parser.wording import listed, named
from .assessment import Assessment, Credit, cancels
from .billing import Credited
from .credits import Invoices, credit_of, deduct, split, stated_invoice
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
        self._register, self._orders, self._suppliers = register, orders, suppliers
        self._of_run = Invoices((entry.document.number, entry) for entry in invoices)
        passed = (each for each in registered if not each.rows[0].is_credit)
        self._of_register = Invoices((each["number"], each) for each in passed)
        self._for_invoice: dict[Entry, list[Offer]] = defaultdict(list)
        self._for_order: dict[str, list[Offer]] = defaultdict(list)
        # Those that name no known invoice, each with the number that it gives, if it gives one.
        self._unplaced: list[tuple[Offer, Entry, str | None]] = []
        self._on_order: dict[str | None, list[Entry]] = defaultdict(list)
        for entry in invoices:
            for order in entry.match.orders:
                self._on_order[order.number].append(entry)
        by_fingerprint = {entry.fingerprint: [entry] for entry in invoices}
        for each in (each for each in registered if each["status"] == "waiting"):
            meant = by_fingerprint.get(each["corrects"]) or self._of_run.numbered(each["corrects"])
            if not each["corrects"]:
                meant = self._on_order[orders.number_for(each["order"])]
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
        """To the invoices that it names, or else to every invoice of its orders."""
        credit = credit_of(note)
        if now := [each for each in meant.now if each.match.currency == note.match.currency]:
            for invoice, share in split(credit, sorted(now, key=Entry.turn)):
                self._for_invoice[invoice].append(Offer(share, note))
        elif meant.passed:
            self._correct_passed(note, credit, meant.passed[0])
        else:
            absent = stated_invoice(note.document)
            self._unplaced.append((offer := Offer(credit, note), note, absent))
            # With nothing billed before this run, the invoice that it names cannot have been paid.
            if not (absent and self._is_unbilled(note, before_the_run=True)):
                for order in note.match.orders:
                    self._for_order[order.number].append(offer)

    def is_cancelled(self, invoice: Entry) -> bool:
        return cancels((x.credit for x in self._for_invoice.get(invoice, ())), invoice.document)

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

    def settle_the_rest(self) -> None:
        """Money is deducted only if something may have been paid that it can be taken from."""
        for offer, note, absent in self._unplaced:
            if offer.is_taken:
                continue
            numbers = note.match.numbers
            withheld = [x for n in numbers for x in self._on_order[n] if x.decision != "pay"]
            if note.overrule or not self._is_unbilled(note, bool(absent), bool(withheld)):
                where = f"order {listed(numbers)}" if numbers else "no order"
                _tell(note, f"It is netted against {where}.")
                self._deduct(note, offer.credit, offer.credit.parts, absent)
            elif withheld and not absent:
                self._net(note, offer.credit, withheld[0], has_passed=False)
            else:
                meant = f"invoice {named(absent)}" if absent else "an invoice for its order"
                _tell(note, f"It is deducted when {meant} is paid, which has not happened yet.")
                self._record(note, offer.credit, "waiting", absent)

    def _is_unbilled(self, note: Entry, before_the_run: bool, is_known: bool = False) -> bool:
        """Whether its orders are known to have nothing billed that it could be for."""
        items = [item for order in note.match.orders for item in order.items.values()]
        # What the register has was billed by the invoices that it lists, and it names none of them.
        billed = any(item.unregistered if before_the_run else item.billed for item in items)
        return not billed and (is_known or self._register.was_given or self._orders.shows_billed)

    def _of_orders(self, invoice: Entry) -> Iterator[Offer]:
        return (x for order in invoice.match.orders for x in self._for_order.get(order.number, ()))

    def _is_from(self, entry: Entry, supplier: str | None) -> bool:
        return not supplier or is_from(entry, supplier, self._suppliers)

    def _net(self, note: Entry, credit: Credit, invoice: Entry, has_passed: bool) -> None:
        note.netted_in = note.netted_in or invoice
        if has_passed:
            note.payable = (note.payable or ZERO) + credit.amount_due
        waits = "" if has_passed else " It is deducted when that invoice is paid."
        _tell(note, f"It is netted against {named(invoice.label, 200)}.{waits}")
        corrects = invoice.document.number or invoice.fingerprint
        self._record(note, credit, "netted" if has_passed else "waiting", corrects)

    def _record(self, note: Entry, credit: Credit, status: str, corrects: str | None) -> None:
        parts = (part.opposite() for part in credit.parts)
        self._register.rows += rows_for(note, status, parts, credit.amount_due, corrects)

    def _correct_passed(self, note: Entry, credit: Credit, invoice: Registered) -> None:
        """One that gives everything back frees all that its invoice billed, whatever its lines."""
        is_all = invoice.amount_due == -credit.amount_due
        verb = "cancels" if is_all else "corrects"
        _tell(note, f"It {verb} {named(invoice['number'])}, which the register has as passed.")
        parts = invoice.parts(self._orders) if is_all else credit.parts
        self._deduct(note, credit, parts, invoice["number"], is_all)

    def _deduct(
        self,
        note: Entry,
        credit: Credit,
        parts: Iterable[Credited],
        corrects: str | None,
        is_all: bool = False,
    ) -> None:
        note.payable, freed = credit.amount_due, deduct(parts, is_a_cancellation=is_all)
        self._register.rows += rows_for(note, "deducted", freed, credit.amount_due, corrects)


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
