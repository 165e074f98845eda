"""Office files as inputs of `tympan export`: their password, and their own options."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from ..client import Office
from ..exports.bundles import MAX_BYTES
from ..exports.options import Options
from ..exports.steps import AnyStep
from ..validation import validate
from .common import as_pairs, read_file, together
from .passwords import asked_password, stated_password

office_flags = together(
    click.option(
        "--office",
        metavar="OPTION=VALUE",
        multiple=True,
        callback=as_pairs,
        help="For an office file: one of its own options, as in notes_pages=true. Repeatable",
    ),
    click.option("--ask-password", is_flag=True, help="For an office file: ask for its password"),
    click.option(
        "--password-file", metavar="FILE", help="A file whose first line is that password"
    ),
    click.option("--password-env", metavar="NAME", help="A variable that holds that password"),
)


@dataclass(frozen=True)
class OfficeChoices:
    options: Mapping[str, str]
    password: str | None = field(repr=False)

    def checked_steps(self, shared: Mapping[str, Any]) -> tuple[AnyStep, ...]:
        """Refuses what does not apply to an office file. `shared` came as ordinary flags."""
        from ..office.options import OfficeOptions  # Most exports have no use for it.

        if "format" in shared:
            raise click.UsageError("An office file becomes a PDF, and cannot be made a picture.")
        if name := min(shared.keys() - OfficeOptions.model_fields.keys(), default=None):
            raise click.UsageError(f"{_flag(name)} is for pages, and an input is an office file.")
        return validate(OfficeOptions, {**self.options, **shared, "password": self.password}).steps

    def of(self, source: Path, assets: Mapping[str, bytes]) -> Office:
        files = {source.name: read_file(source, MAX_BYTES)}
        return Office(files, password=self.password, options=self.options, assets=assets)


def take_office_choices(given: dict[str, Any], has_office_file: bool) -> OfficeChoices:
    """Takes its flags out of a command's keyword arguments."""
    names = ("office", "ask_password", "password_file", "password_env")
    chosen = {name: value for name in names if (value := given.pop(name))}
    if chosen and not has_office_file:
        raise click.UsageError(f"{_flag(min(chosen))} is for office files, and no input is one.")
    options = {name.replace("-", "_"): value for name, value in chosen.get("office", {}).items()}
    if "password" in options:
        raise click.UsageError(
            "A password in an argument can be seen by others. "
            "Give it with --ask-password, --password-file or --password-env."
        )
    if name := min(options.keys() & Options.model_fields.keys(), default=None):
        raise click.UsageError(f"Give {name} with the flag {_flag(name)}, and not with --office.")
    password = stated_password("--password", *map(chosen.get, names[2:]))
    if password is None and "ask_password" in chosen:
        password = asked_password(is_new=False)
    return OfficeChoices(options, password)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
