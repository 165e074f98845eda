"""The table of lines: its rows, the widths of its columns, and its breaks between pages."""

import itertools
from dataclasses import dataclass
from decimal import Decimal

from tests.invoices.columns import TEXT_COLUMNS, Cell, cells_of, choose_columns, headings, tax_cells
from tests.invoices.sheet import Figure, width_of, wrap

NARROWEST_DESCRIPTION = 125


@dataclass(frozen=True)
class Row:
    cells: dict[str, Cell]
    item: int | None = None
    bold: bool = False
    adds: Decimal = Decimal(0)  # To the sum that is carried over.


def rows_of(bill, style, dice, particulars):
    step, suffix = dice.pick((1, ""), (1, ""), (1, "."), (10, ""))
    priced_groups = "group_rows" in dice and dice.feature("priced_group_rows", 0.4)
    sections = itertools.groupby(enumerate(bill.items), lambda pair: pair[1].section)
    for number, (name, members) in enumerate(sections, 1):
        members = list(members)
        total = sum(item.amount for _, item in members)
        money = style.money(total)
        if "group_rows" in dice:
            cells = {"position": str(number), "description": name, "amount": money}
            cells |= {"qty": "1", "price": money} if priced_groups else {}
            yield Row({column: Cell(text) for column, text in cells.items()}, bold=True)
        elif name:
            yield Row({"description": Cell(name)}, bold=True)
        for place, (index, item) in enumerate(members, 1):
            position = f"{number}.{place}" if name else f"{(index + 1) * step}{suffix}"
            day = particulars.day(-dice.between(0, 28))
            yield Row(cells_of(item, position, day, bill, style, dice), index, adds=item.amount)
        if "sections" in dice:
            label = Cell(f"{bill.words['section_total']} {name}")
            amount = Cell(money, Figure("section subtotal", total, bill.cent))
            yield Row({"description": label, "amount": amount}, bold=True)
    # Among lump sums, a charge would be one more line.
    share = 0 if dice.any("lump_sums_only", "four_decimals", "unrounded_total") else 0.2
    if bill.adjustments and dice.feature("adjustments_in_table", share):
        for label, amount in bill.adjustments:
            rate = bill.adjustments_rate
            cells = {"description": Cell(label), "amount": Cell(style.money(amount))}
            cells |= tax_cells(amount, bill.tax_on(amount, rate), rate, style, dice)
            yield Row(cells, adds=amount)


