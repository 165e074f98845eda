"""How the program runs itself again in another role, from source and as a one-file binary."""

import importlib
import os
import sys
from typing import Literal

Role = Literal["warden", "forkserver"]

_FLAG = "--tympan-child="
ROLE_MODULES = {"warden": ".warden", "forkserver": ".tasks.forkserver"}

_BOOTSTRAP = (
    "import os, sys; sys.path[:] = os.environ['IMPORT_PATH'].split(os.pathsep); "
    f"from {__name__} import run_child_role; run_child_role(sys.argv)"
)


def run_child_role(argv: list[str]) -> None:
    """Play the role that the command line names and exit, or return if it names none."""
    for role, module in ROLE_MODULES.items():
        if _FLAG + role in argv[:2]:
            importlib.import_module(module, __package__).main()
            os._exit(0)


def role_command(role: Role) -> list[str]:
    """The command that starts `role`, to be run in `role_environment()`."""
    if is_frozen():
        return [sys.executable, _FLAG + role]
    # The child takes our import path as it is, which is quicker than running `site` and finds
    # the same code however the program was installed.
    return [sys.executable, "-I", "-S", "-c", _BOOTSTRAP, _FLAG + role]


def role_environment() -> dict[str, str]:
    """What the program needs to start again, and none of the server's settings or secrets."""
    # Without its _PYI_ variables a one-file binary unpacks itself anew, under another pid.
    needed = ("_PYI_", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
    environment = {name: value for name, value in os.environ.items() if name.startswith(needed)}
    if not is_frozen():
        environment["IMPORT_PATH"] = os.pathsep.join(filter(os.path.isabs, sys.path))
    return environment


def foreign_environment() -> dict[str, str]:
    """The environment for another program, such as Chromium: paths, fonts and locale only."""
    kept = {"PATH", "HOME", "LANG", "LANGUAGE", "TZ", "LD_LIBRARY_PATH"}
    environment = {
        name: value
        for name, value in os.environ.items()
        if name in kept or name.startswith(("LC_", "FONTCONFIG_", "XDG_DATA_"))
    }
    if is_frozen():
        # The bootloader puts the bundle's libraries first, and saves what it found.
        environment.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.get("LD_LIBRARY_PATH_ORIG"):
            environment["LD_LIBRARY_PATH"] = original
    return environment


def is_frozen() -> bool:
    return bool(getattr(sys, "frozen", False))
