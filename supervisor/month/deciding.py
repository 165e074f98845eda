"""The second stage of a run: one function that decides every document. It touches no file.

Duplicates are found first, since nothing else depends on them. Credit notes come next, because an
invoice is decided on what its credit notes leave of it. Then the invoices are taken in their turn,
and each one that passes uses up its part of the orders before the next is looked at.
"""

from collections import defaultdict
from dataclasses import dataclass

from ..parser.model import Invoice
from ..parser.money import ZERO
from ..parser.places import Places
from ..parser.reconcile.parties import name_key
from ..parser.wording import listed, named
from .accounts import KnownAccounts, ibans_in
from .assessment import Assessment, Credit, Tolerance, assess, share_before_tax
from .credits import Invoices, as_positive, credit_of, deduct
from .entries import Entry
from .explaining import differences_of, reasons_of
from .history import Registered, apply_billed, by_line, documents_of, rows_for
from .matching import match, order_numbers
from .open_orders import OpenOrders
from .reasons import Reason, gravest_first
from .register import Register
from .repeats import Repeats, is_from
from .suppliers import Suppliers


@dataclass
class Month:
    """All that a run is decided on. Deciding brings the entries, orders and register up to date."""

    entries: list[Entry]
    orders: OpenOrders
    suppliers: Suppliers
    register: Register
    tolerance: Tolerance


@dataclass(eq=False)
class _Offered:
    """A credit note that an invoice may be netted against. It is of this run, or was waiting."""

    credit: Credit
    source: Entry | Registered
    is_taken: bool = False


def decide(month: Month) -> None:
    _Run(month).decide()


