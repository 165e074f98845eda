"""The styles of an OpenDocument file, as far as they format a number or hide a sheet."""

from .formats import LONGEST_CODE, Format, read_format
from .xml import Element, attributes, name_of

STYLES = ("style", "number-style", "currency-style", "percentage-style", "text-style")
MOST_PARENTS = 20  # A damaged file's styles may inherit in a circle.


class Styles:
    def __init__(self) -> None:
        self.of_hidden_sheets: set[str] = set()
        self._of_cells: dict[str, dict[str, str]] = {}
        self._of_numbers: dict[str, Format] = {}

    def add(self, style: Element) -> None:
        given, parts = attributes(style), [(name_of(part), attributes(part)) for part in style]
        name = given.get("name", "")
        if name_of(style) != "style":
            # The first condition names an earlier style, which is the one for positive numbers.
            others = (part.get("apply-style-name", "") for kind, part in parts if kind == "map")
            own = read_format("".join(map(_code, style)))
            self._of_numbers[name] = self._of_numbers.get(next(others, ""), own)
        elif given.get("family") == "table-cell":
            self._of_cells[name] = given
        elif any(k == "table-properties" and part.get("display") == "false" for k, part in parts):
            self.of_hidden_sheets.add(name)

    def format_of(self, name: str) -> Format | None:
        """That of a cell's style, or of the nearest style that it inherits from."""
        for _ in range(MOST_PARENTS):
            if not (style := self._of_cells.get(name)):
                break
            if "data-style-name" in style:
                return self._of_numbers.get(style["data-style-name"])
            name = style.get("parent-style-name", "")
        return None


def _code(part: Element) -> str:
    """A part of a number's style, as Excel would write it."""
    if name_of(part) in ("text", "currency-symbol"):
        return _quoted(part)
    if name_of(part) != "number":
        return ""
    given = attributes(part)
    decimals = _count(given.get("min-decimal-places") or given.get("decimal-places"))
    places = ["0"] * _count(given.get("min-integer-digits"))  # From the right.
    for text in part:
        position = _count(attributes(text).get("position"))
        places += ["#"] * (position + 1 - len(places))
        places[position] += _quoted(text)
    code = "".join(reversed(places)) or "#"
    shows_thousands = float(given.get("display-factor", 1)) != 1
    return code + ("." + "0" * decimals if decimals else "") + "," * shows_thousands


def _quoted(element: Element) -> str:
    return "".join(f"\\{letter}" for letter in element.text or "")


def _count(given: str | None) -> int:
    return min(max(int(given or 0), 0), LONGEST_CODE)
