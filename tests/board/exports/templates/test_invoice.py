import csv
import io
import random
from decimal import Decimal

import pytest

from tests.board.exports.templates.support import export, pages_of, sample, squeezed
from tests.servers import ROOT, refusal
from tympan.board.exports.conversion.templates import invoice
from tympan.board.exports.conversion.templates.invoice.data import read_invoice
from tympan.board.problems import InvalidRequest

THINGS = [
    "Blåbærsyltetøy, 400 g",
    "Office chair",
    "Cable 3 x 2.5 mm, grey",
    "Design and setting of the annual report, with two rounds of proofs and files for the printer",
    "Hosting\nMarch 2026",
]


def random_invoice(seed, language, count):
    chance = random.Random(seed)
    skus, units, discounts, rates, charges = (chance.random() < 0.6 for _ in range(5))
    lines = [
        {
            "sku": f"AB-{1000 + index}" if skus else None,
            "description": f"{chance.choice(THINGS)} type K{index}",
            "quantity": chance.choice([1, 2, 12, 250, 1500, 2.5, "0.125"]),
            "unit": chance.choice(["pcs", "kg", "timer"]) if units else "",
            "unit_price": str(
                Decimal(chance.randint(1, 300_000)).scaleb(-chance.choice([2, 2, 3]))
            ),
            "discount": chance.choice([0, 10, "12.5"]) if discounts else None,
            "tax_rate": chance.choice([0, 15, 25]) if rates else None,
        }
        for index in range(count)
    ]
    freight = {"description": "Frakt" if language == "nb" else "Freight", "amount": 149}
    return sample("invoice-data.json") | {
        "language": language,
        "currency": chance.choice(["NOK", "EUR", "USD"]),
        "tax_rate": chance.choice([None, 25]),
        "lines": lines,
        "charges": [freight] * charges,
    }


def order_for(data):
    rows = [("SKU", "Description", "Quantity", "Unit price", "Discount %")]
    for line in data["lines"]:
        quantity, price = (f"{Decimal(str(line[name])):.4f}" for name in ("quantity", "unit_price"))
        rows.append((line["sku"], line["description"], quantity, price, line["discount"] or 0))
    rows += [("", charge["description"], 1, charge["amount"], 0) for charge in data["charges"]]
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def compared(client, pdf, order):
    response = client.compare(pdf.content, order)
    assert response.status_code == 200, response.text
    return response.json()


@pytest.mark.parametrize("language", ["en", "nb"])
@pytest.mark.parametrize(
    ("seed", "count"),
    [(1, 1), (2, 5), (3, 60)]
    + [pytest.param(seed, seed - 3, marks=pytest.mark.slow) for seed in range(4, 28)],
)
def test_our_comparison_reads_every_line(ada, language, seed, count):
    data = random_invoice(seed, language, count)
    result = compared(ada, export(ada, "invoice", data), order_for(data))
    assert [(Decimal(x["qty"]), Decimal(x["unit_price"])) for x in result["invoice"]["lines"]] == [
        (Decimal(str(x["quantity"])), Decimal(x["unit_price"])) for x in data["lines"]
    ]
    assert (result["verdict"], result["invoice"]["currency"]) == ("match", data["currency"])


@pytest.mark.parametrize("language", ["en-GB", "no"])
def test_the_sample_matches_the_order_that_it_names(ada, language):
    pdf = export(ada, "invoice", sample("invoice-data.json") | {"language": language})
    order = (ROOT / "static" / "samples" / "order.csv").read_bytes()
    assert compared(ada, pdf, order)["verdict"] == "match"


def test_each_page_has_the_header_and_its_number(ada):
    pages = pages_of(
        export(ada, "invoice", random_invoice(3, "nb", 40) | {"notes": "", "payment": {}})
    )
    assert len(pages) > 1
    for number, page in enumerate(map(squeezed, pages), 1):
        assert "Beskrivelse" in page
        assert f"Side{number}av{len(pages)}" in page


def test_a_given_footer_replaces_the_templates_own(ada):
    options = {"footer_html": "<p>Our footer</p>"}
    (page,) = pages_of(export(ada, "invoice", sample("invoice-data.json"), options=options))
    assert "Ourfooter" in squeezed(page)
    assert "Page" not in page


@pytest.mark.parametrize(
    ("currency", "lines", "total"),
    [
        ("EUR", [{"unit_price": 1.005}], "1.01"),
        ("EUR", [{"unit_price": 0.1, "quantity": 3, "discount": 50}], "0.15"),
        ("EUR", [{"unit_price": "0.02", "tax_rate": 25}] * 3, "0.08"),
        ("JPY", [{"unit_price": "99.5", "quantity": -1}], "-100"),
    ],
)
def test_sums_are_decimal_and_round_half_up(currency, lines, total):
    data = {"currency": currency, "lines": [line | {"sku": "A"} for line in lines]}
    assert str(invoice.view(data)["total"]) == total


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"lines": []}, "data.lines"),
        ({"lines": [{"sku": "A", "unit_price": "1,5"}]}, "data.lines.0.unit_price"),
        ({"lines": [{"sku": "A", "unit_price": "1e999999"}]}, "data.lines.0.unit_price"),
        ({"lines": [{"sku": "A", "unit_price": 1, "discont": 5}]}, "data.lines.0.discont"),
        ({"due_date": "2026-02-30"}, "data.due_date"),
        ({"currency": "euros"}, "data.currency"),
    ],
)
def test_a_mistake_names_its_field(ada, change, field):
    response = export(ada, "invoice", sample("invoice-data.json") | change)
    assert refusal(response) == (400, "invalid_request")
    assert [error["field"] for error in response.json()["errors"]] == [field]


def test_control_characters_leave_no_mark(ada):
    def printed(seller, description):
        data = {"seller": seller, "lines": [{"description": description, "unit_price": 1}]}
        return pages_of(export(ada, "invoice", data))

    assert printed("Ac\0me\x1b", "Blue\x7f\x9b\vpen\x08") == printed("Acme", "Blue\npen")


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("discount", "charges"), ("reverse_charge", "tax_category"), ("type", "negative quantities")],
)
def test_a_member_of_other_formats_is_refused_with_what_to_give_instead(name, remedy):
    data = {"lines": [{"sku": "INK", "unit_price": 1}]}
    with pytest.raises(InvalidRequest, match=f"data.{name}: unknown name: .*{remedy}"):
        read_invoice({**data, name: 1})
    assert read_invoice({**data, name: None}) == read_invoice(data)
