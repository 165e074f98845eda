"""A header's scope: a user's regular expression for the addresses that are to get the header.

It is matched by the engine that pydantic brings along. That one never backtracks, so its time is
at most the size of the expression times the length of the address.
"""

import re

MAX_SIZE = 500

_PART = re.compile(r"\{(?P<count>[0-9, ]*)\}|\[\^?\]?(?:\\.|[^\]\\])*\]|\\.|.", re.DOTALL)
# Addresses are in ASCII. With all of Unicode, each of these would become hundreds of states.
_ASCII = {"w": "[[:word:]]", "W": "[[:^word:]]", "d": "[0-9]", "D": "[^0-9]", "b": r"(?-u:\b)"}
_USER = re.compile(r"(?:(?<=^http:)|(?<=^https:))//[^/]*@")
_UP_TO_THE_HOST = r"^[^/]*(?://[^/]*)?"


class Scope:
    def __init__(self, expression: str) -> None:
        """Raises ValueError for an expression that cannot be used."""
        import pydantic_core

        if len(expression) > MAX_SIZE or _size(expression) > MAX_SIZE:
            raise ValueError(f"a scope may have {MAX_SIZE} characters, with repetitions spelt out")
        plain = re.sub(r"\\(.)", _in_ascii, expression)
        try:
            self._anywhere, self._from_the_host = (
                pydantic_core.SchemaValidator(pydantic_core.core_schema.str_schema(pattern=pattern))
                for pattern in (plain, f"{_UP_TO_THE_HOST}(?:{plain})")
            )
        except pydantic_core.SchemaError:
            rule = "a scope must be a regular expression without lookaround or backreferences"
            raise ValueError(rule) from None

    def covers(self, url: str, *, is_own_origin: bool) -> bool:
        """Elsewhere a match may not begin inside the path, where anyone can put a host's name."""
        url = _USER.sub("//", url, count=1)  # A user's name can look like a host's too.
        return (self._anywhere if is_own_origin else self._from_the_host).isinstance_python(url)


def _in_ascii(escape: re.Match[str]) -> str:
    if escape[1] in "pP":
        raise ValueError("a scope cannot use Unicode classes")
    return _ASCII.get(escape[1], escape[0])


def _size(expression: str) -> int:
    groups, last = [0], 1  # the sizes of the groups that are open, and of the latest part
    for part in _PART.finditer(expression):
        if part["count"] is not None:
            times = max([1, *map(int, re.findall("[0-9]+", part["count"]))])
            groups[-1] += last * (times - 1)
            last *= times
        elif part[0] == "(":
            groups.append(0)
        elif part[0] in "*+?":
            last += 1
            groups[-1] += 1
        else:
            last = groups.pop() if part[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)
