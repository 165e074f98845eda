"""Loads LibreOffice into this process, with no window, no main loop and no second thread.

All that LibreOffice writes goes under /proc/self/cwd. It remembers its folders from its start, and
by that name each fork of this process finds them in its own working folder.
"""

import ctypes
import os
import re
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from ctypes import byref, c_char_p, c_int, c_void_p
from pathlib import Path

from ..children import is_frozen
from . import uno
from .installation import MAIN_LIBRARIES
from .uno import Object, UnoError

HERE = "/proc/self/cwd"
_M_ARENA_MAX = -8
# The few functions that UNO has no equal of, by the names that the C++ compiler gives them.
_BOOTSTRAP = "_ZN4cppu40defaultBootstrap_InitialComponentContextEv"
_SET_SERVICE_FACTORY = (
    "_ZN10comphelper24setProcessServiceFactoryERKN3com3sun4star3uno9Reference"
    "INS2_4lang20XMultiServiceFactoryEEE"
)
_ENABLE_HEADLESS_MODE = "_ZN11Application18EnableHeadlessModeEb"
_INIT_VCL = "_Z7InitVCLv"
_RELEASE_MUTEX = "_ZN11Application17ReleaseSolarMutexEv"
_ACQUIRE_MUTEX = "_ZN11Application17AcquireSolarMutexEj"
_RESEED = "_ZN10comphelper3rng6reseedEv"
_DRAW = "_ZN10comphelper3rng24uniform_int_distributionEii"

# A version that does not know one of these does not have what it switches off.
_SETTINGS: dict[str, dict[str, object]] = {
    "Setup/L10N": {"ooLocale": "en-US"},
    "Office.Common/Security/Scripting": {
        "DisableMacrosExecution": True,
        "MacroSecurityLevel": 3,
        "BlockUntrustedRefererLinks": True,
    },
    "Office.Common/Misc": {"UseLocking": False, "UseOpenCL": False},
    "Office.Common/Save/Document": {"CreateBackup": False},
    "Office.Java/VirtualMachine": {"Enable": False},
}


class _Reference(ctypes.Structure):
    """C++ returns a reference through a hidden pointer, as C does a structure of this size."""

    _fields_ = (("pointer", c_void_p), ("unused", c_void_p * 3))


