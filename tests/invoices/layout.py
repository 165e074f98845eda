"""A whole invoice laid out: letterhead, table, totals, and footers full of other numbers."""

from decimal import Decimal

from reportlab.lib.pagesizes import A4, LETTER, landscape

from tests.invoices.sheet import ASCENT, Band, Figure, Sheet, Text, width_of, wrap
from tests.invoices.style import Style
from tests.invoices.table import Table

FOOTER_HEIGHT = 75
FIRMS = ["Norrland & Vale", "Atelier 21", "Kestrel 3000", "Brightwater Trading", "Orbis 24"]


class Pen:
    """Writes down the sheet. `y` is the top of the next line."""

    def __init__(self, sheet, style):
        self.sheet, self.style = sheet, style
        self.page, self.y = 1, 45
        self.left, self.right = style.margin, sheet.width - style.margin
        self.line = style.size * style.leading

    def write(self, text, span, align="left", *, down=0, bold=False, size=None, **marks):
        if not text:
            return
        style = self.style
        doubled = bold and style.doubled
        font, size = style.bold if bold and not doubled else style.font, size or style.size
        spare = span[1] - span[0] - width_of(text, font, size)
        left = span[0] + spare * {"left": 0, "centre": 0.5, "right": 1}[align]
        baseline = self.y + down + ASCENT * size + 0.5
        placed = Text(text, self.page, left, baseline, font, size, doubled=doubled, **marks)
        self.sheet.texts.append(placed)

    def paragraph(self, text):
        for line in wrap(text, self.style.font, self.style.size, self.right - self.left):
            self.write(line, (self.left, self.right))
            self.y += self.line

    def shade(self, height, grey):
        band = Band(self.page, self.left, self.y, self.right - self.left, height, grey)
        self.sheet.bands.append(band)

    def rule(self):
        self.shade(0.4, 0.4)

    def upright(self, left, height):
        self.sheet.bands.append(Band(self.page, left, self.y, 0.4, height, 0.4))

    def has_room(self, lines):
        needed = lines * self.line + 4 * self.style.padding
        return self.y + needed < self.sheet.height - FOOTER_HEIGHT

    def turn_page(self):
        self.sheet.page_count += 1
        self.page, self.y = self.page + 1, 70


def lay_out(bill, dice):
    style = Style(bill, dice)
    table = Table(bill, style, dice)
    paper = LETTER if bill.currency in ("USD", "CAD", "MXN") else A4
    if not table.fit(paper[0] - 2 * style.margin):
        dice.features.add("landscape")
        paper, style.margin, style.gutter = landscape(A4), 30, 8
        assert table.fit(paper[0] - 2 * style.margin)
    pen = Pen(Sheet(*paper), style)
    totals = list(totals_of(bill, style, dice))
    reference = f"{bill.words['number']} {dice.pick('2025-', 'INV-', '', '25/')}{dice.digits(4)}"
    draw_letterhead(pen, bill, dice, reference, due=totals[-1][1])
    table.draw(pen)
    draw_totals(pen, bill, dice, totals, table)
    draw_footers(pen, bill, dice, reference)
    return pen.sheet


def draw_letterhead(pen, bill, dice, reference, due):
    words, style = bill.words, pen.style
    whole, right_half = (pen.left, pen.right), (pen.sheet.width / 2, pen.right)
    pen.write(dice.pick(*FIRMS), whole, bold=True, size=14)
    title = words["credit_note" if "credit_note" in dice else "title"]
    pen.write(title, whole, "right", bold=True, size=16)
    pen.y += 34
    address = [dice.pick(*FIRMS), f"Via Nova {dice.digits(2)}", f"{dice.digits(5)} Arlen"]
    address.append(f"Tel. +{dice.digits(2)} {dice.digits(3)} {dice.digits(3)} {dice.digits(3)}")
    facts = [
        reference.rsplit(" ", 1),
        (words["date"], style.date(dice)),
        (words["order"], "45" + dice.digits(6)),
        (words["customer"], dice.digits(5)),
    ]
    if dice.feature("total_in_letterhead", 0.2):
        facts.append((words["due"], style.money(due, True)))
    for number, line in enumerate(address):
        pen.write(line, whole, down=number * pen.line)
    if dice.feature("facts_as_table", 0.3):
        pen.y += 6 * pen.line
        step = (pen.right - pen.left) / len(facts)
        for number, (label, value) in enumerate(facts):
            span = (pen.left + number * step, pen.right)
            pen.write(label, span, bold=True, size=6.5)
            pen.write(value, span, down=pen.line)
        pen.y += 2 * pen.line
    else:
        for label, value in facts:
            pen.write(f"{label}:", right_half)
            pen.write(value, right_half, "right")
            pen.y += pen.line
    pen.y += dice.pick(14, 30, 70)


def totals_of(bill, style, dice):
    """The rows under the table: a label, an amount, and whether it is a sum of what is above."""
    words = bill.words
    adjustments = [] if "adjustments_in_table" in dice else bill.adjustments
    total = bill.subtotal + sum(amount for _, amount in bill.adjustments)
    added_tax = bill.tax_basis == "net"
    bare = 0.12 if added_tax or adjustments else 0.6
    if "sums_row" not in dice and not dice.feature("no_subtotal", bare):
        # Some wordings for a subtotal say "net", which the sum of gross prices is not.
        label = words["section_total" if bill.tax_basis == "gross" else "subtotal"]
        yield label, total - sum(amount for _, amount in adjustments), True
    unsigned = bill.discounts and dice.feature("unsigned_discount", 0.3 if adjustments else 0)
    for label, amount in adjustments:
        yield label, abs(amount) if unsigned else amount, False
    if adjustments and added_tax and dice.feature("net_total", 0.6):
        yield words["net_total"], total, True
    form = dice.pick("{0} {1}", "{0} ({1})", "{1} {0}", "{0} {1} ({2})")
    for rate, base, tax in bill.taxes if added_tax else ():
        yield form.format(words["tax"], style.percent(rate), style.money(base)), tax, False
        total += tax
    yield words["total"], total, True
    for rate, _, tax in () if added_tax else bill.taxes:
        yield f"{words['included']} {style.percent(rate)}", tax, False
    due = total
    if total > 20 and dice.feature("earlier_balance", 0.07):
        balance = bill.rounded(Decimal(dice.between(1000, 99_999)) / 100)
        due += balance
        yield words["balance"], balance, False
    if total > 20 and dice.feature("prepayment", 0.12):
        paid = dice.pick(total, bill.rounded(total * 3 / 10))
        due -= paid
        yield words["prepaid"], dice.pick(paid, -paid), False
    if due != total or (bill.tax_basis == "gross") or dice.chance(0.2):
        yield words["due"], due, True


