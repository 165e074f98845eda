"""What a number format, such as `#,##0.00 [$€-407]`, says about the cells that have it."""

import re
from functools import lru_cache
from typing import NamedTuple

LONGEST_CODE = 255  # As in Excel.

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]'
    r"|(?P<date>\[[hms]+\]|[dmyhs])|\[[^\]]*\]|[_*].|(?P<general>general|standard|@)"
    r"|(?P<exponent>e[-+][0#]+)|(?P<sign>[0#?.,%/;])|(?P<plain>.)",
    re.IGNORECASE | re.DOTALL,
)
_DIGITS = ("0", "#", "?")
_GROUPING = re.compile(r"[#?]+(?:[\s.,'’][#?0]{3})+")
# Stands for a digit in a mask. No format's own text can hold it, as XML cannot.
PLACE = "\0"


class Format(NamedTuple):
    before: str = ""  # A currency, or a prefix such as `PO-`.
    after: str = ""
    digits: int = 1  # The fewest before the decimal point.
    decimals: int = 0  # The fewest after it.
    percent: bool = False
    mask: str = ""  # For a code with text between its digits, as in `00-000`.
    is_date: bool = False


class _Token(NamedTuple):
    kind: str
    text: str

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs


@lru_cache(1024)
def read_format(code: str) -> Format:
    """Only the part for positive numbers is read, since the value itself has the sign."""
    tokens = _first_section(code[:LONGEST_CODE])
    kinds = {token.kind for token in tokens}
    if "date" in kinds and not any(token.is_sign("#", "?") for token in tokens):
        # Unquoted text such as `0.00 USD` has these letters too, but after its digits.
        first = next(token for token in tokens if token.kind == "date" or token.is_sign("0"))
        if first.kind == "date":
            return Format(is_date=True)
    places = [at for at, t in enumerate(tokens) if t.is_sign(*_DIGITS) or t.kind == "general"]
    if not places or "exponent" in kinds:
        return Format()
    before, after = tokens[: places[0]], tokens[places[-1] + 1 :]
    body = tokens[places[0] : places[-1] + 1]
    if before and before[-1].is_sign("."):
        body.insert(0, before.pop())
    is_fraction = any(token.is_sign("/") for token in body) and body[-1].is_sign("?")
    if is_fraction or (after and after[0].is_sign(",")):  # That comma shows thousands.
        return Format()
    point = next((at for at, token in enumerate(body) if token.is_sign(".")), len(body))
    return Format(
        before=_text(before).lstrip(),
        after=_text(after).rstrip(),
        digits=sum(token.is_sign("0") for token in body[:point]),
        decimals=sum(token.is_sign("0") for token in body[point:]),
        percent=any(token.is_sign("%") for token in tokens),
        mask=_mask(body) if point == len(body) else "",
    )


def _first_section(code: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(code):
        if match[0] == ";":
            break
        if match.lastgroup:
            tokens.append(_Token(match.lastgroup, match[match.lastgroup]))
    return tokens


def _text(tokens: list[_Token]) -> str:
    return "".join(token.text for token in tokens if not token.is_sign(".", ","))


def _mask(body: list[_Token]) -> str:
    body = [token for token in body if not token.is_sign(",")]
    mask = "".join(PLACE if token.is_sign(*_DIGITS) else token.text for token in body)
    groups = _GROUPING.fullmatch("".join(token.text for token in body))
    return mask if PLACE in mask and mask.strip(PLACE) and not groups else ""
