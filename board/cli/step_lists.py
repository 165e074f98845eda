"""Reads the steps of `--finish`, and the files on disk that they name."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import click

from ..basics import MIB
from ..client._requests import as_text
from ..exports.bundles import MARKDOWN_SUFFIXES, clean_path
from ..exports.steps import MAX_JSON_CHARACTERS, AnyStep
from ..exports.steps.pages import Split
from ..problems import InvalidRequest
from ..validation import parse_json
from .common import read_file, read_input

Outcome = Literal["pdf", "several", "description", "png", "jpeg", "webp"]

MAX_FILE_BYTES = 100 * MIB
FINISH_HELP = "Steps to run on the PDF: a JSON list, a file that holds one, or - for stdin"
VISIBLE_PASSWORD = (
    "Note: a password on the command line can be seen by this machine's other users, and stays in "
    "the shell's history. Put the steps in a file, and give --finish its name."
)
# A folder of their own keeps them apart from a page's assets, and a number from each other.
_SENT_PATH = ".finish/{number}/{name}"
_PAGE_SUFFIXES = (".html", ".htm", *MARKDOWN_SUFFIXES)


@dataclass
class StepFiles:
    """The files that steps name, by the paths that they are sent under."""

    assets: dict[str, bytes] = field(default_factory=dict)
    sources: dict[str, Path] = field(default_factory=dict)

    def take(self, step: object, folders: Sequence[Path], *, may_be_assets: bool = False) -> object:
        """The step, with the paths that its files are sent under. What is wrong in it is left so.

        A file is looked for in each folder in turn. With `may_be_assets`, one that is in none of
        them is taken to be among the document's own.
        """

        def sent(path: object) -> object:
            if isinstance(path, list):
                return [sent(each) if isinstance(each, str) else each for each in path]
            if not (isinstance(path, str) and path) or "\0" in path:
                return path
            places = [folder / os.path.expanduser(path) for folder in folders]
            found = next(filter(os.path.exists, places), None)
            return path if may_be_assets and not found else self._add(found or places[0])

        if not isinstance(step, dict):
            return step
        taken = step | {key: sent(step[key]) for key in ("file", "before", "after") if key in step}
        source = self.sources.get(str(taken.get("file")))
        if source and step.get("op") == "attach" and not step.get("name"):
            taken["name"] = as_text(source.name)
        return taken

    def _add(self, source: Path) -> str:
        for path, known in self.sources.items():
            if known == source:
                return path
        content = read_file(source, MAX_FILE_BYTES)
        name = as_text(source.name).replace("\\", "_")
        if name.lower().endswith(_PAGE_SUFFIXES):  # Or it could be taken for the page to print.
            name += ".file"
        path = clean_path(_SENT_PATH.format(number=len(self.assets) + 1, name=name))
        self.assets[path], self.sources[path] = content, source
        return path

    def as_named(self, message: str) -> str:
        """The server's message, with each file called as the user called it."""
        for path, source in self.sources.items():
            message = message.replace(path, str(source))
        return message


@dataclass(frozen=True)
class StepList:
    steps: list[Any] = field(default_factory=list, repr=False)
    files: StepFiles = field(default_factory=StepFiles)
    other_inputs: list[Path] = field(default_factory=list)  # Files that the steps were read from.

    @property
    def inputs(self) -> list[Path]:
        return [*self.files.sources.values(), *self.other_inputs]


def read_steps(given: str, beside: Sequence[Path] = (), *, may_be_assets: bool = False) -> StepList:
    """From the text of JSON, or the path of a file. One step need not be in a list.

    Files are looked for beside that file, in the current folder, and then in the folders `beside`.
    """
    is_inline = re.match(r"""['"]?\s*[\[{]""", given) and not os.path.isfile(given)
    source = None if is_inline or given == "-" else Path(given)
    text = as_text(given) if is_inline else read_input(given, 4 * MAX_JSON_CHARACTERS)
    try:
        parsed = parse_json(text)
    except InvalidRequest as problem:
        raise InvalidRequest(f"{source or '--finish'}: {problem.detail}") from None
    steps, files = parsed if isinstance(parsed, list) else [parsed], StepFiles()
    if is_inline and any(map(_has_password, steps)):
        click.echo(VISIBLE_PASSWORD, err=True)
    folders = [source.parent, Path(), *beside] if source else [Path(), *beside]
    taken = [files.take(step, folders, may_be_assets=may_be_assets) for step in steps]
    return StepList(taken, files, [source] if source else [])


def _has_password(step: object) -> bool:
    return isinstance(step, dict) and any("password" in key and step[key] for key in step)


def outcome_of(steps: Sequence[AnyStep], *, is_several: bool) -> Outcome:
    """What the steps may make of one PDF, or of several."""
    for step in steps:
        if step.op == "describe":
            return "description"
        if step.op == "merge":
            is_several = False
        elif isinstance(step, Split) and len(step.parts or ()) != 1:
            is_several = True
    return "several" if is_several else "pdf"
