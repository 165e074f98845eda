"""Where a result goes: to a file, into a ZIP, into a folder or to stdout."""

import io
import json
import os
import sys
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import click

from ..client import Export
from ..exports.formats import PICTURE_FORMATS
from .common import Failure, check_not_input, write_file
from .step_lists import Outcome

STDOUT = "-"
_SUFFIXES = {"several": ".zip", "description": ".description.json"}
OUTPUT_HELP = "A PDF, a .zip, a folder (end it with /), or - for stdout"


@dataclass(frozen=True)
class Destination:
    path: Path
    form: Literal["file", "zip", "folder"]
    inputs: Sequence[Path]  # These are never written over.
    may_replace: bool

    @classmethod
    def of(cls, output: str, outcome: Outcome, inputs: Sequence[Path], may_replace: bool) -> Self:
        """Refuses now whatever can be seen to fail later."""
        path, form = Path(output), _form(output, outcome)
        destination = cls(path, form, inputs, may_replace)
        if output == STDOUT:
            if outcome != "description" and sys.stdout.isatty():
                raise Failure(
                    f"Will not write a {_noun(outcome)} to a terminal. Name a file with -o."
                )
            return destination
        folders = [path, *path.parents] if form == "folder" else path.parents
        if (nearest := next(filter(os.path.exists, folders), None)) and not nearest.is_dir():
            raise Failure(f"Cannot write {path}: {nearest} is not a folder.")
        if form != "folder":
            destination._check(path)
        return destination

    def save(self, result: Export, name: str | None = None) -> str:
        """Gives words for what was written. `name` is that of a lone file in a folder or a ZIP."""
        if result.description is not None:
            text = json.dumps(result.description, indent=2, ensure_ascii=False)
            files: Mapping[str, bytes] = {"description.json": f"{text}\n".encode()}
        else:
            lone = result.pdf or result.picture
            files = {name: lone} if name and lone else result.files
        count = f" ({len(files):,} PDFs)" if len(files) > 1 else ""
        if self.form == "folder":
            # Only the last part of a name is used, whatever a server may send.
            targets = {self.path / Path(each).name: data for each, data in files.items()}
            for target in targets:
                self._check(target)
            for target, data in targets.items():
                write_file(target, data, self.inputs)
            return f"{os.path.join(self.path, '')}{count}" if count else str(*targets)
        if self.form == "zip" or len(files) > 1:
            content = result.zip or _zipped(files)
        else:
            [content] = files.values()
        if str(self.path) == STDOUT:
            click.echo(content, nl=False)
        else:
            self._check(self.path)
            write_file(self.path, content, self.inputs)
        return f"{self.path}{count}"

    def _check(self, target: Path) -> None:
        check_not_input(target, self.inputs)
        if os.path.isdir(target):
            raise Failure(f"Cannot write {target}: it is a folder.")
        if not self.may_replace and os.path.lexists(target):
            raise Failure(f"{target} exists. Give --force to replace it, or another name with -o.")


def is_folder(output: str) -> bool:
    return output != STDOUT and (output.endswith("/") or os.path.isdir(output))


def default_output(stem: str, outcome: Outcome) -> str:
    return STDOUT if outcome == "description" else stem + suffix_for(outcome)


def suffix_for(outcome: Outcome) -> str:
    return _SUFFIXES.get(outcome, f".{outcome}")


def _noun(outcome: Outcome) -> str:
    return "picture" if outcome in PICTURE_FORMATS else "PDF"


def _form(output: str, outcome: Outcome) -> Literal["file", "zip", "folder"]:
    if is_folder(output):
        return "folder"
    if output.lower().endswith(".zip") or (output == STDOUT and outcome == "several"):
        return "zip"
    if outcome in ("several", "description") and output.lower().endswith(".pdf"):
        raise Failure(
            f"This may give several PDFs, so -o must name a .zip or a folder, and not {output}."
            if outcome == "several"
            else f"The step describe gives JSON, so -o cannot name the PDF {output}."
        )
    return "folder" if outcome == "several" else "file"


def _zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()
