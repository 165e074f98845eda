"""The warnings of one print, in a list that no page can make long."""

from collections.abc import Hashable

from .messages import MAX_WARNING_CHARS, MAX_WARNINGS, PrintWarning

_MAX_SCRIPT_ERRORS = 10
_MORE = PrintWarning("more_warnings", "", "There were more problems than are listed.")


class WarningList:
    def __init__(self) -> None:
        self.of_assets: dict[str, PrintWarning] = {}  # by address
        self.of_scripts: dict[Hashable, PrintWarning] = {}  # by exception
        self.of_page: dict[str, PrintWarning] = {}  # by message
        self._overflowed = False

    def add_asset(self, warning: PrintWarning) -> None:
        """The first problem with an address is the cause of any that follow."""
        if len(self.of_assets) < MAX_WARNINGS:
            self.of_assets.setdefault(warning.url, warning)

    def add_script_error(self, exception: Hashable, warning: PrintWarning) -> None:
        if warning in self.of_scripts.values():
            return
        if len(self.of_scripts) < _MAX_SCRIPT_ERRORS:
            self.of_scripts[exception] = warning
        else:
            self._overflowed = True

    def all(self) -> tuple[PrintWarning, ...]:
        """Causes come before their effects. It is the assets that give way if room is short."""
        others = [*self.of_scripts.values(), *self.of_page.values()]
        assets = list(self.of_assets.values())
        room = MAX_WARNINGS - 1 - len(others)
        more = [_MORE] if self._overflowed or len(assets) > room else []
        return (*assets[:room], *others, *more)


def one_line(text: str) -> str:
    """Text of the page's choosing, made short and safe to show."""
    printable = "".join(c if c.isprintable() else "\ufffd" for c in text[:MAX_WARNING_CHARS])
    return printable if len(text) <= MAX_WARNING_CHARS else f"{printable[:-1]}…"


def without_query(url: str) -> str:
    """A page's address for a message. Its query or fragment may be the key to it."""
    return one_line(url.partition("#")[0].partition("?")[0])
