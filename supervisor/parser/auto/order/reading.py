"""The wanted orders of an export, with a second try if a line total is wrong."""

from contextlib import suppress

from ...model import Order
from ...refusal import Refusal
from .export import Export
from .lines import explaining_columns
from .mentions import Clues


def read_export(export: Export, clues: Clues) -> Order:
    try:
        return export.order_for(clues)
    except Refusal as refusal:
        if mending := mending_column(export, refusal):
            with suppress(Refusal):
                mended = Export(export.sheet, export.named.with_role(*mending), clues)
                return mended.order_for(clues)
        raise


def mending_column(export: Export, refusal: Refusal) -> tuple[str, int] | None:
    """If a line total is wrong, a discount or a price base under an unknown heading may mend it.

    Gives that role and its column.
    """
    if refusal.reason != "wrong_line_total":
        return None
    row = export.sheet.row(refusal.refused.extra["row"])
    found = next(explaining_columns(row, export.columns), None)
    return found if found and found[0] not in export.named.roles else None
