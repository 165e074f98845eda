"""The roles that a tag can have in PDF 1.7."""

import re

from pikepdf import Dictionary, Name, Object

CELLS = frozenset({"TH", "TD"})
ROW_GROUPS = frozenset({"THead", "TBody", "TFoot"})
HEADINGS = frozenset({"H", "H1", "H2", "H3", "H4", "H5", "H6"})
GROUPS = frozenset({"Document", "Part", "Art", "Sect", "Div", "BlockQuote"})
HOLD_NO_CONTENT = frozenset({"Table", "TR", "L", "TOC", *ROW_GROUPS})
STANDARD_ROLES = frozenset(
    {
        *(*GROUPS, "Caption", "TOC", "TOCI", "Index", "NonStruct", "Private"),
        *(*HEADINGS, "P", "L", "LI", "Lbl", "LBody", "Table", "TR", *CELLS, *ROW_GROUPS),
        *("Span", "Quote", "Note", "Reference", "BibEntry", "Code", "Link", "Annot"),
        *("Ruby", "RB", "RT", "RP", "Warichu", "WT", "WP", "Figure", "Formula", "Form"),
    }
)
# PDF 2.0 added these, and Chromium writes some of them into older files too.
_NEWER_ROLES = {
    **dict.fromkeys(("Em", "Strong", "Sub"), "Span"),
    "Title": "P",
    "Aside": "Sect",
    "FENote": "Note",
    "DocumentFragment": "Part",
}
_LONGEST_CHAIN = 20


def standard_role(name: Object, role_map: Object | None) -> str:
    """A role that the map does not lead to a standard one is NonStruct, which says nothing."""
    for _ in range(_LONGEST_CHAIN):
        if (role := name.unparse().decode()[1:]) in STANDARD_ROLES:
            return role
        mapped = role_map.get(name) if isinstance(role_map, Dictionary) else None  # type: ignore[call-overload]
        if not isinstance(mapped, Name):
            break
        name = mapped
    return "H6" if re.fullmatch(r"H\d+", role) else _NEWER_ROLES.get(role, "NonStruct")
