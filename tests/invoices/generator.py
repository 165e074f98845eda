"""Seeded invoices with their truth. The wordings are model-written, one file to a language.

`python -m tests.invoices.generator OUT FIRST LAST` writes them for scripts/score-invoices.
"""

import argparse
import json
import random
from dataclasses import dataclass
from pathlib import Path

from tests.invoices.account import Account, Overcharge
from tests.invoices.bill import Bill, empty_bill
from tests.invoices.dice import Dice
from tests.invoices.items import add_lines
from tests.invoices.layout import lay_out
from tests.invoices.particulars import Particulars, make_particulars
from tests.invoices.sheet import Sheet
from tests.invoices.style import Style
from tests.invoices.table import Table


@dataclass(frozen=True)
class Generated:
    seed: int
    bill: Bill
    particulars: Particulars
    account: Account
    sheet: Sheet
    features: frozenset[str]

    def pages(self):
        return self.sheet.pages()

    def pdf(self):
        return self.sheet.pdf()

    def facts(self):
        """The truth of the header and the totals. What is None is not on the invoice."""
        particulars, account = self.particulars, self.account
        return {
            "type": "credit_note" if "credit_note" in self.features else "invoice",
            "number": particulars.number,
            "date": particulars.date,
            "due_date": particulars.due_date,
            "order_numbers": particulars.order_numbers,
            "supplier": particulars.supplier.name,
            "tax_id": particulars.supplier.tax_id,
            "iban": particulars.iban,
            "tax": account.tax,
            "gross": account.gross,
            "amount_due": account.due,
            "earlier_balance": account.balance,
        }

    def truth(self):
        """In the format that scripts/score-invoices reads."""
        bill = self.bill
        page_of = {text.item: text.page for text in self.sheet.texts}
        arithmetic = "plain"
        if any(item.qty is None for item in bill.items):
            arithmetic = "incomplete"
        elif bill.adjustments or any(bill.rounded(i.qty * i.price) != i.amount for i in bill.items):
            arithmetic = "adjusted"
        return {
            "seed": self.seed,
            "language": bill.language,
            "currency": bill.currency,
            "arithmetic": arithmetic,
            "features": sorted(self.features),
            "lines_total": str(bill.subtotal),
            "prices_include_tax": bill.tax_basis == "gross",
            "truth_from": "generated",
            **self.facts(),
            "charges": [[label, str(amount)] for label, amount in bill.charges],
            "discounts": [[label, str(amount)] for label, amount in bill.discounts],
            "lines": [
                {
                    "sku": item.sku,
                    "description": item.description,
                    "qty": None if item.qty is None else str(item.qty),
                    "unit_price": str(item.price),
                    "amount": str(item.amount),
                    "page": page_of[index],
                }
                for index, item in enumerate(bill.items)
            ],
        }


def generate(seed, overcharge=None):
    """An overcharge leaves the seed's lines, parties and numbers as they are."""
    dice = Dice(random.Random(seed))
    bill = empty_bill(dice)
    add_lines(bill, dice)
    particulars, style = make_particulars(bill, dice), Style(bill, dice)
    table = Table(bill, style, dice, particulars)
    account = Account(bill, style, dice, particulars, overcharge or Overcharge())
    sheet = lay_out(table, account, particulars)
    return Generated(seed, bill, particulars, account, sheet, frozenset(dice.features))


def main():
    parser = argparse.ArgumentParser(description="Write seeded invoices as PDF and JSON.")
    parser.add_argument("out", type=Path)
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for seed in range(options.first, options.last + 1):
        invoice, stem = generate(seed), options.out / f"seed-{seed:05}"
        stem.with_suffix(".pdf").write_bytes(invoice.pdf())
        truth = json.dumps(invoice.truth(), indent=1, ensure_ascii=False, default=str)
        stem.with_suffix(".json").write_text(truth + "\n", "utf-8")


if __name__ == "__main__":
    main()
