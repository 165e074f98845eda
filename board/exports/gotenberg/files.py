"""The names of Gotenberg's uploads, and their order. Its clients send them without folders."""

import re
from collections.abc import Mapping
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
    """Names with a number in front, then those with one before `.pdf`, then the rest.

    Gotenberg compares a name of the first kind with one of the second by what is left without the
    numbers, which gives no consistent order. Here the first kind always leads.
    """

    def place(pdf: Upload) -> tuple[int, str, int, str]:
        rest = pdf.name.lstrip(_DIGITS)
        if number := pdf.name.removesuffix(rest):
            return 0, "", int(number), rest
        stem, dot, extension = pdf.name.rpartition(".")
        rest = stem.rstrip(_DIGITS)
        if number := stem.removeprefix(rest):
            return 1, rest + dot + extension, int(number), pdf.name
        return 2, pdf.name, 0, ""

    return sorted(pdfs, key=place)
