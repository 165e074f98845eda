"""Generated invoices, in which words are misread as text recognition might misread them."""

import random
import re
from dataclasses import astuple, replace
from decimal import Decimal

import pytest

from scripts.score_invoices import difference
from tests.invoices.generator import generate
from tympan.supervisor.parser.auto.scan import read_scanned
from tympan.supervisor.parser.auto.scan.pages import RecognisedWord, ScannedPage
from tympan.supervisor.parser.refusal import Refusal

# A pattern, and what one of its matches may become.
SLIPS = [
    (r"\d", "0123456789"),
    (r"\d", [""]),
    (r"(?<=\d)[.,]", ["", ".", ",", ":"]),
    (r"[-−]", ["", "."]),
    (r"^(?=\d)", "-1"),
    (r"[01]", "Ol"),
    (r"(?<=\d)(?=\d)", "."),
    (r"(?<=[.,])(?=\d)", "'.,"),
    (r".+", [""]),
]
MOST_WORDS = 400


def misread(text, dice):
    pattern, results = dice.choice([slip for slip in SLIPS if re.search(slip[0], text)])
    found = dice.choice(list(re.finditer(pattern, text)))
    return text[: found.start()] + dice.choice(results) + text[found.end() :]


def scanned(page, slips):
    """A word that slipped is a doubtful one, and one with no text left is unread ink."""
    words = [
        RecognisedWord(slips.get(word, word.text), *astuple(word)[1:], 0.6 if word in slips else 1)
        for word in page.words
    ]
    unread = tuple(astuple(word)[1:5] for word in words if not word.text)
    read = tuple(word for word in words if word.text)
    return replace(ScannedPage(page.number, page.width, page.height, read), unread=unread)


def figures_on(page):
    return [word for word in page.words if re.fullmatch(r"\W*\d[\d.,]*\W*", word.text)]


def figures_beside_a_zero(page):
    zeros = [word for word in page.words if re.fullmatch(r"\W*0([.,]0+)?\W*", word.text)]
    return [word for word in figures_on(page) if any(abs(z.top - word.top) < 3 for z in zeros)]


def faults_in(seed, tries, chosen=figures_on):
    """What was accepted though it is wrong, and how often a reading was accepted."""
    generated, dice = generate(seed), random.Random(seed)
    pages, truth = generated.pages(), generated.truth()
    words = [word for page in pages for word in page.words]
    figures = [word for page in pages for word in chosen(page)]
    faults, accepted = [], 0
    for _ in range(tries if len(words) <= MOST_WORDS else 0):
        slipping = dice.choices(figures, k=dice.choice([1, 1, 2, 3]))
        slips = {word: misread(word.text, dice) for word in slipping}
        try:
            invoice = read_scanned([scanned(page, slips) for page in pages])
        except Refusal as refusal:
            fault = refusal.refused.extra["cause"] != "layout" and "the invoice is blamed"
        else:
            accepted += 1
            due = invoice.totals.amount_due
            is_wrong = due and abs(due.value) != abs(truth["amount_due"])
            fault = difference(invoice, truth["lines"]) or (is_wrong and f"{due.value} is due")
        if fault:
            faults.append((seed, fault, {word.text: text for word, text in slips.items()}))
    return faults, accepted


@pytest.mark.parametrize(
    "seeds", [range(1, 7), pytest.param(range(7, 60), marks=pytest.mark.slow)], ids=str
)
def test_no_misreading_gives_other_lines_or_another_amount_due(seeds):
    results = [faults_in(seed, tries=8) for seed in seeds]
    assert [fault for faults, _ in results for fault in faults] == []
    assert sum(accepted for _, accepted in results) > len(seeds)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [187, 238, 334, 775, 965, 1019, 1044])
def test_no_misreading_loses_a_free_line(seed):
    """No sum would miss it. Each of these invoices has one, in another layout."""
    assert any(not Decimal(line["amount"]) for line in generate(seed).truth()["lines"])
    faults, _ = faults_in(seed, tries=25, chosen=figures_beside_a_zero)
    assert faults == []
