"""Which columns an invoice's table has, and what each line puts in them."""

from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP

from tests.invoices.sheet import Figure
from tests.invoices.style import padded

TEXT_COLUMNS = ("position", "sku", "ean", "description", "date", "unit")
BASE_LETTERS = {1: "E", 100: "C", 1000: "M"}
# Nobody could read these without the table's header.
NEED_HEADER = ("list_price", "packs", "line_charge", "lump_sums_only", "tax_in_amount")


@dataclass(frozen=True)
class Cell:
    text: str
    figure: Figure | None = None


def choose_columns(bill, dice):
    """The columns' names from left to right."""
    headed = dice.any(*NEED_HEADER) or not dice.feature("no_header", 0.06)
    front = ["description"]
    if "sku" in dice and not dice.one_of(sku_below=0.15, sku_inline=0.1):
        front.insert(dice.pick(0, 0, 0, 1), "sku")
        if headed and dice.feature("ean_column", 0.1):
            front.insert(front.index("sku") + dice.pick(0, 1), "ean")
    if dice.feature("date_column", 0.12):
        front.insert(dice.pick(0, len(front)), "date")
    figures = [] if "lump_sums_only" in dice else pricing_columns(bill, dice, headed)
    figures.append("amount")
    if bill.tax_basis and not bill.two_taxes:
        add_tax_columns(figures, bill, dice, headed)
    if "qty" in figures and dice.feature("qty_leads", 0.18):
        front[:0] = [name for name in figures if name in ("qty", "unit", "pack")]
        figures = [name for name in figures if name not in front]
        dice.features.discard("price_first")
    if dice.feature("position_column", 0.45) or "group_rows" in dice:
        front.insert(0, "position")
    dice.feature("bare_percents", 0.35 if headed else 0)
    return front + figures


def pricing_columns(bill, dice, headed):
    figures = ["qty", "price"]
    # With no header to say so, nobody could tell a price that comes first from a quantity.
    if headed and dice.feature("price_first", 0.2):
        figures.reverse()
    if "packs" in dice:
        figures.insert(figures.index("qty") + 1, "pack")
    elif dice.one_of(unit_column=0.35, unit_in_qty=0.16) == "unit_column":
        figures.insert(figures.index("qty") + dice.pick(1, 1, 1, 0), "unit")
    if "price_base" in dice:
        if bill.language == "en" and all(item.base in BASE_LETTERS for item in bill.items):
            dice.feature("per_c_or_m", 0.8)
        if not dice.feature("base_in_price", 0.35):
            figures.insert(figures.index("price") + 1, "base")
    if "list_price" in dice:
        figures[figures.index("price") : figures.index("price")] = ["list_price", "discount"]
    elif dice.any("line_percent_off", "line_money_off"):
        figures.append("discount")
    elif "line_charge" in dice:
        figures.append("line_charge")
    return figures


def add_tax_columns(figures, bill, dice, headed):
    priced = headed and "price" in figures and not dice.any("base_in_price", "list_price")
    rated = dice.one_of(rate_column=0.42, rate_beside_price=0.08 * priced)
    if rated == "rate_column":
        figures.insert(len(figures) - dice.pick(0, 1, 1), "rate")
    if "tax_in_amount" in dice:
        if dice.feature("tax_column", 0.6 if rated else 1):
            figures.insert(figures.index("amount"), "tax")
        return
    if not headed or dice.any("four_decimals", "unrounded_total"):
        return
    if priced and not dice.any("zero_tax", "rounded_price", "rate_beside_price"):
        gross = bill.tax_basis == "gross"
        if dice.feature("net_and_gross_prices", 0.25 if gross else 0.07):
            figures.insert(figures.index("price") + (not gross), "other_price")
    if bill.tax_basis == "net":
        if dice.feature("tax_column", 0.15):
            figures.append("tax")
        if dice.feature(
            "gross_column", 0.7 if dice.any("tax_column", "net_and_gross_prices") else 0.05
        ):
            figures.append("gross")


