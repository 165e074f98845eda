"""Saves the three outputs of a month-end run in a folder, so that they always belong together.

All three are first written whole under temporary names. Then the old workbook and JSON are removed,
and the new files take their names, the JSON last. So old and new files never lie side by side, and
a folder that holds the JSON holds a whole result. The register is never absent, because it also
holds the earlier months.
"""

import codecs
import itertools
import os
import re
import secrets
import shutil
import signal
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ...supervisor.month.messages import OUTPUTS, REGISTER, RESULT, WORKBOOK
from ..store.folder import sync
from .common import Failure, plain

# The register comes first, since a payment list that it did not know of could be paid twice.
ORDER = (REGISTER, WORKBOOK, RESULT)
_NAMES = "|".join(map(re.escape, OUTPUTS))
OWN_NAME = re.compile(rf"{_NAMES}|register-[0-9]+\.csv|({_NAMES})\.[0-9a-f]{{8}}\.part")


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self._path = path
        # An output that is a link is written where it leads, or the next run would read the old.
        self._targets = {name: Path(os.path.realpath(path / name)) for name in ORDER}

    def check(self, inputs: Iterable[Path], register: Path | None) -> None:
        """Refuse now what could not be saved after the run. It leaves nothing behind."""
        with self._explained():
            for name, target in self._targets.items():
                if target.exists() and not target.is_file():
                    raise Failure(f"Cannot write {self._path / name}: it is not a file.")
                nearest = next(folder for folder in target.parents if folder.exists())
                tempfile.TemporaryFile(dir=nearest).close()
        for name, target in self._targets.items():
            for each in [*inputs, *([register] if register and name != REGISTER else [])]:
                with suppress(OSError):
                    if target.samefile(each):
                        raise Failure(f"Will not write over the input {each}.")

    def own_files(self) -> list[Path]:
        """What earlier runs have left here, which must not be taken for documents."""
        with suppress(OSError):
            return [path for path in self._path.iterdir() if OWN_NAME.fullmatch(path.name)]
        return []

    def save(self, outputs: Mapping[str, bytes], given_register: bytes | None) -> list[str]:
        """Gives sentences that say what was written."""
        with self._explained(), _undisturbed():
            self._path.mkdir(parents=True, exist_ok=True)
            with ExitStack() as undo:
                drafts = {name: self._draft(name, outputs[name], undo) for name in ORDER}
                kept = self._keep_register(outputs[REGISTER], given_register)
                for name in (RESULT, WORKBOOK):
                    self._targets[name].unlink(missing_ok=True)
                sync(self._path)
                drafts.pop(REGISTER).replace(self._targets[REGISTER])
                undo.pop_all()  # The other two are now the only record of what the register adds.
            sync(self._targets[REGISTER].parent)
            for name, draft in drafts.items():
                draft.replace(self._targets[name])
                sync(draft.parent)
        said = [f"Wrote {self._path / name}" for name in (WORKBOOK, RESULT, REGISTER)]
        if kept:
            said.append(f"The {REGISTER} that was there has rows that the new one lacks.")
            said.append(f"It is kept as {kept}. To go on from it, pass it as --register.")
        return list(map(plain, said))

    def _draft(self, name: str, data: bytes, undo: ExitStack) -> Path:
        target = self._targets[name]
        draft = target.with_name(f"{name}.{secrets.token_hex(4)}.part")
        with draft.open("xb") as file:
            undo.callback(draft.unlink, missing_ok=True)
            if target.exists():
                with suppress(OSError):  # Some file systems have no modes.
                    shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        return draft

    def _keep_register(self, new: bytes, given: bytes | None) -> Path | None:
        """Copy the register that is about to be replaced, if rows of it would be lost."""
        if not self._targets[REGISTER].exists():
            return None
        old = self._targets[REGISTER].read_bytes()
        if old == given or _rows(old) <= _rows(new):
            return None
        copies = (self._path / f"register-{number}.csv" for number in itertools.count(1))
        copy = next(each for each in copies if not os.path.lexists(each) or _holds(each, old))
        with ExitStack() as undo:
            shutil.move(self._draft(REGISTER, old, undo), copy)
        return copy

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Failure(f"Cannot write in {self._path}: {error.strerror}.") from None


def _rows(register: bytes) -> set[bytes]:
    return set(register.removeprefix(codecs.BOM_UTF8).splitlines()) - {b""}


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and not path.is_symlink() and path.read_bytes() == data


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Saving takes a moment, and the run is over, so it is finished in spite of a Ctrl-C."""
    with ExitStack() as restore:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            restore.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield
