"""Seeded months of part deliveries, repeats, wrong prices and credit notes."""

import random
from collections import Counter
from decimal import Decimal

import pytest

from tests.supervisor.month.runs import credit_note, decided, export, invoice, item, reading_of

SEEDS = range(25)


class RandomMonth:
    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.lines = {
            (f"PO-{order}", sku): (dice.randint(4, 20), dice.randint(1, 9))
            for order in (1, 2, 3)
            for sku in dice.sample("ABCD", dice.randint(1, 3))
        }
        self.received = {key: dice.randint(0, qty + 3) for key, (qty, _) in self.lines.items()}
        self.billed = {key: dice.choice([0, 0, 2]) for key in self.lines}
        self.contents, self.readings = {}, {}
        for at in range(12):
            self._add(f"{dice.choice('xyz')}/{dice.randrange(999)}-{at}.xml", at)

    def _add(self, name, at):
        dice = self.dice
        order = f"PO-{dice.randint(1, 3)}"
        own = [key for key in self.lines if key[0] == order]
        is_credit = dice.random() < 0.2
        quantities = {
            key: dice.randint(1, 2 if is_credit else 6)
            for key in dice.sample(own, dice.randint(1, len(own)))
        }
        dearer = Decimal(dice.choice(["0"] * 6 + ["0.01", "1"])) * (not is_credit)
        items = [item(key[1], qty, self.lines[key][1] + dearer) for key, qty in quantities.items()]
        facts = {"order": order, "day": dice.randint(1, 6)}
        if is_credit:
            corrects = dice.choice([None, f"F-{dice.randrange(12)}"])
            data = credit_note(f"C-{at}", *items, corrects=corrects, **facts)
        else:
            data = invoice(f"F-{dice.choice([at] * 5 + [0])}", *items, **facts)
        self.contents[name] = {key: -qty if is_credit else qty for key, qty in quantities.items()}
        self.readings[name] = reading_of(data)

    def run(self, names=None, register=None):
        rows = [
            (*key, *line, self.received[key], self.billed[key]) for key, line in self.lines.items()
        ]
        sheets = {"orders": export(*rows, more="Received,Billed"), "register": register}
        readings = {name: self.readings[name] for name in names or self.readings}
        return decided(readings, sheets, price_tolerance="2")

    def check_quantities(self, *runs):
        """Counted from what the documents were made of, and not from the register."""
        paid = Counter()
        for found in runs:
            for each in found.result["documents"]:
                if each["decision"] in ("pay", "credit") and each["withheld"] != each["amount_due"]:
                    paid.update(self.contents[each["file"]])
        waiting = [x for run in runs for x in run.result["documents"] if x["decision"] == "credit"]
        for each in waiting:
            if each["withheld"] == each["amount_due"] and was_netted(each, runs[-1]):
                paid.update(self.contents[each["file"]])
        for key, (ordered, _) in self.lines.items():
            assert paid[key] <= max(min(ordered, self.received[key]) - self.billed[key], 0), key


def was_netted(credit, last):
    return f",{credit['number']},credit_note,netted,".encode() in last.register


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_the_files_changes_nothing(seed):
    month = RandomMonth(seed)
    shuffled = month.dice.sample(list(month.readings), len(month.readings))
    assert month.run(shuffled) == month.run()


@pytest.mark.parametrize("seed", SEEDS)
def test_no_line_is_paid_beyond_what_was_ordered_and_received(seed):
    month = RandomMonth(seed)
    month.check_quantities(month.run())
    first = month.run(list(month.readings)[:6])
    month.received = {key: qty + month.dice.randint(0, 5) for key, qty in month.received.items()}
    month.check_quantities(first, month.run(register=first.register))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_month_that_is_run_again_with_its_register_pays_nothing_twice(seed):
    month = RandomMonth(seed)
    first = month.run()
    again = month.run(register=first.register)
    settled = {name for name, decision in first.decisions.items() if decision in ("pay", "credit")}
    assert {again.decisions[name] for name in settled} <= {"duplicate"}
    month.check_quantities(first, again)
    sums = {name: Decimal(figure) for name, figure in first.result["totals"]["EUR"].items()}
    assert sums["billed"] == sums["payable"] + sums["withheld"]


def test_the_seeded_months_meet_every_decision():
    decisions = Counter(x for seed in SEEDS[:8] for x in RandomMonth(seed).run().decisions.values())
    assert all(decisions[each] > 3 for each in ("pay", "hold", "dispute", "duplicate", "credit"))
