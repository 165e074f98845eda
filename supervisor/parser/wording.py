"""A document's words inside our own sentences and outputs."""

from collections.abc import Iterable
from decimal import Decimal

from .refusal import LONGEST_QUOTE

MOST_LISTED = 5

_PLAIN_QUOTES = str.maketrans("“”", '""')


def named(text: str, most_bytes: int = LONGEST_QUOTE) -> str:
    """Between “ and ”, which it cannot itself contain, so that a report can set it apart."""
    return f"“{shorten(' '.join(text.split()), most_bytes).translate(_PLAIN_QUOTES)}”"


def listed(texts: Iterable[str]) -> str:
    """The first few, each as `named` gives it."""
    names = [*map(named, texts)]
    return ", ".join(names[:MOST_LISTED]) + (" and others" if names[MOST_LISTED:] else "")


def plain_number(number: Decimal) -> str:
    """Without the zeros that exports pad a quantity or a rate with."""
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def shorten(text: str, most_bytes: int) -> str:
    encoded = text.encode(errors="replace")
    if len(encoded) <= most_bytes:
        return text
    return encoded[:most_bytes].decode(errors="ignore") + "…"
