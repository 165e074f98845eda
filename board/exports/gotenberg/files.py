"""The names of Gotenberg's uploads, and their order. Its clients send them without folders."""

import re
from collections.abc import Mapping
from functools import cmp_to_key
from typing import NamedTuple

from ....supervisor.browser.messages import Document
from ..bundles import ENTRY, Bundle, composed

_DIGITS = "0123456789"


class Upload(NamedTuple):
    name: str
    content: bytes


def flat_name(filename: str) -> str:
    name = re.sub(r"[\x00-\x1f\x7f-\x9f]", "", filename.replace("\\", "/").rpartition("/")[2])
    stem, _, extension = name.rpartition(".")
    if stem in ("index", "header", "footer") and extension.lower() == "html":
        return f"{stem}.html"
    return composed(name)


def html_document(files: Mapping[str, bytes]) -> Document:
    return Document(Bundle(files).files, ENTRY)


def is_markdown(name: str) -> bool:
    return name.lower().endswith(".md")


def in_merge_order(pdfs: list[Upload]) -> list[Upload]:
    """Names with a number in front or before `.pdf` come first, and the others follow.

    Gotenberg orders two names with a number in front by those numbers, and any other two by what is
    left without the numbers. That can contradict itself, so the names are first sorted plainly,
    which makes the result independent of the order of the uploads.
    """
    plainly = sorted(pdfs, key=lambda pdf: pdf.name)
    parts = {pdf.name: _number_and_rest(pdf.name) for pdf in pdfs}

    def compare(one: Upload, other: Upload) -> int:
        pair = parts[one.name], parts[other.name]
        if all(each.leads for each in pair):
            first, second = ((each.number, each.rest) for each in pair)
            return (first > second) - (first < second)
        early, late = ((each.number < 0, each.rest, not each.leads, each.number) for each in pair)
        return (early > late) - (early < late)

    return sorted(plainly, key=cmp_to_key(compare))


class _Numbered(NamedTuple):
    number: int  # -1 if there is none.
    rest: str
    leads: bool = False


def _number_and_rest(name: str) -> _Numbered:
    rest = name.lstrip(_DIGITS)
    if number := name.removesuffix(rest):
        return _Numbered(int(number), rest, leads=True)
    stem, dot, extension = name.rpartition(".")
    rest = stem.rstrip(_DIGITS)
    return _Numbered(int(stem.removeprefix(rest) or -1), rest + dot + extension)
