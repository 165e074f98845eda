"""A document's words inside our own sentences and outputs."""

from .refusal import LONGEST_QUOTE

_PLAIN_QUOTES = str.maketrans("“”", '""')


def named(text: str) -> str:
    """Between “ and ”, which it cannot itself contain, so that a report can set it apart."""
    return f"“{shorten(' '.join(text.split()), LONGEST_QUOTE).translate(_PLAIN_QUOTES)}”"


def shorten(text: str, most_bytes: int) -> str:
    encoded = text.encode(errors="replace")
    if len(encoded) <= most_bytes:
        return text
    return encoded[:most_bytes].decode(errors="ignore") + "…"
