"""Reads and writes a PDF's bookmarks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pikepdf

from ..steps.contents import Bookmark, Bookmarks
from .batch import Batch, NamedPdf
from .destinations import Destinations

_LEADING_ELSEWHERE = ("/URI", "/GoToR", "/Launch", "/Named")
_OF_ACTIONS = ("/S", "/URI", "/F", "/UF", "/FS", "/Type", "/D", "/N", "/NewWindow")


@dataclass(frozen=True)
class Item:
    """A bookmark, apart from any PDF."""

    title: str
    page: int | None  # From 0.
    view: Sequence[Any] = (pikepdf.Name.Fit,)  # Where on the page it leads.
    children: Sequence["Item"] = ()
    action: Mapping[str, Any] | None = None  # If it leads elsewhere, such as to the web.
    looks: Mapping[str, Any] = field(default_factory=dict)  # Its colour and type face.
    is_closed: bool = False


class Outline:
    """All the bookmarks of a PDF."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._destinations = Destinations(pdf)
        self._indexes = {page.obj.objgen: index for index, page in enumerate(pdf.pages)}
        self.items = [self._read(item) for item in pdf.open_outline(max_depth=64).root]

    def _read(self, item: pikepdf.OutlineItem) -> Item:
        action = (
            item.action if isinstance(item.action, pikepdf.Dictionary) else pikepdf.Dictionary()
        )
        is_jump = action.get("/S") == "/GoTo"
        target = self._destinations.place(action.get("/D") if is_jump else item.destination)
        page = target[0] if target else None
        own = item.obj or pikepdf.Dictionary()
        return Item(
            item.title,
            self._indexes.get(page.objgen) if isinstance(page, pikepdf.Dictionary) else None,
            [_plain(part) for part in target[1:]],
            [self._read(child) for child in item.children],
            _plain(action) if action.get("/S") in _LEADING_ELSEWHERE else None,
            {key: _plain(own[key]) for key in ("/C", "/F") if key in own},
            item.is_closed,
        )

    def of_pages(self, indexes: Sequence[int], start: int) -> list[Item]:
        """Those that lead to these pages, once the pages stand in this order from `start` on."""
        moved = {old: start + new for new, old in reversed(list(enumerate(indexes)))}
        is_whole = len(moved) == len(self._indexes)

        def kept(items: Sequence[Item]) -> list[Item]:
            # The heading of a chapter that began earlier gives way to the sections that are here.
            found = []
            for item in items:
                if is_whole or item.page in moved:
                    page = None if item.page is None else moved[item.page]
                    found.append(replace(item, page=page, children=kept(item.children)))
                else:
                    found += kept(item.children)
            return found

        return kept(self.items)


def _plain(thing: object, depth: int = 3) -> Any:
    """The same value, belonging to no PDF. What lies deeper, or could hold a page, is left out."""
    if isinstance(thing, pikepdf.Array) and depth:
        return [_plain(each, depth - 1) for each in thing.as_list()]
    if isinstance(thing, pikepdf.Dictionary) and depth:
        members = {key: _plain(thing[key], depth - 1) for key in _OF_ACTIONS if key in thing}
        return {key: value for key, value in members.items() if value is not None}
    if isinstance(thing, pikepdf.Name | pikepdf.String):
        return pikepdf.Object.parse(thing.unparse(resolved=True))
    return None if isinstance(thing, pikepdf.Array | pikepdf.Dictionary | pikepdf.Stream) else thing


def append(pdf: pikepdf.Pdf, items: Sequence[Item]) -> None:
    if not items:
        return
    pages = [page.obj for page in pdf.pages]

    def written(item: Item) -> pikepdf.OutlineItem:
        members = {"/Title": item.title, **item.looks}
        if item.page is not None:
            members["/Dest"] = [pages[item.page], *item.view]
        elif item.action:
            members["/A"] = pikepdf.Dictionary(item.action)
        stored = pdf.make_indirect(pikepdf.Dictionary(members))
        made = pikepdf.OutlineItem.from_dictionary_object(stored)
        made.is_closed = item.is_closed
        made.children.extend(map(written, item.children))
        return made

    with pdf.open_outline(max_depth=64) as outline:
        outline.root.extend(map(written, items))


def write(step: Bookmarks, named: NamedPdf, batch: Batch) -> None:
    def item_of(bookmark: Bookmark) -> Item:
        if bookmark.page > len(named.pdf.pages):
            raise named.no_page(bookmark.page)
        return Item(bookmark.title, bookmark.page - 1, children=[*map(item_of, bookmark.children)])

    if step.only in (None, named.name):
        if not step.keep and "/Outlines" in named.pdf.Root:
            del named.pdf.Root.Outlines
        append(named.pdf, [*map(item_of, step.items)])


def read(pdf: pikepdf.Pdf) -> list[dict[str, object]]:
    """As the step `bookmarks` takes them. One that leads to no page has a null `page`."""

    def as_json(item: Item) -> dict[str, object]:
        page = None if item.page is None else item.page + 1
        return {"title": item.title, "page": page, "children": [*map(as_json, item.children)]}

    return [*map(as_json, Outline(pdf).items)]
