"""From runs of glyphs to words. All distances are in ems."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from ..words import Word, split_between
from .glyphs import Glyph, Run
from .ink import overlapping

ASCENT, DESCENT = 0.8, 0.2
WORD_GAP = 0.15  # Just under a thin space.
WIDEST_TRACKING = 0.6
SAME_BASELINE = 0.15
SAME_GLYPH = 0.12
SEAM = 0.09  # How far rounding may part or press the pieces of one number.
FLUSH = 0.005
DEEPEST_KERN, DEEPEST_DIGIT_KERN = 0.4, 0.12
LONGEST_FIGURE = 24  # Characters.

_DECIMAL = r"\d[\d.,']*[.,]\d+"
ENDS_IN_DECIMAL = re.compile(rf"[^\w]?{_DECIMAL}")
STARTS_A_DECIMAL = re.compile(rf"[^\w.,']?{_DECIMAL}")
ONE_NUMBER = re.compile(r"\W?(\d{1,3}(?:([.,'])\d{2,3})?(?:\2\d{2,3})*|\d+)(?!\2)[.,]\d+\D*")
ONE_GROUPED = re.compile(r"\W?\d{1,3}([.,'])\d{3}(\1\d{3})+\D*")
DATE = re.compile(r"\d{1,2}[./‐-]\d{1,2}[./‐-]\d{4}|\d{4}[‐-]\d\d[‐-]\d\d")
# A font may give its one hyphen as the soft one, and a printed minus must not get lost.
SOFT_MINUS = re.compile("\xad(?=[0-9])|(?<=[0-9])\xad")
PLAIN = {
    **dict.fromkeys(map(ord, "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")),
    **dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)]),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
}
# TeX's older fonts draw an accent by itself, and then the letter under it.
ACCENTS = dict(zip("`´ˆ˜¨˚ˇ¸", "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", strict=True))


def spell(runs: list[Run]) -> list[Word]:
    words = []
    for phrase in split_between(_once(runs), lambda before, run: not _continues(before, run)):
        for glyphs, run in _split(phrase):
            if text := _text(glyphs):
                top, bottom = run.baseline - ASCENT * run.size, run.baseline + DESCENT * run.size
                left = glyphs[0][1]
                words.append(Word(text, left, top, max(left, glyphs[-1][2]), bottom))
    return words


def _once(runs: list[Run]) -> list[Run]:
    """Without the glyphs that were drawn again, a hair aside, for boldness or a shadow."""
    twins = defaultdict(list)
    for one, other in overlapping(runs):
        if abs(one.baseline - other.baseline) < SAME_GLYPH * one.size:
            twins[one].append(other)
            twins[other].append(one)
    read: set[Run] = set()
    for run in filter(twins.__contains__, runs):
        earlier = defaultdict(list)
        for twin in read.intersection(twins[run]):
            for text, left, _ in twin.glyphs:
                earlier[text].append(left)
        # All or nothing: two different numbers in one place may share digits.
        if all(
            any(abs(left - other) < SAME_GLYPH * run.size for other in earlier[text])
            for text, left, _ in run.glyphs
        ):
            run.glyphs = []
        read.add(run)
    return [run for run in runs if run.glyphs]


def _continues(before: Run, run: Run) -> bool:
    """Whether the two follow each other on one baseline, with no space between them."""
    gap = (run.glyphs[0][1] - before.glyphs[-1][2]) / run.size
    if run.after_space or gap > WIDEST_TRACKING:
        return False
    if abs(run.baseline - before.baseline) > SAME_BASELINE * run.size:
        return False
    first, second = before.text, run.text
    if len(first) == 1 or len(second) == 1:
        return not (first == ":" and gap > SEAM) and not (first == "%" and second[0].isalpha())
    if first[-1].isdigit() or second[0].isdigit():
        return abs(gap) <= SEAM and not _are_two(first, second)
    if first[-1].islower() and second[0].isupper():
        return abs(gap) <= FLUSH
    return gap <= SEAM


def _are_two(first: str, second: str) -> bool:
    """Whether strings that touch are each whole, and would make no sense as one."""
    if DATE.fullmatch(first):
        return second[0].isalnum()
    if ENDS_IN_DECIMAL.fullmatch(first) and STARTS_A_DECIMAL.match(second):
        return not any(each.fullmatch(first + second) for each in (ONE_NUMBER, ONE_GROUPED, DATE))
    return False


def _split(phrase: list[Run]) -> Iterator[tuple[list[Glyph], Run]]:
    """Each word's glyphs, and the run in which it begins."""
    glyphs = [glyph for run in phrase for glyph in run.glyphs]
    owners = [run for run in phrase for _ in run.glyphs]
    size = max(run.size for run in phrase)
    gaps = [(after[1] - before[2]) / size for before, after in pairwise(glyphs)]
    start = 0
    if gaps and (max(gaps) > FLUSH or min(gaps) < -FLUSH):
        tracking = _tracking(glyphs, gaps)
        for index, gap in enumerate(gaps, 1):
            if abs(gap - tracking) > FLUSH and (
                _parts(glyphs[index - 1], glyphs[index], gap, tracking)
                or _figure_ends(glyphs, start, index)
            ):
                yield glyphs[start:index], owners[start]
                start = index
    yield glyphs[start:], owners[start]


def _figure_ends(glyphs: list[Glyph], start: int, index: int) -> bool:
    """TeX draws a whole row as one string, and only nudges the pen between cells that touch."""
    if index - start > LONGEST_FIGURE or not glyphs[index - 1][0].isdigit():
        return False
    following = _text(glyphs[index : index + LONGEST_FIGURE]) or " "
    return _are_two(_text(glyphs[start:index]), following)


def _tracking(glyphs: list[Glyph], gaps: list[float]) -> float:
    """The room that letter-spacing adds after every glyph."""
    narrow = sorted(gap for gap in gaps if gap < WIDEST_TRACKING)
    least = 2 if all(glyph[0].isalpha() for glyph in glyphs) else 3
    # In text that is not letter-spaced, some letters always touch.
    if len(narrow) < least or narrow[0] < 0.02:
        return 0
    return median_low(narrow)


def _parts(before: Glyph, after: Glyph, gap: float, tracking: float) -> bool:
    if gap >= 0:
        return gap > tracking + (SEAM if before[0] == ":" else WORD_GAP)
    if _is_accent(before[0]) or _is_accent(after[0]):
        return after[2] < before[1]
    if before[0].isalpha() and after[0].islower():  # The tail of a Q may reach far.
        return after[1] < before[1]
    if before[0].isdigit() and after[0].isdigit():
        return gap < -DEEPEST_DIGIT_KERN
    return gap < -DEEPEST_KERN


def _is_accent(text: str) -> bool:
    return text in ACCENTS or unicodedata.combining(text[0]) > 0


def _text(glyphs: list[Glyph]) -> str:
    text = "".join([glyph[0] for glyph in glyphs])
    if text.isascii():
        return text
    letters = [glyph[0] for glyph in glyphs]
    for index, (accent, letter) in enumerate(pairwise(glyphs)):
        if accent[0] in ACCENTS and letter[1] < (accent[1] + accent[2]) / 2:
            letters[index : index + 2] = letter[0].replace("ı", "i"), ACCENTS[accent[0]]
    text = SOFT_MINUS.sub("-", "".join(letters)).translate(PLAIN)
    # PDFium gives a character beyond the basic plane as its two halves.
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return "".join(unicodedata.normalize("NFC", text).split())
