"""Which columns an invoice's table has, and what each line puts in them."""

from dataclasses import dataclass

from tests.invoices.sheet import Figure
from tests.invoices.style import padded

TEXT_COLUMNS = ("position", "sku", "ean", "description", "date", "unit")


@dataclass(frozen=True)
class Cell:
    text: str
    figure: Figure | None = None


def choose_columns(bill, dice):
    """The columns' names from left to right."""
    headed = "list_price" in dice or not dice.feature("no_header", 0.06)
    front, figures = ["description"], ["qty", "price"]
    if "sku" in dice and not (dice.feature("sku_below", 0.15) or dice.feature("sku_inline", 0.12)):
        front.insert(dice.pick(0, 0, 0, 1), "sku")
        if headed and dice.feature("ean_column", 0.1):
            front.insert(front.index("sku") + dice.pick(0, 1), "ean")
    if dice.feature("date_column", 0.12):
        front.insert(dice.pick(0, len(front)), "date")
    # With no header to say so, nobody could tell a price that comes first from a quantity.
    if headed and dice.feature("price_first", 0.2):
        figures.reverse()
    if dice.feature("unit_column", 0.35):
        figures.insert(figures.index("qty") + dice.pick(1, 1, 1, 0), "unit")
    else:
        dice.feature("unit_in_qty", 0.25)
    if "price_base" in dice and not dice.feature("base_in_price", 0.35):
        figures.insert(figures.index("price") + 1, "base")
    if "list_price" in dice:
        figures[figures.index("price") : figures.index("price")] = ["list_price", "discount"]
    elif "line_percent_off" in dice or "line_money_off" in dice:
        figures.append("discount")
    figures.append("amount")
    if bill.tax_basis and dice.feature("rate_column", 0.45):
        figures.insert(len(figures) - dice.pick(0, 1, 1), "rate")
    if bill.tax_basis == "net" and headed:
        if dice.feature("tax_column", 0.15):
            figures.append("tax")
        if dice.feature("gross_column", 0.7 if "tax_column" in dice else 0.05):
            figures.append("gross")
    if dice.feature("qty_leads", 0.18):
        front[:0] = [name for name in figures if name in ("qty", "unit")]
        figures = [name for name in figures if name not in front]
        dice.features.discard("price_first")
    if dice.feature("position_column", 0.45) or "group_rows" in dice:
        front.insert(0, "position")
    dice.feature("bare_percents", 0.35 if headed else 0)
    return front + figures


def headings(bill, style, dice):
    words = bill.words | {"ean": dice.pick("EAN", "GTIN")}
    if bill.tax_basis == "gross":
        words |= {"price": words["gross_price"], "amount": words["gross"]}
    if "line_money_off" not in dice and "bare_percents" in dice:
        words["discount"] += " %"
    if not style.signs and dice.feature("currency_in_header", 0.3):
        form = dice.pick("{} ({})", "{} {}")
        words |= {name: form.format(words[name], style.mark) for name in ("price", "amount")}
    return words


def cells_of(item, position, bill, style, dice):
    """Every cell that the line could have. The table takes those that it has columns for."""

    def figure(role, value, worth):
        """`worth` is how much of the amount hangs on the value."""
        return Figure(role, value, abs(2 * bill.cent * value / worth)) if worth else None

    percent = style.number if "bare_percents" in dice else style.percent
    price = padded(item.price, style.price_places)
    per = f" / {item.base}" if "base_in_price" in dice and item.base > 1 else ""
    tax = bill.tax_on(item.amount, item.rate)
    prefix = f"[{item.sku}] " if "sku_inline" in dice else ""
    cells = {
        "position": Cell(position),
        "sku": Cell(item.sku),
        "ean": Cell("40" + dice.digits(11)),
        "description": Cell(prefix + item.description),
        "date": Cell(style.date(dice)),
        "price": Cell(style.money(price) + per, figure("price", price, item.amount)),
        "list_price": Cell(style.money(price)),
        "rate": Cell(percent(item.rate)),
        "tax": Cell(style.money(tax)),
        "amount": Cell(style.money(item.amount), Figure("amount", item.amount, bill.cent)),
        "gross": Cell(style.money(item.amount + tax)),
    }
    if item.qty is None:
        cells["qty"] = Cell(dice.pick("", bill.words["lump"]))
    else:
        qty = padded(item.qty, style.qty_places)
        unit = f" {item.unit}" if "unit_in_qty" in dice else ""
        cells["qty"] = Cell(style.number(qty) + unit, figure("qty", qty, item.amount))
        cells |= {"unit": Cell(item.unit), "base": Cell(str(item.base))}
    if off := item.percent_off:
        worth = item.amount * off / (100 - off)
        cells["discount"] = Cell(percent(off), figure("line discount", off, worth))
    elif off := item.money_off:
        cells["discount"] = Cell(style.money(off), figure("line discount", off, off))
    elif item.list_price:
        listed, off = item.list_price
        cells["list_price"] = Cell(style.money(padded(listed, style.price_places)))
        cells["discount"] = Cell(percent(off))
    return cells
