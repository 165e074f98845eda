"""The sums that lead from an invoice's lines to its amount due, and the rows that print them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from tests.invoices.sheet import Figure

SMALLEST_COIN = {"SEK": "1", "NOK": "1", "CZK": "1", "INR": "1", "ISK": "1", "DKK": "0.50"}


@dataclass(frozen=True)
class Tax:
    name: str
    rate: Decimal
    base: Decimal
    amount: Decimal


@dataclass(frozen=True)
class Entry:
    """A row of the totals."""

    label: str
    amount: Decimal  # As printed, so a deduction may lack its sign.
    is_sum: bool = False
    figure: Figure | None = None
    label_figure: Figure | None = None
    printed: str | None = None  # The amount's text, if it is in another currency.


@dataclass(frozen=True)
class Overcharge:
    """Money that an invoice asks for and should not. With no `place`, there is none."""

    place: str | None = None
    label: str = ""
    amount: Decimal = Decimal(0)
    percent: Decimal | None = None  # Of the sum above it. It takes the place of `amount`.
    taxed: bool = False


def taxes_of(bill, adjustments, by_line):
    """Each tax with its net base. Adjustments bear the first item's rate."""
    amounts = defaultdict(list)
    for item in bill.items:
        amounts[item.rate].append(item.amount - item.included_tax)
    # What the subtotal gains by being rounded once is taxed too.
    rest = bill.subtotal - sum(item.amount for item in bill.items)
    amounts[bill.adjustments_rate] += [rest, *adjustments]
    for line_rate, taxed in amounts.items():
        total = bill.rounded(sum(taxed))
        for name, rate in bill.two_taxes or [(bill.words["tax"], line_rate)]:
            tax = sum(bill.tax_on(amount, rate) for amount in (taxed if by_line else [total]))
            yield Tax(name, rate, total - tax if bill.tax_basis == "gross" else total, tax)


