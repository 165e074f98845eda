"""Takes a password from a file, stdin, a variable or a prompt: never from an argument."""

import json
import os
import sys

import click

from ..basics import KIB
from .common import Failure, read_input


def stated_password(flag: str, file: str | None, variable: str | None) -> str | None:
    """The one that `flag`-file or `flag`-env points to, if either was given."""
    if file is not None and variable is not None:
        raise click.UsageError(f"Give {flag}-file or {flag}-env, not both.")
    if variable is not None:
        # Taken out, so that no child inherits it and no TYMPAN_ name passes for a setting.
        if not (password := os.environ.pop(variable, "")):
            # The name is not repeated, as it may be the password itself, given by mistake.
            raise Failure(f"The variable that {flag}-env names is empty or not set.")
        return password
    return None if file is None else _first_line(file)


def asked_password() -> str:
    """Typed twice at a terminal, or else read from stdin."""
    if not sys.stdin.isatty():
        return _first_line("-")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def _first_line(file: str) -> str:
    data, place = read_input(file, 1024 * KIB), "stdin" if file == "-" else file
    try:  # Windows' editors and shells write a mark, or UTF-16.
        lines = data.decode(json.detect_encoding(data)).splitlines()
    except UnicodeDecodeError:
        raise Failure(f"The password in {place} is not UTF-8.") from None
    if not (lines and lines[0]):
        raise Failure(f"There is no password on the first line of {place}.")
    return lines[0]
