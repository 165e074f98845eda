"""The charset that a page declares for itself."""

import re

_DECLARATION_WINDOW = 2**16
_DECLARATIONS = re.compile(
    rb"""<!--.*?(?:-->|\Z)
       | (?: <meta\s(?![^<>]*\bname\s*=)[^<>]*?charset | \A<\?xml\s[^<>]*?encoding )
         \s*+=\s*+["']?\s*+([\w.:-]+)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def declared_charset(html: bytes) -> str:
    """Left alone, Chromium would guess at undeclared text. A byte order mark overrides this."""
    for match in _DECLARATIONS.finditer(html, 0, _DECLARATION_WINDOW):
        if charset := match[1]:
            # A declaration that is legible as ASCII cannot be in UTF-16, whatever it says.
            return "utf-8" if charset.lower().startswith((b"utf", b"unicode")) else charset.decode()
    return "utf-8"
