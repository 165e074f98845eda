"""The wanted orders of an export, with a second try if a line total is wrong."""

from contextlib import suppress
from itertools import islice

from ...model import Order
from ...refusal import Refusal
from .export import Export
from .lines import explaining_columns
from .mentions import Clues


def read_export(export: Export, clues: Clues) -> Order:
    """If a line total is wrong, a discount or a price base under an unknown heading may mend it."""
    sheet, named = export.sheet, export.named
    try:
        return export.order_for(clues)
    except Refusal as refusal:
        if refusal.refused.extra["reason"] == "wrong_line_total":
            row = next(row for row in sheet.body if row.number == refusal.refused.extra["row"])
            for role, column in islice(explaining_columns(row, export.columns), 1):
                if role not in named.roles:
                    with suppress(Refusal):
                        return Export(sheet, named.with_role(role, column), clues).order_for(clues)
        raise
