"""Finds the place that a link or a bookmark leads to."""

from collections.abc import Iterator
from typing import Any

import pikepdf
from pikepdf import Dictionary, Name, String

from .page_content import items, member


class Destinations:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pages = [page.obj for page in pdf.pages]
        self._by_name = member(pdf.Root, "/Dests")
        self._by_string = dict(_entries(member(pdf.Root, "/Names", "/Dests")))
        keys = [*self._by_string]
        self._is_searchable = keys == sorted(keys) and all(key.isascii() for key in keys)

    def is_usual(self, target: object) -> bool:
        """Whether pikepdf can follow it. It searches for names as texts, in their order."""
        if isinstance(target, Name):
            return bytes(target).isascii()
        if isinstance(target, String):
            return self._is_searchable
        return not any(isinstance(page, int) for page in items(target)[:1])

    def place(self, target: object) -> list[Any]:
        """A page and a view of it. Empty for a name that the PDF does not know."""
        if isinstance(target, Name):
            target = member(self._by_name, target)
        elif isinstance(target, String):
            target = self._by_string.get(bytes(target))
        place = items(target.get("/D") if isinstance(target, Dictionary) else target)
        # Some programs give the page's index, and viewers follow that.
        if place and isinstance(place[0], int):
            place[0] = self._pages[place[0]] if 0 <= place[0] < len(self._pages) else None
        return place


def _entries(tree: object) -> Iterator[tuple[bytes, object]]:
    """A key need not be a text, so it is kept as its bytes."""
    nodes, seen = [tree], set()
    for node in nodes:
        if not isinstance(node, Dictionary) or (node.is_indirect and node.objgen in seen):
            continue
        seen.add(node.objgen)
        nodes += items(node.get("/Kids"))
        listed = items(node.get("/Names"))
        for key, value in zip(listed[::2], listed[1::2], strict=False):
            if isinstance(key, String):
                yield bytes(key), value
