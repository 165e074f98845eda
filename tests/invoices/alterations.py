"""Copies of sound invoices with one figure miswritten or one row lost, none of which may pass.

`python -m tests.invoices.alterations FIRST LAST [--samples own] [--write OUT]` lists any that do.
"""

import random
import sys
from collections import Counter, defaultdict
from dataclasses import replace

from scripts.score_invoices import difference
from tests.invoices.generator import generate
from tests.invoices.judging import reading_of, sample_pages, sample_reading, sample_truths
from tests.invoices.listing import save, seed_parser
from tests.invoices.miswriting import Alteration, miswritten
from tests.invoices.ordering import PAYABLE, compare, order_as_read, own_order
from tests.invoices.rewriting import alter_read

# These may be read with a finding. A change to anything else breaks the proof of the lines.
AFTER_THE_PROOF = ("net", "tax", "tax base", "gross", "amount due", "payment slip")
# 1,201 at 0.50 for 600.00 is a sound line whose price is a rounding of 0.4996. No reader can
# tell that it was 1,200, so such a copy must say that its price is rounded, and must not be paid.
LIKE_A_ROUNDED_PRICE = ("qty", "line discount")


def altered_sheets(generated):
    """One altered sheet for each kind of figure that is printed, and one with a row lost."""
    chance, sheet = random.Random(generated.seed), generated.sheet
    by_role = defaultdict(list)
    for text in sheet.texts:
        if text.figure:
            by_role[text.figure.role].append(text)
    for role, printed in by_role.items():
        old = chance.choice(printed)
        if new := miswritten(old.text, old.figure, chance):
            texts = [replace(old, text=new) if text is old else text for text in sheet.texts]
            yield role, f"page {old.page}: {old.text} to {new}", replace(sheet, texts=texts)
    lost = chance.choice([index for index, item in enumerate(generated.bill.items) if item.amount])
    texts = [text for text in sheet.texts if text.item != lost]
    yield "row lost", f"line {lost + 1}", replace(sheet, texts=texts)


def of_seeds(seeds):
    """Each alteration of the generated invoices, with its invoice's name and order."""
    for generated in map(generate, seeds):
        order = own_order(generated)
        for kind, change, sheet in altered_sheets(generated):
            yield f"seed {generated.seed}", order, Alteration(kind, change, sheet.pages(), sheet)


def of_samples(collection, seeds):
    """Each alteration of the sample invoices that are read rightly, once for each seed."""
    for path, truth in sample_truths(collection).items():
        invoice = truth["arithmetic"] != "fails" and sample_reading(path)
        if invoice and not difference(invoice, truth["lines"]):
            for seed in seeds:
                for alteration in alter_read(sample_pages(path), invoice, f"{path.stem} {seed}"):
                    yield path.stem, order_as_read(invoice), alteration


def outcome_of(alteration, order):
    if not (invoice := reading_of(alteration.pages)):
        return "refused"
    if alteration.kind in (*AFTER_THE_PROOF, "repeated total") and invoice.findings:
        return "read with a finding"
    if alteration.kind in LIKE_A_ROUNDED_PRICE:
        rounded = any(line.rounded_price for line in invoice.lines)
        if rounded and compare(invoice, order).verdict not in PAYABLE:
            return "read as a rounded price"
    return "passed"


def try_out(alterations, out=None):
    """How many of each kind were tried, and a line about each copy that passed."""
    tried, passed = Counter(), defaultdict(list)
    for name, order, alteration in alterations:
        outcome = outcome_of(alteration, order)
        tried[alteration.kind] += 1
        if outcome == "read as a rounded price":
            tried[f"{alteration.kind}, {outcome}"] += 1
        if outcome == "passed":
            passed[alteration.kind].append(f"{name}, {alteration.change}")
            if alteration.sheet:
                save(out, f"{name} {alteration.kind}", alteration.sheet)
    return tried, dict(passed)


def main():
    parser = seed_parser("List the altered invoices that pass.")
    parser.add_argument("--samples", choices=["own", "shared"], help="alter these sample invoices")
    options = parser.parse_args()
    seeds = range(options.first, options.last + 1)
    altered = of_samples(options.samples, seeds) if options.samples else of_seeds(seeds)
    tried, passed = try_out(altered, options.write)
    for kind, count in sorted(tried.items()):
        lines = passed.get(kind, [])
        print(f"{kind}: {len(lines)} of {count} passed", *lines, sep="\n  ")
    return int(bool(passed))


if __name__ == "__main__":
    sys.exit(main())
