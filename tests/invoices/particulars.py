"""Who sends a generated invoice to whom, when, and under which numbers."""

import datetime
from dataclasses import dataclass

FIRMS = [
    *("Norrland & Vale", "Atelier 21", "Kestrel 3000", "Brightwater Trading", "Orbis 24"),
    *("Möller-Lindqvist", "Tre Ponti", "J. P. Okafor", "NOVAPLAST", "De Wit Techniek"),
]
NUMBERS = ["1####", "2025-####", "INV-0####", "25/0###", "F2025###", "FV/1##/2025", "@@-25-####"]
ORDER_NUMBERS = ["45########", "PO-1###", "P00###", "7####", "25-@@-###", "PO/2025/0###"]


@dataclass(frozen=True)
class Party:
    name: str
    address: list[str]
    tax_id: str | None


@dataclass(frozen=True)
class Particulars:
    """What is None or empty here is not printed."""

    number: str
    date: datetime.date
    due_date: datetime.date | None
    order_numbers: list[str]
    supplier: Party
    buyer: Party
    tax_id_label: str
    iban: str | None
    account: str  # The supplier's bank account, as printed.

    def day(self, days_later):
        return self.date + datetime.timedelta(days_later)


def make_particulars(bill, dice):
    country = bill.country
    names, tax_ids = dice.random.sample(FIRMS, 2), dice.random.sample(country["tax_ids"], 2)
    printed = dice.feature("tax_id", 0.85), dice.feature("buyers_tax_id", 0.35)
    supplier, buyer = (
        Party(
            f"{name} {dice.pick(*country['legal_forms'])}",
            [line.format(dice.between(1, 140)) for line in country["address"]],
            tax_id if is_printed else None,
        )
        for name, tax_id, is_printed in zip(names, tax_ids, printed, strict=True)
    )
    date = datetime.date(2025, 1, 1) + datetime.timedelta(dice.between(10, 360))
    due_date = None
    if "credit_note" not in dice and dice.feature("due_date", 0.75):
        due_date = date + datetime.timedelta(dice.pick(14, 21, 30, 30, 60))
    orders = {"no_order_number": 0, "two_orders": 2}.get(
        dice.one_of(no_order_number=0.2, two_orders=0.05), 1
    )
    pattern = dice.pick(*ORDER_NUMBERS)
    order_numbers = sorted({dice.code(pattern) for _ in range(orders)})

    iban, account = None, f"{bill.words['bank']} {dice.digits(9)}"
    if country["ibans"] and dice.feature("iban", 0.85):
        iban = dice.pick(*country["ibans"])
        account = dice.pick("IBAN ", "IBAN: ") + dice.pick(iban, iban, iban.replace(" ", ""))
        iban = iban.replace(" ", "")
    number, label = dice.code(dice.pick(*NUMBERS)), dice.pick(*country["tax_id_labels"])
    return Particulars(number, date, due_date, order_numbers, supplier, buyer, label, iban, account)
