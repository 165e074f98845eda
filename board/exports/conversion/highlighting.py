"""Colours the comments, strings, numbers and keywords of fenced code, with Pygments."""

import math
import time
from html import escape

from pygments import lex
from pygments.lexers import find_lexer_class_by_name, get_lexer_by_name
from pygments.token import Token

# A confined child cannot load a lexer, so these are the ones that are loaded ahead.
_LISTED = """bash c c# c++ cpp cs csharp css dart diff docker dockerfile go html ini java javascript
js json jsonc jsx kotlin lua make makefile patch php powershell py python python3 r rb rs ruby rust
scala scss sh shell sql svg swift toml ts tsx typescript xml yaml yml zsh"""
LANGUAGES = _LISTED.split()
_PYGMENTS_NAMES = {"jsonc": "json", "patch": "diff", "svg": "xml", "yml": "yaml"}

_CLASSES = {
    Token.Comment: "comment",
    Token.Generic.Subheading: "comment",
    Token.String: "string",
    Token.Number: "number",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Tag: "keyword",
    Token.Generic.Inserted: "added",
    Token.Generic.Deleted: "removed",
}


def load_lexers() -> None:
    """Each compiles its patterns when it is first used. Only the commonest do so ahead."""
    for language in LANGUAGES:
        find_lexer_class_by_name(_PYGMENTS_NAMES.get(language, language))
    for language in ("bash", "javascript", "python"):
        get_lexer_by_name(language)


def highlight(code: str, language: str, _attributes: str = "", *, until: float = math.inf) -> str:
    """Some lexers take very long on odd code. Past the CPU time `until`, code is left plain."""
    if (language := language.lower()) not in LANGUAGES:
        return escape(code)
    name = _PYGMENTS_NAMES.get(language, language)
    lexer = get_lexer_by_name(name, stripnl=False, ensurenl=False, startinline=True)
    pieces = []
    for token, text in lex(code, lexer):
        if time.thread_time() > until:
            return escape(code)
        style = next((_CLASSES[kind] for kind in token.split() if kind in _CLASSES), None)
        pieces.append(f'<span class="{style}">{escape(text)}</span>' if style else escape(text))
    return "".join(pieces)
