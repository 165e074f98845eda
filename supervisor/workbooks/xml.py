"""The XML of a workbook, read piece by piece so that a large sheet takes little memory."""

from collections.abc import Iterator
from typing import IO, TypeAlias

from lxml import etree

from .refusals import damaged, too_large

Element: TypeAlias = etree._Element

MAX_ELEMENTS = 1_000_000  # In one part. Empty rows and cells take time too.


def elements(source: IO[bytes], *names: str) -> Iterator[tuple[str, Element]]:
    """Each element with one of these names, in any namespace. It is emptied after its turn."""
    for event, name, element in events(source, *names):
        if event == "end":
            yield name, element


def events(source: IO[bytes], *names: str) -> Iterator[tuple[str, str, Element]]:
    """The `start` and the `end` of each. At its start, an element has only its attributes."""
    found = etree.iterparse(
        source,
        events=("start", "end"),
        tag=[f"{{*}}{name}" for name in names],
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    )
    count = 0
    for event, element in found:
        if count == 0 and element.getroottree().docinfo.doctype:
            raise damaged("declares a document type, which no spreadsheet program does")
        count += len(element) if event == "end" else 2
        if count > MAX_ELEMENTS:
            raise too_large("has too many empty rows or cells")
        yield event, name_of(element), element
        if event == "end":
            element.clear()
            while element.getprevious() is not None:
                del parent_of(element)[0]


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def parent_of(element: Element) -> Element:
    if (parent := element.getparent()) is None:
        raise damaged()
    return parent


def attributes(element: Element) -> dict[str, str]:
    """By their names without a namespace."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}
