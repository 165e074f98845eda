"""Questions about single elements of the tags, and small changes to them."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Object

from ..page_content import listed
from ..tag_holders import member
from ..tag_tree import ROOT, Element, Node, new_element


def ancestors(node: Node) -> Iterator[Element]:
    """From its parent upwards, without the root."""
    while (node := node.parent).role != ROOT:
        yield node


def description(element: Element) -> str:
    return element.text("/Alt") or element.text("/ActualText")


def is_described(node: Node) -> bool:
    """Whether a screen reader reads something else in its place."""
    return any("/ActualText" in each.obj or each.text("/Alt") for each in ancestors(node))


def role_of(node: Node) -> str:
    return node.role if isinstance(node, Element) else ""


def wrap_runs(
    pdf: pikepdf.Pdf, element: Element, role: str, is_stray: Callable[[Node], bool]
) -> None:
    """Put each run of stray kids into a new element."""
    kids: list[Node] = []
    for are_strays, group in groupby(element.kids, is_stray):
        run = list(group)
        kids += [new_element(pdf, role, run)] if are_strays else run
    element.replace_kids(kids)


class Attributes:
    """Reads and sets attributes, which an element has of its own or from its classes."""

    def __init__(self, root: Element) -> None:
        self._classes = member(root.obj, "/ClassMap")

    def of(self, element: Element, owner: str) -> dict[str, Any]:
        names = (name for name in listed(element.obj.get("/C")) if isinstance(name, Name))
        sets = [each for name in names for each in listed(self._classes.get(str(name)))]
        found: dict[str, Any] = {}
        for each in (*sets, *listed(element.obj.get("/A"))):
            if _is_of(each, owner):
                found.update(each.items())
        return found

    def update(self, element: Element, owner: str, changes: dict[str, Any]) -> None:
        """Other elements may share the old dictionaries, so those are left as they are."""
        values = self.of(element, owner) | changes | {"/O": Name(owner)}
        others = [each for each in listed(element.obj.get("/A")) if isinstance(each, Object)]
        kept = (each for each in others if not _is_of(each, owner))
        element.obj.A = Array([Dictionary(values), *kept])


def _is_of(attributes: object, owner: str) -> bool:
    return isinstance(attributes, Dictionary) and attributes.get("/O") == owner
