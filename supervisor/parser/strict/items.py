"""The grammar of an item, which is the same on the invoice and in the order."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal

from ..model import Cite, Line, RowCite
from ..refusal import Refusal, quote


@dataclass(frozen=True)
class Field:
    name: str
    pattern: re.Pattern[str]
    rule: str


HEADER = ["SKU", "QTY", "UNIT_PRICE"]
FIELDS = (
    Field(
        "SKU",
        re.compile(r"[A-Z0-9][A-Z0-9_.-]{0,31}"),
        "1 to 32 characters: a capital letter or digit, then those or any of _ . -",
    ),
    Field(
        "quantity",
        re.compile(r"[1-9][0-9]{0,5}|1000000"),
        "a whole number from 1 to 1000000, with no sign, grouping or leading zero",
    ),
    Field(
        "price",
        re.compile(r"(0|[1-9][0-9]{0,6})\.[0-9]{2}"),
        "0.00 to 9999999.99, with a point and two decimals, and no sign, grouping or leading zero",
    ),
)


def read_items(
    records: Iterable[tuple[Cite, Sequence[str]]], source: str, refuse: Callable[..., Refusal]
) -> tuple[Line, ...]:
    """Make a line of each record's fields, or refuse the first that breaks the grammar."""
    lines: dict[str, Line] = {}
    for cite, values in records:
        place = asdict(cite)
        if len(values) != len(FIELDS):
            raise refuse(
                "not_an_item",
                f"The {source}, {cite}: {quote(' '.join(values))} is not an item. An item has "
                f"three fields (SKU, quantity, price), not {len(values)}. Correct or remove it.",
                **place,
            )
        for column, field, value in zip("ABC", FIELDS, values, strict=True):
            if not field.pattern.fullmatch(value):
                where = str(cite)
                if isinstance(cite, RowCite):
                    place["cell"] = f"{column}{cite.row}"
                    where += f", cell {place['cell']}"
                raise refuse(
                    f"invalid_{field.name.lower()}",
                    f"The {source}, {where}: {quote(value)} is not a {field.name}. "
                    f"Write it as {field.rule}.",
                    **place,
                )
        sku, qty, price = values
        if sku in lines:
            raise refuse(
                "duplicate_sku",
                f"The {source}, {cite}: the SKU {quote(sku)} already stands at {lines[sku].cite}. "
                "List each SKU once.",
                **place,
            )
        lines[sku] = Line(sku, Decimal(qty), Decimal(price), cite)
    return tuple(lines.values())
