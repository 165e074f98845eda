"""One of Gotenberg 9's stages: its options, and the check of their types."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import UnionType
from typing import Any

from ....problems import InvalidRequest
from ....validation import M, validate
from ...steps import AnyStep
from ..files import Upload, flat_name
from ..form import GotenbergForm
from ..values import shortened

OptionType = type | UnionType
NUMBER: OptionType = int | float
TYPE_NAMES: Mapping[OptionType, str] = {
    str: "a string",
    int: "an integer",
    NUMBER: "a number",
    bool: "a boolean",
    list: "a JSON array",
    dict: "a JSON object",
    str | list: "a string or a JSON array",
}


class MissingFile(Exception):
    """Holds the name of a file that a stage needs and that was not sent."""


@dataclass(repr=False)
class Stage:
    """What is wrong with it raises `ValueError`, in Gotenberg's words."""

    op: str
    options: Mapping[str, Any]
    form: GotenbergForm
    files: list[Upload] = field(default_factory=list)  # Those that it has named.

    def check_types(self, types: Mapping[str, OptionType]) -> None:
        for name, value in self.options.items():
            if name not in types:
                raise ValueError(f"unknown option {quoted(name)}")
            wanted = types[name]
            if not isinstance(value, wanted) or (isinstance(value, bool) and wanted is not bool):
                got = f"got {quoted(value)}, want {TYPE_NAMES[wanted]}"
                raise ValueError(f"{quoted(name)} is invalid ({got})")

    def renamed(self, **members: str) -> dict[str, Any]:
        """The options that were given, each under the name of the step's member for it."""
        return {ours: self.options[name] for ours, name in members.items() if name in self.options}

    def pages(self, name: str = "pages") -> str | None:
        return page_selection(self.options[name]) if name in self.options else None

    def file(self, name: str, what: str) -> str:
        """The path, among the form's assets, of the upload that this option names."""
        if not (wanted := self.options.get(name)):
            raise ValueError(f"{quoted(name)} must name {what}")
        named = flat_name(shortened(wanted) if len(wanted) > 1000 else wanted)
        if not (found := [file for file in self.form.files if file.name == named]):
            raise MissingFile(shortened(wanted))
        self.files += found
        return self.form.as_asset(found[-1])

    def step(self, model: type[M], **members: object) -> M:
        try:
            return validate(model, members)
        except InvalidRequest as problem:
            raise ValueError(problem.detail) from None


@dataclass(frozen=True)
class Operation:
    summary: str
    steps: Callable[[Stage], list[AnyStep]]
    options: Mapping[str, OptionType] = field(default_factory=dict)


def quoted(value: object) -> str:
    return shortened(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def lacking(what: str) -> ValueError:
    return ValueError(f"Tympan does not support {what}")


def page_selection(text: str) -> str:
    return "".join(text.split()).lower().replace("all", "1-")
