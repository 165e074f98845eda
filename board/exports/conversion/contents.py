"""The table of contents of a Markdown text."""

import re
from collections.abc import Iterable
from html import escape
from urllib.parse import quote

from markdown_it.token import Token

from ...basics import STATIC

OPENING = '<nav class="contents">'
STYLESHEET = (STATIC / "markdown-contents.css").read_text("utf-8")

_LEVELS = 3
_ITEM = '<li class="level-{}"><a href="#{}">{}</a>\n'
# As Python-Markdown, Typora, GitLab, Azure DevOps and VitePress write it.
_MARKER = re.compile(r"\[toc\]|\[\[_?toc_?\]\]", re.IGNORECASE)


def insert(tokens: list[Token], headings: Iterable[tuple[Token, str]], *, at_top: bool) -> None:
    """Put the contents in place of the first marker, or with `at_top` below the title.

    `headings` are the opening tokens, each with its id set, and their texts.
    """
    marker = next((at for at in range(len(tokens)) if _is_marker(tokens[at : at + 2])), None)
    if marker is None and not at_top:
        return
    entries = [(heading, text) for heading, text in headings if text and heading.level == 0]
    place = slice(0, 0)
    # The only main heading, if the text begins with it, is the title and not a chapter.
    main = [heading for heading, _ in entries if heading.tag == "h1"]
    if len(main) == 1 and main[0] is tokens[0]:
        entries, place = entries[1:], slice(3, 3)
    if marker is not None:
        place = slice(marker, marker + 3)
    top = min((int(heading.tag[1]) for heading, _ in entries), default=1)
    items = (
        _ITEM.format(level, quote(str(heading.attrs["id"])), escape(text))
        for heading, text in entries
        if (level := int(heading.tag[1]) - top + 1) <= _LEVELS
    )
    html = f"{OPENING}<ul>\n{''.join(items)}</ul></nav>\n"
    tokens[place] = [Token("html_block", "", 0, content=html)]


def _is_marker(tokens: list[Token]) -> bool:
    return tokens[0].type == "paragraph_open" and bool(_MARKER.fullmatch(tokens[1].content))
