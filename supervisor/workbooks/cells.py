"""A cell in `sheets.json`: one character for its kind, and then its text.

The file is `{"cells": [...], "sheets": [{"name": ..., "hidden": ..., "rows": [...]}]}`. Each
different cell is listed once. A row is its number, and then its cells' places in that list.
"""

EMPTY = ""
TEXT = "t"
NUMBER = "n"  # It has a decimal point and no grouping, and may have a currency or a unit.
ERROR = "e"  # As in `#N/A`.
UNCALCULATED = "f"  # A formula whose value was not saved. It has no text.
MERGED = "m"  # It is merged with a cell above that has a value. It has no text.


def text_cell(text: str | None) -> str:
    return TEXT + text if text and not text.isspace() else EMPTY


def boolean_cell(value: bool) -> str:
    return text_cell("TRUE" if value else "FALSE")
