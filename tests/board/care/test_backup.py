import io
import itertools
import shutil
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import standin
from tests.board.care.support import (
    SAMPLE,
    contents,
    everything_in,
    is_private,
    killed_at,
    sample_server,
)
from tests.servers import ASYNC, Client, Server, tympan, until
from tympan.board.problems import CannotStart
from tympan.board.settings import Settings
from tympan.board.store import open_ledger
from tympan.board.store.ledger import deletion_pauses
from tympan.board.store.upkeep import backup, locate
from tympan.board.store.upkeep.restore import restore
from tympan.board.store.upkeep.rotation import rotate

BACKUP = SAMPLE / "backup.tar"


@pytest.fixture
def data(tmp_path):
    return sample_server(tmp_path).data


def back_up(data, target, with_key=None, **settings):
    return backup.back_up(Settings(data_dir=data, **settings), target, with_key, "test")


def test_a_ledger_that_is_newer_than_the_program_is_refused(tmp_path):
    server = sample_server(tmp_path)
    server.sql("UPDATE alembic_version SET version_num = '9999'")
    settings = Settings(data_dir=server.data)
    for use in (open_ledger, rotate, lambda _: back_up(server.data, tmp_path / "backup")):
        with pytest.raises(CannotStart, match="newer than this program"):
            use(settings)


def check_all_opens(client):
    """Returns how many files that was."""
    paths = [f"/api/documents/{d['id']}" for d in client.get("/api/documents").json()["documents"]]
    for job in client.jobs(limit=200):
        paths += [f"/api/jobs/{job['id']}/outputs/{name}" for name in job["outputs"]]
    return len([client.get(path).raise_for_status() for path in paths])


def churn(server, stop):
    """Functions that each keep making, replacing and deleting one kind of file."""
    ada, bob, eve = (server.user(name) for name in ("ada", "bob", "eve"))
    document = eve.post("/api/documents", json={"name": "d", "html": "0"}).json()["id"]

    def jobs(client, submit):
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            job = submit().raise_for_status().headers["Tympan-Job"]
            if number % 2:
                client.delete(f"/api/jobs/{job}")

    def documents():
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            eve.put(f"/api/documents/{document}", json={"html": str(number)}).raise_for_status()

    return [lambda: jobs(ada, ada.export), lambda: jobs(bob, bob.compare), documents]


@pytest.mark.slow
def test_a_backup_under_load_is_restored_and_every_result_opens(serve, tmp_path):
    server, stop = serve(export_retention_hours=0.0003), threading.Event()
    with ThreadPoolExecutor() as pool:
        load = [pool.submit(work) for work in churn(server, stop)]
        try:
            until(lambda: len(server.user("bob").jobs(state="succeeded")) > 1)
            taken = [
                tympan("backup", tmp_path / f"{number}.tar", "--data-dir", server.data)
                for number in range(3)
            ]
        finally:
            stop.set()
    assert [work.result() for work in load] == [None] * 3
    for number, result in enumerate(taken):
        assert result.returncode == 0, result.stderr
        assert f"Data folder: {server.data}" in result.stderr
        assert "HOLDS the master key" in result.stderr
        copy = Server(tmp_path / f"copy{number}", chromium=server.settings["chromium"])
        restored = tympan("restore", result.stdout.strip(), "--data-dir", copy.data)
        assert (restored.returncode, f"Data folder: {copy.data}" in restored.stderr) == (0, True)
        assert is_private(copy.data)
        assert is_private(tmp_path / f"{number}.tar")
        try:
            copy.start()
            opened = {}
            for name in ("ada", "bob", "eve"):
                with Client(copy, server.user(name).token) as client:
                    opened[name] = check_all_opens(client)
            assert (opened["bob"] >= 4, opened["eve"]) == (True, 1)
        finally:
            copy.close()


def test_what_changes_after_the_snapshot_and_what_was_running(serve, tmp_path, monkeypatch):
    server = serve()
    ada, copy_files = server.user(), backup._copy_files
    running = ada.export(standin.marker("hang"), ASYNC).json()["id"]
    with ada.socket() as socket:
        cursor = socket.call("board.subscribe")["cursor"]
    made = {}

    def meddle(*arguments):
        if not made:  # Too late for the first copying, and in time for the snapshot.
            made["job"] = ada.compare().headers["Tympan-Job"]
            made["document"] = ada.post("/api/documents", json={"name": "d", "html": "old"}).json()
        else:
            ada.delete(f"/api/jobs/{made['job']}").raise_for_status()
            ada.put(f"/api/documents/{made['document']['id']}", json={"html": "new"})
        return copy_files(*arguments)

    monkeypatch.setattr(backup, "_copy_files", meddle)
    assert back_up(server.data, tmp_path / "backup").lost == 0
    until(lambda: len(server.vault_files()) == 1)

    copy = Server(tmp_path / "copy", chromium=server.settings["chromium"])
    restore(tmp_path / "backup", Settings(data_dir=copy.data))
    processes = set(server.descendants())
    try:
        with Client(copy.start(), ada.token) as restored, restored.socket() as socket:
            assert check_all_opens(restored) == 5
            assert restored.get(f"/api/documents/{made['document']['id']}").json()["html"] == "old"
            job = restored.job(running)
            assert (job["error"]["code"], job["proof"]) == ("interrupted", "restored")
            assert [restored.gate(name)["state"] for name in ("export", "compare")] == ["open"] * 2
            refusal = socket.reply_to("board.subscribe", since=cursor)["error"]["data"]
            assert refusal["code"] == "cursor_expired"
    finally:
        copy.close()
    assert (ada.job(running)["state"], set(server.descendants())) == ("running", processes)