class _Run:
    def __init__(self, month: Month) -> None:
        self._month, self._suppliers = month, month.suppliers
        self._registered = documents_of(month.register)
        self._accounts = KnownAccounts()
        self._for_invoice: dict[Entry, list[_Offered]] = defaultdict(list)
        self._for_order: dict[str, list[_Offered]] = defaultdict(list)

    def decide(self) -> None:
        month = self._month
        apply_billed(month.register, month.orders)
        self._learn_accounts()
        in_turn = sorted(month.entries, key=Entry.turn)
        bills = [entry for entry in in_turn if not entry.document.is_credit]
        notes = [entry for entry in in_turn if entry.document.is_credit]
        repeats = Repeats(self._registered, self._suppliers)
        for entry in bills:
            self._match(entry, order_numbers(entry.document, month.orders))
            _note_duplicates(entry, repeats)
        invoices = [x for x in bills if not x.is_repeated and x.document.type != "other"]
        loose = self._place_credits(notes, invoices, repeats)
        for entry, reason in repeats.twins([x for x in invoices if not self._is_cancelled(x)]):
            entry.reasons.append(reason)
        for entry in bills:
            self._decide_bill(entry)
        for offered in loose:
            if isinstance(offered.source, Entry) and not offered.is_taken:
                self._deduct(offered.source, offered.credit)
        for entry in in_turn:
            _conclude(entry)

    def _learn_accounts(self) -> None:
        for supplier in self._suppliers.all():
            key = self._suppliers.key(supplier.names[0])
            self._accounts.learn([key], sorted(supplier.ibans), "from the suppliers file")
        for each in self._registered:
            if key := self._suppliers.key(each["supplier"]):
                ibans = [iban for row in each.rows for iban in ibans_in(row["iban"])]
                self._accounts.learn([key], ibans, "from the register")

    def _match(self, entry: Entry, numbers: list[str]) -> None:
        document, invoice = entry.document, entry.document.invoice
        invoice = as_positive(invoice) if invoice and document.is_credit else invoice
        entry.match = match(document, invoice, numbers, self._month.orders, self._suppliers)
        entry.checks = dict(entry.match.checks)
        names = [entry.supplier] if entry.supplier else []
        if (printed := document.header.supplier) and entry.match.supplier:
            # A name that has nothing in common with the order's may be a misreading.
            one, other = sorted(map(name_key, (printed.value, entry.match.supplier)), key=len)
            names += [printed.value] if one in other else []
        entry.supplier_keys = frozenset(map(self._suppliers.key, names)) - {""}

    def _place_credits(
        self, notes: list[Entry], invoices: list[Entry], repeats: Repeats
    ) -> list[_Offered]:
        """Offer each credit note to its invoice. Gives those that are offered to a whole order."""
        orders, loose = self._month.orders, []
        earlier = [each for each in self._registered if not each.rows[0].is_credit]
        of_run = Invoices((entry.document.number, entry) for entry in invoices)
        of_register = Invoices((each["number"], each) for each in earlier)
        self._offer_waiting_credits(invoices, of_run)
        for entry in notes:
            document = entry.document
            self._match(entry, numbers := order_numbers(document, orders))
            now = [x for x in of_run.named_by(document) if self._is_for(entry, x.supplier)]
            paid = [x for x in of_register.named_by(document) if self._is_for(entry, x["supplier"])]
            theirs = [order.number for invoice in now for order in invoice.match.orders]
            theirs += [orders.number_for(x) or "" for each in paid for x in sorted(each.orders)]
            theirs = [x for x in dict.fromkeys(theirs) if x in orders.by_number]
            if theirs and not numbers:
                self._match(entry, theirs)
            self._decide_credit(entry, repeats, is_placed=bool(now or paid))
            if entry.decision != "credit":
                continue
            offered = _Offered(credit_of(entry), entry)
            if len(now) == 1 and now[0].match.currency == entry.match.currency:
                self._for_invoice[now[0]].append(offered)
            elif paid and not now:
                self._deduct(entry, offered.credit, paid[0]["number"])
            else:
                loose.append(offered)
                for order in entry.match.orders:
                    self._for_order[order.number].append(offered)
        return loose

    def _is_for(self, credit: Entry, supplier: str | None) -> bool:
        return not supplier or is_from(credit, supplier, self._suppliers)

    def _offer_waiting_credits(self, invoices: list[Entry], of_run: Invoices[Entry]) -> None:
        by_fingerprint = {entry.fingerprint: [entry] for entry in invoices}
        for each in self._registered:
            if each["status"] == "waiting":
                named_ones = by_fingerprint.get(each["corrects"]) or of_run.numbered(
                    each["corrects"]
                )
                for entry in [x for x in named_ones if self._is_for(x, each["supplier"])][:1]:
                    offered = _Offered(each.as_credit(self._month.orders), each)
                    self._for_invoice[entry].append(offered)

    def _decide_credit(self, entry: Entry, repeats: Repeats, is_placed: bool) -> None:
        """Its faults against the order mean nothing, but those in its own sums do."""
        _note_duplicates(entry, repeats)
        passed_over = {"credit_note", "unordered_charge", *(["no_order"] if is_placed else [])}
        entry.reasons += (x for x in entry.match.reasons if x.code not in passed_over)
        entry.reasons += _without_amount(entry)
        self._check_account(entry)
        kind = entry.document.header.type
        place = (kind.cite, kind.box) if kind else (None, None)
        entry.reasons.append(Reason("credit_note", "It is a credit note.", None, *place))
        if entry.checks.get("document_type") == "failed":
            entry.checks["document_type"] = "not_checked"

    def _is_cancelled(self, entry: Entry) -> bool:
        credited = sum((x.credit.amount_due for x in self._for_invoice.get(entry, ())), ZERO)
        return bool(credited) and entry.document.amount_due == -credited

    def _check_account(self, entry: Entry) -> None:
        checked = self._accounts.check(entry.document, entry.supplier_keys)
        entry.checks["iban"], entry.pay_into = checked.outcome, checked.pay_into
        entry.accounts = checked.printed
        entry.reasons += checked.reasons

    def _decide_bill(self, entry: Entry) -> None:
        entry.reasons += (x for x in entry.match.reasons if x.decision != "dispute")
        entry.reasons += _without_amount(entry)
        self._check_account(entry)
        taken = self._assess(entry)
        entry.reasons += reasons_of(entry.assessment, Places(entry.document.invoice or Invoice(())))
        entry.differences = list(differences_of(entry.assessment, entry.unit))
        _note_checks(entry)
        if taken:
            entry.reasons.append(_credited(entry, taken))
        has_passed = entry.decision == "pay"
        if has_passed:
            self._pass(entry)
        for offered in taken:
            self._net(offered, entry, has_passed)

    def _assess(self, entry: Entry) -> list[_Offered]:
        """A credit note for a whole order goes to the first invoice whose faults it lowers."""

        def assessed(offers: list[_Offered]) -> Assessment:
            credits = [each.credit for each in offers]
            return assess(entry.document, entry.match, credits, self._month.tolerance)

        def gravity(assessment: Assessment) -> tuple[object, ...]:
            disputed = [each for each in assessment.standing if each.code != "not_received"]
            return sum((each.at_stake for each in disputed), ZERO), bool(assessment.standing)

        taken = self._for_invoice.pop(entry, [])
        entry.assessment = assessed(taken)
        can_pass = entry.computed == "pay" or entry.decision == "pay"
        for order in entry.match.orders if can_pass else ():
            for offered in self._for_order.get(order.number, ()):
                if entry.assessment.standing and not offered.is_taken:
                    other = assessed([*taken, offered])
                    if gravity(other) < gravity(entry.assessment):
                        entry.assessment, offered.is_taken = other, True
                        taken.append(offered)
        return taken

    def _pass(self, entry: Entry) -> None:
        shares = list(entry.assessment.shares())
        for line, qty, _ in shares:
            line.item.add_billed(qty, line)
        if entry.computed == "pay" and shares and not entry.is_repeated:
            entry.reasons += _part_delivery(entry)
        entry.payable = entry.document.amount_due
        self._accounts.learn(entry.supplier_keys, entry.accounts, f"from {entry.label}")
        self._month.register.rows += rows_for(entry, "passed", by_line(shares))

    def _net(self, offered: _Offered, invoice: Entry, has_passed: bool) -> None:
        """A credit note is deducted from its invoice's payment, and so waits for that."""
        source, credit = offered.source, offered.credit
        if isinstance(source, Registered):
            for row in source.rows if has_passed else ():
                row.cells["status"] = "netted"
            if has_passed and invoice.payable is not None:
                invoice.payable += credit.amount_due
            return
        source.netted_in, source.payable = invoice, credit.amount_due if has_passed else None
        waits = "" if has_passed else " It is deducted when that invoice is paid."
        _tell(source, f"It is netted against {named(invoice.label, 200)}.{waits}")
        parts = (x._replace(qty=x.qty and -x.qty, amount=-x.amount) for x in credit.parts)
        corrects = invoice.document.number or invoice.fingerprint
        status = "netted" if has_passed else "waiting"
        self._month.register.rows += rows_for(source, status, parts, corrects)

    def _deduct(self, entry: Entry, credit: Credit, corrects: str | None = None) -> None:
        entry.payable = entry.document.amount_due
        if corrects:
            _tell(entry, f"It corrects {named(corrects)}, which the register has as passed.")
        elif entry.match.numbers:
            _tell(entry, f"It is netted against order {listed(entry.match.numbers)}.")
        self._month.register.rows += rows_for(entry, "deducted", deduct(credit), corrects)


