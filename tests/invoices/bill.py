"""What a generated invoice bills, before any of it is laid out."""

import tomllib
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

WORDING = {
    path.stem: tomllib.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("wording").glob("*.toml"))
}
COUNTRIES = tomllib.loads(Path(__file__).with_name("countries.toml").read_text("utf-8"))
# The wordings that are drawn anew for each use. An invoice keeps to one of each other.
LISTS = ("rates", "units", "goods", "notes", "sections", "charge", "surcharges", "misleading")
LISTS += ("months",)


@dataclass
class Item:
    sku: str | None
    description: str
    qty: Decimal | None
    price: Decimal
    unit: str
    rate: Decimal
    base: int = 1
    pack: int = 1  # `qty` counts packs of this many, and the price is for one piece.
    exact_price: Decimal | None = None  # Of which `price` is a rounding.
    percent_off: Decimal | None = None
    money_off: Decimal | None = None
    charge: Decimal | None = None
    list_price: tuple[Decimal, Decimal] | None = None  # With the percentage that makes it `price`.
    amount: Decimal | None = None
    included_tax: Decimal = Decimal(0)  # In `amount`, but not in `price`.
    section: str | None = None

    @property
    def worth(self):
        """The amount before rounding, and before any tax or sign that only the amount has."""
        pieces = 1 if self.qty is None else self.qty * self.pack
        worth = pieces * (self.exact_price or self.price) / self.base
        worth *= 1 - (self.percent_off or Decimal(0)) / 100
        return worth - (self.money_off or 0) + (self.charge or 0)


@dataclass
class Bill:
    language: str
    words: dict
    currency: str
    country: dict
    tax_basis: str | None  # None: no tax is mentioned.
    cent: Decimal  # The last decimal of its sums.
    two_taxes: list[tuple[str, Decimal]] = field(default_factory=list)  # Both on every line.
    items: list[Item] = field(default_factory=list)
    subtotal: Decimal | None = None
    charges: list[tuple[str, Decimal]] = field(default_factory=list)
    discounts: list[tuple[str, Decimal]] = field(default_factory=list)  # Negative.

    def rounded(self, value):
        return value.quantize(self.cent, ROUND_HALF_UP) + 0  # Adding turns -0 into 0.

    def tax_on(self, amount, rate):
        return self.rounded(amount * rate / (100 + rate if self.tax_basis == "gross" else 100))

    def tax_of(self, item):
        return item.included_tax or self.tax_on(item.amount, item.rate)

    @property
    def adjustments(self):
        return self.discounts + self.charges

    @property
    def adjustments_rate(self):
        return self.items[0].rate


def empty_bill(dice):
    """A bill with its language, currency and kind of tax, but no lines yet."""
    language = dice.pick(*WORDING, "en", "en", "en", "en", "de", "de", "fr")
    words = {
        key: choices if key in LISTS else dice.pick(*choices)
        for key, choices in WORDING[language].items()
    }
    currency = words["currencies"]
    country = next(c for c in COUNTRIES.values() if f"{language} {currency}" in c["bills"])
    kind = dice.one_of(gross_prices=0.13, no_tax=0.08, zero_tax=0.06)
    tax_basis = {"gross_prices": "gross", "no_tax": None}.get(kind, "net")
    whole = dice.feature("whole_prices", 0.15) and dice.feature("whole_amounts", 0.5)
    bill = Bill(language, words, currency, country, tax_basis, Decimal("1" if whole else "0.01"))
    pair = country.get("two_taxes", {}).get(language)
    if pair and not kind and dice.feature("two_taxes", 0.5):
        bill.two_taxes = [(name, Decimal(rate)) for name, rate in pair]
    if kind == "no_tax":
        words["total"] = words["plain_total"]
    return bill
