"""The stages that decide which pages there are."""

from ...steps import AnyStep
from ...steps.pages import Merge, Rotate, Select, Split
from .stage import Operation, Stage, page_selection


def _split(stage: Stage) -> list[AnyStep]:
    every, ranges = stage.options.get("every"), stage.options.get("ranges")
    if bool(every) == bool(ranges):
        raise ValueError('set "every" or "ranges"' + (", not both" if every else ""))
    if ranges and not all(isinstance(each, str) for each in ranges):
        raise ValueError('"ranges" must hold strings, such as ["1","2-3"]')
    parts = [*map(page_selection, ranges)] if ranges else None
    return [stage.step(Split, op="split", every=every or None, parts=parts, from_zero=True)]


def _required_pages(stage: Stage) -> str:
    if not (pages := stage.pages()):
        raise ValueError('"pages" must not be empty, for example "1-3,5", "odd" or "last"')
    return pages


def _select(stage: Stage) -> list[AnyStep]:
    return [stage.step(Select, op="select", pages=_required_pages(stage))]


def _delete(stage: Stage) -> list[AnyStep]:
    """Keeps the other pages. A step before that changes nothing, but fails on a missing page."""
    pages = stage.step(Select, op="select", pages=_required_pages(stage)).pages
    opposites = [part[1:] if part.startswith("!") else f"!{part}" for part in pages.split(",")]
    start = "!1-" if pages.startswith("!") else "1-"
    return [
        stage.step(Select, op="select", pages=f"{pages},!1-,1-"),
        stage.step(Select, op="select", pages=",".join([f"among {start}", *opposites])),
    ]


def _rotate(stage: Stage) -> list[AnyStep]:
    if (angle := stage.options.get("angle")) is None:
        raise ValueError('"angle" is required, and must be a multiple of 90')
    if angle % 90:
        raise ValueError(f'"angle" must be a multiple of 90, got {angle}')
    turn = stage.step(Rotate, op="rotate", angle=angle % 360 or 90, pages=stage.pages())
    return [turn] if angle % 360 else []


OPERATIONS = {
    "merge": Operation("Merge PDFs, in the order of their names", lambda _: [Merge(op="merge")]),
    "split": Operation("Split PDFs", _split, {"every": int, "ranges": list}),
    "select": Operation("Keep these pages, in this order", _select, {"pages": str}),
    "delete": Operation("Remove these pages", _delete, {"pages": str}),
    "rotate": Operation("Turn pages clockwise", _rotate, {"angle": int, "pages": str}),
}
