"""The totals under the table, and the table of taxes before, after or beside them."""

from tests.invoices.columns import Cell
from tests.invoices.sheet import width_of


def draw_totals(pen, account, particulars, entries, amounts):
    """`amounts` is the span of the table's last column of money."""
    style, dice = pen.style, account.dice
    taxes = tax_rows(account) if "tax_table" in dice else []
    pen.y += dice.pick(2, 8, 20)
    if not pen.has_room(1.3 * len(entries) + len(taxes) + 4):
        dice.features.add("totals_on_next_page")
        pen.turn_page()
    place = dice.pick("before", "after", "beside", "beside") if taxes else None
    labels = max(width_of(entry.label + ":", style.bold, style.size) for entry in entries)
    money = max(width_of(money_of(e, account, True), style.bold, style.size) for e in entries)
    if amounts[1] - money - labels - 14 < pen.left:
        amounts = (amounts[0], pen.right)
    edge = amounts[1] - money - 14
    free = (pen.left, edge - labels - 18)
    if place == "beside" and free[1] - free[0] < 6.5 * sum(column_widths(pen, taxes)):
        place = "after"
    if place:
        dice.features.add(f"tax_table_{place}")
    if place == "before":
        pen.y += draw_tax_table(pen, taxes, (pen.left, pen.right))

    widths = [width_of(entry.label, style.bold, style.size) for entry in entries]
    widths = [max(width, money) + 14 for width in widths]
    bottom = 0
    if place == "beside":
        bottom = pen.y + draw_tax_table(pen, taxes, free)
        draw_down(pen, account, entries, (edge - labels, edge), amounts)
    elif sum(widths) < pen.right - pen.left and dice.feature("totals_across", 0.15):
        draw_across(pen, account, entries, widths)
    else:
        left = dice.pick(pen.left, *2 * [max(edge - labels, pen.left)])
        if left > pen.left + 170 and dice.feature("note_beside_totals", 0.3):
            note = [particulars.account, "BIC ARLNDE22"]
            bottom = pen.y + pen.block(note, free, headed=False)
        draw_down(pen, account, entries, (left, edge), amounts)
    pen.y = max(pen.y, bottom) + pen.line
    if place == "after":
        pen.y += draw_tax_table(pen, taxes, (pen.left, pen.right))


def money_of(entry, account, marked):
    """The total always names the currency."""
    total = entry.label in (account.words["total"], account.words["due"])
    # Beside a second currency, a figure with no sign would leave doubt.
    marked = marked or total or "tax_in_second_currency" in account.dice
    return entry.printed or account.style.money(entry.amount, marked)


def draw_across(pen, account, entries, widths):
    """A strip of boxes, each with its label above its amount."""
    pen.shade(pen.line + 1, 0.9)
    for number, entry in enumerate(entries):
        span = (pen.right - sum(widths[number:]), pen.right - sum(widths[number + 1 :]))
        pen.write(entry.label, span, "centre", bold=True, figure=entry.label_figure)
        money = money_of(entry, account, marked=False)
        pen.write(money, span, "centre", down=pen.line + 3, figure=entry.figure)
    pen.y += 2 * pen.line + 6


def draw_down(pen, account, entries, labels, amounts):
    dice = account.dice
    colon, align = dice.pick("", "", ":"), dice.pick("left", "right")
    marked = dice.chance(0.5)
    size = pen.fitting([entry.label + colon for entry in entries], labels)
    for entry in entries:
        label, bold = entry.label and entry.label + colon, entry.is_sum
        pen.write(label, labels, align, bold=bold, size=size, figure=entry.label_figure)
        money = money_of(entry, account, marked)
        pen.write(money, amounts, "right", bold=bold, size=size, figure=entry.figure)
        pen.y += pen.line * 1.3


def tax_rows(account):
    """The cells of the table of taxes, from its headings to any row of sums."""
    style, words, dice, taxes = account.style, account.words, account.dice, account.taxes

    def row(name, base, tax):
        return [
            Cell(name),
            Cell(style.money(base), account.base_figure(base)),
            Cell(style.money(tax), account.tax_figure(tax)),
            Cell(style.money(base + tax)),
        ]

    rows = [[Cell(words[name]) for name in ("rate", "taxable", "tax", "gross")]]
    for tax in taxes:
        name = f"{tax.name} " if "two_taxes" in dice else ""
        rows.append(row(name + style.percent(tax.rate), tax.base, tax.amount))
    if "two_taxes" in dice:
        return [cells[:3] for cells in rows]
    if len(taxes) > 1 and dice.feature("tax_table_sums", 0.5):
        rows.append(row(words["section_total"], sum(tax.base for tax in taxes), account.tax))
    order = dice.pick(
        (0, 1, 2, 3), (0, 1, 2), (0, 1, 2) if len(rows) > len(taxes) + 1 else (1, 0, 2)
    )
    return [[cells[column] for column in order] for cells in rows]


def column_widths(pen, rows):
    """For a font of size 1."""
    return [
        max(width_of(cell.text, pen.style.bold, 1) for cell in column) + 1.5
        for column in zip(*rows, strict=True)
    ]


def draw_tax_table(pen, rows, span):
    """Draws it at the right of the span, and returns its height with a line to spare."""
    widths = column_widths(pen, rows)
    size = min(pen.style.size, (span[1] - span[0] - pen.style.gutter / 2) / sum(widths))
    for number, row in enumerate(rows):
        right = span[1] - size * sum(widths) - pen.style.gutter / 2
        for cell, width in zip(row, widths, strict=True):
            right += size * width
            place = {"down": number * pen.line, "size": size, "figure": cell.figure}
            pen.write(cell.text, (span[0], right), "right", bold=number == 0, **place)
    return (len(rows) + 1) * pen.line
