"""Writes tables into a workbook.

Every cell is written with its type, so that no text becomes a formula, a number or a link.
"""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from xlsxwriter import Workbook

LONGEST_CELL = 32_000
FIRST_DAY = datetime.date(1900, 3, 1)  # Excel counts earlier days wrongly, or not at all.
LINE_HEIGHT, HIGHEST_ROW = 15, 409  # Points.
MOST_DECIMALS = 6
FILTERED_FROM = 8  # Columns. A narrower table is a summary.


class Money(NamedTuple):
    """It is shown with as many decimals as it has."""

    amount: Decimal | None


class Column(NamedTuple):
    heading: str
    width: int  # In characters.
    holds: Literal["text", "lines", "label", "figures"] = "text"


def figures(*headings: str) -> list[Column]:
    return [Column(heading, max(len(heading) + 5, 14), "figures") for heading in headings]


class SheetWriter:
    def __init__(self, book: Workbook, colours: Mapping[str, str]) -> None:
        """`colours` has the background of each text that a column of labels may hold."""

        def style(align: str = "left", **properties: Any) -> Any:
            return book.add_format({"valign": "top", "align": align, "indent": 1, **properties})

        self._book = book
        heading: dict[str, Any] = {"bold": True, "bottom": 1, "bg_color": "#F4F4F5"}
        # The button of a filter covers the right end of its heading.
        self._heading, self._over_figures = style(**heading), style("right", **heading, indent=2)
        self._texts = {"text": style(num_format="@"), "lines": style(text_wrap=True)}
        self._labels = {text: style(bold=True, bg_color=each) for text, each in colours.items()}
        self._number, self._date = style("right", indent=2), style(num_format="yyyy-mm-dd")
        self._money = [
            style("right", indent=2, num_format=f"#,##0.{'0' * decimals}".rstrip("."))
            for decimals in range(MOST_DECIMALS + 1)
        ]

    def table(self, name: str, columns: list[Column], rows: Iterable[Sequence[object]]) -> None:
        sheet = self._book.add_worksheet(name)
        for at, column in enumerate(columns):
            sheet.set_column(at, at, column.width)
            style = self._over_figures if column.holds == "figures" else self._heading
            sheet.write_string(0, at, column.heading, style)
        wrapped = [(at, each.width) for at, each in enumerate(columns) if each.holds == "lines"]
        number = 0
        for number, row in enumerate(rows, 1):
            for at, value in enumerate(row):
                if value is not None:
                    self._cell(sheet, number, at, value, columns[at])
            # Not every program makes a row as high as its text.
            if (lines := max((_lines(row[at], width) for at, width in wrapped), default=1)) > 1:
                sheet.set_row(number, min(lines * LINE_HEIGHT, HIGHEST_ROW))
        sheet.freeze_panes(1, 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        if len(columns) >= FILTERED_FROM:
            sheet.autofilter(0, 0, number, len(columns) - 1)

    def _cell(self, sheet: Any, row: int, at: int, value: object, column: Column) -> None:
        match value:
            case Money(None) | "":
                pass
            case Money(Decimal() as amount):
                decimals = min(max(-int(amount.as_tuple().exponent), 0), MOST_DECIMALS)
                sheet.write_number(row, at, amount, self._money[decimals])
            case Decimal() | int():
                sheet.write_number(row, at, value, self._number)
            case datetime.date() if value >= FIRST_DAY:
                sheet.write_datetime(row, at, value, self._date)
            case _:
                text = str(value)[:LONGEST_CELL].encode(errors="replace").decode()
                style = self._texts.get(column.holds, self._texts["text"])
                style = self._labels[text] if column.holds == "label" else style
                # The library takes text of this very shape for markup of its own.
                sheet.write_string(row, at, f"{text} " if text.startswith("<r>") else text, style)


def _lines(value: object, width: int) -> int:
    return sum(len(line) // (width - 2) + 1 for line in str(value or "").split("\n"))
