"""How a person finds a cited line on the paper."""

from .model import Box, Cite, Invoice, PageCite, RowCite


class Places:
    """The positions of an invoice's items, and the boxes of its items, charges and sums."""

    def __init__(self, invoice: Invoice) -> None:
        totals = invoice.totals
        sums = (totals.tax, totals.gross, totals.amount_due, *totals.tax_rates)
        header = invoice.header
        said = (header.type, header.supplier, *header.order_numbers)
        self.positions = {line.cite: at for at, line in enumerate(invoice.lines, 1)}
        self.boxes: dict[Cite, Box | None] = {
            each.cite: each.box for each in (*said, *sums) if each
        }
        self.boxes |= {each.cite: each.box for each in (*invoice.charges, *invoice.discounts)}
        self.boxes |= {line.cite: line.box for line in invoice.lines}

    def name(self, cite: Cite) -> str:
        """As in `page 1, item 3`. What is not an item is named by its page alone."""
        match cite:
            case RowCite():
                return str(cite)
            case PageCite() if cite in self.positions:
                return f"{cite.part}, item {self.positions[cite]}"
        return cite.part
