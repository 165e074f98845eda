"""Bookmarks in Gotenberg's JSON: a list for every PDF, or a list for each file's name."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ...validation import validate
from ..steps import MAX_JSON_CHARACTERS
from ..steps.contents import Bookmarks
from .form import GotenbergForm
from .values import list_of, shortened


class Wanted(NamedTuple):
    """The steps for single uploads, which run first, and the step for the result."""

    by_file: Sequence[Bookmarks] = ()
    of_result: Sequence[Bookmarks] = ()


def wanted_bookmarks(form: GotenbergForm, names: Collection[str]) -> Wanted:
    """`names` are those of the uploaded PDFs."""

    def as_steps(given: object) -> Wanted:
        if not isinstance(given, dict):
            return Wanted(of_result=_steps(given, None))
        if unknown := [name for name in given if name not in names]:
            raise ValueError(f"no uploaded PDF is named '{shortened(unknown[0])}'")
        return Wanted([step for name, items in given.items() for step in _steps(items, name)])

    return form.json("bookmarks", as_steps, MAX_JSON_CHARACTERS)


def _steps(items: object, only: str | None) -> list[Bookmarks]:
    """To Gotenberg an empty list asks for nothing, while the step would remove all bookmarks."""
    step = {"op": "bookmarks", "items": _without_nulls(items), "only": only}
    return [validate(Bookmarks, step)] if items else []


def _without_nulls(items: object) -> list[dict[str, object]]:
    """Clients in Go and PHP write null where there are no children."""
    return [
        item | {"children": _without_nulls(item.get("children"))}
        for item in list_of(dict, items, "bookmarks, each with a title and a page")
    ]


def bookmarks_of(described: Mapping[str, Any], page: str = "page") -> list[dict[str, object]]:
    """The bookmarks of one PDF, from what the step `describe` says of it."""
    return _as_theirs(described["bookmarks"], page)


def _as_theirs(items: Sequence[Mapping[str, Any]], page: str) -> list[dict[str, object]]:
    """Their clients need a number for each page, so one that leads to no page has 0."""
    return [
        {"title": item["title"], page: item["page"] or 0}
        | ({"children": _as_theirs(item["children"], page)} if item["children"] else {})
        for item in items
    ]
