"""Reads and writes a PDF's bookmarks."""

from collections.abc import Sequence

import pikepdf

from ..steps.contents import Bookmark, Bookmarks
from .batch import Batch, NamedPdf


def write(step: Bookmarks, named: NamedPdf, batch: Batch) -> None:
    if step.only not in (None, named.name):
        return
    with named.pdf.open_outline() as outline:
        if not step.keep:
            outline.root.clear()
        outline.root.extend(_items(step.items, named))


def _items(bookmarks: Sequence[Bookmark], named: NamedPdf) -> list[pikepdf.OutlineItem]:
    items = []
    for bookmark in bookmarks:
        if bookmark.page > len(named.pdf.pages):
            raise named.no_page(bookmark.page)
        items.append(pikepdf.OutlineItem(bookmark.title, bookmark.page - 1))
        items[-1].children.extend(_items(bookmark.children, named))
    return items


def read(pdf: pikepdf.Pdf) -> list[dict[str, object]]:
    return []
