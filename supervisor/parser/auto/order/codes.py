"""Which columns say what an item is, and the codes and the description in their cells."""

import re
from itertools import pairwise

from .chooser import Chooser
from .figures import is_blank
from .sheet import Row
from .vocabulary import is_a

_CODED_NAME = re.compile(r"\[([^\[\]]{1,64})\] (.+)")  # Odoo writes a product as `[CODE] Name`.
# NetSuite writes `Parent : Child`, and QuickBooks `Parent:Child`.
_CHILD = re.compile(r".* : (.+)|(?:[^\W\d][^\d:]{2,}:)+([^\s:][^:]*)")
_SPACED_CODE = re.compile(r"[A-Z]{1,5} [\d./-]+")
_LONGEST_PATH = 200


def item_columns(chooser: Chooser) -> tuple[list[int], int | None]:
    """The code columns and the description. `Item` may be either, or a line's number."""
    filled, named = chooser.sheet.filled, chooser.named
    # In SAP, `SKU` heads the unit in which stock is kept.
    codes = [c for c in chooser.among("supplier_code", "code") if not _are_units(chooser, c)]
    codes = chooser.take([c for c in codes if not are_positions(filled(c))] or codes)
    # The supplier's code is often blank, so the buyer's own is wanted beside it.
    has_codes = any(filled(c) for c in codes if "code" in chooser.headings[c].kinds)
    if (sku := named.get("sku")) is not None:
        codes, has_codes = [sku, *codes], True
    barcodes = chooser.every("other_code")
    description = chooser.best("description", "description", "name", "memo")
    # `Item` is likelier to be a code than `No.` or `Reference` is.
    vague = sorted(chooser.among("item"), key=lambda c: "identifier" in chooser.headings[c].kinds)
    for column in vague:
        values, heading = filled(column), chooser.headings[column]
        alone = column == vague[-1] and description is None and not codes and not barcodes
        others = has_codes or column != vague[-1]
        if not alone and (are_positions(values) or (others and are_small_numbers(values))):
            continue
        if has_codes and "identifier" in heading.kinds:
            continue
        if description is None and "description" not in named and _are_names(values):
            description = chooser.take([column])[0]
        elif not has_codes or (values and _are_codes(values)):
            codes += chooser.take([column])
            has_codes = has_codes or bool(values)
    return ([] if named.get("sku", 0) is None else codes + barcodes), description


def _are_units(chooser: Chooser, column: int) -> bool:
    values = set(chooser.sheet.filled(column))
    others = len(chooser.among("supplier_code", "code", "item")) > 1
    if not others or not 0 < len(values) < 20:
        return False
    return 2 * sum(is_a("units", value) for value in values) >= len(values)


def are_positions(values: list[str]) -> bool:
    """Whether they count in ones or in tens, perhaps afresh for each order."""
    numbers = [int(value) for value in values if value.isdecimal() and len(value) < 7]
    if 2 * len(numbers) <= len(values) or numbers[0] not in (1, 10, 10_000):
        return False
    return all(after in (numbers[0], before + numbers[0]) for before, after in pairwise(numbers))


def are_small_numbers(values: list[str]) -> bool:
    """As the positions are in a list from which closed lines are left out."""
    numbers = [value.lstrip("0") for value in values if value.isdecimal()]
    return 2 * len(numbers) > len(values) and all(
        len(number) < 3 or (len(number) < 5 and number.endswith("0")) for number in numbers
    )


def _are_names(values: list[str]) -> bool:
    return 2 * sum(_is_a_name(_child(value) or value) for value in values) > len(values)


def _is_a_name(text: str) -> bool:
    if " " in text:
        return not _SPACED_CODE.fullmatch(text)
    return text.isalpha() and not text.isupper()


def _are_codes(values: list[str]) -> bool:
    return not _are_names(values) or any(map(_CODED_NAME.fullmatch, values))


def _child(cell: str) -> str | None:
    path = _CHILD.fullmatch(cell) if ":" in cell and len(cell) < _LONGEST_PATH else None
    return path and (path[1] or path[2])


def identify(row: Row, code_columns: list[int], described: int | None) -> tuple[list[str], str]:
    """An item's codes, the first of which is its SKU, and its description."""
    codes, name = [], ""
    description = " ".join(row[described].split())
    for cell in (row[column] for column in code_columns):
        if coded := _CODED_NAME.fullmatch(cell):
            codes.append(coded[1])
            name = name or coded[2]
        elif child := _child(cell):
            codes += [child, cell]
        elif not is_blank(cell) and not (" " in cell and cell == description):
            codes.append(cell)
    if coded := _CODED_NAME.fullmatch(description):
        codes.append(coded[1])
        description = coded[2]
    return list(dict.fromkeys(codes)), description or name
