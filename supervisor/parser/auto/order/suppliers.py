"""Which column names the supplier, and the name in one of its cells."""

import re
from collections import defaultdict

from .chooser import Chooser
from .figures import is_blank
from .vocabulary import any_of, phrase_of

LONGEST_NAME = 200

_LEGAL_FORM = re.compile(rf". {any_of('legal_forms')}$")
_SUPPLIER = re.compile(rf"{any_of('supplier')}\w? ?{any_of('identifier', 'number')}$")
_ACCOUNT_NUMBER = re.compile(r"\[?[A-Za-z]{0,6}[-_./]?\d{3}[\w./-]*\]?(?:\s+(?:[-–:]\s+)?|$)")
_CONTACT_PERSON = re.compile(r", [^\W\d]+(?:[ -][^\W\d]+){1,2}$")  # Odoo's `Company, Person`.


def supplier_column(chooser: Chooser, order: int | None) -> int | None:
    """`Name` and `Contact` are the supplier in some systems, and an item or a person in others."""
    filled = chooser.sheet.filled
    named = chooser.among("supplier_name", "supplier")
    columns = [column for column in named if any(map(supplier_name, set(filled(column))))]
    kinds = frozenset().union(*(heading.kinds for heading in chooser.headings))
    for column in [] if columns or order is None else chooser.among("party", "contact"):
        heading, cell = chooser.headings[column], chooser.sheet.header[column]
        names = set(filled(column))
        if "contact" in heading.kinds:
            # Xero, whose contacts are firms, writes its headings without spaces.
            by_system = " " not in cell and " " in heading.phrase
        else:
            by_system = {"memo", "item"} <= kinds and bool(kinds & {"document", "record_id"})
        beside_number = column > 0 and _SUPPLIER.match(chooser.headings[column - 1].phrase)
        by_system = by_system or bool(beside_number and "party" in heading.kinds)
        firms = 2 * sum(map(is_firm, names)) >= len(names) > 0
        if (by_system or firms) and not heading.of_line and _one_each(chooser, column, order):
            columns.append(column)
    return chooser.first("supplier", columns)


def _one_each(chooser: Chooser, column: int, order: int | None) -> bool:
    names = defaultdict(set)
    for row in chooser.sheet.body:
        if row[order] and row[column]:
            names[row[order]].add(tuple(row[column].casefold().split()))
    return all(len(of_order) == 1 for of_order in names.values())


def is_firm(text: str) -> bool:
    return bool(_LEGAL_FORM.search(phrase_of(text[-LONGEST_NAME:])))


def supplier_name(cell: str) -> str | None:
    """The name without the account number before it, which no invoice prints."""
    name = " ".join(cell[:LONGEST_NAME].split())
    if number := _ACCOUNT_NUMBER.match(name):
        name = name[number.end() :]
    if not is_firm(name):
        name = _CONTACT_PERSON.sub("", name)
    return name if any(map(str.isalpha, name)) and not is_blank(name) else None
