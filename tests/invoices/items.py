"""The lines of a generated invoice, and the charges and discounts that were agreed with them."""

from decimal import ROUND_HALF_UP, Decimal

from tests.invoices.bill import WORDING, Item

SIZES = [
    *("A4 80 g", "M8 x 40", "2,5 mm", "500 ml", "3 x 1.5", "24 x 0,33 l", "2024", "DN 50"),
    *("10/2025", "Cat 6 15 m", "12 V 7.2 Ah", "(100)", "40%", "01.03. - 31.03.", "No. 5"),
]
CODES = ["@@-####", "######", "00##", "@###", "##.###", "@@##-@/#", "#-###-##", "@@@#"]
# Ways of pricing a line, of which an invoice has one at most.
UNUSUAL = ("packs", "line_charge", "rounded_price", "four_decimals", "lump_sums_only")


def add_lines(bill, dice):
    choose_pricing(bill, dice)
    add_items(bill, dice)
    printed = sum(item.amount for item in bill.items)
    unrounded = sum(item.worth for item in bill.items)
    bill.subtotal = bill.rounded(unrounded if "unrounded_total" in dice else printed)
    if not dice.any("line_charge", "rounded_price") and dice.feature("credit_note", 0.07):
        credit(bill, dice)
    elif "tax_in_amount" not in dice:
        add_adjustments(bill, dice)


def choose_pricing(bill, dice):
    plain_tax = bill.tax_basis == "net" and not dice.any("zero_tax", "two_taxes")
    cents = "whole_prices" not in dice
    unusual = dice.one_of(
        packs=0.04,
        line_charge=0.04,
        lump_sums_only=0.05,
        rounded_price=0.05 * cents,
        four_decimals=0.04 * cents,
        tax_in_amount=0.07 * plain_tax,
    )
    if cents and unusual in (None, "tax_in_amount"):
        dice.feature("fractional_qty", 0.3)
        dice.feature("sub_cent", 0.1)
        dice.feature("price_base", 0.12)
    if "whole_amounts" not in dice and unusual not in UNUSUAL:
        listed = cents and not dice.any("sub_cent", "tax_in_amount")
        dice.one_of(line_percent_off=0.17, line_money_off=0.05, list_price=0.07 * listed)
    if not unusual and bill.tax_basis != "gross" and dice.any("sub_cent", "fractional_qty"):
        dice.feature("unrounded_total", 0.15)
    if not dice.any("zero_tax", "two_taxes", "four_decimals", "unrounded_total"):
        dice.feature("several_rates", 0.3)


def rates_of(bill, dice):
    if bill.two_taxes:
        return [sum(rate for _, rate in bill.two_taxes)]
    rates = ["0"] if "zero_tax" in dice else bill.words["rates"]
    if "several_rates" in dice and dice.feature("exempt_lines", 0.2):
        rates = [rates[0], "0"]
    return [Decimal(rate) for rate in rates[: dice.pick(2, 3) if "several_rates" in dice else 1]]