class Table:
    def __init__(self, bill, style, dice, particulars):
        self.bill, self.style, self.dice = bill, style, dice
        self.columns = choose_columns(bill, dice)
        self.rows = list(rows_of(bill, style, dice, particulars))
        if not dice.any("sections", "adjustments_in_table", "unrounded_total"):
            dice.feature("sums_row", 0.1)
        words = headings(bill, style, dice)
        stacked = dice.feature("two_row_header", 0.35)
        self.header = {}
        for name in self.columns:
            heading = words[name].upper() if style.capitals else words[name]
            self.header[name] = heading.rsplit(" ", 1) if stacked else [heading]
        self.spans = {}
        # The description runs across the table, and the figures have the line below it.
        share = 0 if dice.any("qty_leads", "lump_sums_only") else 0.06
        self.figures_below = dice.feature("figures_below", share)

    def fit(self, width):
        """Shares out the width, in a smaller font if need be. False if none is small enough."""
        style, needs = self.style, {}
        for name in self.columns:
            texts = [row.cells[name].text for row in self.rows if name in row.cells]
            texts += self.header[name]
            if name == "amount" or (name in ("tax", "gross") and "sums_row" in self.dice):
                texts.append(style.money(sum(abs(row.adds) for row in self.rows) * 2, True))
            if name == "qty" and "sums_row" in self.dice:
                texts.append(max(texts, key=len) + "00")
            if name != "description":
                needs[name] = max(width_of(text, style.bold, 1) for text in texts)
        room = width - style.gutter * len(self.columns)
        size = min(style.size, (room - NARROWEST_DESCRIPTION) / sum(needs.values()))
        if size < 6.5:
            return False
        style.size = round(size, 1)
        spare = room - NARROWEST_DESCRIPTION - style.size * sum(needs.values())
        slack = max(spare, 0) * self.dice.pick(0, 0.3, 0.6) / len(needs)
        widths = {name: need * style.size + slack for name, need in needs.items()}
        widths["description"] = room - sum(widths.values())
        left = style.margin + style.gutter / 2
        for name in self.columns:
            self.spans[name] = (left, left + widths[name])
            left += widths[name] + style.gutter
        heading = " ".join(self.header["description"])
        self.header["description"] = wrap(heading, style.bold, style.size, widths["description"])
        return True

    def align(self, name):
        return "left" if name in TEXT_COLUMNS else self.style.figures_align

    def draw(self, pen):
        dice = self.dice
        self.draw_header(pen)
        carries, repeats = dice.chance(0 if "unrounded_total" in dice else 0.5), dice.chance(0.65)
        running = Decimal(0)
        for row in self.rows:
            if not pen.has_room(len(self.lines_of(row)) + 3):
                dice.features.add("page_break")
                forward, brought = self.bill.words["carried"]
                if carries:
                    dice.features.add("carried_sums")
                    self.draw_carried(pen, forward, running)
                pen.turn_page()
                if repeats:
                    self.draw_header(pen)
                else:
                    dice.features.add("header_not_repeated")
                if carries:
                    self.draw_carried(pen, brought, running)
            self.draw_row(pen, row)
            running += row.adds
        if self.style.rules != "none":
            pen.rule()
        if "sums_row" in dice:
            self.draw_sums(pen)

    def draw_sums(self, pen):
        """Closes the table with the sum of each column, the quantities' too."""
        bill, style = self.bill, self.style
        tax = sum(map(bill.tax_of, bill.items))
        cells = {
            "description": Cell(bill.words["section_total"]),
            "qty": Cell(style.number(sum(item.qty or Decimal(0) for item in bill.items))),
            "amount": Cell(style.money(bill.subtotal), Figure("total", bill.subtotal, bill.cent)),
            "tax": Cell(style.money(tax)),
            "gross": Cell(style.money(bill.subtotal + tax)),
        }
        self.draw_row(pen, Row(cells, bold=True))

    def draw_header(self, pen):
        if "no_header" in self.dice:
            return
        style = self.style
        depth = max(len(lines) for lines in self.header.values())
        if style.rules != "none":
            pen.shade(depth * pen.line + 6, 0.85)
        for name, lines in self.header.items():
            align = style.headers_align or self.align(name)
            first = 0 if style.valign == "top" else depth - len(lines)
            for number, text in enumerate(lines, first):
                pen.write(text, self.spans[name], align, down=3 + number * pen.line, bold=True)
        pen.y += depth * pen.line + 6

    def draw_carried(self, pen, label, running):
        amount = Cell(self.style.money(running), Figure("carried sum", running, self.bill.cent))
        self.draw_row(pen, Row({"description": Cell(label), "amount": amount}, bold=True))

    def lines_of(self, row):
        left, right = self.spans["description"]
        if self.figures_below and row.item is not None:
            right = self.spans["price"][1]
        font = self.style.bold if row.bold else self.style.font
        lines = wrap(row.cells["description"].text, font, self.style.size, right - left)
        if "sku_below" in self.dice and row.item is not None:
            code = f"{self.bill.words['sku']}: {row.cells['sku'].text}"
            lines += wrap(code, font, self.style.size, right - left)
        return [*lines, ""] if self.figures_below and row.item is not None else lines

    def draw_row(self, pen, row):
        style, lines = self.style, self.lines_of(row)
        height = len(lines) * pen.line + 2 * style.padding
        if style.rules == "stripes" and row.item is not None and row.item % 2:
            pen.shade(height, 0.95)
        if style.rules in ("rows", "grid"):
            pen.rule()
        drop = {"top": 0, "middle": 0.5, "bottom": 1}[style.valign] * (len(lines) - 1)
        if self.figures_below:
            drop = 0
        for name, span in self.spans.items():
            if style.rules == "grid" and not self.figures_below:
                pen.upright(span[0] - style.gutter / 2, height)
                pen.upright(span[1] + style.gutter / 2, height)
            if name == "description":
                placed = enumerate(map(Cell, lines))
            else:
                below = self.figures_below and span > self.spans["description"]
                placed = [(len(lines) - 1 if below else drop, row.cells.get(name, Cell("")))]
            for number, cell in placed:
                down = style.padding + number * pen.line
                marks, text = {"down": down, "bold": row.bold, "item": row.item}, cell.text
                if style.signs_apart and name not in TEXT_COLUMNS and text.startswith(style.mark):
                    pen.write(style.mark, (span[0] - 3, span[1]), **marks)
                    text = text.removeprefix(style.mark).strip()
                pen.write(text, span, self.align(name), figure=cell.figure, **marks)
        pen.y += height
