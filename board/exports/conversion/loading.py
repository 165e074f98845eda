"""Loads ahead all that a conversion would otherwise read from disk when it first needs it.

A confined child can open no file. So this runs once in the fork server, whose children inherit it.
"""

import encodings
import importlib
import io
import pkgutil
from contextlib import suppress
from pathlib import Path

from babel import core, localedata

from . import highlighting

# The libraries import these only when a document needs them, or a template fails.
_LATE_IMPORTS = (
    *("jinja2.constants", "jinja2.debug", "pprint"),
    *("pygments.lexers._cocoa_builtins", "pygments.lexers._php_builtins"),
)
_BUILT_IN_LOCALES = ("root", "en", "nb", "no")


def load_libraries(*, all_locales: bool) -> None:
    """Only an operator's template can ask for a locale that the built-in ones do not use."""
    charsets = (f"encodings.{module.name}" for module in pkgutil.iter_modules(encodings.__path__))
    for name in (*_LATE_IMPORTS, *charsets):
        with suppress(ImportError):  # Some charsets exist only on Windows.
            importlib.import_module(name)
    highlighting.load_lexers()
    names = ("root", *localedata.locale_identifiers())
    _load_locales([name for name in names if all_locales or name.startswith(_BUILT_IN_LOCALES)])


def _load_locales(names: list[str]) -> None:
    core.get_global("territory_aliases")
    paths = map(localedata.resolve_locale_filename, names)
    contents = {path: Path(path).read_bytes() for path in paths}
    # Unpacking a thousand would take seconds, so Babel is given an `open` that reads from memory.
    vars(localedata)["open"] = lambda path, _: io.BytesIO(contents[path])
