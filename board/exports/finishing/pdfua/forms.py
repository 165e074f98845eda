"""Reads forms, the drawings that pages can share, each one once."""

from dataclasses import dataclass
from typing import Any

import pikepdf
from pikepdf import Object

from ..tag_holders import is_form, member

SHOWS_TEXT = frozenset({"Tj", "TJ", "'", '"'})


@dataclass
class Form:
    """As it was before any change. The flags count the forms that it uses too."""

    instructions: list[Any]
    has_text: bool = False
    has_marks: bool = False


class Forms:
    def __init__(self) -> None:
        self._read: dict[tuple[int, int], Form] = {}

    def read(self, form: Object, outer_resources: Object) -> Form:
        if known := self._read.get(form.objgen):
            return known
        read = self._read[form.objgen] = Form(list(pikepdf.parse_content_stream(form)))
        resources = resources_of(form, outer_resources)
        for instruction in read.instructions:
            if (operator := str(instruction.operator)) in SHOWS_TEXT:
                read.has_text = True
            elif operator in ("BDC", "BMC"):
                read.has_marks = True
            elif operator == "Do" and is_form(inner := used(resources, "/XObject", instruction)):
                inside = self.read(inner, resources)
                read.has_text |= inside.has_text
                read.has_marks |= inside.has_marks
        return read


def resources_of(form: Object, outer: Object) -> Object:
    return member(form, "/Resources") if "/Resources" in form else outer


def used(resources: Object, kind: str, instruction: Any, at: int = 0) -> Any:
    """The resource that an instruction names, or an empty dictionary."""
    operands = instruction.operands
    if len(operands) > max(at, -at - 1) and isinstance(name := operands[at], pikepdf.Name):
        found = member(resources, kind).get(name)
        if isinstance(found, pikepdf.Dictionary | pikepdf.Stream):
            return found
    return pikepdf.Dictionary()
