"""Reads the HTML that people write in a CV's texts, and keeps only its formatting.

No tag or attribute is copied. Each tag in the result is written here, and all else is escaped.
"""

import html
import re
from collections import Counter

from markupsafe import Markup, escape

from .formats import link

# For each tag that is kept, the tag that is written.
_INLINE = {
    **{tag: tag for tag in ("a", "b", "i", "u", "s", "sub", "sup", "code")},
    "strong": "b",
    "em": "i",
    "cite": "i",
    "del": "s",
}
_BLOCKS = {
    **{tag: tag for tag in ("p", "ul", "ol", "li")},
    **dict.fromkeys(("div", "blockquote", "pre", "tr", "dt", "dd", "section", "center"), "div"),
    **{f"h{level}": "div" for level in range(1, 7)},
}
_BREAKS = {"br", "hr"}
_CELLS = {"td", "th"}
_UNSEEN = {"script", "style"}
_DROPPED = {
    *("span", "font", "small", "big", "mark", "abbr", "time", "ins", "kbd", "tt", "q", "wbr"),
    *("img", "iframe", "table", "thead", "tbody", "tfoot", "dl", "html", "body"),
}
_KNOWN = {*_INLINE, *_BLOCKS, *_BREAKS, *_CELLS, *_UNSEEN, *_DROPPED}
_MAX_DEPTH = 20

_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*+)((?:\s[^<>]*+)?)/?>|<!--[^<>]*+>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s*+[a-z-]++\s*+=\s*+["']""", re.IGNORECASE)
_HREF = re.compile(r"""\bhref\s*+=\s*+["']?+([^"'\s]++)""", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")


def as_prose(text: str) -> Markup:
    """With its emphasis, links, line breaks, paragraphs and lists."""
    return _Writer(has_blocks=True).read(text)


def as_line(text: str) -> Markup:
    """With its emphasis and links, on one line."""
    return _Writer(has_blocks=False).read(text)


def _markup_in(text: str) -> list[re.Match[str]]:
    """The tags that are meant as markup. Those in `List<String>` and "the <b> tag" are not."""
    tags = [(tag, (tag[2] or "").lower()) for tag in _TAG.finditer(text)]
    counts = Counter(name for _, name in tags)
    closed = {name for tag, name in tags if tag[1]}

    def is_markup(tag: re.Match[str], name: str) -> bool:
        if not name or name in _BREAKS or _ATTRIBUTE.match(tag[3]):
            return True
        is_left_open = name in ("p", "li") and (counts[name] > 1 or bool(closed) or not tag.start())
        return name in _KNOWN and (name in closed or is_left_open or "=" in tag[3])

    return [tag for tag, name in tags if is_markup(tag, name)]


class _Writer:
    def __init__(self, *, has_blocks: bool) -> None:
        self._has_blocks = has_blocks
        self._pieces: list[str] = []
        self._open: list[str] = []
        self._starts_line = True
        self._has_text = False

    def read(self, text: str) -> Markup:
        position, is_unseen = 0, False
        for tag in _markup_in(text):
            name, is_end = (tag[2] or "").lower(), bool(tag[1])
            if not is_unseen:
                self._text(text[position : tag.start()], name in _BLOCKS or name in _BREAKS)
                self._tag(name, is_end, tag[3] or "")
            if name in _UNSEEN:
                is_unseen = not is_end
            position = tag.end()
        if not is_unseen:
            self._text(text[position:], ends_line=True)
        self._close_from(0)
        return Markup("".join(self._pieces).strip() if self._has_text else "")

    def _text(self, text: str, ends_line: bool) -> None:
        # The CV keeps a text's own line ends, and those beside a break would double it.
        text = text.lstrip() if self._starts_line else text
        if text := text.rstrip() if ends_line else text:
            self._pieces.append(escape(_ENTITY.sub(lambda found: html.unescape(found[0]), text)))
            self._starts_line, self._has_text = False, True

    def _tag(self, name: str, is_end: bool, attributes: str) -> None:
        is_break = name in _BLOCKS or name in _BREAKS
        if name in _CELLS or (is_break and not self._has_blocks):
            self._pieces.append(" ")
        elif name in _BREAKS:
            self._pieces.append("<br>")  # Many write it as </br>, which browsers accept too.
        elif written := _INLINE.get(name) or _BLOCKS.get(name):
            if is_end:
                self._close(written)
            else:
                self._begin(written, _href(attributes) if written == "a" else "")
        self._starts_line |= is_break

    def _begin(self, tag: str, attributes: str) -> None:
        if tag in ("li", "p") and self._open[-1:] == [tag]:
            self._close(tag)
        if tag == "li" and not {"ul", "ol"} & set(self._open):
            self._begin("ul", "")  # Alone, it would end the list item that the text is printed in.
        if len(self._open) < _MAX_DEPTH:
            self._open.append(tag)
            self._pieces.append(f"<{tag}{attributes}>")

    def _close(self, tag: str) -> None:
        if tag in self._open:
            self._close_from(len(self._open) - 1 - self._open[::-1].index(tag))

    def _close_from(self, depth: int) -> None:
        while len(self._open) > depth:
            self._pieces.append(f"</{self._open.pop()}>")


def _href(attributes: str) -> str:
    found = _HREF.search(attributes)
    address = html.unescape(found[1]) if found else ""
    safe = address if address.lower().startswith("mailto:") else link(address)
    return f' href="{escape(safe)}"' if safe else ""
