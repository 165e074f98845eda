"""Colours the comments, strings, numbers and keywords of fenced code.

This runs in the server, where a regular expression that backtracks would hold the interpreter's
lock. Full lexers have such expressions. Each one here succeeds or fails without going back.
"""

import re
from html import escape

# What is left open ends with its line or block, so that no text is searched twice.
_DOUBLE = r'"(?:[^"\\\n]|\\.)*+"?'
_SINGLE = r"(?<!\w)'(?:[^'\\\n]|\\.)*+'?"
_PREFIXED = rf"\b[bfr]{{1,2}}(?=')'(?:[^'\\\n]|\\.)*+'?|{_SINGLE}"
_LONG = r'"""(?s:.*?)(?:"""|\Z)' r"|'''(?s:.*?)(?:'''|\Z)"
_HASH = r"(?<!\S)#.*"
_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"
_SLASHES = rf"(?<!:)//.*|{_BLOCK}"
_NUMBER = r"(?<![\w.-])-?[0-9][\w.]*+"
_BRACED = (
    "as async await break case catch class const continue default defer do else enum export extends"
    " false finally fn for from fun func function if impl implements import in interface let match"
    " mut namespace new nil null package private protected pub public return static struct switch"
    " this throw trait true try typedef use using val var void while yield"
)
_SCRIPTED = (
    "False None True and as assert async await begin break case class continue def del do elif else"
    " elsif end except false finally for from if import in is lambda module nil not or pass raise"
    " rescue return true try unless while with yield"
)
_SHELL = "case do done elif else esac export fi for function if in then until while"
_SQL = (
    "alter and as asc between by case create delete desc distinct drop else end from group having"
    " in index inner insert into is join key left like limit not null on or order primary select"
    " set table then union update values when where with"
)


def _any_of(words: str) -> str:
    return rf"(?<![\w.-])(?:{'|'.join(words.split())})(?![\w-])"


def _code(comment: str, string: str, keyword: str) -> dict[str, str]:
    string = f"{string}|{_DOUBLE}"
    return {"comment": comment, "string": string, "keyword": keyword, "number": _NUMBER}


_GRAMMARS = {
    "python py python3 ruby rb": _code(_HASH, f"{_LONG}|{_PREFIXED}", _any_of(_SCRIPTED)),
    "sh bash shell zsh": _code(_HASH, _SINGLE, _any_of(_SHELL)),
    "javascript js jsx typescript ts tsx go php dart": _code(
        _SLASHES, rf"`[^`]*+`?|{_SINGLE}", _any_of(_BRACED)
    ),
    "c cpp c++ csharp cs c# java kotlin scala swift rust rs": _code(
        _SLASHES, r"'\\?.'", _any_of(_BRACED)
    ),
    "json jsonc": _code(_SLASHES, _SINGLE, _any_of("true false null")),
    "yaml yml toml ini": _code(_HASH, _SINGLE, r"(?<![\w.-])[\w.-]++(?=:\s| ?=)"),
    "css scss": _code(_BLOCK, _SINGLE, r"(?<![\w-])[\w-]++(?=: )"),
    "sql": _code(f"--.*|{_BLOCK}", _SINGLE, f"(?i:{_any_of(_SQL)})"),
    "html xml svg": {
        "comment": r"<!--(?s:.*?)(?:-->|\Z)",
        "string": f"(?<==){_DOUBLE}",
        "keyword": r"(?:(?<=<)|(?<=</))[\w:-]++",
    },
    "diff patch": {"added": r"^\+.*", "removed": r"^-.*", "comment": r"^@@.*"},
}
_PATTERNS = {
    language: "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in grammar.items())
    for languages, grammar in _GRAMMARS.items()
    for language in languages.split()
}


def highlight(code: str, language: str, _attributes: str) -> str:
    if not (pattern := _PATTERNS.get(language.lower())):
        return escape(code)
    pieces, done = [], 0
    for found in re.finditer(pattern, code, re.MULTILINE):
        pieces.append(escape(code[done : found.start()]))
        pieces.append(f'<span class="{found.lastgroup}">{escape(found[0])}</span>')
        done = found.end()
    return "".join(pieces) + escape(code[done:])
