"""A whole invoice laid out: letterhead, table, totals, and what is printed after them."""

from reportlab.lib.pagesizes import A4, LETTER, landscape

from tests.invoices.closing import draw_closing, draw_footers, remarks_of, stamp_copy
from tests.invoices.letterhead import draw_letterhead
from tests.invoices.pen import Pen
from tests.invoices.sheet import Sheet
from tests.invoices.totals import draw_totals


def lay_out(table, account, particulars):
    bill, style, dice = table.bill, table.style, table.dice
    paper = LETTER if bill.currency in ("USD", "CAD", "MXN") else A4
    if not table.fit(paper[0] - 2 * style.margin):
        dice.features.add("landscape")
        paper, style.margin, style.gutter = landscape(A4), 30, 8
        assert table.fit(paper[0] - 2 * style.margin)
    pen = Pen(Sheet(*paper), style)
    draw_letterhead(pen, account, particulars)
    table.draw(pen)
    rows, sentences = remarks_of(account, particulars)
    amounts = table.spans["gross" if "gross_column" in dice else "amount"]
    draw_totals(pen, account, particulars, account.entries + rows, amounts)
    draw_closing(pen, account, particulars, sentences)
    draw_footers(pen, account, particulars)
    if dice.feature("original_and_copy", 0.06):
        stamp_copy(pen, bill.words["stamps"])
    return pen.sheet
