"""Finds LibreOffice on this machine, without starting it."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from ..children import foreign_environment
from ..tasks.messages import Payload

HOW_TO_INSTALL = (
    "Run scripts/install-extra office, or install LibreOffice's Writer, Calc, Impress and Draw, "
    "and start the server again."
)
# A build has either one library for most of LibreOffice, or many small ones.
MAIN_LIBRARIES = ("libmergedlo.so", "libsofficeapp.so")


class NotInstalled(Exception):
    """There is no LibreOffice that can be used. The message says why, and what to do."""


@dataclass(frozen=True)
class Installation:
    program: Path  # The folder that holds LibreOffice's libraries.

    def setup(self) -> Payload:
        """What the family's fork server is given."""
        return Payload({"program": str(self.program), "environment": foreign_environment()})


def find(setting: str | None = None) -> Installation:
    """The LibreOffice whose `soffice` is named, or else the first on PATH or under /opt."""
    if sys.platform != "linux":
        raise NotInstalled("Office files need Linux, where LibreOffice can be confined.")
    names = [setting] if setting else ["soffice", "libreoffice", *_under_opt()]
    commands = [command for name in names if (command := shutil.which(name))]
    for command in commands:
        program = Path(command).resolve().parent
        if any((program / library).is_file() for library in MAIN_LIBRARIES):
            return Installation(program)
    if commands:
        raise NotInstalled(
            "LibreOffice's libraries are not beside its soffice, as with a Snap, a Flatpak or a "
            f"wrapper script. Set libreoffice to the real program/soffice. Or: {HOW_TO_INSTALL}"
        )
    where = "at the path in the setting libreoffice" if setting else "on this server"
    raise NotInstalled(f"LibreOffice is not installed {where}. {HOW_TO_INSTALL}")


def _under_opt() -> list[str]:
    """Where the packages from libreoffice.org go, newest first."""
    return sorted(map(str, Path("/opt").glob("libreoffice*/program/soffice")), reverse=True)