def _note_duplicates(entry: Entry, repeats: Repeats) -> None:
    found = list(repeats.duplicates(entry))
    entry.reasons += found
    entry.is_repeated = bool(found) and entry.decision not in ("pay", "credit")
    has_number = entry.document.number is not None
    entry.checks["duplicate"] = "failed" if found else "passed" if has_number else "not_checked"


def _without_amount(entry: Entry) -> list[Reason]:
    is_told = any(reason.decision == "check" for reason in entry.match.reasons)
    if entry.document.invoice is None or entry.document.amount_due is not None or is_told:
        return []
    message = "It does not say what is to be paid for this document alone. Check it by hand."
    return [Reason("unexplained_amount", message)]


def _note_checks(entry: Entry) -> None:
    billings, codes = entry.assessment.billings, {each.code for each in entry.assessment.standing}
    for check, code, is_made in (
        ("received", "not_received", any(each.received is not None for each in billings)),
        ("billed_before", "over_order", any(each.lines for each in billings)),
    ):
        entry.checks[check] = "failed" if code in codes else "passed" if is_made else "not_checked"


def _credited(entry: Entry, taken: list[_Offered]) -> Reason:
    total = -sum((each.credit.amount_due for each in taken), ZERO)
    notes = listed(each.credit.number or "no number" for each in taken)
    message = f"Credit note {notes} takes {total:f} off it."
    if entry.assessment.is_cancelled:
        message = f"Credit note {notes} cancels all of it."
    if any(isinstance(each.source, Registered) for each in taken):
        message += " That credit has been waiting in the register."
    return Reason("credited", message)


def _part_delivery(entry: Entry) -> list[Reason]:
    lines = (line for order in entry.match.orders for line in order.lines)
    if not any(line.left and line.item.is_goods for line in lines):
        return []
    return [Reason("part_delivery", "It bills a part of the order. The rest stays open.")]


def _tell(credit: Entry, sentence: str) -> None:
    at = next(at for at, reason in enumerate(credit.reasons) if reason.code == "credit_note")
    old = credit.reasons[at]
    credit.reasons[at] = Reason(old.code, f"{old.message} {sentence}", None, old.cite, old.box)


def _conclude(entry: Entry) -> None:
    document, decision = entry.document, entry.decision
    if document.invoice and document.invoice.read_from == "scan":
        message = "It was read from a scan. Check its number, item codes and IBAN by eye."
        entry.reasons.append(Reason("from_scan", message))
    if document.invoice and document.number is None:
        message = "No number was found on it, so only the very same file would count as a repeat."
        entry.reasons.append(Reason("no_number", message))
    entry.reasons = gravest_first(entry.reasons)
    if document.amount_due is not None and entry.payable is None:
        entry.payable = entry.in_money(ZERO)
    faults = sum((fault.at_stake for fault in entry.assessment.standing), ZERO)
    if decision in ("pay", "credit") or document.is_credit:
        entry.at_stake = entry.in_money(ZERO)
    elif decision in ("dispute", "hold") and entry.assessment.standing:
        joined = entry.match.joined
        entry.at_stake = entry.in_money(
            faults * (share_before_tax(document, joined) if joined else 1)
        )
    elif document.net is not None:
        entry.at_stake = entry.in_money(document.net)
