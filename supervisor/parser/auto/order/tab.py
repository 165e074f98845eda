"""One sheet of a workbook, and what it shows of the orders that it holds."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from ...model import Order, OrderSummary
from ...refusal import Refusal
from . import labels
from .export import Export
from .figures import read_figure
from .header_row import MAX_TITLE_ROWS, header_among
from .mentions import Clues, Finder
from .naming import offering_names
from .reading import read_export
from .sheet import MAX_COLUMNS, Row, Sheet, sheet_under
from .unread import no_value, without_value

_NO_TABLE = ("missing_column", "unknown_column", "empty_order")


class Tab:
    def __init__(self, name: str, rows: list[Row], names: Mapping[str, str], clues: Clues) -> None:
        self.name, self._rows, self._clues = name, rows, clues
        # A CSV of this sheet would give every row all of its columns.
        blanks = [""] * min(max(len(row.cells) for row in rows), MAX_COLUMNS)
        top = rows[: MAX_TITLE_ROWS + 1]
        top = [replace(row, cells=row.cells + blanks[len(row.cells) :]) for row in top]
        self._header = header_among(top, names)

    @cached_property
    def _sheet(self) -> Sheet:
        return sheet_under(self._header.row, self._rows)

    @cached_property
    def _export(self) -> Export | Refusal:
        try:
            self._header.check()
            with offering_names(self._header.row):
                return Export(self._sheet, self._header.named, self._clues)
        except Refusal as refusal:
            return refusal

    @property
    def looks_like_order(self) -> bool:
        """It does even if it has a fault, which must not make another sheet the only choice."""
        if isinstance(self._export, Export):
            return True
        is_usable = self._header.likeness[0]
        is_empty = self._export.refused.extra["reason"] == "empty_order"
        return is_usable and (not is_empty or any(without_value(self._sheet.body)))

    @property
    def likeness(self) -> tuple[bool, int]:
        return self._header.likeness

    @cached_property
    def stated_numbers(self) -> list[str]:
        """The orders in its cells. With a fault, it may hold any wanted number that it shows."""
        if isinstance(self._export, Export):
            return self._export.numbers
        return self._shown(self._clues) if self.looks_like_order else []

    @cached_property
    def numbers(self) -> list[str]:
        """A sheet that states no order may have its number in its name."""
        in_name = labels.number_in(Row(0, [self.name]))
        return self.stated_numbers or ([in_name] if in_name else [])

    def may_list_order(self, clues: Clues) -> bool:
        """Whether it has rows of figures, and shows an order that is wanted."""
        counts = (sum(read_figure(cell) is not None for cell in row.cells) for row in self._rows)
        return bool(self._shown(clues)) and sum(count > 1 for count in counts) > 1

    def _shown(self, clues: Clues) -> list[str]:
        finder = Finder({cell for row in self._rows for cell in row.cells})
        written = clues.asked.split(",") if clues.asked else clues.on_invoice
        return sorted({cell for number in written for cell in finder.find(number.strip())})

    def summary(self, number: str) -> OrderSummary:
        if isinstance(self._export, Export):
            return self._export.summary(number)
        return OrderSummary(number, None, 0, None, None)

    def order_among(self, chosen: set[str], clues: Clues) -> Order:
        own = [number for number in self.stated_numbers if number in chosen]
        return self.order_for(replace(clues, asked=", ".join(own)))

    def order_for(self, clues: Clues) -> Order:
        export = self.export()
        with offering_names(self._header.row):
            return read_export(export, clues)

    def export(self) -> Export:
        if isinstance(self._export, Export):
            return self._export
        if self._export.refused.extra["reason"] in _NO_TABLE:
            # Formulas without values may be why there seem to be no headings, or no items.
            has_header = self._header.likeness[0]
            rows = self._sheet.body if has_header else [self._header.row]
            for row, column in without_value(rows):
                raise no_value(row, column)
        raise self._export