def draw_totals(pen, bill, dice, totals, table):
    style = pen.style
    pen.y += dice.pick(2, 8, 20)
    if not pen.has_room(1.4 * len(totals) + len(bill.taxes) + 7):
        dice.features.add("totals_on_next_page")
        pen.turn_page()
    tax_table = bill.taxes and dice.feature("tax_table", 0.3)
    if tax_table_first := tax_table and dice.feature("tax_table_first", 0.35):
        draw_tax_table(pen, bill)

    first_sum = next(number for number, (*_, is_sum) in enumerate(totals) if is_sum)
    # A row of sums in the table has proved the lines already.
    figures = {first_sum: Figure("total", totals[first_sum][1], bill.cent)}
    figures = {} if "sums_row" in dice else figures
    widths = [width_of(label, style.bold, style.size) + 14 for label, *_ in totals]
    widths = [max(width, 10 * style.size) for width in widths]
    if sum(widths) < pen.right - pen.left and dice.feature("totals_across", 0.12):
        draw_totals_across(pen, totals, figures, widths)
    else:
        amounts = table.spans["gross" if "gross_column" in dice else "amount"]
        draw_totals_down(pen, bill, dice, totals, figures, amounts)
    pen.y += pen.line
    if tax_table and not tax_table_first:
        draw_tax_table(pen, bill)
    pen.paragraph(bill.words["terms"])


def draw_totals_across(pen, totals, figures, widths):
    """A strip of boxes, each with its label above its amount."""
    pen.shade(pen.line + 1, 0.9)
    for number, (label, amount, _) in enumerate(totals):
        span = (pen.right - sum(widths[number:]), pen.right - sum(widths[number + 1 :]))
        pen.write(label, span, "centre", bold=True)
        money = pen.style.money(amount)
        pen.write(money, span, "centre", down=pen.line + 3, figure=figures.get(number))
    pen.y += 2 * pen.line + 6


def draw_totals_down(pen, bill, dice, totals, figures, amounts):
    style = pen.style
    colon, marked = dice.pick("", "", ":"), dice.chance(0.5)
    rows = [
        (label + colon, style.money(amount, marked or label == bill.words["total"]))
        for label, amount, _ in totals
    ]
    edge = amounts[1] - max(width_of(money, style.bold, style.size) for _, money in rows) - 14
    widest = max(width_of(label, style.bold, style.size) for label, _ in rows)
    labels = (dice.pick(pen.left, edge - widest, edge - widest), edge)
    align = dice.pick("left", "right")
    if labels[0] > pen.left + 170 and dice.feature("note_beside_totals", 0.3):
        for number, note in enumerate([f"IBAN DE{dice.digits(2)} 3704 0044", "BIC ARLNDE22"]):
            pen.write(note, (pen.left, edge), down=number * pen.line)
    for number, ((label, money), (*_, is_sum)) in enumerate(zip(rows, totals, strict=True)):
        pen.write(label, labels, align, bold=is_sum)
        pen.write(money, amounts, "right", bold=is_sum, figure=figures.get(number))
        pen.y += pen.line * 1.3


def draw_tax_table(pen, bill):
    style, words = pen.style, bill.words
    rows = [(words["rate"], words["taxable"], words["tax"], words["gross"])]
    for rate, base, tax in bill.taxes:
        rows.append((style.percent(rate), *map(style.money, (base, tax, base + tax))))
    widths = [
        max(width_of(text, style.bold, style.size) for text in column) + 16
        for column in zip(*rows, strict=True)
    ]
    for number, row in enumerate(rows):
        right = pen.right - sum(widths) - style.gutter / 2
        for text, width in zip(row, widths, strict=True):
            right += width
            pen.write(text, (right - width, right), "right", bold=number == 0)
        pen.y += pen.line
    pen.y += pen.line


def draw_footers(pen, bill, dice, reference):
    whole = (pen.left, pen.right)
    account = " ".join(dice.digits(4) for _ in range(4))
    lines = [
        f"IBAN DE{dice.digits(2)} {account} {dice.digits(2)} · BIC ARLNDE22",
        f"Reg. {dice.digits(3)} {dice.digits(3)} {dice.digits(3)} · Fax 0{dice.digits(8)}"
        f" · Cap. {pen.style.money(Decimal('50000.00'), True)}",
    ]
    align = dice.pick("left", "centre")
    for page in range(1, pen.sheet.page_count + 1):
        pen.page, pen.y = page, pen.sheet.height - FOOTER_HEIGHT + 18
        for number, line in enumerate(lines):
            pen.write(line, whole, align, down=9 * number, size=7)
        folio = bill.words["page"].format(page, pen.sheet.page_count)
        pen.write(folio, whole, "right", down=22, size=7)
        if page > 1:
            pen.y = 35
            pen.write(reference, whole)
