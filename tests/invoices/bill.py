"""What a generated invoice says, before any of it is laid out."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

WORDING = {
    path.stem: tomllib.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("wording").glob("*.toml"))
}
# The wordings that are drawn anew for each use. An invoice keeps to one of each other.
LISTS = ("rates", "units", "goods", "notes", "sections", "charge")
SIZES = [
    *("A4 80 g", "M8 x 40", "2,5 mm", "500 ml", "3 x 1.5", "24 x 0,33 l", "2024", "DN 50"),
    *("10/2025", "Cat 6 15 m", "12 V 7.2 Ah", "(100)", "40%", "01.03. - 31.03.", "No. 5"),
]


class Dice:
    """Seeded choices, which remembers the named ones that came up."""

    def __init__(self, random):
        self.random = random
        self.features = set()

    def chance(self, share):
        return self.random.random() < share

    def feature(self, name, share):
        if came_up := self.chance(share):
            self.features.add(name)
        return came_up

    def pick(self, *choices):
        return self.random.choice(choices)

    def between(self, low, high):
        return self.random.randint(low, high)

    def digits(self, count):
        return str(self.between(10 ** (count - 1), 10**count - 1))

    def __contains__(self, name):
        return name in self.features


@dataclass
class Item:
    sku: str | None
    description: str
    qty: Decimal | None
    price: Decimal
    unit: str
    rate: Decimal
    base: int = 1
    percent_off: Decimal | None = None
    money_off: Decimal | None = None
    list_price: tuple[Decimal, Decimal] | None = None  # With the percentage that makes it `price`.
    amount: Decimal | None = None
    section: str | None = None


@dataclass
class Bill:
    language: str
    words: dict
    currency: str
    tax_basis: str | None  # None: no tax is mentioned.
    cent: Decimal  # The last decimal of its amounts.
    items: list[Item] = field(default_factory=list)
    charges: list[tuple[str, Decimal]] = field(default_factory=list)
    discounts: list[tuple[str, Decimal]] = field(default_factory=list)  # Negative.

    def rounded(self, value):
        return value.quantize(self.cent, ROUND_HALF_UP) + 0  # Adding turns -0 into 0.

    def tax_on(self, amount, rate):
        return self.rounded(amount * rate / (100 + rate if self.tax_basis == "gross" else 100))

    @property
    def subtotal(self):
        return sum(item.amount for item in self.items)

    @property
    def adjustments(self):
        return self.discounts + self.charges

    @property
    def taxes(self):
        """Each rate with its net base and its tax. Adjustments bear the first item's rate."""
        if self.tax_basis is None:
            return []
        sums = defaultdict(Decimal)
        for item in self.items:
            sums[item.rate] += item.amount
        sums[self.items[0].rate] += sum(amount for _, amount in self.adjustments)
        taxed = [(rate, amount, self.tax_on(amount, rate)) for rate, amount in sums.items()]
        gross = self.tax_basis == "gross"
        return [(rate, amount - tax if gross else amount, tax) for rate, amount, tax in taxed]


def make_bill(dice):
    language = dice.pick(*WORDING, "en", "en", "en", "en", "de", "de", "fr")
    words = {
        key: choices if key in LISTS else dice.pick(*choices)
        for key, choices in WORDING[language].items()
    }
    tax_basis = "net"
    if dice.feature("gross_prices", 0.12):
        tax_basis = "gross"
    elif dice.feature("no_tax", 0.12):
        tax_basis = None
    whole = dice.feature("whole_prices", 0.15) and dice.feature("whole_amounts", 0.5)
    bill = Bill(language, words, words["currencies"], tax_basis, Decimal("1" if whole else "0.01"))
    add_items(bill, dice)
    if dice.feature("credit_note", 0.08):
        credit(bill, dice)
    else:
        add_adjustments(bill, dice)
    return bill


