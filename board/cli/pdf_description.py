"""What `tympan pdf info` prints."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from .common import plain

_LABELS = {"version": "PDF version", "pdfa": "PDF/A", "pdfua": "PDF/UA"}


def show_description(description: Mapping[str, Any]) -> None:
    click.echo("\n\n".join("\n".join(_lines(pdf)) for pdf in description["pdfs"]))


def _lines(pdf: Mapping[str, Any]) -> Iterator[str]:
    facts = dict(pdf)
    yield _one_line(facts.pop("name"))
    bookmarks = facts.pop("bookmarks")
    rows = [*_rows(facts), *(("Bookmarks", line) for line in _outline(bookmarks))]
    width, previous = max(len(label) for label, _ in rows), None
    for label, value in rows:
        yield _one_line(f"  {'' if label == previous else label:{width}}  {value}")
        previous = label


def _rows(facts: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    """One for each value that is there. A later server's members are shown like the others."""
    for name, value in facts.items():
        label = _LABELS.get(name) or name[:1].upper() + name[1:].replace("_", " ")
        if isinstance(value, Mapping):
            yield from _rows(value)
        elif isinstance(value, list):
            yield from ((label, each) for each in value)
        elif isinstance(value, bool):
            yield label, "yes" if value else "no"
        elif value not in (None, ""):
            yield label, value


def _outline(bookmarks: Sequence[Mapping[str, Any]], indent: str = "") -> Iterator[str]:
    for each in bookmarks:
        yield indent + each["title"] + (f" (page {each['page']})" if each["page"] else "")
        yield from _outline(each["children"], f"{indent}  ")


def _one_line(text: str) -> str:
    return plain(" ".join(text.splitlines()))
