"""The cells of a CSV that do not stay text: numbers and dates, which spreadsheets write locally."""

import datetime
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ...supervisor.parser.auto.numbers import Mark
from ...supervisor.parser.auto.order.figures import Figure, read_figure
from .csv_table import Cell, Table

Value = str | int | float


class Values:
    """Gives each cell's value.

    `numbers` are the headings of the columns that hold numbers. Those of the invoice template are
    known. Without a `mark`, the numbers that can be read in one way only say which it is.
    """

    def __init__(
        self,
        table: Table,
        template: str,
        numbers: Collection[str],
        mark: Mark | None,
        date_format: str | None,
    ) -> None:
        known = _invoice_numbers() if template == "invoice" else {}
        # By heading, whether it holds percentages. None is for a column that may hold either.
        self._columns: dict[str, bool | None] = dict.fromkeys(numbers)
        for heading in table.headings:
            member = ".".join(part for part in heading.split(".") if not part.isdecimal())
            if member in known:
                self._columns[heading] = known[member]
        figures = (read_figure(row[each].text) for row in table.rows for each in self._columns)
        seen = {next(iter(each.values)) for each in figures if each and len(each.values) == 1}
        self._mark = mark or (seen.pop() if len(seen) == 1 else None)
        self._is_mark_given, self._date_format = mark is not None, date_format

    def of(self, cell: Cell) -> Value:
        if cell.text and cell.heading in self._columns:
            return self._number(cell)
        if self._date_format:
            with suppress(ValueError):
                day = datetime.datetime.strptime(cell.text, self._date_format)  # noqa: DTZ007
                return day.date().isoformat()
        return cell.text

    def _number(self, cell: Cell) -> int | float:
        figure, shown = read_figure(cell.text), repr(cell.text[:60])
        if figure is None or not self._suits(figure, self._columns[cell.heading]):
            raise cell.refusal(f"{shown} is not a number that fits this column.")
        if self._is_mark_given and self._mark not in figure.values:
            raise cell.refusal(f"{shown} is not a number with the decimal mark {self._mark!r}.")
        if figure.is_ambiguous and self._mark is None:
            readings = " or ".join(f"{value.normalize():f}" for value in figure.values.values())
            advice = "Say which with --decimal-mark . or --decimal-mark ,"
            raise cell.refusal(f"{shown} may mean {readings}. {advice}")
        value = figure.value(self._mark or ".")
        # A figure has 15 digits at most, and a float gives that many back exactly.
        return int(value) if value.as_tuple().exponent == 0 else float(value)

    @staticmethod
    def _suits(figure: Figure, is_percentage: bool | None) -> bool:
        """A discount of `€5` must not become one of 5 per cent, nor `4.50/100` a price of 4.50."""
        if figure.unit or figure.base:
            return False
        return is_percentage is None or not (
            figure.currency_mark if is_percentage else figure.percent
        )


def _invoice_numbers() -> dict[str, bool]:
    """The invoice's members that are numbers, such as `lines.quantity`. True marks a percentage."""
    from ..exports.conversion.templates.invoice.data import Invoice  # It loads slowly.

    schema = Invoice.model_json_schema()
    return dict(_numbers_in(schema, schema["$defs"], ()))


def _numbers_in(
    schema: Mapping[str, Any], definitions: Mapping[str, Any], path: tuple[str, ...]
) -> Iterator[tuple[str, bool]]:
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if schema.get("type") == "number":
        yield ".".join(path), schema.get("maximum") == 100
    for inner in filter(None, [*schema.get("anyOf", ()), schema.get("items")]):
        yield from _numbers_in(inner, definitions, path)
    for name, inner in schema.get("properties", {}).items():
        yield from _numbers_in(inner, definitions, (*path, name))
