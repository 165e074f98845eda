"""Headers that are typed by hand, around a small table."""

import re

from tympan.supervisor.parser.auto.header import read_header
from tympan.supervisor.parser.auto.invoice.rows import find_rows
from tympan.supervisor.parser.auto.words import Page, Word

TABLE = """\
Description      Qty    Unit price    Amount
Fountain pen       3          1.50      4.50
Bottled ink        2         12.00     24.00"""
TOTAL = "                                Total  28.50"
# A run between stars is set in a title's type, and one between carets in a heading's.
SIZES = {"*": 20, "^": 13, "": 10}


def typed_words(line, baseline):
    for run in re.finditer(r"([*^])(.+?)\1|[^*^]+", line):
        size, left = SIZES[run[1] or ""], run.start() * 5
        for word in re.finditer(r"\S+", run[2] or run[0]):
            start, end = (left + at * size / 2 for at in word.span())
            yield Word(word[0], start, baseline - 0.8 * size, end, baseline + 0.2 * size)


def typed_page(text, stamps=()):
    words, baseline = [], 30
    for line in text.split("\n"):
        baseline += 24 if "*" in line else 14
        words += typed_words(line, baseline)
    return Page(1, 595, 842, tuple(words), stamps=tuple(stamps))


def header_of(head, foot="", table=TABLE, stamps=()):
    page = typed_page(f"{head}\n\n{table}\n{TOTAL}\n\n{foot}", stamps)
    start = sum(bool(line.strip()) for line in head.split("\n"))
    return read_header([page], find_rows([page]), range(start, start + len(table.split("\n"))))


def value(cited):
    return cited and str(cited.value)


def values(many):
    return [cited.value for cited in many]
