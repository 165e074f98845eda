"""Gotenberg's uploads as a document: flat names, and Markdown set into its wrapper page."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

import nh3

from ...supervisor.browser.messages import Document
from ..problems import InvalidRequest, RenderFailed, TooLarge
from .bundles import ENTRY, Bundle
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

_SANITISER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | {"section", "tfoot", "input"},
    attributes=nh3.ALLOWED_ATTRIBUTES
    | {"*": {"id", "class", "lang", "dir", "title", "style"}, "input": {"checked", "disabled"}},
    set_tag_attribute_values={"input": {"type": "checkbox"}},
    filter_style_properties={"text-align"},
    url_schemes={"http", "https", "mailto", "data"},
)


def flat_name(filename: str) -> str:
    name = re.sub(r"[\x00-\x1f\x7f-\x9f]", "", filename.replace("\\", "/").rpartition("/")[2])
    stem, _, extension = name.rpartition(".")
    if stem in ("index", "header", "footer") and extension.lower() == "html":
        return f"{stem}.html"
    return unicodedata.normalize("NFC", name)


def html_document(files: Mapping[str, bytes]) -> Document:
    if ENTRY not in files:
        raise InvalidRequest(f"The form file {ENTRY} is required.")
    bundle = Bundle()
    for name, data in files.items():
        bundle.add(name, data)
    return Document(bundle.files, ENTRY)


def markdown_document(files: Mapping[str, bytes]) -> Document:
    """Blocks."""
    wrapper = html_document(files).files[ENTRY]
    sources = {name: data for name, data in files.items() if name.lower().endswith(".md")}
    if not sources:
        raise InvalidRequest("At least one form file must be a .md file.")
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
            raise InvalidRequest(f"{ENTRY} asks for {name!r}, which is not among the .md files.")
        characters, html = convert(name)
        if (characters_left := characters_left - characters) < 0:
            raise TooLarge(f"Markdown may have {MAX_CHARACTERS:,} characters at most.")
        return html

    return html_document({**files, ENTRY: _ACTION.sub(perform, wrapper)})
