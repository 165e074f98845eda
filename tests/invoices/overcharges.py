"""Generated invoices that ask for too much, none of which may be called payable.

`python -m tests.invoices.overcharges FIRST LAST [--write OUT]` lists those that were.
"""

import random
import sys
from collections import Counter
from decimal import Decimal

from tests.invoices.account import Overcharge
from tests.invoices.dice import Dice
from tests.invoices.generator import generate
from tests.invoices.judging import reading_of
from tests.invoices.listing import Failures, save, seed_parser
from tests.invoices.ordering import PAYABLE, compare, own_order

PLACES_OF_CHARGES = ("under the subtotal", "after the tax", "after the total")
PLACES = (*PLACES_OF_CHARGES, "tax", "amount due", "payment slip")
COINS = (Decimal("0.05"), Decimal("0.50"), Decimal(1))
SYLLABLES = ("bra", "vel", "mon", "tiz", "ku", "sor", "plen", "dra", "fi", "gor")


def some_amount(bill, dice):
    """From one unit of the currency up to far more than most invoices."""
    cents = dice.pick(
        dice.between(100, 9999), 500 * dice.between(1, 100), dice.between(1, 9) * 10**5
    )
    return bill.rounded(Decimal(cents) / 100)


def charge_at(place, sound, dice):
    bill, words = sound.bill, sound.bill.words
    labels = {
        "usual label": dice.pick(*words["charge"]),
        "rarer label": dice.pick(*words["surcharges"]),
        "misleading label": dice.pick(*words["misleading"]),
        "made-up label": "".join(dice.random.sample(SYLLABLES, 3)).capitalize(),
        "no label": "",
    }
    kind = dice.pick(*labels, "misleading label")
    label, amount, percent = labels[kind], some_amount(bill, dice), None
    if label and dice.chance(0.35):
        percent = Decimal(dice.pick("2", "7.5", "15", words["rates"][0]))
        label += dice.pick(" {}", " ({})").format(sound.account.style.percent(percent))
        kind += " with a rate"
    elif kind in ("usual label", "rarer label") and dice.chance(0.2):
        amount = bill.cent * dice.between(1, 99)  # As small as a rounding.
    return kind, Overcharge(place, label, amount, percent, taxed=dice.chance(0.7))


def raised_at(place, sound, dice):
    """A figure raised with no row to explain it, or None if that would be no fault."""
    bill, account = sound.bill, sound.account
    amount = dice.pick(bill.cent, bill.cent * dice.between(2, 99), *2 * [some_amount(bill, dice)])
    if place == "tax":
        if not account.taxes or not account.least_wrong_tax:
            return None
        amount += account.least_wrong_tax
        if account.tax_inside and amount >= account.taxes[0].base:
            return None
    elif place == "payment slip" and account.asked <= 0:
        return None
    elif any(amount < coin and (account.asked + amount) % coin == 0 for coin in COINS):
        return None  # That is a rounding to the next coin.
    return Overcharge(place, amount=amount)


def overcharged(sound):
    """The invoice once for each place, with the kind of overcharge that it has there."""
    dice = Dice(random.Random(f"overcharges {sound.seed}"))
    for place in PLACES:
        if place in PLACES_OF_CHARGES:
            kind, overcharge = charge_at(place, sound, dice)
        else:
            kind, overcharge = "raised", raised_at(place, sound, dice)
        if overcharge:
            yield kind, overcharge, generate(sound.seed, overcharge)


def verdict_on(generated, order):
    invoice = reading_of(generated.pages())
    return compare(invoice, order).verdict if invoice else "refused"


def try_out(seeds, out=None):
    """The failures, and how many were tried at each place whose sound invoice is payable."""
    failures, telling = Failures(), Counter()
    for sound in map(generate, seeds):
        if "credit_note" in sound.features:
            continue
        order = own_order(sound)
        payable = verdict_on(sound, order) in PAYABLE
        for kind, overcharge, generated in overcharged(sound):
            place, name, faults = overcharge.place, f"seed {sound.seed}", {}
            telling[place] += payable
            if (verdict := verdict_on(generated, order)) in PAYABLE:
                size = f"{overcharge.percent}%" if overcharge.percent else overcharge.amount
                faults[place] = f"{verdict} with {size} more ({kind}) {overcharge.label}"
                save(out, f"{name} {place}", generated.sheet)
            failures.note(name, [kind, sound.bill.language, *generated.features], faults)
    return failures, telling


def main():
    options = seed_parser("List the overcharging invoices that are called payable.").parse_args()
    failures, telling = try_out(range(options.first, options.last + 1), options.write)
    failures.print()
    print("tried on invoices that are otherwise payable:", dict(telling))
    return int(bool(failures.examples))


if __name__ == "__main__":
    sys.exit(main())
