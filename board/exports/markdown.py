"""Markdown as GitHub reads it, made into a page that is styled for paper."""

import re
from html import escape
from pathlib import Path
from typing import Any

import webencodings
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.footnote import footnote_plugin

from ..basics import MIB
from ..problems import InvalidRequest, TooLarge
from .highlighting import highlight

SUFFIXES = (".md", ".markdown")
MAX_CHARACTERS = MIB  # Hundreds of pages. It is converted in the server, before any gate.
STYLESHEET = Path(__file__).parents[2] / "static" / "markdown.css"

# YAML or TOML. It must open with a key or a table, or a leading rule would swallow a paragraph.
_FRONT_MATTER = re.compile(
    r"""(---|\+\+\+)[ \t]*\n
        (?=(?:\#.*\n|\n)*+(?:["']?[\w.-]+["']?[ \t]*[:=]|\[[\w.]+\]\n)|\1)
        ((?:.*\n)*?)
        (?:\1|\.\.\.)[ \t]*(?:\n|\Z)""",
    re.VERBOSE,
)
_FACT = re.compile(r"""^(title|lang)[ \t]*[:=][ \t]*+(["']?)([^>|\n].*)\2$""", re.MULTILINE)

_PAGE = """<!doctype html>
<html lang="{lang}">
<meta charset="utf-8">
<title>{title}</title>
<style>{style}</style>
<body>
{body}"""


def decode_markdown(data: bytes) -> str:
    try:
        text: str = webencodings.decode(data, webencodings.UTF8, errors="strict")[0]
    except UnicodeDecodeError:
        raise InvalidRequest("The Markdown is not UTF-8 text. Save it as UTF-8.") from None
    return text


def markdown_fragment(text: str) -> str:
    """HTML for the inside of someone else's page. Blocks."""
    return _convert(text)[0]


def markdown_page(text: str, name: str = "Document") -> str:
    """A whole page. Its title is the front matter's, else the first heading, else `name`. Blocks."""
    body, tokens, facts = _convert(text)
    if not body.strip():
        raise InvalidRequest("The page to print is empty.")
    if "title" in facts and "<h1" not in body:
        body = f"<h1>{escape(facts['title'])}</h1>\n{body}"
    return _PAGE.format(
        lang=escape(facts.get("lang", "")),
        title=escape(facts.get("title") or _first_heading(tokens) or name),
        style=STYLESHEET.read_text("utf-8"),
        body=body,
    )


def _convert(text: str) -> tuple[str, list[Token], dict[str, str]]:
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(f"Markdown may have {MAX_CHARACTERS:,} characters at most.")
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    facts = {}
    if front := _FRONT_MATTER.match(text):
        lines = "\n".join(line.rstrip() for line in front[2].splitlines())
        facts = {key: value for key, _, value in _FACT.findall(lines)}
        text = text[front.end() :]
    parser = _parser()
    footnotes: dict[str, Any] = {}
    tokens = parser.parse(text, footnotes)
    return parser.renderer.render(tokens, parser.options, footnotes), tokens, facts


def _first_heading(tokens: list[Token]) -> str:
    for opening, inline in zip(tokens, tokens[1:], strict=False):
        if opening.type == "heading_open":
            words = (w.content for w in inline.children or () if w.type in ("text", "code_inline"))
            return "".join(words).strip()
    return ""


def _parser() -> MarkdownIt:
    """A new one each time: the finder of bare links keeps state, and threads would share it."""
    parser = MarkdownIt("gfm-like2", {"highlight": highlight})
    # Left on, it takes README.md and setup.py for hosts in Moldova and Paraguay.
    parser.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]
    return parser.use(footnote_plugin).use(anchors_plugin, max_level=6)
