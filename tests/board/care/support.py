import json
import multiprocessing
import os
import shutil
import signal
import sys

import sqlalchemy as sa
import trio

from tests.conftest import NO_BROWSER
from tests.releases import KEPT
from tests.servers import Server
from tympan.board.settings import Settings
from tympan.board.store import open_store
from tympan.board.store.ledger import files, rows, schema

SAMPLE = min(KEPT.iterdir())
EXPECTED = json.loads((SAMPLE / "expected.json").read_text())


def sample_server(folder, kept=SAMPLE):
    """Not started, on a copy of a kept folder."""
    server = Server(folder, chromium=NO_BROWSER)
    shutil.copytree(kept / "data", server.data)
    (server.data / "master.key").chmod(0o600)  # Git keeps no such mode.
    return server


def contents(data_dir, key_file=None, **engines):
    """Every stored file, as a start would read it."""

    async def read():
        async with open_store(Settings(data_dir=data_dir, key_file=key_file, **engines)) as store:
            stored = await store.ledger.read(
                lambda conn: rows.select(conn, files.File, schema.files, state="stored")
            )
            return {file.id: await store.vault.read(file) for file in stored}

    return trio.run(read)


def flags(settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def is_private(folder):
    return all(path.stat().st_mode & 0o077 == 0 for path in (folder, *folder.rglob("*")))


def killed_at(step, work):
    """Run `work` in a child that gets SIGKILL before its step of that number. False if it ends.

    A step is a sync, a rename, a deletion, a connection, an update or a commit.
    """

    def child():
        remaining, fsync = step, os.fsync

        def count(*_):
            nonlocal remaining
            if (remaining := remaining - 1) < 0:
                os.kill(os.getpid(), signal.SIGKILL)

        os.fsync = lambda descriptor: (count(), fsync(descriptor))
        steps = ("os.rename", "os.remove", "sqlite3.connect")
        sys.addaudithook(lambda event, _: event in steps and count())
        sa.event.listen(sa.Engine, "commit", count)
        sa.event.listen(
            sa.Engine, "after_execute", lambda _, statement, *rest: _changes(statement) and count()
        )
        work()

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(60)
    process.kill()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def _changes(statement):
    return getattr(statement, "is_dml", False)
