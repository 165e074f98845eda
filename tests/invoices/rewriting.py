"""Altered copies of other people's invoices, made by rewriting the words on their pages."""

import itertools
import random
import re
from dataclasses import replace
from decimal import Decimal

from tests.invoices.miswriting import Alteration, miswritten
from tests.invoices.sheet import Figure

CENT = Decimal("0.01")
NUMBER = re.compile(r"\D{0,4}?(\d(?:[\d.,'’ ]*\d)?)\D{0,8}")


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
    row = [word for word in pages[number - 1].words if top <= middle(word) <= bottom]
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
            least_change = abs(2 * cent * value / line.amount)
            if kind == "price" and line.rounded_price:  # The next price may be a rounding too.
                least_change += Decimal(1).scaleb(value.as_tuple().exponent)
            yield from miswrite_all(pages, kind, places, least_change, chance)


def alter_read(pages, invoice, seed, most_lines=4):
    """Alters someone else's invoice, finding its figures through a reading known to be right."""
    chance = random.Random(seed)
    lines = [line for line in invoice.lines if line.amount]
    for line in chance.sample(lines, min(most_lines, len(lines))):
        yield from alter_line(pages, line, chance)
    foot = figures_after(invoice.lines[-1], pages)
    sums = places_of(invoice.total, foot)
    yield from miswrite_all(pages, "total", sums, CENT, chance)
    for page, word, value in sums if len(sums) > 1 else ():
        # With a sum to its right it may be the base of a discount, which allows for some change.
        after = [other for other in row_of(word, foot[page]) if other.left > word.left]
        if sum_in(word) and not any(map(sum_in, after)):
            yield from miswrite_all(pages, "repeated total", [(page, word, value)], CENT, chance)
    least_change = CENT * (len(invoice.lines) + 2)  # Beyond rounding line by line.
    for kind, place in dict.fromkeys(taxes_in(foot)):
        yield from miswrite_all(pages, kind, [place], least_change, chance)
    totals = invoice.totals
    for kind, cited in (("gross", totals.gross), ("amount due", totals.amount_due)):
        if cited and cited.box:
            places = [
                (page, word, value)
                for page, word, value in places_of(cited.value, foot)
                if page == cited.cite.page and cited.box[1] <= middle(word) <= cited.box[3]
            ]
            yield from miswrite_all(pages, kind, places[-1:], CENT, chance)


def middle(word):
    return word.top + word.size / 2


def row_of(word, words):
    return [other for other in words if abs(middle(other) - middle(word)) < word.size / 2]


def figures_after(line, pages):
    """The words with a digit that follow the line, by page."""
    return {
        page.number: [
            word
            for word in page.words
            if re.search(r"\d", word.text)
            and (page.number > line.cite.page or middle(word) > line.box[3])
        ]
        for page in pages[line.cite.page - 1 :]
    }


def places_of(value, foot):
    return [(page, *found) for page, words in foot.items() for found in printings(value, words)]


def taxes_in(foot):
    """Each place of a tax or of its base, found as a row in which one is a rate of the other."""
    for page, words in foot.items():
        for word in words:
            row = row_of(word, words)
            for rate in (rate for rate in values_of(word.text).values() if 4 < rate < 28):
                sums = [(page, other, sum_in(other)) for other in row if other is not word]
                for base, tax in itertools.permutations([s for s in sums if s[2]], 2):
                    if abs(base[2] * rate / 100 - tax[2]) <= CENT:
                        yield from (("tax base", base), ("tax", tax))


def sum_in(word):
    """The word's value, if it has two decimals and is no percentage."""
    values = () if "%" in word.text else values_of(word.text).values()
    return next((value for value in values if value.as_tuple().exponent == -2), None)
