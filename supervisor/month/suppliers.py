"""What the user knows of each supplier: its accounts, its other names, its codes and its packs."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from ..parser.auto.order.figures import is_blank
from ..parser.auto.order.headings import ITEM_CODES, read_heading
from ..parser.auto.order.naming import listed_headings
from ..parser.auto.order.sheet import MAX_COLUMNS, Row
from ..parser.auto.order.suppliers import supplier_name
from ..parser.auto.order.vocabulary import words_of
from ..parser.model import Line
from ..parser.reconcile.parties import is_named_in, name_key, searchable
from ..parser.refusal import invalid_csv, quote
from .accounts import ibans_in
from .tables import PHRASES, TITLE_ROWS, Numbers, means

SAMPLE = 200  # Rows that show what a column holds.

_CODE = re.compile(r"\S*\d\S*")
_LIST_SEPARATOR = re.compile(r"[;|\n]")
_PAIR = re.compile(r"\s*(?:->|[=→:])\s*")
_NUMBERED = re.compile(r"\s*\d$")  # As in `IBAN 2`.


@dataclass(eq=False)
class Supplier:
    names: list[str]  # The first is the one by which the sheet lists it.
    ibans: set[str] = field(default_factory=set)
    # For each code, the other codes of the same item. It does not matter which is whose.
    same_codes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    pack_sizes: dict[str, Decimal] = field(default_factory=dict)  # By any of an item's codes.

    def pack_size_of(self, line: Line) -> Decimal | None:
        names = [name for name in (line.sku, *line.other_codes, line.description) if name]
        names += sorted(code for name in names for code in self.same_codes.get(name, ()))
        return next(filter(None, map(self.pack_sizes.get, names)), None)

    def add_codes(self, codes: list[str]) -> None:
        for code in codes:
            self.same_codes[code].update(set(codes) - {code})


class Suppliers:
    def __init__(self) -> None:
        self._by_key: dict[str, Supplier] = {}
        self.unused_headings: list[str] = []

    def find(self, name: str) -> Supplier | None:
        return self._by_key.get(name_key(name))

    def all(self) -> list[Supplier]:
        return list(dict.fromkeys(self._by_key.values()))

    def key(self, name: str) -> str:
        """Equal for all the names of one supplier."""
        supplier = self.find(name)
        return name_key(supplier.names[0] if supplier else name)

    def link(self, in_export: Iterable[str]) -> None:
        """Take `Nordmark` for the export's `Nordmark Industrie`, if neither could be another."""
        names = sorted(set(in_export))
        listed = set(map(self.find, names))
        by_word: dict[str, list[Supplier]] = defaultdict(list)
        for supplier in (each for each in self.all() if each not in listed):
            by_word[words_of(supplier.names[0])[0]].append(supplier)
        claims: dict[Supplier, list[str]] = defaultdict(list)
        for name in (name for name in names if name_key(name) and not self.find(name)):
            near = by_word.get(words_of(name)[0], [])
            if len(fitting := [x for x in near if is_part_of_either(x.names[0], name)]) == 1:
                claims[fitting[0]].append(name)
        for supplier, (name, *others) in claims.items():
            if not others:
                self._by_key[name_key(name)] = supplier

    def add(self, names: list[str]) -> Supplier:
        supplier = self.find(names[0]) or Supplier([])
        for name in names:
            if self._by_key.setdefault(name_key(name), supplier) is supplier:
                supplier.names += [name] if name not in supplier.names else []
        return supplier


def is_part_of_either(one: str, other: str) -> bool:
    """Whether one firm's name is a shorter form of the other."""
    return is_named_in(one, searchable([other])) or is_named_in(other, searchable([one]))


def read_suppliers(tables: list[list[Row]]) -> Suppliers:
    suppliers, is_read = Suppliers(), False
    for rows in tables:
        for at, header in enumerate(rows[:TITLE_ROWS]):
            roles = _roles(header, rows[at + 1 : at + 1 + SAMPLE])
            if roles["supplier"] and any(roles[role] for role in roles.keys() - {"supplier", ""}):
                _read_rows(rows[at + 1 :], roles, suppliers)
                suppliers.unused_headings += [header[c] for c in roles[""] if header[c]]
                is_read = True
                break
    if not is_read:
        has = f"has the headings {listed_headings(tables[0][0])}" if tables else "is empty"
        raise invalid_csv(
            "missing_column",
            f"The suppliers file {has}. It needs one called 'Supplier', and at least one of "
            "'IBAN', 'Other names', 'Supplier code', 'Our code' and 'Pack size'.",
        )
    return suppliers


