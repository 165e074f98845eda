"""Reads invoices, and says where a reading departs from what was generated.

`python -m tests.invoices.judging FIRST LAST [--write OUT]` lists the faults and the refusals, by
kind and feature, and the share that was found of each member of the header and the totals.
"""

import functools
import json
import re
import sys
from collections import Counter
from decimal import Decimal

from scripts.score_invoices import difference, has_sku
from tests import samples
from tests.invoices.generator import generate
from tests.invoices.listing import Failures, save, seed_parser
from tests.invoices.ordering import PAYABLE, compare, own_order
from tympan.supervisor.parser.auto import pdf
from tympan.supervisor.parser.auto.invoice import read_invoice
from tympan.supervisor.parser.refusal import Refusal

UNREAD = "refused for its layout"  # The one outcome short of a right reading that is no fault.
SUMS = ("tax", "gross", "amount_due", "earlier_balance")


def reading_of(pages):
    """The invoice, or None if it is refused."""
    try:
        return read_invoice(pages)
    except Refusal:
        return None


@functools.cache
def sample_truths(collection):
    """The truth about each sample invoice, by the path of its PDF."""
    labels = sorted(samples.folder_of(collection, "invoices").glob("*.json"))
    return {label.with_suffix(".pdf"): json.loads(label.read_bytes()) for label in labels}


@functools.cache
def sample_pages(path):
    pdf.warm_up()
    return pdf.read_pages(path.read_bytes())


@functools.cache
def sample_reading(path):
    """The invoice, or None if its file or its arithmetic is refused."""
    try:
        return read_invoice(sample_pages(path))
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
    for member, read in members_of(invoice).items():
        if read is not None and not is_true(member, read, generated):
            found[member] = f"{read} for {truth[member]}"
    if doubt := doubt_of(invoice, generated):
        found["doubted"] = doubt
    return found


def members_of(invoice):
    """The values of the header and the totals, under the names that the truth has for them."""
    names = ("type", "number", "date", "due_date", "supplier", "tax_id", "iban")
    cited = {name: getattr(invoice.header, name) for name in names}
    cited |= {name: getattr(invoice.totals, name) for name in SUMS}
    members = {name: found and found.value for name, found in cited.items()}
    return members | {"order_numbers": [n.value for n in invoice.header.order_numbers] or None}


def is_true(member, read, generated):
    true = generated.facts()[member]
    if member in SUMS:
        # An invoice's total may be printed before or after its cash rounding.
        sums = {true or 0, (true or 0) + generated.account.rounding * (member == "gross")}
        return read in sums or ("credit_by_title" in generated.features and -read in sums)
    if true and member in ("tax_id", "iban"):
        # A tax id is the same with or without its spaces, and the letters at either end.
        read, true = (re.sub(r"\W", "", text) for text in (read, true))
        return read == true or (member == "tax_id" and digits_of(read) == digits_of(true))
    return set(read) <= set(true) if member == "order_numbers" else read == true


def digits_of(text):
    return re.sub(r"\D", "", text)


def doubt_of(invoice, generated):
    """Why a sound invoice is not a match for its own order, or None if it is."""
    credit = "credit_note" in generated.features
    comparison = compare(invoice, own_order(generated))
    findings = invoice.findings if credit else (*invoice.findings, *comparison.findings)
    for finding in findings:
        if not (credit and finding.code == "credit_note"):
            return f"{finding.code}: {finding.message}"
    if "failed" in (invoice.totals.explained, invoice.totals.tax_check):
        return "a check of its totals failed"
    if credit:
        return "a credit note is payable" if comparison.verdict in PAYABLE else None
    if comparison.verdict != "match":
        rows = [f"{row.key!r} is {row.status}" for row in comparison.discrepancies[:2]]
        return f"{comparison.verdict}: {', '.join(rows)}"
    return None


def try_out(seeds, pages_of=lambda generated: generated.pages(), out=None):
    """The failures; and of each member, how many were found and how many were there to find."""
    failures, found, printed = Failures(), Counter(), Counter()
    for generated in map(generate, seeds):
        try:
            invoice = read_invoice(pages_of(generated))
        except Refusal as refusal:
            said = refusal.refused
            kind = "accused" if said.extra.get("cause") == "invoice" else UNREAD
            wrong = {kind: f"{said.extra['reason']}: {said.message}"}
        else:
            wrong, members = faults(invoice, generated), members_of(invoice)
            there = [name for name, true in generated.facts().items() if true not in (None, [])]
            printed.update(there)
            found.update(name for name in there if members[name] is not None and name not in wrong)
            pairs = zip(invoice.lines, generated.bill.items, strict=False)
            skus = [has_sku(line, item.sku) for line, item in pairs if item.sku]
            printed["sku"] += len(skus)
            found["sku"] += sum(skus)
        name = f"seed {generated.seed}"
        failures.note(name, [generated.bill.language, *generated.features], wrong)
        if wrong:
            save(out, name, generated.sheet)
    return failures, found, printed


def main():
    options = seed_parser("List what is misread or doubted in generated invoices.").parse_args()
    seeds = range(options.first, options.last + 1)
    failures, found, printed = try_out(seeds, out=options.write)
    failures.print()
    print(f"found, on the {printed['type']} of {len(seeds)} invoices that were read:")
    for member, count in (+printed).items():
        print(f"  {member}: {found[member]} of {count} ({found[member] / count:.0%})")
    return int(bool(failures.examples.keys() - {UNREAD}))


if __name__ == "__main__":
    sys.exit(main())
