"""Makes each table a full grid of rows and cells, whose headers say what they head."""

from typing import Any

import pikepdf
from pikepdf import Array, Name

from ..page_content import listed
from ..tag_roles import CELLS, ROW_GROUPS
from ..tag_tree import Element, Node, new_element
from .elements import Attributes, role_of, wrap_runs

_OWNER = "/Table"
_MAX_SPAN = 1000  # As in HTML.
_SCOPES = ("/Row", "/Column", "/Both")


def mend_tables(pdf: pikepdf.Pdf, top: Element, attributes: Attributes) -> None:
    for node in top.nodes():
        if not isinstance(node, Element):
            continue
        if node.role == "Table":
            _Grid(pdf, attributes, _rows(pdf, node)).fill()
        elif _is_astray(node.role, node.parent.role):
            node.role = "Div"


def _is_astray(role: str, parent: str) -> bool:
    if role in CELLS:
        return parent != "TR"
    if role == "TR":
        return parent != "Table" and parent not in ROW_GROUPS
    return role in ROW_GROUPS and parent != "Table"


def _rows(pdf: pikepdf.Pdf, table: Element) -> list[Element]:
    """Whatever stands between the rows, or between the cells, gets one of its own."""
    captions = [kid for kid in table.kids if role_of(kid) == "Caption"]
    if captions and captions[0] is not table.kids[-1]:
        table.kids.remove(captions[0])
        table.add(captions[:1], 0)
    allowed = ("TR", *ROW_GROUPS)
    wrap_runs(pdf, table, "TR", lambda kid: role_of(kid) not in allowed and kid not in captions[:1])
    parts = [kid for kid in table.kids if isinstance(kid, Element)]
    roles = [part.role for part in parts]
    rows: list[Node] = []
    for number, part in enumerate(parts):
        if part.role in ROW_GROUPS:
            if "TBody" not in roles or part.role in roles[:number]:
                part.role = "TBody"
            wrap_runs(pdf, part, "TR", lambda kid: role_of(kid) != "TR")
        rows += part.kids if part.role in ROW_GROUPS else [part]
    found = [row for row in rows if isinstance(row, Element) and row.role == "TR"]
    for row in found:
        wrap_runs(pdf, row, "TD", lambda kid: role_of(kid) not in CELLS)
    return found


class _Grid:
    def __init__(self, pdf: pikepdf.Pdf, attributes: Attributes, rows: list[Element]) -> None:
        self._pdf, self._attributes, self._rows = pdf, attributes, rows
        self._taken: list[set[int]] = [set() for _ in rows]  # The columns, for each row.
        self._columns: dict[bytes, int] = {}  # Where each header of a column begins.
        self._headers = {_identifier(cell) for row in rows for cell in _cells(row)} - {b""}

    def fill(self) -> None:
        for number, row in enumerate(self._rows):
            self._place_row(number, row)
        width = max((max(taken, default=0) + 1 for taken in self._taken), default=0)
        for row, taken in zip(self._rows, self._taken, strict=True):
            row.add(new_element(self._pdf, "TD") for _ in range(width - len(taken)))

    def _place_row(self, number: int, row: Element) -> None:
        cells, taken, column = list[Element](), self._taken[number], 0
        heads_columns = number == 0 or all(it.role == "TH" or not it.kids for it in _cells(row))
        for cell in _cells(row):
            stated = self._attributes.of(cell, _OWNER)
            named = [it for it in listed(stated.get("/Headers")) if isinstance(it, pikepdf.String)]
            # Chromium leaves out an empty cell, but the next one's header tells its column.
            own_column = max((self._columns.get(bytes(it), 0) for it in named), default=0)
            across = _span(stated.get("/ColSpan"))
            while column in taken or column + across <= own_column:
                if column not in taken:
                    cells.append(new_element(self._pdf, "TD"))
                    taken.add(column)
                column += 1
            across = next((n for n in range(across) if column + n in taken), across)
            down = min(_span(stated.get("/RowSpan")), len(self._rows) - number)
            while self._rows[number + down - 1].parent is not row.parent:
                down -= 1
            for each in self._taken[number : number + down]:
                each.update(range(column, column + across))
            wanted: dict[str, Any] = {"/ColSpan": across, "/RowSpan": down}
            changes = {key: span for key, span in wanted.items() if stated.get(key, 1) != span}
            if len(known := [it for it in named if bytes(it) in self._headers]) < len(named):
                changes["/Headers"] = Array(known)
            if cell.role == "TH":
                if (scope := stated.get("/Scope")) not in _SCOPES:
                    scope = changes["/Scope"] = Name.Column if heads_columns else Name.Row
                if scope == "/Column":
                    self._columns[_identifier(cell)] = column
            if changes:
                self._attributes.update(cell, _OWNER, changes)
            cells.append(cell)
        row.replace_kids(cells)


def _cells(row: Element) -> list[Element]:
    return [kid for kid in row.kids if isinstance(kid, Element)]


def _identifier(cell: Element) -> bytes:
    return bytes(stated) if isinstance(stated := cell.obj.get("/ID"), pikepdf.String) else b""


def _span(stated: object) -> int:
    return min(max(stated, 1), _MAX_SPAN) if isinstance(stated, int) else 1