def _roles(header: Row, sample: list[Row]) -> dict[str, list[int]]:
    """The columns of each role. Those with none are under the empty name."""
    roles = defaultdict(list)
    for column, heading in enumerate(header.cells[:MAX_COLUMNS]):
        cells = [row[column] for row in sample if not is_blank(row[column])]
        roles[_role(_NUMBERED.sub("", heading), cells)].append(column)
    roles["supplier"] = (roles.pop("supplier_name", []) + roles["supplier"])[:1]
    return roles


def _role(heading: str, cells: list[str]) -> str:
    """`Supplier` may head a number, and `Alias` a code, so the cells have a say too."""

    def mostly(test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)

    kinds = read_heading(heading).kinds
    if means("iban", heading) or (cells and mostly(ibans_in)):
        return "iban"
    if means("pack_size", heading):
        return "pack_size"
    if means("other_names", heading):
        return "code" if mostly(_CODE.fullmatch) else "other_names"
    if kinds & {"supplier_name", "supplier", "party"} or means("firm", heading):
        if cells and not mostly(supplier_name):
            return ""
        return "supplier_name" if "supplier_name" in kinds else "supplier"
    words = words_of(heading)
    names_a_code = any(word.startswith(tuple(PHRASES["code"])) for word in words)
    is_code = (kinds & ITEM_CODES and "identifier" not in kinds) or (names_a_code and not kinds)
    return "code" if is_code else ""


def _read_rows(rows: list[Row], roles: dict[str, list[int]], suppliers: Suppliers) -> None:
    numbers, name = Numbers(rows, *roles["pack_size"]), None
    [name_column] = roles["supplier"]
    for row in rows:
        name = supplier_name(row[name_column]) if row[name_column] else name
        if name is None or not name_key(name):
            raise row.refusal(name_column, "missing_value", "give the supplier's name.")
        others = [each for column in roles["other_names"] for each in _listed(row[column])]
        supplier = suppliers.add([name, *filter(name_key, others)])
        for column in roles["iban"]:
            if not is_blank(row[column]) and not ibans_in(row[column]):
                complaint = f"{quote(row[column])} is not an IBAN. Correct it, or clear the cell."
                raise row.refusal(column, "not_an_iban", complaint)
            supplier.ibans.update(ibans_in(row[column]))
        codes = _read_codes(row, roles["code"], supplier)
        for column in roles["pack_size"]:
            _read_pack_size(row, column, codes, supplier, numbers)


def _read_codes(row: Row, columns: list[int], supplier: Supplier) -> list[str]:
    """The row's own codes. A cell may instead list pairs, as in `88-4410=EL-001; 88-7001=EL-2`."""
    codes = []
    for entry in (entry for column in columns for entry in _listed(row[column])):
        if len(columns) == 1 and len(pair := _PAIR.split(entry)) == 2:
            supplier.add_codes(pair)
        else:
            codes.append(entry)
    supplier.add_codes(codes)
    return codes


def _read_pack_size(
    row: Row, column: int, codes: list[str], supplier: Supplier, numbers: Numbers
) -> None:
    pairs = [_PAIR.split(entry) for entry in _listed(row[column])]
    if not all(len(pair) == 2 for pair in pairs):
        if not codes:
            raise row.refusal(column, "missing_item", "a pack size needs an item's code beside it.")
        pairs = [[code, row[column]] for code in codes]
    for code, written in pairs:
        size = numbers.read(Row(row.number, [""] * column + [written], row.sheet), column)
        if size is None or size <= 0:
            raise row.refusal(column, "not_a_number", "a pack size must be more than zero.")
        supplier.pack_sizes[code] = size


def _listed(cell: str) -> list[str]:
    return [entry.strip() for entry in _LIST_SEPARATOR.split(cell) if not is_blank(entry)]