class Account:
    """`due` is for this invoice alone. `asked` is the last sum, with any earlier balance."""

    def __init__(self, bill, style, dice, particulars, overcharge):
        self.bill, self.style, self.dice, self.overcharge = bill, style, dice, overcharge
        self.words = bill.words
        self.entries, self.taxes = [], []
        self.running, self.last_sum = bill.subtotal, None
        self.rounding, self.balance = 0, None
        self.tax_inside = bill.tax_basis == "gross" or "tax_in_amount" in dice
        self.add_adjustments()
        self.add_taxes()
        self.add_total()
        self.add_settlements()
        self.add_amount_due(particulars.due_date)

    @property
    def tax(self):
        return sum(tax.amount for tax in self.taxes) if self.taxes else None

    @property
    def rounding_allowance(self):
        """More than rounding line by line can move a tax, or a base that is worked back to."""
        return self.bill.cent * (len(self.bill.items) + len(self.bill.adjustments) + 2)

    @property
    def least_wrong_tax(self):
        """By how much a tax must be off for its rate to show it. None if no rate can."""
        dice, rates = self.dice, {item.rate for item in self.bill.items}
        if dice.any("tax_table", "base_in_label", "base_rows"):
            return self.rounding_allowance
        rated = "tax_without_rate" not in dice
        if len(rates) == 1 and (rated or dice.any("rate_column", "rate_beside_price")):
            return self.rounding_allowance
        # Bases that must be worked back from their taxes are rougher, and one at 0% can be any.
        return 10 * self.rounding_allowance if rated and all(rates) else None

    def tax_figure(self, tax):
        least = self.least_wrong_tax
        if not self.tax_inside or "net_sum_first" in self.dice:
            least = least or self.bill.cent  # The total shows it.
        return least and Figure("tax", tax, least)

    def base_figure(self, base, start=0):
        least = self.rounding_allowance if self.tax_inside else self.bill.cent
        return Figure("tax base", base, least, start)

    def add(self, label, amount, signed=True):
        self.running += amount
        self.entries.append(Entry(label, amount if signed else abs(amount)))

    def add_sum(self, label, role):
        bill, least = self.bill, self.bill.cent
        if self.last_sum is None and not self.entries and "sums_row" not in self.dice:
            # Either way of rounding gives a sound total, so a change must go beyond both.
            sums = sum(item.worth for item in bill.items), sum(item.amount for item in bill.items)
            role = "total"
            least += abs(abs(bill.rounded(sums[0])) - abs(sums[1])) * (not self.tax_inside)
        self.last_sum = self.running
        self.entries.append(Entry(label, self.running, True, Figure(role, self.running, least)))

    def add_overcharge(self, place):
        """Adds the overcharge if this is its place, and returns its amount."""
        extra = self.overcharge
        if extra.place != place:
            return 0
        amount = self.running * extra.percent / 100 if extra.percent else extra.amount
        amount = max(self.bill.rounded(amount), self.bill.cent)
        self.add(extra.label, amount)
        return amount

    def excess(self, place):
        return self.overcharge.amount if self.overcharge.place == place else 0

    def add_adjustments(self):
        bill, dice = self.bill, self.dice
        self.taxed = [amount for _, amount in bill.adjustments]
        adjustments = bill.adjustments
        if "adjustments_in_table" in dice:
            self.running, adjustments = self.running + sum(self.taxed), []
        added_tax = bill.tax_basis == "net" and not self.tax_inside
        bare = 0.12 if added_tax or adjustments else 0.6
        if "sums_row" not in dice and not dice.feature("no_subtotal", bare):
            # Some wordings for a subtotal say "net", which the sum of gross prices is not.
            self.add_sum(self.words["section_total" if self.tax_inside else "subtotal"], "net")
        extra = self.add_overcharge("under the subtotal")
        if extra and self.overcharge.taxed and "tax_in_amount" not in dice:
            self.taxed.append(extra)
        unsigned = bill.discounts and dice.feature("unsigned_discount", 0.3 if adjustments else 0)
        for label, amount in adjustments:
            self.add(label, amount, not unsigned)
        if dice.feature("zero_rows", 0.15) and not bill.charges:
            self.add(dice.pick(*self.words["charge"]), 0 * bill.cent)
        if adjustments and added_tax and dice.feature("net_total", 0.6):
            self.add_sum(self.words["net_total"], "net")

    def add_taxes(self):
        bill, dice = self.bill, self.dice
        if bill.tax_basis:
            by_line = dice.any("tax_column", "gross_column", "tax_in_amount")
            if by_line or dice.chance(0 if dice.any("four_decimals", "unrounded_total") else 0.3):
                dice.features.add("tax_by_line")
            first, *others = taxes_of(bill, self.taxed, "tax_by_line" in dice)
            excess = self.excess("tax")
            base = first.base - excess if self.tax_inside else first.base
            self.taxes = [replace(first, base=base, amount=first.amount + excess), *others]
            dice.feature("tax_table", 0.3)
            dice.feature("tax_without_rate", 0.35 if "tax_table" in dice else 0.1)
            if not self.tax_inside:
                self.running += self.tax
                self.add_tax_rows()
            elif dice.feature("net_sum_first", 0.45):
                net = self.running - self.tax
                figure = Figure("net", net, bill.cent)
                self.entries.append(Entry(self.words["net_total"], net, True, figure))
                self.add_tax_rows()
        self.add_overcharge("after the tax")
        self.gross = self.running

    def add_tax_rows(self, name=None):
        dice, style, words = self.dice, self.style, self.words
        several = len(self.taxes) > 1
        if "tax_without_rate" in dice:
            label = name or words["tax_total" if several else "tax"]
            self.entries.append(Entry(label, self.tax, figure=self.tax_figure(self.tax)))
            return
        form = dice.pick("{0} {1}", "{0} ({1})", "{0} {1}" if name else "{1} {0}")
        bases = dice.one_of(base_in_label=0.25, base_rows=0 if name or not several else 0.25)
        for tax in self.taxes:
            label, base_figure = form.format(name or tax.name, style.percent(tax.rate)), None
            if bases == "base_in_label":
                base_figure = self.base_figure(tax.base, len(label))
                label += f" ({style.money(tax.base)})"
            elif bases:
                base_label = f"{words['taxable']} {style.percent(tax.rate)}"
                self.entries.append(Entry(base_label, tax.base, figure=self.base_figure(tax.base)))
            self.entries.append(
                Entry(label, tax.amount, False, self.tax_figure(tax.amount), base_figure)
            )
        if several and not name and dice.feature("total_of_tax", 0.4):
            self.entries.append(
                Entry(words["tax_total"], self.tax, True, self.tax_figure(self.tax))
            )

    def add_total(self):
        dice = self.dice
        cents = self.bill.cent < 1 and self.gross > 20
        rounds = dice.one_of(rounding_before_total=0.06 * cents, rounding_after_total=0.08 * cents)
        if rounds == "rounding_before_total":
            self.add_rounding(signed=True)
        self.add_sum(self.words["total"], "gross")
        if self.taxes and self.tax_inside and "net_sum_first" not in dice:
            self.add_tax_rows(self.words["included"])
        self.add_overcharge("after the total")

    def add_rounding(self, signed):
        coin = Decimal(SMALLEST_COIN.get(self.bill.currency, "0.05"))
        rounded = (self.running / coin).quantize(1, ROUND_HALF_UP) * coin
        self.rounding = self.bill.rounded(rounded - self.running)
        self.add(self.words["rounding"], self.rounding, signed)

    def add_settlements(self):
        """Rounding, withheld tax, payments and an earlier balance: none changes what was billed."""
        bill, dice, words = self.bill, self.dice, self.words
        open_to_pay = self.gross > 20 and "credit_note" not in dice
        if "rounding_after_total" in dice:
            self.add_rounding(signed=not dice.feature("unsigned_rounding", 0.4))
            if open_to_pay and "unsigned_rounding" in dice:
                self.add_sum(words["plain_total"], "amount due")
        signed = not dice.chance(0.45)
        if open_to_pay and self.taxes and dice.feature("withheld_tax", 0.08):
            percent = Decimal(dice.pick(7, 15, 20))
            label = words["withheld"] + dice.pick("", *2 * [f" {self.style.percent(percent)}"])
            self.add(label, -bill.rounded((self.gross - self.tax) * percent / 100), signed)
        if open_to_pay and dice.feature("prepayment", 0.15):
            part = bill.rounded(self.running * dice.pick(1, 3, 5) / 10)
            self.add(words["prepaid"], -dice.pick(self.running, part, part, part), signed)
        elif open_to_pay and "zero_rows" in dice:
            self.add(words["prepaid"], 0 * bill.cent)
        if not signed and dice.any("withheld_tax", "prepayment"):
            dice.features.add("unsigned_deduction")
        self.due = self.running
        if open_to_pay and dice.feature("earlier_balance", 0.08):
            self.balance = bill.rounded(Decimal(dice.between(1000, 99_999)) / 100)
            self.add(words["balance"], self.balance)

    def add_amount_due(self, due_date):
        dice = self.dice
        if self.running > 0 and "credit_note" not in dice:
            dice.feature("due_in_sentence", 0.25 if due_date else 0)
            dice.feature("payment_slip", 1 if self.excess("payment slip") else 0.12)
        settled = dice.any("withheld_tax", "prepayment", "earlier_balance", "rounding_after_total")
        if self.due > 20 and not settled and "credit_note" not in dice:
            dice.one_of(offer_rows=0.07, offer_sentence=0.1)
        self.running += self.excess("amount due")
        # Where a sentence asks for the amount due, no row need repeat it.
        repeated = dice.chance(0.2)
        changed = self.running != self.last_sum and (settled or "due_in_sentence" not in dice)
        if repeated or changed or self.overcharge.place == "after the total":
            self.add_sum(self.words["due"], "amount due")
        self.asked = self.running
        self.on_slip = self.asked + self.excess("payment slip")
