"""Control characters, which come along with pasted text and would print as boxes."""

# Word ends a line with a vertical tab, and a page with a form feed.
_SHOWN_AS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], "") | str.maketrans(
    {"\t": "\t", "\n": "\n", "\r": "\r", "\v": "\n", "\f": "\n", "\x85": "\n"}
)


def without_controls(text: str) -> str:
    return text.translate(_SHOWN_AS)
