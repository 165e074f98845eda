"""A mail merge's records from a CSV file, and the way back from a record's member to its cell."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...supervisor.parser.auto.numbers import Mark
from ..problems import InvalidRequest
from .csv_table import Cell, Table, read_table
from .csv_values import Values

# A record, with a cell in the place of each value.
Tree = Cell | dict[str, "Tree"] | list["Tree"]
Row = Mapping[str, Cell]

_PLACE = re.compile(r"\bdata\.([0-9]+)((?:\.[^\s.:;,]+)*)")
# A record's number would only be mistaken for that of its row.
_RECORD_NUMBER = re.compile(r" ?In record [0-9]+ of [0-9]+, ")
_RECORD_NUMBERS = re.compile(r"In records? [0-9, ]+?( and [0-9]+ more)? of [0-9]+ \((data[^()]*)\)")
_ADVICE = {
    "expected a list": "If each row is one line of a record, gather the rows with --group-by.",
    "unknown name": "Rename or remove a column that the template does not know.",
    "give a date such as": "Or say how the file writes dates, as with --date-format %d.%m.%Y",
    "is not a number": "Name each column of numbers with --number, and fill in all its cells.",
}


@dataclass(frozen=True)
class CsvChoices:
    group_by: str | None = None
    group_into: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    decimal_mark: Mark | None = None
    date_format: str | None = None
    encoding: str | None = None


class Records:
    def __init__(self, content: bytes, template: str, choices: CsvChoices) -> None:
        spelled = _as_in_invoice if template == "invoice" else str
        table = read_table(content, choices.encoding, spelled)
        key, numbers = spelled(choices.group_by or ""), [*map(spelled, choices.numbers)]
        for heading in filter(None, (key, *numbers)):
            if heading not in table.headings:
                headings = ", ".join(table.headings[:50])
                raise InvalidRequest(f"No column is headed {heading!r}. There are: {headings}.")
        _check_headings(table.headings)
        if key:
            self._trees = _gathered(table, key, [*map(spelled, choices.group_into)] or ["lines"])
        else:
            self._trees = [_tree(row) for row in table.rows]
        values = Values(table, template, numbers, choices.decimal_mark, choices.date_format)
        self.data: list[Any] = [_plain(tree, values) for tree in self._trees]
        self.remarks = [f"row {row} is taken for a title, and left out." for row in table.titles]

    def by_rows(self, message: str) -> str:
        """The server's message, with a row and a column in the place of each `data.N.member`."""
        advice = [text for sign, text in _ADVICE.items() if sign in message]
        message = _RECORD_NUMBERS.sub(r"\2\1", _RECORD_NUMBER.sub("\n  ", message)).lstrip()
        return "\n".join([_PLACE.sub(self._place, message), *advice])

    def _place(self, found: re.Match[str]) -> str:
        if int(found[1]) >= len(self._trees):
            return found[0]
        tree, path = self._trees[int(found[1])], found[2].split(".")[1:]
        for name in path:
            members = (
                {str(n): each for n, each in enumerate(tree)} if isinstance(tree, list) else tree
            )
            if isinstance(members, Cell) or name not in members:
                break
            tree = members[name]
        if isinstance(tree, Cell):
            return str(tree)
        rows = sorted({cell.row for cell in _cells(tree)})
        if not rows:  # A list whose cells were all blank.
            rows = sorted({cell.row for cell in _cells(self._trees[int(found[1])])})
        place = f"row {rows[0]}" if rows else found[0]
        return f"{place}, {'.'.join(path)}" if path and rows else place


def _as_in_invoice(heading: str) -> str:
    """All its names are in small letters, so `Due date` can only mean `due_date`."""
    return re.sub(r"[\s-]+", "_", heading.lower())


def _path(heading: str) -> tuple[str, ...]:
    """Dots part the names, but not in a heading such as `No.` or `Inv. date`."""
    names = tuple(heading.split("."))
    return names if all(name and name == name.strip() for name in names) else (heading,)


