"""The audit of a page's operators, which tells what text extraction has to account for.

pypdf passes over what it does not understand and returns text that no viewer shows, so every
operator is checked here first.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from pypdf.generic import ContentStream, DecodedStreamObject, NameObject

from .exclusions import excluded

# The operands of each operator: n a number, / a name, s a string, [ an array, < a dictionary.
OPERANDS = {
    operator.encode(): re.compile(pattern)
    for pattern, operators in {
        "": "q Q BT ET T* h S s f F f* B B* b b* n W W* EMC BX EX",
        "n": "w J j M i G g Tc Tw Tz TL Tr Ts",
        "nn": "m l Td TD",
        "n{3}": "RG rg",
        "n{4}": "v y re K k",
        "n{6}": "cm Tm c",
        "n+": "SC sc",
        "n*[n/]": "SCN scn",
        "/": "gs ri CS cs sh Do MP BMC",
        "/[/<]": "DP BDC",
        "/n": "Tf",
        r"\[n": "d",
        r"\[": "TJ",
        "s": "Tj '",
        "nns": '"',
    }.items()
    for operator in operators.split()
}
KINDS = (((int, float), "n"), (NameObject, "/"), (bytes, "s"), (list, "["), (dict, "<"))
SHOWING = (b"Tj", b"TJ", b"'", b'"')
PAINTING_MODES = (0, 1, 2, 4, 5, 6)
# Extraction would take these for gaps and line ends, which they are not on the page.
CONTROL_CHARACTER = re.compile(rb"[\x00-\x1f\x7f]")


@dataclass(frozen=True)
class TextState:
    font: str | None = None
    size: float = 0
    mode: int = 0


class PageContent(ContentStream):
    """A page's decoded operators, parsed once for both the audit and the extraction."""

    def __init__(self, data: bytes, page: int) -> None:
        stream = DecodedStreamObject()
        # The parser drops operands left at the end. This way they reach an operator that has none.
        stream.set_data(data + b"\nn")
        super().__init__(stream, None, "bytes")
        self._page = page

    def _read_inline_image(self, stream: Any) -> NoReturn:
        raise excluded("inline_image", self._page)

    def shown_text(self, fonts: Container[str]) -> bytes:
        """The code of every character that the page shows."""
        shown = bytearray()
        for text, state in self._strings():
            if state.font is None or state.font not in fonts or CONTROL_CHARACTER.search(text):
                raise excluded("unaccounted_text", self._page)
            if state.mode not in PAINTING_MODES or state.size == 0:
                raise excluded("hidden_text", self._page)
            shown += text
        return bytes(shown)

    def _strings(self) -> Iterator[tuple[bytes, TextState]]:
        state, in_text = TextState(), False
        saved: list[TextState] = []
        for operands, operator in self.operations:
            expected = OPERANDS.get(operator)
            self._require(expected is not None and expected.fullmatch(_kinds(operands)))
            if operator in SHOWING:
                if not in_text:
                    raise excluded("unaccounted_text", self._page)
                parts = operands[0] if operator == b"TJ" else operands
                self._require(set(_kinds(parts)) <= set("ns"))
                yield from ((part, state) for part in parts if isinstance(part, bytes) and part)
            elif operator in (b"BT", b"ET"):
                self._require(in_text == (operator == b"ET"))
                in_text = not in_text
            elif operator == b"Tf":
                state = replace(state, font=operands[0], size=operands[1])
            elif operator == b"Tr":
                state = replace(state, mode=operands[0])
            elif operator == b"q":
                saved.append(state)
            elif operator == b"Q":
                self._require(saved)
                state = saved.pop()
            elif operator == b"Do":
                raise excluded("xobject", self._page)
        self._require(not in_text)

    def _require(self, condition: object) -> None:
        if not condition:
            raise excluded("damaged_pdf", self._page)


def _kinds(operands: list[Any]) -> str:
    return "".join(
        next((letter for kind, letter in KINDS if isinstance(operand, kind)), "?")
        for operand in operands
    )
