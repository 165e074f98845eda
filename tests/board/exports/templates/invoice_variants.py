"""The sample invoice, changed in each way that matters to its XML."""

import random
from decimal import Decimal

from tests.board.exports.templates.support import sample
from tympan.board.exports.conversion.templates.invoice import view

SAMPLE = sample("invoice-data.json")
FREIGHT = {"description": "Freight", "amount": "18.50"}
REBATE = {"description": "Loyalty discount", "amount": "-25"}
GERMAN = {"name": "Eule Verlag GmbH", "city": "Mainz", "country": "DE", "tax_id": "DE 136695976"}
NORWEGIAN = {
    "language": "nb",
    "currency": "NOK",
    "tax_rate": 25,
    "seller": {
        "name": "Blåbær Trykk AS",
        "address": "Storgata 1",
        "post_code": "0155",
        "city": "Oslo",
        "country": "NO",
        "tax_id": "123 456 785 MVA",
    },
    "buyer": {"name": "Ugla Forlag AS", "country": "NO", "legal_id": "987 654 325"},
    "payment": {"account": "1234.56.78903", "reference": "20260142"},
}


def lines(*changes):
    """The sample's lines, of which the first ones get these changes."""
    padded = [*changes, *[{}] * (len(SAMPLE["lines"]) - len(changes))]
    return [line | change for line, change in zip(SAMPLE["lines"], padded, strict=True)]


def untaxed(category, **more):
    return {"tax_rate": None, "tax_category": category, **more}


def returned(given):
    return [line | {"quantity": -line["quantity"]} for line in given]


CHANGES = {
    "sample": {},
    "discounts": {"lines": lines({"discount": 10}, {"discount": "12.5"}, {"discount": 100})},
    "charges": {"charges": [FREIGHT, REBATE]},
    "several rates": {"lines": lines({"tax_rate": 9}, {"tax_rate": 0}), "charges": [FREIGHT]},
    "reverse charge": untaxed("reverse_charge", buyer=GERMAN),
    "intra-community": untaxed("intra_community", buyer=GERMAN, delivery_date="2026-03-10"),
    "export": untaxed("export", buyer={"name": "Owl Inc", "country": "US"}, delivery_country="CA"),
    "exempt": untaxed("exempt", exemption_reason="Article 132 of the VAT Directive."),
    "outside scope": untaxed("outside_scope", charges=[FREIGHT]),
    "several categories": {
        "lines": lines(
            {"tax_category": "exempt"}, {"tax_category": "reverse_charge"}, {"tax_rate": 0}
        ),
        "exemption_reason": "Article 132 of the VAT Directive.",
    },
    "credit note": {
        "number": "2026-0150",
        "lines": returned(lines({"discount": 10}, {"tax_rate": 0})),
        "charges": [FREIGHT],
        "corrects": {"number": "2026-0142", "date": "2026-03-01"},
    },
    "credit by price": {"lines": lines({"unit_price": "-6.25"})[:1], "corrects": "2026-0099"},
    "credit of freight": {
        "lines": lines({"discount": 100})[:1],
        "charges": [FREIGHT | {"amount": "-18.50"}],
    },
    "returned line": {"lines": lines({"quantity": -3, "discount": 5}, {"unit_price": "-2.50"})},
    "prepaid": {"prepaid": 500, "buyer_reference": "Pressroom", "payment": {"means": "card"}},
    "yen": {"currency": "JPY", "lines": lines({"unit_price": 625, "discount": "3.3"})},
    "fine prices": {"lines": lines({"quantity": 125_000, "unit_price": "0.004375", "unit": "µl"})},
    "norwegian": NORWEGIAN,
}
VARIANTS = {name: SAMPLE | change for name, change in CHANGES.items()}


def random_invoice(seed):
    chance = random.Random(seed)

    def figure(most, places):
        sign = -1 if chance.random() < negatives else 1
        return str(Decimal(sign * chance.randint(0, most)).scaleb(-chance.choice(places)))

    def taxation():
        return chance.choice([{}, {}, *mixture])

    negatives = chance.choice([0, 0.2, 0.9])
    is_outside = chance.random() < 0.1
    free = ("zero", "exempt", "reverse_charge", "intra_community", "export")
    rates = [{"tax_rate": rate} for rate in (0, "5.5", "21.00", "11.11")]
    mixture = [] if is_outside else chance.sample(rates + [{"tax_category": x} for x in free], 3)
    data = {
        "currency": chance.choice(["EUR", "NOK", "JPY", "ISK"]),
        "language": chance.choice(["en", "nb"]),
        "buyer": GERMAN,
        "delivery_date": "2026-03-10",
        "lines": [
            {
                "description": chance.choice(["Ink", "<b>R&D</b> ]]>", "紙\n\x0b\x00\uffff'\""]),
                "quantity": figure(5000, [0, 0, 3]),
                "unit": chance.choice(["", "stk.", "Timer", "m²", "KGM", "furlong"]),
                "unit_price": figure(chance.choice([500, 10**8]), [2, 2, 6]),
                "discount": chance.choice([0, 0, 100, "33.3333", 5]),
                **taxation(),
            }
            for _ in range(chance.randint(1, 6))
        ],
        "charges": [
            {"description": "Fee", "amount": figure(9999, [2, 3]), **taxation()}
            for _ in range(chance.randint(0, 3))
        ],
    }
    if any(item.get("tax_category") == "exempt" for item in data["lines"] + data["charges"]):
        data["exemption_reason"] = "Article 132"
    data = SAMPLE | data | (untaxed("outside_scope") if is_outside else {})
    share = Decimal(chance.choice(["0", "0", "0.3", "1"]))
    return data | {"prepaid": str(min(max(view(data)["total"], -9999), 9999) * share)}
