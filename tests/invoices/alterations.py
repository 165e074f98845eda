"""Copies of sound invoices with one figure miswritten or one row lost, which must be refused.

`python -m tests.invoices.alterations FIRST LAST [--shared]` lists the copies that were accepted.
"""

import argparse
import random
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from scripts.score_invoices import difference
from tests.invoices.generator import generate
from tests.invoices.judging import reading_of, shared_pages, shared_reading, shared_truths
from tests.invoices.sheet import Figure

NUMBER = re.compile(r"\D{0,4}?(\d(?:[\d.,'’ ]*\d)?)\D{0,8}")


@dataclass(frozen=True)
class Alteration:
    kind: str
    change: str
    pages: list


def miswritten(text, figure, chance):
    """The text, whose first digits spell the figure, with one of them changed enough to matter."""
    digits = sum(letter.isdigit() for letter in f"{figure.value:f}")
    places = [place for place, letter in enumerate(text) if letter.isdigit()][:digits]
    last = figure.value.as_tuple().exponent
    weighty = [
        place
        for power, place in enumerate(reversed(places), last)
        if Decimal(10) ** power >= figure.least_change
    ]
    if not weighty:
        return None
    place = chance.choice(weighty)
    return text[:place] + chance.choice("123456789".replace(text[place], "")) + text[place + 1 :]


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


def alter_generated(generated):
    for kind, change, sheet in altered_sheets(generated):
        yield Alteration(kind, change, sheet.pages())


def printings(value, words):
    """Each word that ends a printing of the value, with the part of the value that it spells."""
    for word in words:
        before = [
            other
            for other in words
            if abs(other.top - word.top) < 1 and 0 <= word.left - other.right < word.size / 2
        ]
        own = values_of(word.text)
        for text in (word.text, *(f"{other.text} {word.text}" for other in before)):
            if points := [p for p, read in values_of(text).items() if read == abs(value)]:
                if points[0] in own:
                    yield word, own[points[0]]
                break


def values_of(text):
    """What the text would mean with each decimal separator."""
    if not (match := NUMBER.fullmatch(text)):
        return {}
    return {
        point: Decimal(re.sub(rf"[^\d{point}]", "", match[1]).replace(point, "."))
        for point in ".,"
        if match[1].count(point) < 2
    }


def rewritten(pages, changes):
    """The pages with some words' texts changed. `changes` is by page and word; None removes."""

    def words(page):
        for word in page.words:
            if text := changes.get((page.number, word), word.text):
                yield replace(word, text=text)

    return [replace(page, words=tuple(words(page))) for page in pages]


def miswrite_all(pages, kind, places, least_change, chance):
    """Changes one digit alike in each of a figure's printings, given as page, word and value."""
    seed = chance.random()
    changes = {
        (page, word): miswritten(word.text, Figure(kind, value, least_change), random.Random(seed))
        for page, word, value in places
    }
    if changes and all(changes.values()):
        said = (f"page {page}: {word.text} to {new}" for (page, word), new in changes.items())
        yield Alteration(kind, "; ".join(said), rewritten(pages, changes))


def alter_line(pages, line, chance):
    number, (_, top, _, bottom) = line.cite.page, line.box
    row = [word for word in pages[number - 1].words if top <= word.top + word.size / 2 <= bottom]
    yield Alteration(
        "row lost", str(line.cite), rewritten(pages, {(number, word): None for word in row})
    )
    cent = Decimal(1).scaleb(line.amount.as_tuple().exponent)
    amounts = sorted(printings(line.amount, row), key=lambda found: found[0].right)[-1:]
    yield from miswrite_all(pages, "amount", [(number, *found) for found in amounts], cent, chance)
    # A quantity may equal the position, and a price the list price: all are changed together.
    for kind, value in (("qty", line.qty), ("price", line.unit_price)):
        if value:
            places = [(number, *found) for found in printings(value, row) if found not in amounts]
            yield from miswrite_all(
                pages, kind, places, abs(2 * cent * value / line.amount), chance
            )


def alter_read(pages, invoice, seed, most_lines=4):
    """Alters someone else's invoice, finding its figures through a reading known to be right."""
    chance = random.Random(seed)
    lines = [line for line in invoice.lines if line.amount]
    for line in chance.sample(lines, min(most_lines, len(lines))):
        yield from alter_line(pages, line, chance)
    last = invoice.lines[-1]
    places = [
        (page.number, word, value)
        for page in pages[last.cite.page - 1 :]
        for word, value in printings(invoice.total, [w for w in page.words if has_digit(w)])
        if page.number > last.cite.page or word.top + word.size / 2 > last.box[3]
    ]
    yield from miswrite_all(pages, "total", places, Decimal("0.01"), chance)


def has_digit(word):
    return any(letter.isdigit() for letter in word.text)


def of_seeds(seeds):
    """Each alteration of the generated invoices, with its invoice's name."""
    for seed in seeds:
        for alteration in alter_generated(generate(seed)):
            yield f"seed {seed}", alteration


def of_shared(seeds):
    """Each alteration of the shared invoices that are read rightly, once for each seed."""
    for name, truth in shared_truths().items():
        invoice = truth["arithmetic"] != "fails" and shared_reading(name)
        if invoice and not difference(invoice, truth["lines"]):
            for seed in seeds:
                for alteration in alter_read(shared_pages(name), invoice, f"{name} {seed}"):
                    yield name, alteration


def try_out(alterations):
    """How many of each kind were tried, and a line about each that was accepted."""
    tried, accepted = Counter(), defaultdict(list)
    for name, alteration in alterations:
        tried[alteration.kind] += 1
        if invoice := reading_of(alteration.pages):
            read = f"{len(invoice.lines)} lines, total {invoice.total}"
            accepted[alteration.kind].append(f"{name}, {alteration.change}; read {read}")
    return tried, dict(accepted)


def main():
    parser = argparse.ArgumentParser(description="List the altered invoices that are accepted.")
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--shared", action="store_true", help="alter the shared invoices")
    source.add_argument("--write", type=Path, metavar="OUT", help="save the accepted ones as PDF")
    options = parser.parse_args()
    seeds = range(options.first, options.last + 1)
    tried, accepted = try_out((of_shared if options.shared else of_seeds)(seeds))
    for kind, count in sorted(tried.items()):
        print(f"{kind}: {len(accepted.get(kind, []))} of {count} accepted")
        for line in accepted.get(kind, []):
            print(f"  {line}")
    if options.write:
        options.write.mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            for kind, _, sheet in altered_sheets(generate(seed)):
                if kind in accepted and reading_of(sheet.pages()):
                    name = f"seed-{seed:05}-{kind.replace(' ', '-')}.pdf"
                    (options.write / name).write_bytes(sheet.pdf())
    return int(bool(accepted))


if __name__ == "__main__":
    sys.exit(main())