def test_a_hold_lapses_by_itself(data, monkeypatch):
    ledger = locate.ledger_in(data)
    ledger.change(deletion_pauses.begin, "killed")
    assert ledger.ask(deletion_pauses.in_force)
    later = deletion_pauses.time.time() + deletion_pauses.PAUSE_SECONDS + 1
    monkeypatch.setattr(deletion_pauses.time, "time", lambda: later)
    assert not ledger.ask(deletion_pauses.in_force)


@pytest.mark.slow
def test_a_key_that_is_kept_apart_stays_apart_unless_asked(data, tmp_path):
    stored = contents(data)
    key_file = (data / "master.key").rename(tmp_path / "key")
    taken = tympan("backup", f"{tmp_path}/backups/", "--data-dir", data, "--key-file", key_file)
    assert "does NOT hold the master key" in taken.stderr
    assert key_file.read_bytes() not in next((tmp_path / "backups").iterdir()).read_bytes()
    restored = tympan("restore", tmp_path / "backups", "--data-dir", tmp_path / "a")
    assert f"install -m 600 YOUR_KEY_FILE {tmp_path}/a/master.key" in restored.stderr
    with pytest.raises(CannotStart, match="restore the file"):
        contents(tmp_path / "a")
    assert contents(tmp_path / "a", key_file) == stored

    assert back_up(data, tmp_path / "with", True, key_file=key_file).holds_key
    restore(tmp_path / "with", Settings(data_dir=tmp_path / "b", key_file=tmp_path / "moved"))
    assert not (tmp_path / "b" / "master.key").exists()
    assert contents(tmp_path / "b", tmp_path / "moved") == stored


def test_the_key_can_be_left_out_and_another_is_never_overwritten(data, tmp_path):
    back_up(data, tmp_path / "without", False)
    assert (data / "master.key").read_bytes() not in (tmp_path / "without").read_bytes()
    (other := tmp_path / "other").write_text("A" * 43 + "=")
    with pytest.raises(CannotStart, match="is not the one"):
        restore(BACKUP, Settings(data_dir=tmp_path / "copy", key_file=other))
    assert (other.read_text(), (tmp_path / "copy").exists()) == ("A" * 43 + "=", False)


def with_member(name):
    def change(whole):
        with tarfile.open(fileobj=(head := io.BytesIO()), mode="w") as tar:
            tar.addfile(tarfile.TarInfo(name))
        return head.getvalue()[:512] + whole

    return change


DAMAGE = {
    "empty": lambda whole: b"",
    "another kind of file": lambda whole: b"%PDF-1.4" * 500,
    "half": lambda whole: whole[: len(whole) // 2],
    "cut between members": lambda whole: whole[: whole.index(b"backup.json")],
    "cut in the manifest": lambda whole: whole[: whole.index(b"backup.json") + 600],
    "one bit": lambda whole: whole[:600] + bytes([whole[600] ^ 1]) + whole[601:],
    "a path that leaves": with_member("../escaped"),
    "an unlisted file": with_member("vault/00"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_backup_is_refused_and_leaves_nothing(tmp_path, damage):
    (damaged := tmp_path / "damaged").write_bytes(DAMAGE[damage](BACKUP.read_bytes()))
    with pytest.raises(CannotStart, match="is not a whole backup"):
        restore(damaged, Settings(data_dir=tmp_path / "copy"))
    assert list(tmp_path.iterdir()) == [damaged]


def test_nothing_is_replaced(data, tmp_path):
    before = everything_in(tmp_path)
    with pytest.raises(CannotStart, match="is not empty"):
        restore(BACKUP, Settings(data_dir=data))
    for target, complaint in [(tmp_path / "tmp", "exists already"), (data / "b", "outside")]:
        with pytest.raises(CannotStart, match=complaint):
            back_up(data, target)
    with pytest.raises(CannotStart, match="holds no ledger"):
        back_up(tmp_path / "typo", tmp_path / "backup")
    assert everything_in(tmp_path) == before


def test_damage_in_the_vault_is_counted_and_the_rest_is_saved(data, tmp_path):
    gone, spoilt, *rest = (data / "vault").iterdir()
    gone.unlink()
    spoilt.write_bytes(b"spoilt")
    assert back_up(data, tmp_path / "backup").lost == 1
    restored = restore(tmp_path / "backup", Settings(data_dir=tmp_path / "copy"))
    assert (restored.files, restored.unreadable) == (len(rest) + 2, 2)


@pytest.mark.slow
def test_a_killed_backup_is_whole_or_absent(data, tmp_path):
    stored, outcomes = contents(data), set()
    for step in itertools.count():
        target = tmp_path / str(step) / "backup"
        if not killed_at(step, lambda: back_up(data, target)):  # noqa: B023
            break
        outcomes.add(target.exists())
        if target.exists():
            restore(target, Settings(data_dir=target.with_name("copy")))
            assert contents(target.with_name("copy")) == stored
    assert outcomes == {False, True}


@pytest.mark.slow
def test_a_killed_restore_does_not_start_and_can_be_run_again(data, tmp_path):
    stored, settings, refused = contents(data), Settings(data_dir=tmp_path / "copy"), 0
    back_up(data, archive := tmp_path / "backup")  # In today's format, so no step must migrate.
    for step in itertools.count():
        if not killed_at(step, lambda: restore(archive, settings)):
            break
        try:
            assert contents(settings.data_dir) == stored, step
        except CannotStart:
            refused += 1
            restore(archive, settings)
            assert contents(settings.data_dir) == stored, step
        shutil.rmtree(settings.data_dir)
    assert refused > len(stored)