def add_items(bill, dice):
    count = dice.between(24, 60) if dice.feature("long", 0.14) else dice.pick(1, 2, 2, 3, 4, 5, 9)
    dice.feature("sku", 0.55)
    dice.feature("wrapped", 0.45)
    dice.feature("numbers_in_text", 0.6)
    dice.feature("all_ones", 0 if "rounded_price" in dice else 0.07)
    rates, code = rates_of(bill, dice), dice.pick(*CODES)
    bill.items = [make_item(bill, dice, code, dice.pick(*rates)) for _ in range(count)]
    bill.items[0].rate = rates[0]
    for at, item in enumerate(bill.items):
        while item.sku and any(item.sku == other.sku for other in bill.items[:at]):
            item.sku += "1"  # Two different goods do not share a code.

    if count > 2 and not dice.any(*UNUSUAL):
        add_odd_lines(bill, dice)
    last_decimal = Decimal("0.0001") if "four_decimals" in dice else bill.cent
    for item in bill.items:
        item.amount = item.worth.quantize(last_decimal, ROUND_HALF_UP)
        if "tax_in_amount" in dice:
            item.included_tax = bill.tax_on(item.amount, item.rate)
            item.amount += item.included_tax
    if count > 1 and bill.language == "en" and not dice.any(*UNUSUAL, "unrounded_total"):
        add_credited_line(bill, dice)
    groups = 0 if "lump_sums_only" in dice else 0.1
    if (
        count > 3
        and "unrounded_total" not in dice
        and dice.one_of(sections=0.22, group_rows=groups)
    ):
        names = bill.words["sections"][: dice.between(2, min(4, count // 2))]
        for number, item in enumerate(bill.items):
            item.section = names[number * len(names) // count]


def add_odd_lines(bill, dice):
    if dice.feature("free_line", 0.12):
        free = dice.pick(*bill.items[1:])
        free.price, free.percent_off, free.money_off = free.price * 0, None, None
        free.list_price = None
    if "tax_in_amount" not in dice and dice.feature("lump_sum", 0.1):
        lump = dice.pick(*(item for item in bill.items if item.price))
        lump.qty, lump.base, lump.price = None, 1, bill.rounded(lump.price + 40)
        lump.percent_off = lump.money_off = lump.list_price = None


def add_credited_line(bill, dice):
    """Goods that went back: the smallest line, whose amount alone is marked CR."""
    item = min(bill.items, key=lambda item: item.amount)
    small = 0 < 4 * item.amount < sum(other.amount for other in bill.items)
    if small and item.qty and dice.feature("credited_line", 0.25):
        item.amount, item.included_tax = -item.amount, -item.included_tax
        item.description += " returned"


def make_item(bill, dice, code, rate):
    description = dice.pick(*bill.words["goods"])
    if "numbers_in_text" in dice and dice.chance(0.7):
        description += " " + dice.pick(*SIZES)
    while "wrapped" in dice and len(description) < 110 and dice.chance(0.5):
        description += ", " + dice.pick(*bill.words["notes"])
    sku = dice.code(code) if "sku" in dice else None

    qty = Decimal(dice.pick(1, 1, 2, 3, dice.between(1, 12), dice.between(4, 60), 100, 1200))
    if "fractional_qty" in dice and dice.chance(0.6):
        qty = Decimal(dice.between(11, 999)).scaleb(-dice.pick(1, 2))
    if "all_ones" in dice:
        qty = Decimal(1)
    price = Decimal(dice.between(50, dice.pick(999, 9999, 9999, 250_000))).scaleb(-2)
    if "whole_prices" in dice:
        price = Decimal(dice.pick(dice.between(2, 99), 5 * dice.between(2, 500)))
    elif dice.any("sub_cent", "four_decimals", "rounded_price"):
        price = Decimal(dice.between(1500, 99_999)).scaleb(-4)

    item = Item(sku, description, qty, price, dice.pick(*bill.words["units"]), rate)
    add_terms(item, bill, dice)
    return item


def add_terms(item, bill, dice):
    """Whatever makes the line's amount something other than quantity times price."""
    price = item.price
    if "price_base" in dice and dice.chance(0.6):
        item.base, item.qty = dice.pick(10, 100, 100, 1000), Decimal(50 * dice.between(3, 60))
    if "line_percent_off" in dice and dice.chance(0.6):
        item.percent_off = Decimal(dice.pick("3", "5", "10", "12.5", "15", "20", "50"))
    if "line_money_off" in dice and dice.chance(0.6):
        item.money_off = bill.rounded(item.worth / dice.between(5, 20)) or None
    if "list_price" in dice and dice.chance(0.7):
        percent = Decimal(dice.pick(5, 10, 25, 30))
        item.list_price, item.price = (price, percent), bill.rounded(price * (100 - percent) / 100)
    if "line_charge" in dice and dice.chance(0.6):
        item.charge = bill.rounded(Decimal(dice.between(20, 400)) / 10)
    if "packs" in dice:
        item.qty, item.pack = Decimal(dice.between(1, 30)), dice.pick(6, 10, 12, 24, 36, 144)
    if "lump_sums_only" in dice:
        item.qty, item.price = None, bill.rounded(price + 40)
    if "rounded_price" in dice:
        item.price = bill.rounded(price)
        if bill.rounded(item.qty * price) != item.qty * item.price:
            item.exact_price = price


def credit(bill, dice):
    """A credit note negates its quantities, its prices, its amounts alone, or only its title."""
    way = dice.pick("qty", "qty" if "list_price" in dice else "price", "amount", "title")
    way = "title" if "credited_line" in dice else way
    dice.features.add(f"credit_by_{way}")
    bill.words["total"] = bill.words["due"] = WORDING[bill.language]["plain_total"][0]
    if way == "title":
        # A corrective invoice may as well bill more. The first wording can only credit.
        bill.words["credit_note"] = WORDING[bill.language]["credit_note"][0]
        return
    bill.subtotal = -bill.subtotal
    for item in bill.items:
        item.amount, item.included_tax = -item.amount, -item.included_tax
        if way == "qty" and item.qty is not None:
            item.qty = -item.qty
        elif way != "amount" or "lump_sums_only" in dice:
            item.price = -item.price


def add_adjustments(bill, dice):
    if dice.feature("invoice_discount", 0.17):
        percent = dice.pick(2, 3, 5, 10)
        label = bill.words["rebate"] + dice.pick("", f" {percent}%", f" ({percent} %)")
        if off := bill.rounded(bill.subtotal * percent / 100):
            bill.discounts = [(label, -off)]
    if dice.feature("charges", 0.28):
        bill.charges = [
            (label, bill.rounded(Decimal(dice.between(50, 900)) / 10))
            for label in dice.random.sample(bill.words["charge"], dice.pick(1, 1, 2))
        ]
