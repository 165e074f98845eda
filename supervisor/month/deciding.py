"""The second stage of a run: one function that decides every document. It touches no file.

Duplicates are found first, since nothing else depends on them. Credit notes come next, because an
invoice is decided on what its credit notes leave of it. Then the invoices are taken in their turn,
and each one that passes uses up its part of the orders before the next is looked at.
"""

from dataclasses import dataclass
from functools import partial

from ..parser.model import Invoice
from ..parser.money import ZERO
from ..parser.places import Places
from ..parser.reconcile.parties import name_key
from .accounts import FROM_SUPPLIERS, KnownAccounts, ibans_in
from .assessment import Tolerance, assess, share_before_tax
from .credits import as_positive
from .entries import Entry
from .explaining import differences_of, reasons_of, remarks_on_reading
from .history import apply_billed, by_line, documents_of, rows_for
from .matching import match, order_numbers
from .netting import Netting
from .open_orders import OpenOrders
from .reasons import Reason, gravest_first
from .register import Register
from .repeats import Repeats
from .suppliers import Suppliers


@dataclass
class Month:
    """All that a run is decided on. Deciding brings the entries, orders and register up to date."""

    entries: list[Entry]
    orders: OpenOrders
    suppliers: Suppliers
    register: Register
    tolerance: Tolerance


def decide(month: Month) -> None:
    run, in_turn = _Run(month), sorted(month.entries, key=Entry.turn)
    bills = [entry for entry in in_turn if not entry.document.is_credit]
    for entry in bills:
        run.match(entry, order_numbers(entry.document, month.orders))
        run.note_duplicates(entry)
    invoices = [each for each in bills if not each.is_repeated and each.document.type != "other"]
    netting = Netting(invoices, run.registered, month.register, month.orders, month.suppliers)
    for entry in in_turn:
        if entry.document.is_credit:
            run.decide_credit_note(entry, netting)
    for entry, reason in run.repeats.twins([x for x in invoices if not netting.is_cancelled(x)]):
        entry.reasons.append(reason)
    for entry in bills:
        run.decide_bill(entry, netting)
    netting.settle_the_rest()
    for entry in in_turn:
        _conclude(entry)


class _Run:
    """What is known before the first document, and is added to by each."""

    def __init__(self, month: Month) -> None:
        self._month, suppliers = month, month.suppliers
        apply_billed(month.register, month.orders)
        self.registered = documents_of(month.register)
        self.repeats = Repeats(self.registered, suppliers)
        self._accounts = KnownAccounts()
        for supplier in suppliers.all():
            key = suppliers.key(supplier.names[0])
            self._accounts.learn([key], sorted(supplier.ibans), FROM_SUPPLIERS)
        for each in self.registered:
            if key := suppliers.key(each["supplier"]):
                ibans = [iban for row in each.rows for iban in ibans_in(row["iban"])]
                self._accounts.learn([key], ibans, "from the register")

    def match(self, entry: Entry, numbers: list[str]) -> None:
        month, document, invoice = self._month, entry.document, entry.document.invoice
        invoice = as_positive(invoice) if invoice and document.is_credit else invoice
        entry.match = match(document, invoice, numbers, month.orders, month.suppliers)
        entry.checks = dict(entry.match.checks)
        names = [entry.supplier] if entry.supplier else []
        if (printed := document.header.supplier) and entry.match.supplier:
            # A name that has nothing in common with the order's may be a misreading.
            one, other = sorted(map(name_key, (printed.value, entry.match.supplier)), key=len)
            names += [printed.value] if one in other else []
        entry.supplier_keys = frozenset(map(month.suppliers.key, names)) - {""}

    def note_duplicates(self, entry: Entry) -> None:
        found = list(self.repeats.duplicates(entry))
        entry.reasons += found
        entry.is_repeated = bool(found) and entry.decision not in ("pay", "credit")
        has_number = entry.document.number is not None
        entry.checks["duplicate"] = "failed" if found else "passed" if has_number else "not_checked"

    def decide_credit_note(self, entry: Entry, netting: Netting) -> None:
        """It needs no order of its own if it names an invoice."""
        orders = self._month.orders
        self.match(entry, numbers := order_numbers(entry.document, orders))
        meant = netting.named_by(entry)
        if not numbers and (theirs := meant.order_numbers(orders)):
            self.match(entry, theirs)
        self.note_duplicates(entry)
        passed_over = {"credit_note", "unordered_charge"}
        passed_over |= {"no_order"} if meant.now or meant.passed else set()
        entry.reasons += (each for each in entry.match.reasons if each.code not in passed_over)
        self._check_amount_and_account(entry)
        kind = entry.document.header.type
        place = (kind.cite, kind.box) if kind else (None, None)
        entry.reasons.append(Reason("credit_note", "It is a credit note.", None, *place))
        entry.checks.pop("document_type", None)
        if entry.decision == "credit":
            netting.offer(entry, meant)

    def decide_bill(self, entry: Entry, netting: Netting) -> None:
        document, tolerance = entry.document, self._month.tolerance
        entry.reasons += (each for each in entry.match.reasons if each.decision != "dispute")
        self._check_amount_and_account(entry)
        taken = netting.take(entry, partial(assess, document, entry.match, tolerance))
        places = Places(document.invoice or Invoice(()))
        entry.reasons += reasons_of(entry.assessment, places, entry.is_repeated)
        if not entry.is_repeated:
            entry.differences = list(differences_of(entry.assessment, entry.unit))
        knows_billed = self._month.register.was_given or self._month.orders.shows_billed
        entry.checks |= entry.assessment.checks(knows_billed)
        if entry.decision == "pay":
            self._pass(entry)
        netting.settle(entry, taken)

    def _check_amount_and_account(self, entry: Entry) -> None:
        document = entry.document
        is_told = any(reason.decision == "check" for reason in entry.match.reasons)
        if document.invoice and document.amount_due is None and not is_told:
            message = "It does not say what is to be paid for it alone. Check it by hand."
            entry.reasons.append(Reason("unexplained_amount", message))
        checked = self._accounts.check(document, entry.supplier_keys)
        entry.checks["iban"], entry.pay_into = checked.outcome, checked.pay_into
        entry.accounts = checked.printed
        entry.reasons += checked.reasons

    def _pass(self, entry: Entry) -> None:
        shares = list(entry.assessment.shares())
        for line, qty, _ in shares:
            line.item.add_billed(qty, line)
        lines = (line for order in entry.match.orders for line in order.lines)
        if shares and any(line.left and line.item.is_goods for line in lines):
            message = "It bills a part of the order. The rest stays open."
            entry.reasons.append(Reason("part_delivery", message))
        entry.payable = entry.document.amount_due
        self._accounts.learn(entry.supplier_keys, entry.accounts, f"from {entry.label}")
        self._month.register.rows += rows_for(entry, "passed", by_line(shares), entry.payable)


def _conclude(entry: Entry) -> None:
    document, standing, joined = entry.document, entry.assessment.standing, entry.match.joined
    entry.reasons = gravest_first([*entry.reasons, *remarks_on_reading(document)])
    if document.amount_due is not None and entry.payable is None:
        entry.payable = entry.in_money(ZERO)
    if entry.decision == "pay" or document.is_credit:
        entry.at_stake = entry.in_money(ZERO)
    elif entry.decision in ("dispute", "hold") and standing:
        faults = sum((fault.at_stake for fault in standing), ZERO)
        entry.at_stake = entry.in_money(faults * share_before_tax(document, joined))
    elif document.net is not None:
        entry.at_stake = entry.in_money(document.net)
