"""Tells a company's or a person's name from the address and the labels around it."""

import re

from .vocabulary import LEGAL_FORMS, fold, folded_words

LONGEST_NAME = 8  # Words.

_PARTS = re.compile(r"\s[-–—|•·*/]\s|[|•·]|,\s|:\s")
_WORD = re.compile(r"\S+")
_NOT_IN_A_NAME = re.compile(r"[@:]|www\.|^\d+\s")
_HOUSE_OR_POSTCODE = re.compile(r"\d{3}|\s\d+\w?$")


def _is_legal_form(word: str) -> bool:
    """Short forms are also ordinary words ("as", "ab"), and count only as companies write them."""
    letters = "".join(folded_words(word))
    is_written_so = len(letters) > 2 or not word.islower() or "." in word
    return letters in LEGAL_FORMS and is_written_so and not any(map(str.isdigit, word))


def _is_in_a_postcode(words: list[re.Match[str]], at: int) -> bool:
    """As in "8011 AB Zwolle" and "Denver, CO 80202"."""
    following = words[at + 1][0] if at + 1 < len(words) else ""
    has_a_number = (at == 1 and words[0][0].isdigit()) or any(map(str.isdigit, following))
    return len(words[at][0]) == 2 and has_a_number


def _end_of_legal_form(text: str) -> int | None:
    words = list(_WORD.finditer(text))[: LONGEST_NAME + 1]
    end = None
    for at, word in enumerate(words[1:], 1):
        three = ["".join(folded_words(each[0])) for each in words[at : at + 3]]
        if len(three) == 3 and all(three) and "".join(three) in LEGAL_FORMS:  # "sp. z o.o."
            return words[at + 2].end()
        if _is_legal_form(word[0]) and not _is_in_a_postcode(words, at):
            end = word.end()
        elif end and word[0] not in ("&", "+"):
            break
    return end


def has_legal_form(text: str) -> bool:
    return _end_of_legal_form(text) is not None


def name_in(text: str) -> str | None:
    """The name with which the text begins, without an address that follows it."""
    part = _PARTS.split(text, maxsplit=1)[0]
    end = _end_of_legal_form(text)
    # A comma may stand before the legal form: "Sparksuite, Inc."
    if end and end > len(part) and len(text[len(part) : end].split()) <= 3:
        part = text[:end]
    elif end and end < len(part) and any(map(str.isdigit, part[end:])):
        part = part[:end]
    part = part.strip(" ,;")
    words = part.split()
    is_name = 0 < len(words) <= LONGEST_NAME and len(folded_words(part)) > 0 and len(part) > 2
    starts_well = is_name and part[0].isalnum() and not (words[0].islower() and len(words) > 3)
    is_address = _HOUSE_OR_POSTCODE.search(part) and not (end and end >= len(part))
    return part if starts_well and not is_address and not _NOT_IN_A_NAME.search(part) else None


def same_name(name: str) -> str:
    """What two printings of one name have in common."""
    words = [word for word in name.split() if not _is_legal_form(word)] or [name]
    return "".join(filter(str.isalnum, fold("".join(words))))
