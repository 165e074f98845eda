"""Finds the numbers in a phrase, each with its sign, currency, unit and per cent sign."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from ..currencies import denoted_by
from ..numbers import Mark, readings, value_of
from ..words import Word
from .vocabulary import tags_of, words_for

MINUSES = "-−–—‐‑"
LONGEST_UNIT = 3  # In words: "pcs", "Unit(s)", "per m2".
ZERO_IN_WORDS = "00"  # The digits that stand in for a word such as "free".
GROUP_GAP = 0.65  # Of the font's size. A space in a monospaced font is 0.6.

_NUMBER = re.compile(r"(\D*?)(\d(?:[\d.,'’]*\d)?|(?<![^\W\d])[.,]\d+)((?:\D.*)?)", re.ASCII)
_BEFORE = re.compile(rf"(\(?)([{MINUSES}+]?)(.*?)([{MINUSES}(]?)")
_AFTER = re.compile(rf"(?:[.,][{MINUSES}]+|:-)?([{MINUSES}]?)(%?)(.*?)([{MINUSES}]?)(\)?)[.,;:*]?")
_UNIT = re.compile(r"/?(?:[^\W\d]|[²³.()/])+[23]?|/10+[^\W\d]*")
PER = re.compile(
    rf"(?:/|\b(?:{'|'.join(words_for('for_every'))})\b\.?) ?(10{{1,6}})\b", re.IGNORECASE
)
_CREDIT_MARKS = frozenset(words_for("credit_mark"))
_RATE = re.compile(r"(\d\d?(?:[.,]\d{1,2})?)%", re.ASCII)
_CENTS = re.compile(r"[.,]\d\d$")


@dataclass(slots=True, eq=False)
class Figure:
    """`left` and `right` take in the currency and the unit, as a column is aligned with them."""

    digits: str
    left: float
    right: float
    words: list[Word]
    negative: bool = False
    percent: bool = False
    currency: str | None = None
    unit: str = ""
    tax_rate: str | None = None  # The digits of a rate that follows a price, as in "30.00 VAT 20%".
    label: str = ""  # The words before it in its phrase, back to the previous figure.
    alone: bool = False  # Its phrase holds nothing but figures.
    trailing: bool = False  # No more than a unit, or other figures, follow it.

    def value(self, mark: Mark) -> Decimal:
        size = value_of(self.digits, mark)
        return size.copy_negate() if self.negative and size else size

    @property
    def may_be_money(self) -> bool:
        unit = self.unit
        unit_fits = len(unit) < 2 or unit[0] == "(" or tags_of(unit) & {"net", "gross", "tax"}
        return not self.percent and not self.label.endswith("%") and bool(unit_fits)

    @property
    def looks_like_money(self) -> bool:
        return bool(self.currency) or not self.digits.isdigit()

    @property
    def is_bracketed(self) -> bool:
        """In a label, brackets set a figure aside, and do not make it negative."""
        return self.words[0].text.startswith("(") and not set(MINUSES) & set(self.words[0].text)

    def take(self, word: Word) -> None:
        self.words.append(word)
        self.left, self.right = min(self.left, word.left), max(self.right, word.right)


def figures_in(phrase: Sequence[Word], join_groups: bool) -> list[Figure]:
    found: list[Figure] = []
    loose: list[Word] = []  # The words since the last figure.
    at, in_prose = 0, False
    while at < len(phrase):
        end = _end_of_groups(phrase, at) if join_groups else at + 1
        figure = _parse(phrase[at:end])
        if figure is None:
            loose.append(phrase[at])
            at += 1
            continue
        _take_prefixes(figure, loose, is_first=not found)
        if found:
            _take_unit(found[-1], loose)
        figure.label = " ".join(word.text for word in loose)
        if figure.label.endswith("@") and not figure.currency and "tax" in tags_of(figure.label):
            figure.percent = True
        in_prose = in_prose or bool(loose)
        figure.alone = not in_prose
        at = _take_suffixes(figure, phrase, end)
        if figure.alone and not found and not figure.percent:
            at = _take_tax_rate(figure, phrase, at)
        found.append(figure)
        loose = []
    if not found:
        return _zero_in_words(phrase)
    _take_unit(found[-1], loose)
    if loose:  # Such as "24 inch monitor with stand".
        found[-1].alone = False
        return found
    for figure in reversed(found):
        figure.trailing = True
        if figure.label:
            break
    return found


def _end_of_groups(phrase: Sequence[Word], at: int) -> int:
    """Where a number ends whose thousands are set apart by spaces."""
    end = at + 1
    if end < len(phrase) and re.fullmatch(r"\D{0,5}[1-9]\d{0,2}", phrase[at].text):
        while (
            end < len(phrase)
            and phrase[end].left - phrase[end - 1].right <= GROUP_GAP * phrase[end].size
            and re.match(r"\d{3}(?!\d)", phrase[end].text)
        ):
            end += 1
            if not phrase[end - 1].text.isdigit():
                break
    return end


def _parse(words: Sequence[Word]) -> Figure | None:
    text = words[0].text if len(words) == 1 else "'".join(word.text for word in words)
    if text.isalpha():
        return None
    parts = _NUMBER.fullmatch(text)
    if parts is None or not readings(parts[2]):
        return None
    figure = Figure(parts[2], words[0].left, words[-1].right, list(words))
    if not parts[1] and not parts[3]:
        return figure
    before, after = _BEFORE.fullmatch(parts[1]), _AFTER.fullmatch(parts[3])
    if before is None or after is None:
        return None
    prefix, suffix = before[3], after[3]
    if prefix.isalpha() and before[4] and parts[2].isdigit():
        return None  # PEN-01 is a code, and no debt in soles.
    may_be_a_sign = len(prefix) <= 3 and _CENTS.search(parts[2])
    if denoted_by(prefix):
        figure.currency = prefix
    elif prefix not in ("", "x", "×", "@", "%") and not may_be_a_sign:
        return None  # With cents it is money in a currency that we do not know; else a code.
    sign, slash, per = suffix.partition("/")
    if denoted_by(sign):
        figure.currency, suffix = sign, slash + per
    is_credited = _is_credit_mark(suffix)
    if is_credited:
        suffix = ""
    if suffix and not _UNIT.fullmatch(suffix):
        return None
    bracketed = "(" in (before[1], before[4]) and bool(after[5])
    signs = before[2] + before[4] + after[1] + after[4]
    figure.percent, figure.unit = bool(after[2]) or prefix == "%", suffix
    figure.negative = any(sign in MINUSES for sign in signs) or (bracketed and not figure.percent)
    figure.negative = figure.negative or is_credited
    return figure


def _is_credit_mark(text: str) -> bool:
    return text.lower().strip("().") in _CREDIT_MARKS


def _take_prefixes(figure: Figure, loose: list[Word], is_first: bool) -> None:
    while loose:
        text = loose[-1].text
        sign = text.strip(f"({MINUSES}")
        if denoted_by(sign) and not figure.currency:
            figure.currency = sign
            figure.negative = figure.negative or sign != text
        elif text in MINUSES and (len(loose) == 1 or loose[-2].text.endswith(":")):
            if not is_first and not figure.currency and not _CENTS.search(figure.digits):
                return  # A range.
            figure.negative = True
        elif text not in ("x", "×", "@", "à", "+", "=") or len(loose) > 1:
            return
        figure.take(loose.pop())


def _take_suffixes(figure: Figure, phrase: Sequence[Word], at: int) -> int:
    """Take a per cent sign or a currency, and a price base such as "/ 100"."""
    end = at
    if at < len(phrase) and not (figure.percent or figure.unit):
        text = phrase[at].text.rstrip(",;:)")
        sign, slash, per = text.partition("/")
        if text.startswith("%"):
            figure.percent, end = True, at + 1
        elif denoted_by(sign) and (not figure.currency or at + 1 == len(phrase)):
            figure.currency, figure.unit, end = sign, slash + per, at + 1
            is_closed = figure.words[0].text[0] == "(" and phrase[at].text.endswith(")")
            figure.negative = figure.negative or (is_closed and figure.words[0] is phrase[0])
    if end < len(phrase) and not figure.percent:
        following = [figure.unit, *(word.text for word in phrase[end : end + 2])]
        for count in (1, 2):
            if PER.fullmatch(unit := " ".join(following[: count + 1]).strip()):
                figure.unit, end = unit, min(end + count, len(phrase))
                break
    for word in phrase[at:end]:
        figure.take(word)
    return end


def _take_tax_rate(figure: Figure, phrase: Sequence[Word], at: int) -> int:
    if not 2 <= len(phrase) - at <= 3 or tags_of(phrase[at].text) != {"tax"}:
        return at
    rate = _RATE.fullmatch("".join(word.text for word in phrase[at + 1 :]))
    if rate is None:
        return at
    figure.tax_rate = rate[1]
    for word in phrase[at:]:
        figure.take(word)
    return len(phrase)


def _unit_length(words: Sequence[Word]) -> int:
    """How many of the words after a number are its unit, and not the start of a name."""
    for count, word in enumerate(words[:LONGEST_UNIT]):
        text = word.text
        small = len(text.rstrip(".")) <= 3 or (text.islower() and len(words) == count + 1)
        if text.endswith(":") or not (small or text[0] in "(/[" or "unit" in tags_of(text)):
            return count
    return min(len(words), LONGEST_UNIT)


def _take_unit(figure: Figure, loose: list[Word]) -> None:
    if not loose or _unit_length(loose) < len(loose):
        return
    if loose[0].text[0] == "(" and "with" in tags_of(loose[0].text) and ")" not in loose[-1].text:
        return  # It begins the label of the next figure.
    # The currency sign of the next cell may stand close behind a mark.
    is_marked = is_a_mark(loose[0]) and all(denoted_by(word.text) for word in loose[1:])
    if is_marked or (len(loose) == 1 and loose[0].text in MINUSES):
        figure.negative = True
    else:
        figure.unit = " ".join([figure.unit, *(word.text for word in loose)]).strip()
    for word in loose:
        figure.take(word)
    loose.clear()


def is_a_mark(word: Word) -> bool:
    """Of a credit. It may stand in a narrow column of its own."""
    return len(word.text) < 5 and _is_credit_mark(word.text)


def leading_figure(phrase: Sequence[Word], join_groups: bool) -> int:
    """How many words make the plain number that a text begins with, if it begins with one."""
    if len(phrase) < 2 or not phrase[0].text[0].isdigit():
        return 0
    first = next(iter(figures_in(phrase, join_groups)), None)
    if first is None or first.words[0] is not phrase[0] or first.percent:
        return 0
    rest = phrase[len(first.words) :]
    is_before_text = rest and rest[0].text[0].isalpha() and not denoted_by(rest[0].text)
    return len(first.words) if is_before_text else 0


def _zero_in_words(phrase: Sequence[Word]) -> list[Figure]:
    if len(phrase) > 2 or "free" not in tags_of(" ".join(word.text for word in phrase)):
        return []
    if phrase[1:] and any("free" in tags_of(word.text) for word in phrase):
        return []
    left, right = phrase[0].left, phrase[-1].right
    return [Figure(ZERO_IN_WORDS, left, right, list(phrase), alone=True, trailing=True)]
