"""Sets Markdown files into the wrapper page that Gotenberg's clients send with them."""

import re
from collections.abc import Mapping
from functools import cache

import nh3

from ...problems import InvalidRequest, RenderFailed, TooLarge
from ..bundles import ENTRY
from ..gotenberg.files import flat_name, is_markdown
from .markdown import MAX_CHARACTERS, decode_markdown, markdown_fragment

# The wrapper is a Go template. Of its actions, only toHTML and comments are of use without data.
_ACTION = re.compile(rb"\{\{(.*?)(\}\}|\Z)", re.DOTALL)
_TO_HTML = re.compile(r"""(?:-\s)?\s*toHTML\s+(["`])([^"`]*)\1\s*(?:\s-)?""")
_COMMENT = re.compile(r"(?:-\s)?/\*.*\*/(?:\s-)?", re.DOTALL)
# What Go would go on to read: a value, a keyword or one of its own functions.
_GO_ACTION = re.compile(
    r"""(?:-\s)?\s*(?:[.$("'`0-9]|(?:toHTML|if|else|end|range|with|define|template|block|break
    |continue|true|false|and|or|not|eq|ne|lt|le|gt|ge|len|index|slice|call|html|js|urlquery
    |print|printf|println)\b)""",
    re.VERBOSE,
)
_MAX_ACTION = 1024
_MAX_MISSING = 20

_SANITISER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | {"section", "tfoot", "input"},
    attributes=nh3.ALLOWED_ATTRIBUTES
    | {"*": {"id", "class", "lang", "dir", "title", "style"}, "input": {"checked", "disabled"}},
    set_tag_attribute_values={"input": {"type": "checkbox"}},
    filter_style_properties={"text-align"},
    url_schemes={"http", "https", "mailto", "data"},
)


def filled_wrapper(files: Mapping[str, bytes]) -> bytes:
    sources = {name: data for name, data in files.items() if is_markdown(name)}
    missing: list[str] = []
    characters_left = MAX_CHARACTERS  # Each use counts, or a small form could grow without end.

    @cache
    def convert(name: str) -> tuple[int, bytes]:
        text = decode_markdown(sources[name])
        # As ASCII it means the same in whatever charset the wrapper declares.
        html = _SANITISER.clean(markdown_fragment(text)).encode("ascii", "xmlcharrefreplace")
        return len(text), html

    def perform(action: re.Match[bytes]) -> bytes:
        nonlocal characters_left
        text = action[1].decode(errors="replace") if action[2] else ""
        if _COMMENT.fullmatch(text):
            return b""
        if not _GO_ACTION.match(text):
            raise RenderFailed(f"{ENTRY} is a broken template: an action is unclosed or unknown.")
        if len(text) > _MAX_ACTION or not (call := _TO_HTML.fullmatch(text)):
            raise InvalidRequest(
                f'{ENTRY}: the only supported action is {{{{ toHTML "name.md" }}}}.'
            )
        if (name := flat_name(call[2])) not in sources:
            missing.append(f"'{name[:200]}'")
            return b""
        characters, html = convert(name)
        if (characters_left := characters_left - characters) < 0:
            raise TooLarge(f"Markdown may have {MAX_CHARACTERS:,} characters at most.")
        return html

    page = _ACTION.sub(perform, files[ENTRY])
    if missing:
        raise InvalidRequest("Markdown file(s) not found: " + "\n".join(missing[:_MAX_MISSING]))
    return page
