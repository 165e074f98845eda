"""Reads invoices, and says where a reading departs from what was generated.

`python -m tests.invoices.judging FIRST LAST` lists the faults and refusals, by kind and feature.
"""

import argparse
import functools
import json
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

from scripts.score_invoices import difference
from tests.invoices.generator import generate
from tympan.supervisor.parser.auto import pdf
from tympan.supervisor.parser.auto.invoice import read_invoice
from tympan.supervisor.parser.refusal import Refusal

SHARED = Path(__file__).parents[3] / "shared" / "data" / "invoices"


def reading_of(pages):
    """The invoice, or None if it is refused."""
    try:
        return read_invoice(pages)
    except Refusal:
        return None


@functools.cache
def shared_truths():
    return {path.stem: json.loads(path.read_bytes()) for path in sorted(SHARED.glob("*.json"))}


@functools.cache
def shared_pages(name):
    pdf.warm_up()
    return pdf.read_pages((SHARED / f"{name}.pdf").read_bytes())


@functools.cache
def shared_reading(name):
    """The invoice, or None if its file or its arithmetic is refused."""
    try:
        return read_invoice(shared_pages(name))
    except Refusal:
        return None


def faults(invoice, generated):
    """Each kind of fault in a reading, with an example. What it leaves unknown is no fault."""
    truth = generated.truth()
    if reason := difference(invoice, truth["lines"]):
        return {"lines": reason}
    found = {}
    for line, true in zip(invoice.lines, truth["lines"], strict=True):
        if line.sku not in (None, true["sku"]):
            found["sku"] = f"{line.sku!r} for {true['sku']!r}"
        if line.cite.page != true["page"]:
            found["page"] = f"{line.cite.page} for {true['page']}"
    for kind in ("charges", "discounts"):
        read = sorted(adjustment.amount for adjustment in getattr(invoice, kind))
        if read != sorted(Decimal(amount) for _, amount in truth[kind]):
            found[kind] = f"{[str(amount) for amount in read]} for {truth[kind]}"
    for fact in ("currency", "tax_basis"):
        read, true = getattr(invoice, fact), getattr(generated.bill, fact)
        if read and true and read != true:
            found[fact] = f"{read} for {true}"
    return found


def main():
    parser = argparse.ArgumentParser(description="List what is misread in generated invoices.")
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    options = parser.parse_args()
    found, seen, refused = defaultdict(list), Counter(), Counter()
    for seed in range(options.first, options.last + 1):
        generated = generate(seed)
        traits = ["all", generated.bill.language, *generated.features]
        seen.update(traits)
        try:
            for kind, example in faults(read_invoice(generated.pages()), generated).items():
                found[f"wrong {kind}"].append(f"seed {seed}: {example}")
        except Refusal as refusal:
            refused.update(traits)
            said = refusal.refused
            found[f"refused as {said.extra['reason']}"].append(f"seed {seed}: {said.message}")
    for kind, examples in sorted(found.items()):
        print(f"{kind}: {len(examples)}", *examples, sep="\n  ")
    print("refused, by language and feature:")
    for trait in sorted(refused, key=lambda trait: -refused[trait] / seen[trait]):
        print(f"  {trait}: {refused[trait]} of {seen[trait]}")


if __name__ == "__main__":
    main()