def headings(bill, style, dice):
    words = bill.words | {"ean": dice.pick("EAN", "GTIN"), "other_price": bill.words["gross_price"]}
    if bill.tax_basis == "gross":
        words |= {"price": words["gross_price"], "other_price": words["net_price"]}
    elif dice.any("net_and_gross_prices", "tax_in_amount"):
        words["price"] = words["net_price"]
    if bill.tax_basis == "gross" or "tax_in_amount" in dice:
        words["amount"] = words["gross"]
    if "packs" in dice:
        words["qty"], words["pack"] = words["packs"]
    if "line_money_off" not in dice and "bare_percents" in dice:
        words["discount"] += " %"
    if not style.signs and dice.feature("currency_in_header", 0.3):
        form = dice.pick("{} ({})", "{} {}")
        words |= {name: form.format(words[name], style.mark) for name in ("price", "amount")}
    return words


def tax_cells(amount, tax, rate, style, dice):
    percent = style.number if "bare_percents" in dice else style.percent
    texts = {"rate": percent(rate), "tax": style.money(tax), "gross": style.money(amount + tax)}
    return {name: Cell(text) for name, text in texts.items()}


def price_cells(item, bill, style, dice):
    price = padded(item.price, style.price_places)
    base = BASE_LETTERS[item.base] if "per_c_or_m" in dice else str(item.base)
    text = style.price(price)
    if "base_in_price" in dice and item.base > 1:
        text += f"/{base}" if "per_c_or_m" in dice else f" / {base}"
    elif "rate_beside_price" in dice:
        text += f" {bill.words['tax'].split()[-1]} {style.percent(item.rate)}"
    figure = figure_of("price", price, item.amount - item.included_tax - (item.charge or 0), bill)
    if item.exact_price:  # The next price up or down may be as good a rounding.
        figure = replace(figure, least_change=figure.least_change + bill.cent)
    factor = 1 + item.rate / 100
    other = price / factor if bill.tax_basis == "gross" else price * factor
    return {
        "price": Cell(text, figure),
        "other_price": Cell(style.price(other.quantize(padded(price, 2), ROUND_HALF_UP))),
        "list_price": Cell(style.price(price)),
        "base": Cell("" if item.qty is None else base),
    }


def figure_of(role, value, worth, bill):
    """`worth` is how much of the line's amount hangs on the value."""
    return Figure(role, value, abs(2 * bill.cent * value / worth)) if worth else None


def cells_of(item, position, day, bill, style, dice):
    """Every cell that the line could have. The table takes those that it has columns for."""
    percent = style.number if "bare_percents" in dice else style.percent
    prefix = f"[{item.sku}] " if "sku_inline" in dice else ""
    net = item.amount - item.included_tax
    # A change in the third or fourth decimal may leave every sum as it is.
    least_change = bill.cent * (2 if "four_decimals" in dice else 1)
    cells = {
        "position": Cell(position),
        "sku": Cell(item.sku),
        "ean": Cell("40" + dice.digits(11)),
        "description": Cell(prefix + item.description),
        "date": Cell(style.date(day, short=True) if "date_column" in dice else ""),
        "amount": Cell(style.money(item.amount), Figure("amount", item.amount, least_change)),
        **price_cells(item, bill, style, dice),
        **tax_cells(item.amount, bill.tax_of(item), item.rate, style, dice),
    }
    if item.qty is None:
        cells["qty"] = Cell(dice.pick("", bill.words["lump"]))
    else:
        qty = padded(item.qty, style.qty_places)
        unit = f" {item.unit}" if "unit_in_qty" in dice else ""
        goods = net - (item.charge or 0)
        cells["qty"] = Cell(style.number(qty) + unit, figure_of("qty", qty, goods, bill))
        cells |= {"unit": Cell(item.unit), "pack": Cell(str(item.pack))}
    if item.charge:
        cells["line_charge"] = Cell(style.money(item.charge))
    if off := item.percent_off:
        figure = figure_of("line discount", off, net * off / (100 - off), bill)
        cells["discount"] = Cell(percent(off), figure)
    elif off := item.money_off:
        cells["discount"] = Cell(style.money(off), figure_of("line discount", off, off, bill))
    elif item.list_price:
        listed, off = item.list_price
        cells["list_price"] = Cell(style.price(padded(listed, style.price_places)))
        cells["discount"] = Cell(percent(off))
    return cells