def add_items(bill, dice):
    count = dice.between(24, 60) if dice.feature("long", 0.16) else dice.pick(1, 2, 2, 3, 4, 5, 9)
    dice.feature("sku", 0.55)
    dice.feature("wrapped", 0.45)
    dice.feature("numbers_in_text", 0.6)
    dice.feature("all_ones", 0.07)
    if "whole_prices" not in dice:
        dice.feature("fractional_qty", 0.3)
        dice.feature("sub_cent", 0.1)
        dice.feature("price_base", 0.08)
    if "whole_amounts" not in dice and not dice.feature("line_percent_off", 0.17):
        dice.feature("line_money_off", 0.06)
    if not dice.features & {"whole_prices", "sub_cent", "line_percent_off", "line_money_off"}:
        dice.feature("list_price", 0.08)
    rates = bill.words["rates"][: 2 if dice.feature("two_rates", 0.3) else 1]
    code = dice.pick("AB-####", "######", "00##", "A###", "##.###", "AB##-A/#", "#-###-##", "ABA#")
    bill.items = [make_item(bill, dice, code, Decimal(dice.pick(*rates))) for _ in range(count)]

    if count > 2 and dice.feature("free_line", 0.12):
        free = dice.pick(*bill.items[1:])
        free.price, free.percent_off, free.money_off = free.price * 0, None, None
        free.list_price = None
    if count > 2 and dice.feature("lump_sum", 0.1):
        lump = dice.pick(*(item for item in bill.items if item.price))
        lump.qty, lump.base, lump.price = None, 1, bill.rounded(lump.price + 40)
        lump.percent_off = lump.money_off = lump.list_price = None
    for item in bill.items:
        worth = (1 if item.qty is None else item.qty) * item.price / item.base
        worth = worth * (100 - (item.percent_off or 0)) / 100 - (item.money_off or 0)
        item.amount = bill.rounded(worth)
    if count > 3 and (dice.feature("sections", 0.22) or dice.feature("group_rows", 0.12)):
        names = bill.words["sections"][: dice.between(2, min(4, count // 2))]
        for number, item in enumerate(bill.items):
            item.section = names[number * len(names) // count]


def make_item(bill, dice, code, rate):
    description = dice.pick(*bill.words["goods"])
    if "numbers_in_text" in dice and dice.chance(0.7):
        description += " " + dice.pick(*SIZES)
    while "wrapped" in dice and len(description) < 110 and dice.chance(0.5):
        description += ", " + dice.pick(*bill.words["notes"])
    marks = {"#": "0123456789", "A": "ACEKMPRTX", "B": "BDGLNSVZ"}
    sku = "".join(dice.pick(*marks.get(mark, mark)) for mark in code) if "sku" in dice else None

    qty = Decimal(dice.pick(1, 1, 2, 3, dice.between(1, 12), dice.between(4, 60), 100, 1200))
    if "fractional_qty" in dice and dice.chance(0.6):
        qty = Decimal(dice.between(11, 999)).scaleb(-dice.pick(1, 2))
    if "all_ones" in dice:
        qty = Decimal(1)
    price = Decimal(dice.between(50, dice.pick(999, 9999, 9999, 250_000))).scaleb(-2)
    if "whole_prices" in dice:
        price = Decimal(dice.pick(dice.between(2, 99), 5 * dice.between(2, 500)))
    elif "sub_cent" in dice:
        price = Decimal(dice.between(1500, 99_999)).scaleb(-4)

    item = Item(sku, description, qty, price, dice.pick(*bill.words["units"]), rate)
    if "price_base" in dice and dice.chance(0.6):
        item.base, item.qty = dice.pick(10, 100, 100, 1000), Decimal(50 * dice.between(3, 60))
    if "line_percent_off" in dice and dice.chance(0.6):
        item.percent_off = Decimal(dice.pick("3", "5", "10", "12.5", "15", "20", "50"))
    if "line_money_off" in dice and dice.chance(0.6):
        item.money_off = bill.rounded(item.qty * price / item.base / dice.between(5, 20)) or None
    if "list_price" in dice and dice.chance(0.7):
        percent = Decimal(dice.pick(5, 10, 25, 30))
        item.list_price, item.price = (price, percent), bill.rounded(price * (100 - percent) / 100)
    return item


def credit(bill, dice):
    """A credit note negates its quantities, its prices, its amounts alone, or only its title."""
    way = dice.pick("qty", "qty" if "list_price" in dice else "price", "amount", "title")
    dice.features.add(f"credit_by_{way}")
    for item in bill.items if way != "title" else ():
        item.amount = -item.amount
        if way == "qty" and item.qty is not None:
            item.qty = -item.qty
        elif way != "amount":
            item.price = -item.price


def add_adjustments(bill, dice):
    if dice.feature("invoice_discount", 0.17):
        percent = dice.pick(2, 3, 5, 10)
        label = bill.words["rebate"] + dice.pick("", f" {percent}%", f" ({percent} %)")
        bill.discounts = [(label, -max(bill.rounded(bill.subtotal * percent / 100), bill.cent))]
    if dice.feature("charges", 0.28):
        bill.charges = [
            (label, bill.rounded(Decimal(dice.between(50, 900)) / 10))
            for label in dice.random.sample(bill.words["charge"], dice.pick(1, 1, 2))
        ]
