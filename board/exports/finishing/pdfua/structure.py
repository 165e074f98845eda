"""Mends the tags of figures, headings, lists and notes, as far as their meaning is not in doubt."""

import re
from collections.abc import Collection

import pikepdf

from ..tag_roles import CELLS, HEADINGS, HOLD_NO_CONTENT
from ..tag_tree import Element, Mark, Node
from .elements import ancestors, description, is_described, role_of, wrap_runs
from .findings import Findings, quoted
from .languages import is_language

# The browser is made to put this in the place of a description that the page lacks.
_NOTE_OF_BROWSER = re.compile(r"tympan-(undescribed|unreadable):(.*)", re.DOTALL)
_REMEDY_IN_PAGE = (
    "Give it an alt attribute, or an aria-label if it is no <img>. "
    'Mark decoration with alt="" or aria-hidden="true".'
)
_REMEDY_IN_UPLOAD = (
    "Give it an alternative text in the program that it comes from. If you make the PDF there, "
    "make a tagged one."
)
_NOTED_CAUSES = {
    "undescribed": "A picture on {{pages}} has no description: {}. " + _REMEDY_IN_PAGE,
    "unreadable": "A CSS filter or a perspective turns {} into a picture, which a screen reader "
    'cannot read. Remove the effect in print, or mark decoration with aria-hidden="true".',
}


def remove_empty(top: Element) -> None:
    """An empty cell stays, as it keeps the others in their columns."""
    for element in (*reversed(top.elements()), top):
        element.kids = [kid for kid in element.kids if not _is_empty(kid)]
        if element.role == "Table" and not any(element.leaves()):
            element.kids = []


def _is_empty(node: Node) -> bool:
    if not isinstance(node, Element) or node.kids:
        return False
    return not (node.role in CELLS or node.text("/ActualText"))


def remove_wrappers(top: Element) -> None:
    """Chromium has an element without a role for each <div>, even between a list and its items."""
    for element in top.elements():
        if element.role in HOLD_NO_CONTENT and any(map(_is_wrapper, element.kids)):
            kids, waiting = [], element.kids[::-1]
            while waiting:
                if isinstance(kid := waiting.pop(), Element) and _is_wrapper(kid):
                    waiting += kid.kids[::-1]
                else:
                    kids.append(kid)
            element.replace_kids(kids)


def _is_wrapper(node: Node) -> bool:
    return (
        isinstance(node, Element)
        and node.role in ("NonStruct", "Div")
        and node.obj.keys().isdisjoint(("/Lang", "/Alt", "/ActualText", "/E", "/ID"))
    )


def check_figures(
    top: Element, with_shapes: Collection[Mark], findings: Findings, is_printed: bool
) -> None:
    remedy = _REMEDY_IN_PAGE if is_printed else _REMEDY_IN_UPLOAD
    for figure in top.elements():
        if figure.role not in ("Figure", "Formula"):
            continue
        page = next((leaf.page for leaf in figure.leaves()), None)
        if note := _NOTE_OF_BROWSER.fullmatch(figure.text("/Alt")):
            findings.refuse(_NOTED_CAUSES[note[1]].format(quoted(note[2])), page)
        elif description(figure) or "/ActualText" in figure.obj:
            continue
        elif is_described(figure) or (figure.role == "Figure" and _is_frame(figure, with_shapes)):
            figure.role = "Div"
        else:
            kind = "picture" if figure.role == "Figure" else "formula"
            findings.refuse(f"A {kind} on {{pages}} has no description. {remedy}", page)


def _is_frame(figure: Element, with_shapes: Collection[Mark]) -> bool:
    """Whether it only holds text and other figures, as a <figure> does."""
    for leaf in figure.leaves():
        nearest = next(each for each in ancestors(leaf) if each.role in ("Figure", "Formula"))
        is_own = nearest is figure and leaf.parent.role not in ("Lbl", "Form")
        if leaf in with_shapes and is_own and not is_described(leaf):
            return False
    return True


def number_headings(top: Element) -> None:
    """The first gets level 1, and none is more than one level below the one before it."""
    open_levels: list[int] = []
    headings = [each for each in top.elements() if each.role in HEADINGS]
    sections = {heading.parent for heading in headings if heading.role == "H"}
    stated = [
        int(each.role[1:] or sum(outer in sections for outer in ancestors(each)))
        for each in headings
    ]
    for heading, level in zip(headings, stated, strict=True):
        open_levels = [*(outer for outer in open_levels if outer < level), level]
        heading.role = f"H{min(len(open_levels), 6)}"


def mend_lists(pdf: pikepdf.Pdf, top: Element) -> None:
    for element in (top, *top.elements()):
        for holder, item in (("L", "LI"), ("TOC", "TOCI")):
            if element.role == holder:
                _mend_list(pdf, element, item)
            elif any(role_of(kid) == item for kid in element.kids):
                wrap_runs(pdf, element, holder, lambda kid: role_of(kid) == item)  # noqa: B023
    for element in top.elements():
        if element.role == "LI":
            wrap_runs(pdf, element, "LBody", lambda kid: role_of(kid) not in ("Lbl", "LBody"))
        elif element.role == "LBody" and element.parent.role != "LI":
            element.role = "Div"


def _mend_list(pdf: pikepdf.Pdf, holder: Element, item: str) -> None:
    first = holder.kids[0] if holder.kids and role_of(holder.kids[0]) == "Caption" else None
    wrap_runs(
        pdf, holder, item, lambda kid: kid is not first and role_of(kid) not in (item, holder.role)
    )


def mend_entries(top: Element) -> None:
    """Each note needs an identifier of its own, and a language must be well written."""
    taken = set[bytes]()
    for element in (top, *top.elements()):
        obj = element.obj
        if "/Lang" in obj and not is_language(element.text("/Lang")):
            del obj["/Lang"]
        if "/NS" in obj:  # Of PDF 2.0.
            del obj["/NS"]
        stated = obj.get("/ID")
        identifier = bytes(stated) if isinstance(stated, pikepdf.String) else b""
        if identifier in taken or (element.role == "Note" and not identifier):
            obj.ID = pikepdf.String(identifier := b"tympan-%d-%d" % (obj.objgen[0], len(taken)))
        if identifier:
            taken.add(identifier)
