"""LibreOffice as the fork server holds it: started and warmed up, but never given a file."""

import os
import select
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .. import system
from ..tasks.messages import MEMORY_FOLDER
from .confinement import readable_paths
from .library import Office
from .uno import UnoError

# Filters that LibreOffice would load at their first use, which each child would then pay for.
_FILTERS = ("oox", "writerfilter", "sw_writerfilter", "msword", "scfilt", "pdffilter")
_LOW_DESCRIPTORS = 32
_THREAD_SECONDS = 5.0


class Standby:
    def __init__(self, program: Path, environment: Mapping[str, str]) -> None:
        with ExitStack() as stack:
            stack.enter_context(_in_memory_folder())
            # LibreOffice's descriptors must not get the numbers that a child needs for its own.
            for _ in range(_LOW_DESCRIPTORS):
                stack.enter_context(open(os.devnull, "rb"))
            self.office = Office(program, environment)
            self._open_empty_documents()
            self.office.preload(program / f"lib{name}lo.so" for name in _FILTERS)
            self._folders = [folder for folder, _, _ in os.walk(".")][1:]
        self.readable = readable_paths(program, self.office.font_folders())
        self._open_files = _open_files()
        self.office.before_fork()
        _wait_for_one_thread()

    def reopen_files(self) -> None:
        """In a child: give LibreOffice back the files that the warden has closed."""
        for number, path in self._open_files.items():
            opened = os.open(path, os.O_RDONLY)
            os.dup2(opened, number)
            os.close(opened)

    def resume(self) -> Office:
        """In a child that is confined: make the folders that LibreOffice believes it has."""
        for folder in self._folders:
            os.mkdir(folder)
        self.office.after_fork()
        return self.office

    def _open_empty_documents(self) -> None:
        for program in ("swriter", "scalc", "simpress"):
            with suppress(UnoError):  # It is not installed.
                if document := self.office.load(f"private:factory/{program}"):
                    if text := document.query("text.XTextDocument"):
                        text.call("text.XTextDocument.getText").call(
                            "text.XTextRange.setString", "Laying out a word loads the fonts."
                        )
                    document.call("util.XCloseable.close", True)


def _wait_for_one_thread() -> None:
    """A fork would inherit the locks of any other thread, and nobody to release them."""
    give_up = time.monotonic() + _THREAD_SECONDS
    while len(os.listdir("/proc/self/task")) > 1:
        if time.monotonic() > give_up:
            raise OSError("it keeps a thread running, so it cannot be forked")
        time.sleep(0.005)


def _open_files() -> dict[int, str]:
    links = (link for link in Path("/proc/self/fd").iterdir() if int(link.name) > _LOW_DESCRIPTORS)
    return {int(link.name): str(link.resolve()) for link in links if link.is_file()}


@contextmanager
def _in_memory_folder() -> Iterator[None]:
    """Work in a new folder. A second process removes it, even if this one is killed.

    That process also ends this one if the server dies meanwhile, as nothing else is listening yet.
    """
    folder = tempfile.mkdtemp(prefix="tympan-start-", dir=MEMORY_FOLDER)
    starter, (finished, unfinished) = os.getpid(), os.pipe()
    if (remover := os.fork()) == 0:
        try:
            os.close(unfinished)
            if finished not in select.select([0, finished], [], [])[0]:
                system.kill(starter)
                os.read(finished, 1)
            shutil.rmtree(folder)
        finally:
            os._exit(0)
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir("/")
        os.close(finished)
        os.close(unfinished)
        os.waitpid(remover, 0)
