import errno
import itertools
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.board.care.support import (
    EXPECTED,
    contents,
    everything_in,
    is_private,
    killed_at,
    sample_server,
)
from tests.servers import tympan
from tests.stock import check_whole
from tympan.board.problems import CannotStart
from tympan.board.settings import Settings
from tympan.board.store import folder
from tympan.board.store.upkeep import blocking_ledger
from tympan.board.store.upkeep.backup import back_up
from tympan.board.store.upkeep.restore import restore
from tympan.board.store.upkeep.rotation import rotate

WRAPPED = "SELECT wrapped_key FROM files UNION SELECT wrapped_ledger_key FROM master_keys"


@pytest.fixture
def site(tmp_path):
    server = sample_server(tmp_path)
    server.stored = contents(server.data)
    server.old_key = (server.data / "master.key").read_bytes()
    server.old_wraps = [wrapped for (wrapped,) in server.sql(WRAPPED)]
    yield server
    server.close()


def check_old_key_is_useless(site, data):
    left = b"".join(everything_in(data).values())
    assert not [secret for secret in (site.old_key, *site.old_wraps) if secret in left]
    (old := data.with_name("old.key")).write_bytes(site.old_key)
    with pytest.raises(CannotStart, match="is not the one"):
        contents(data, old)


def test_all_opens_afterwards_and_a_running_server_is_left_alone(site):
    vault = everything_in(site.data / "vault")
    rotated = tympan("key", "rotate", "--data-dir", site.data)
    assert (rotated.returncode, "key number 2" in rotated.stderr) == (0, True)
    assert everything_in(site.data / "vault") == vault
    check_old_key_is_useless(site, site.data)

    site.start()
    with pytest.raises(CannotStart, match="Stop the server"):
        rotate(Settings(data_dir=site.data))
    check_whole(site, EXPECTED)


def test_old_wraps_leave_free_pages_the_log_and_snapshots(site):
    ledger = site.data / "ledger.sqlite3"
    shutil.copy(ledger, site.data / "ledger.sqlite3.format-0000")
    # While this is open, SQLite does not remove the log.
    with closing(sqlite3.connect(ledger, isolation_level=None)) as other:
        other.execute("PRAGMA secure_delete=OFF")
        other.execute("CREATE TABLE litter AS SELECT a.wrapped_key FROM files a, files, files")
        other.execute("PRAGMA wal_checkpoint")
        other.execute("DROP TABLE litter")
        rotate(Settings(data_dir=site.data))
        check_old_key_is_useless(site, site.data)
    assert contents(site.data) == site.stored


def test_a_reader_in_the_way_is_reported_and_a_second_run_finishes(site, monkeypatch):
    monkeypatch.setattr(blocking_ledger, "BUSY_SECONDS", 0.05)
    with closing(sqlite3.connect(site.data / "ledger.sqlite3", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute(WRAPPED).fetchall()
        with pytest.raises(CannotStart, match="Run the same command again"):
            rotate(Settings(data_dir=site.data))
    backup, copy = site.data.with_name("backup"), site.data.with_name("copy")
    back_up(Settings(data_dir=site.data), backup, None, "test")
    restore(backup, Settings(data_dir=copy))
    assert contents(copy) == site.stored
    assert rotate(Settings(data_dir=site.data)).resumed
    check_old_key_is_useless(site, site.data)


@pytest.mark.slow
@pytest.mark.parametrize("place", ["inside", "apart"])
def test_a_kill_at_any_step_loses_nothing(site, tmp_path, place):
    shutil.copy(site.data / "ledger.sqlite3", site.data / "ledger.sqlite3.format-0000")
    resumed = set()
    for step in itertools.count():
        data = shutil.copytree(site.data, tmp_path / str(step) / "data")
        key_file = (data / "master.key").rename(data.with_name("key")) if place == "apart" else None
        settings = Settings(data_dir=data, key_file=key_file)
        if not killed_at(step, lambda: rotate(settings)):  # noqa: B023
            break
        assert contents(data, key_file) == site.stored, step
        resumed.add(rotate(settings).resumed)
        assert contents(data, key_file) == site.stored, step
        check_old_key_is_useless(site, data)
        assert not [*data.parent.rglob("*.next"), *data.glob(".*")]
    assert resumed == {False, True}


@pytest.mark.slow
def test_a_server_works_on_an_unfinished_rotation_and_loses_nothing_to_its_end(site):
    def rotate_but_for_the_last_step():
        Path.replace = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        rotate(Settings(data_dir=site.data))

    assert killed_at(10_000, rotate_but_for_the_last_step)
    assert "A rotation is unfinished" in tympan("doctor", "--data-dir", site.data).stdout
    check_whole(site.start(), EXPECTED)
    assert site.stop() == 0
    assert "key rotation is unfinished" in site.log
    stored = contents(site.data)
    assert len(stored) > len(site.stored)
    assert rotate(Settings(data_dir=site.data)).resumed
    assert contents(site.data) == stored


def test_a_linked_key_stays_linked_and_one_kept_apart_is_retired(site, tmp_path):
    link = site.data / "master.key"
    real = link.rename(tmp_path / "secret")
    real.chmod(0o400)
    link.symlink_to(real)
    rotated = rotate(Settings(data_dir=site.data))
    assert (link.readlink(), real.stat().st_mode & 0o777) == (real, 0o400)
    assert rotated.retired.read_bytes() == site.old_key != real.read_bytes()
    assert contents(site.data) == site.stored


def test_a_key_that_cannot_be_replaced_is_refused_and_another_file_serves(
    site, tmp_path, monkeypatch
):
    def mounted(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    key_file = (site.data / "master.key").rename(tmp_path / "mounted")
    settings = Settings(data_dir=site.data, key_file=key_file)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", mounted)
        with pytest.raises(CannotStart, match=r"Nothing was changed.*--new-key-file"):
            rotate(settings)
    assert contents(site.data, key_file) == site.stored
    with pytest.raises(CannotStart, match="holds the present key"):
        rotate(settings, key_file)

    rotate(settings, new := tmp_path / "new")
    assert (key_file.read_bytes(), is_private(new)) == (site.old_key, True)
    assert contents(site.data, new) == site.stored
    check_old_key_is_useless(site, site.data)


def test_a_wrong_key_or_folder_changes_nothing(site, tmp_path):
    folder.write_durably(wrong := tmp_path / "wrong", "A" * 43 + "=")
    with pytest.raises(CannotStart, match="is not the one"):
        rotate(Settings(data_dir=site.data, key_file=wrong))
    with pytest.raises(CannotStart, match="holds no ledger"):
        rotate(Settings(data_dir=tmp_path / "typo"))
    assert not [*tmp_path.glob("wrong.*"), *tmp_path.glob("typo")]
    assert contents(site.data) == site.stored
