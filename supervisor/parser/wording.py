"""A document's words inside our own sentences and outputs."""

from collections.abc import Callable, Iterable
from decimal import Decimal

from .refusal import LONGEST_QUOTE

_PLAIN_QUOTES = str.maketrans("“”", '""')


def named(text: str, most_bytes: int = LONGEST_QUOTE) -> str:
    """Between “ and ”, which it cannot itself contain, so that a report can set it apart."""
    return f"“{shorten(' '.join(text.split()), most_bytes).translate(_PLAIN_QUOTES)}”"


def listed(texts: Iterable[str], show: Callable[[str], str] = named, most: int = 5) -> str:
    """The first few, each as `show` gives it."""
    texts = list(texts)
    return ", ".join(map(show, texts[:most])) + (" and others" if texts[most:] else "")


def plain_number(number: Decimal) -> str:
    """Without the zeros that exports pad a quantity or a rate with."""
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def shorten(text: str, most_bytes: int) -> str:
    encoded = text.encode(errors="replace")
    if len(encoded) <= most_bytes:
        return text
    return encoded[:most_bytes].decode(errors="ignore") + "…"
