"""Seeded pairs: a sound one is read exactly, and a damaged one is never read wrongly."""

import json
import random
import string

import pytest

from tests.pairs import strict_csv, strict_pdf
from tests.supervisor.parser.outcomes import INVOICE, ITEMS, ORDER, REQUEST, result
from tympan.supervisor.parser.comparison import compare
from tympan.supervisor.parser.messages import Refused

LETTERS = string.ascii_uppercase + string.digits


def money(cents):
    return f"{'-' if cents < 0 else ''}{abs(cents) // 100}.{abs(cents) % 100:02}"


def figures(rng):
    return rng.randint(1, 10 ** rng.randint(0, 6)), rng.randrange(10 ** rng.randint(0, 9))


def side(qty, cents, cite):
    """A side of a row, worked out in whole cents."""
    return {
        "qty": str(qty),
        "unit_price": money(cents),
        "total": money(qty * cents),
        "formula": f"{qty} * {money(cents)}",
        "cites": [cite],
    }


@pytest.mark.parametrize("seed", range(40))
def test_a_generated_pair_gives_exact_cited_rows(seed):
    rng = random.Random(seed)
    skus = sorted(
        {
            rng.choice(LETTERS) + "".join(rng.choices(LETTERS + "_.-", k=rng.randint(0, 31)))
            for _ in range(rng.randint(1, 60))
        }
    )
    billed = {sku: figures(rng) for sku in rng.sample(skus, rng.randint(1, len(skus)))}
    ordered = {
        sku: rng.choice([billed.get(sku) or figures(rng), figures(rng)])
        for sku in rng.sample(skus, rng.randint(0, len(skus)))
    }
    per_page = rng.randint(7, 40)
    invoice, order = ([(s, q, money(c)) for s, (q, c) in d.items()] for d in (billed, ordered))

    found = result(strict_pdf(invoice, per_page=per_page, compress=seed % 2), strict_csv(order))

    assert [row["key"] for row in found["rows"]] == list(billed | ordered)
    excesses = []
    for row in found["rows"]:
        sku, expected, totals = row["key"], {"invoice": None, "order": None, "delta": None}, [0, 0]
        if sku in billed:
            page, ordinal = divmod(list(billed).index(sku) + 2, per_page)
            expected["invoice"] = side(*billed[sku], {"page": page + 1, "ordinal": ordinal + 1})
            expected["status"], totals[0] = "only_in_invoice", billed[sku][0] * billed[sku][1]
        if sku in ordered:
            expected["order"] = side(*ordered[sku], {"row": list(ordered).index(sku) + 2})
            expected["status"], totals[1] = "only_in_order", ordered[sku][0] * ordered[sku][1]
        excesses.append(totals[0] - totals[1])
        if sku in billed and sku in ordered:
            expected["status"] = "match" if billed[sku] == ordered[sku] else "different"
            expected["delta"] = money(excesses[-1])
        assert {name: row[name] for name in expected} == expected
    assert found["verdict"] == ("match" if billed == ordered else "discrepancies")
    assert found["summary"] == {
        "overbilled": money(sum(excess for excess in excesses if excess > 0)),
        "not_billed": money(-sum(excess for excess in excesses if excess < 0)),
    }


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(data))
        new = rng.choice([rng.randbytes(1), bytes([rng.choice(b'0123456789 \n/[]<>()R,"')]), b""])
        data[at : at + rng.choice([1, 1, 1, 0, 9])] = new
    return bytes(data)


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_invoice_is_refused_or_read_as_before(seed):
    # Its text is under a checksum, so no damage can turn it into another sound invoice.
    rng, invoice = random.Random(seed), strict_pdf(ITEMS, per_page=3)
    rows, refused = result(invoice)["rows"], 0
    for _ in range(300):
        outcome = compare(REQUEST, mutated(invoice, rng), ORDER)
        if isinstance(outcome, Refused):
            refused += 1
            assert outcome.code == "invoice_unsupported"
        else:
            assert json.loads(outcome.outputs["result.json"])["rows"] == rows
    assert 0 < refused < 300


def test_an_invoice_cut_short_anywhere_is_refused():
    for length in range(len(INVOICE.rstrip())):
        assert isinstance(compare(REQUEST, INVOICE[:length], ORDER), Refused)


def test_a_damaged_order_is_refused_or_read_as_it_now_stands():
    rng, read = random.Random(0), 0
    for _ in range(400):
        order = mutated(ORDER, rng)
        outcome = compare(REQUEST, INVOICE, order)
        if isinstance(outcome, Refused):
            assert outcome.code == "csv_invalid"
            continue
        read += 1
        lines = [line.decode().replace('"', "") for line in order.splitlines()]
        reported = {
            row["order"]["cites"][0]["row"]: f"{row['key']},{side['qty']},{side['unit_price']}"
            for row in json.loads(outcome.outputs["result.json"])["rows"]
            if (side := row["order"])
        }
        filled = {number: line for number, line in enumerate(lines, 1) if line.strip(" ,")}
        assert reported == dict(list(filled.items())[1:])
    assert read > 10