def _check_headings(headings: Sequence[str]) -> None:
    paths = {_path(heading): heading for heading in headings}
    for path, heading in paths.items():
        if len(path) > 20:
            raise InvalidRequest(f"The heading {heading[:60]!r} has too many parts.")
        for end in range(1, len(path)):
            if outer := paths.get(path[:end]):
                raise InvalidRequest(
                    f"The column {outer!r} is a text, so {heading!r} cannot be a part of it. "
                    "Rename one of the two."
                )


def _tree(cells: Mapping[str, Tree]) -> Tree:
    root: dict[str, Any] = {}
    for heading, cell in cells.items():
        *outer, name = _path(heading)
        branch = root
        for each in outer:
            branch = branch.setdefault(each, {})
        branch[name] = cell
    return {name: _with_lists(branch) for name, branch in root.items()}


def _with_lists(tree: Tree) -> Tree:
    """Names that count from 0 or 1 make a list, without its blank items. Years stay names."""
    if not isinstance(tree, dict):
        return tree
    members = {name: _with_lists(branch) for name, branch in tree.items()}
    if all(name.isdecimal() and len(name) < 10 for name in members) and min(map(int, members)) < 2:
        return _filled([members[name] for name in sorted(members, key=int)])
    return members


def _filled(items: Sequence[Tree]) -> list[Tree]:
    return [item for item in items if any(cell.text for cell in _cells(item))]


def _gathered(table: Table, key: str, lists: Sequence[str]) -> list[Tree]:
    """One record for each value in the column `key`, to whose `lists` each of its rows adds."""
    columns = {
        name: [each for each in table.headings if each == name or each.startswith(f"{name}.")]
        for name in lists
    }
    for name, headings in columns.items():
        if not headings:
            raise InvalidRequest(
                f"No heading begins with '{name}.', so there is nothing to gather. Head the "
                f"columns of each line so, as in {name}.description, or give --group-into."
            )
        if key in headings:
            raise InvalidRequest(f"--group-by must name a column that is not a part of {name}.")
        for heading in headings:
            if heading.removeprefix(f"{name}.").partition(".")[0].isdecimal():
                raise InvalidRequest(f"With --group-by, leave the number out of {heading!r}.")
    listed = {heading for headings in columns.values() for heading in headings}
    shared = [heading for heading in table.headings if heading not in listed]
    records = []
    for rows in _groups(table, key, shared):
        members: dict[str, Tree] = {heading: _agreed(rows, heading, key) for heading in shared}
        for name, headings in columns.items():
            members[name] = _filled([_item(row, name, headings) for row in rows])
        records.append(_tree(members))
    return records


def _groups(table: Table, key: str, shared: Sequence[str]) -> list[list[Row]]:
    groups: dict[str, list[Row]] = {}
    value = ""
    for row in table.rows:
        # Many programs write what the lines share on the first of them only.
        goes_on = value and not any(row[heading].text for heading in shared)
        if not (goes_on or (value := row[key].text)):
            raise row[key].refusal("it is empty, so the row belongs to no record.")
        groups.setdefault(value, []).append(row)
    return list(groups.values())


def _agreed(rows: Sequence[Row], heading: str, key: str) -> Cell:
    first, *others = [row[heading] for row in rows if row[heading].text] or [rows[0][heading]]
    for cell in others:
        if cell.text != first.text:
            raise cell.refusal(
                f"{cell.text[:60]!r} differs from {first.text[:60]!r} in row {first.row}, which "
                f"has the same {key}. Only the columns of the gathered list may differ."
            )
    return first


def _item(row: Row, name: str, headings: Sequence[str]) -> Tree:
    if name in headings:
        return row[name]
    return _tree({heading.removeprefix(f"{name}."): row[heading] for heading in headings})


def _cells(tree: Tree) -> Iterator[Cell]:
    if isinstance(tree, Cell):
        yield tree
    else:
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _cells(branch)


def _plain(tree: Tree, values: Values) -> object:
    if isinstance(tree, Cell):
        return values.of(tree)
    if isinstance(tree, list):
        return [_plain(item, values) for item in tree]
    return {name: _plain(branch, values) for name, branch in tree.items()}
