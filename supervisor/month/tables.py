"""What the receipts, the suppliers and the register share: a CSV file or a workbook, as rows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice

from ..parser.auto.languages import by_key, read_toml
from ..parser.auto.numbers import MARKS
from ..parser.auto.order.figures import Figure, is_blank, read_figure
from ..parser.auto.order.sheet import Row, filled_rows, read_lines
from ..parser.auto.order.vocabulary import any_of, phrase_of, words_of
from ..parser.auto.order.workbook import read_workbook
from ..parser.refusal import Refusal, quote
from .messages import converted

TITLE_ROWS = 50  # So many may stand above the headings.

_SUBJECTS = {
    "receipts": "The receipts file",
    "suppliers": "The suppliers file",
    "register": "The register",
}
PHRASES = {
    key: frozenset(map(phrase_of, phrases))
    for key, phrases in by_key(read_toml(__package__, "words.toml").values(), ",").items()
}
_UNSPACED = {key: {each.replace(" ", "") for each in found} for key, found in PHRASES.items()}
# As in `Invoice no.` and `Rechnungsnummer`, once they are phrases.
INVOICE_LABEL = re.compile(
    rf"\b(?:{'|'.join(sorted(PHRASES['invoice']))})(?: ?{any_of('number', 'label_fillers')})*$"
)


@lru_cache(4096)
def means(key: str, text: str) -> bool:
    """Whether the text is one of the phrases under that key of `words.toml`."""
    return phrase_of(text).replace(" ", "") in _UNSPACED[key]


def has_word(key: str, text: str) -> bool:
    return not PHRASES[key].isdisjoint(words_of(text))


@dataclass(frozen=True)
class Sheets:
    """The user's tables, by name, and the text of the invoices, which tells their code page."""

    files: Mapping[str, bytes]
    invoice_text: Sequence[str] = ()

    def __contains__(self, name: str) -> bool:
        return name in self.files or self.is_workbook(name)

    def is_workbook(self, name: str) -> bool:
        return converted(name) in self.files

    def data(self, name: str) -> bytes:
        return self.files[converted(name) if self.is_workbook(name) else name]

    def tables(self, name: str) -> list[list[Row]]:
        """The filled rows of a CSV file, or those of each visible sheet of a workbook."""
        if self.is_workbook(name):
            return [rows for _, rows in read_workbook(self.data(name))[0] if rows]
        if not self.data(name).strip():
            return []
        lines, delimiters = read_lines(self.data(name), self.invoice_text)
        delimiter = max(delimiters, key=lambda each: _evenness(lines, each))
        return [rows] if (rows := list(filled_rows(lines, delimiter))) else []


def _evenness(lines: list[str], delimiter: str) -> tuple[int, int]:
    """The right delimiter splits nearly every row, and into many cells."""
    widths: list[int] = []
    with suppress(Refusal):
        widths += (len(row.cells) for row in islice(filled_rows(lines, delimiter), TITLE_ROWS))
    return sum(width > 1 for width in widths), sum(widths)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Say in a refusal which table it is about. The readers of rows all speak of the order."""
    try:
        yield
    except Refusal as refusal:
        refused = refusal.refused
        message = re.sub(r"^The order\b", _SUBJECTS.get(name, r"\g<0>"), refused.message)
        refusal.refused = replace(refused, message=message, extra=refused.extra | {"source": name})
        raise


class Numbers:
    """Reads the cells of some columns, under the decimal mark that those cells show."""

    def __init__(self, rows: list[Row], *columns: int) -> None:
        self._rows, self._columns = rows, columns

    def read(self, row: Row, column: int, most: Decimal | None = None) -> Decimal | None:
        """`most` is the largest value that is likely, which may tell what `6,000` means."""
        if is_blank(row[column]):
            return None
        figure = read_figure(row[column])
        if figure is None or figure.percent:
            raise row.refusal(column, "not_a_number", f"{quote(row[column])} is not a number.")
        if not figure.is_ambiguous:
            return figure.value(".")
        shown = {mark for each in self._figures if len(each.values) == 1 for mark in each.values}
        if len(shown) == 1:
            return figure.value(shown.pop())
        low, high = sorted(figure.values.values(), key=abs)
        if most is not None and abs(high) > most:
            return low
        # A column with three decimals would give them to every number.
        if most is not None and any(
            x.values.keys() == {*MARKS} and not x.is_ambiguous for x in self._figures
        ):
            return high
        complaint = f"{quote(row[column])} may mean {low.normalize():f} or {high:f}. Write it"
        raise row.refusal(column, "ambiguous_number", f"{complaint} as one of those.")

    @cached_property
    def _figures(self) -> list[Figure]:
        """One for each way in which the cells can be read."""
        cells = {row[column] for row in self._rows for column in self._columns}
        figures = filter(None, map(read_figure, cells))
        return list({(*each.values, each.is_ambiguous): each for each in figures}.values())