class Office:
    """There can be one in a process. Starting raises OSError, AttributeError or UnoError."""

    def __init__(self, program: Path, environment: Mapping[str, str]) -> None:
        os.environ.update({**environment, **_environment(program)})
        # Each further arena would reserve 64 MiB of the limited address space.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        if is_frozen():
            _load_system_runtime()
        main = next(path for name in MAIN_LIBRARIES if (path := program / name).is_file())
        self._library = ctypes.CDLL(str(main), ctypes.RTLD_GLOBAL)
        bootstrap = self._library[_BOOTSTRAP]
        bootstrap.restype = _Reference
        context = uno.from_cpp(bootstrap().pointer, "uno.XComponentContext")
        manager = context.call("uno.XComponentContext.getServiceManager")
        self._services: Object = manager.query("lang.XMultiServiceFactory")
        self._library[_SET_SERVICE_FACTORY](byref(uno.to_cpp(self._services)))
        self._configuration = context.call(
            "uno.XComponentContext.getValueByName",
            f"/singletons/{uno.PREFIX}configuration.theDefaultProvider",
        )
        self._configure()
        self._library[_ENABLE_HEADLESS_MODE](False)
        self._library[_INIT_VCL]()
        self.create("ucb.UniversalContentBroker")
        self.create("awt.Toolkit")  # Unless one is held, it is made again for each use.
        self.create("frame.GlobalEventBroadcaster")  # It starts the application's core.
        self._desktop = self.create("frame.Desktop")
        self._locks = 0

    def create(self, service: str) -> Object:
        return _create(self._services, service)

    def load(self, url: str, **arguments: object) -> Object | None:
        listed = uno.properties({"Hidden": True, **arguments})
        document: Object | None = self._desktop.call(
            "frame.XComponentLoader.loadComponentFromURL", url, "_blank", 0, listed
        )
        return document

    def settings(self, path: str) -> Object:
        node = {"Name": "nodepath", "Value": f"/org.openoffice.{path}"}
        argument = uno.Typed(f"{uno.PREFIX}beans.NamedValue", node)
        return _create(self._configuration, "configuration.ConfigurationUpdateAccess", argument)

    def preload(self, libraries: Iterable[Path]) -> None:
        for path in libraries:
            with suppress(OSError):  # Which libraries there are differs between builds.
                ctypes.CDLL(str(path))

    def font_folders(self) -> list[str]:
        library = self._library
        library.FcConfigGetFontDirs.restype, library.FcStrListNext.restype = c_void_p, c_char_p
        folders = c_void_p(library.FcConfigGetFontDirs(None))
        return [os.fsdecode(each) for each in iter(lambda: library.FcStrListNext(folders), None)]

    def has_font(self, family: str) -> bool:
        """Whether it is installed, or embedded in an open document. `family` is in lower case."""
        library = self._library
        for name in ("FcPatternCreate", "FcObjectSetCreate", "FcFontList"):
            getattr(library, name).restype = c_void_p
        pattern = c_void_p(library.FcPatternCreate())
        library.FcPatternAddString(pattern, b"family", family.encode())
        found = library.FcFontList(None, pattern, c_void_p(library.FcObjectSetCreate()))
        if found and c_int.from_address(found).value:  # A set of fonts begins with its size.
            return True
        # LibreOffice unpacks a document's fonts into files, which it names after them.
        embedded = Path("profile/user/temp/embeddedfonts").rglob("*.?tf")
        return any(re.fullmatch(rf"{re.escape(family)}\w*", it.stem.lower()) for it in embedded)

    def before_fork(self) -> None:
        """LibreOffice's main lock knows its owner by a thread's id, which a fork changes."""
        self._locks = self._library[_RELEASE_MUTEX]()

    def after_fork(self) -> None:
        self._library[_ACQUIRE_MUTEX](self._locks)
        # Or else RAND() would give every file the same numbers. Old versions cannot seed anew.
        if reseed := getattr(self._library, _RESEED, None):
            reseed()
        elif draw := getattr(self._library, _DRAW, None):
            for _ in range(secrets.randbelow(4096)):
                draw(0, 1)

    def _configure(self) -> None:
        self._configuration.call("lang.XLocalizable.setLocale", {"Language": "en", "Country": "US"})
        for path, values in _SETTINGS.items():
            node = self.settings(path)
            for name, value in values.items():
                with suppress(UnoError):
                    node[name] = value
            node.call("util.XChangesBatch.commitChanges")


def _create(factory: Object, service: str, *arguments: object) -> Object:
    method = "lang.XMultiServiceFactory.createInstanceWithArguments"
    made: Object | None = factory.call(method, uno.PREFIX + service, arguments)
    if made is None:
        raise UnoError(f"there is no {service}")
    return made


def _environment(program: Path) -> dict[str, str]:
    registry = (program.parent / "share/registry").as_uri()
    return {
        "URE_BOOTSTRAP": (program / "fundamentalrc").as_uri(),
        # Without a user's layer, no thread is started to save it.
        "CONFIGURATION_LAYERS": f"xcsxcu:{registry} res:{registry}",
        "UserInstallation": f"file://{HERE}/profile",
        "TMPDIR": HERE,
        "SAL_USE_VCLPLUGIN": "svp",
        "SAL_DISABLE_OPENCL": "1",
        "SAL_DISABLE_CUPS": "1",
        "SAL_DISABLE_PRINTERLIST": "1",
        "MAX_CONCURRENCY": "1",  # A slot is one core.
    }


def _load_system_runtime() -> None:
    """A one-file binary brings a C++ runtime, which may be too old for this LibreOffice."""
    with open("/proc/self/maps") as maps:
        libc = next(Path(line.split()[-1]) for line in maps if "/libc.so" in line)
    for name in ("libgcc_s.so.1", "libstdc++.so.6"):
        with suppress(OSError):
            ctypes.CDLL(str(libc.with_name(name)))
