"""Backups, rotation and the doctor, where nodes share a database and a store."""

import shutil
import time
from contextlib import closing

import pytest
import trio

from tests.board.care.support import contents, everything_in, flags, sample_server
from tests.engines.postgres import PASSWORD, sql
from tests.nodes.cluster import Cluster, frozen, hang
from tests.servers import Client, tympan
from tympan.board.doctor.storage import examine_storage
from tympan.board.problems import CannotStart, Unreachable
from tympan.board.settings import Settings
from tympan.board.store import open_store
from tympan.board.store.ledger import files
from tympan.board.store.upkeep import backup, rotation
from tympan.board.store.upkeep.move import move
from tympan.board.store.vault.shared_folder import SharedFolder

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(tmp_path, engines):
    with closing(Cluster(tmp_path, **engines)) as nodes:
        yield nodes


@pytest.fixture
def moved(tmp_path, engines):
    """The settings of a full folder that has been moved."""
    given = {"data_dir": sample_server(tmp_path / "site").data, **engines}
    move(Settings(**given))
    return given


def test_a_backup_of_working_nodes_is_restored_to_new_engines(
    cluster, engines, postgres, tmp_path, monkeypatch
):
    a, b = cluster.start("ab")
    ada, copy_files, made = b.user(), backup._copy_files, []
    running = hang(ada)
    with ada.socket() as socket:
        cursor = socket.call("board.subscribe")["cursor"]

    def meddle(*arguments):
        if not made:  # Too late for the first copying, and in time for the snapshot.
            made.append(ada.compare().headers["Tympan-Job"])
            made.append(ada.get(f"/api/jobs/{made[0]}/outputs/result.json").json())
        else:
            ada.delete(f"/api/jobs/{made[0]}").raise_for_status()
        return copy_files(*arguments)

    monkeypatch.setattr(backup, "_copy_files", meddle)
    key = {"key_file": tmp_path / "master.key"}
    settings = Settings(data_dir=tmp_path / "none", **key, **engines)
    assert backup.back_up(settings, tmp_path / "backup", None, "test").lost == 0
    assert not settings.data_dir.exists()

    anew = {"database_url": postgres.new_database(), "storage_url": (tmp_path / "anew").as_uri()}
    c = cluster.node("c", **anew)
    restore = ["restore", tmp_path / "backup", "--data-dir", c.data, "--node", "c", *flags(key)]
    refused = tympan(*restore, *flags(engines))
    assert (refused.returncode, "Finish with tympan move" in refused.stderr) == (2, True)
    shutil.rmtree(c.data)
    restored = tympan(*restore, *flags(anew))
    assert (restored.returncode, PASSWORD in restored.stderr) == (0, False), restored.stderr
    with Client(c.start(), ada.token) as again, again.socket() as socket:
        assert again.get(f"/api/jobs/{made[0]}/outputs/result.json").json() == made[1]
        job = again.job(running)
        assert (job["error"]["code"], job["proof"]) == ("interrupted", "restored")
        refusal = socket.reply_to("board.subscribe", since=cursor)["error"]["data"]
        assert refusal["code"] == "cursor_expired"
        again.export().raise_for_status()
    assert c.sql("SELECT name FROM nodes") == [("c",)]
    assert a.user().job(running)["state"] == "running"


def test_a_backup_with_other_settings_than_the_nodes_is_refused(moved, postgres, tmp_path):
    (tmp_path / "empty").mkdir()
    for complaint, change in [
        ("was moved", {"database_url": None}),
        ("holds no ledger", {"database_url": postgres.new_database()}),
        ("is not the one", {"storage_url": None}),
        ("is not the one", {"storage_url": (tmp_path / "empty").as_uri()}),
        ("files are elsewhere", {"storage_url": None, "data_dir": tmp_path / "empty"}),
        ("No server has used", {"database_url": None, "data_dir": sample_server(tmp_path).data}),
    ]:
        with pytest.raises(CannotStart, match=complaint):
            backup.back_up(Settings(**moved | change), tmp_path / "backup", False, "test")
    assert not (tmp_path / "backup").exists()


def test_rotation_refuses_a_serving_node_and_ousts_a_frozen_one(cluster, engines, tmp_path):
    (node,) = cluster.start("a")
    ada, key_file = node.user(), tmp_path / "master.key"
    job_id, old = ada.compare().headers["Tympan-Job"], key_file.read_bytes()
    given = {"data_dir": tmp_path / "none", "key_file": key_file, **engines}
    with pytest.raises(CannotStart, match="These nodes are serving: a"):
        rotation.rotate(Settings(**given))
    assert key_file.read_bytes() == old

    with frozen(node):
        rotated = tympan("key", "rotate", *flags(given), env={"TYMPAN_NODE_SILENCE_SECONDS": "3"})
    assert (rotated.returncode, "every node" in rotated.stderr) == (0, True), rotated.stderr
    assert (node.process.wait(30), "master key was replaced" in node.log) == (2, True)
    node.stop()
    with pytest.raises(CannotStart, match="holds another key"):
        contents(**given | {"key_file": tmp_path / "master.key.retired-1"})
    node.start()
    ada.get(f"/api/jobs/{job_id}/outputs/result.json").raise_for_status()
    ada.compare().raise_for_status()


def test_the_database_takes_no_file_under_a_replaced_key(moved, tmp_path):
    stored, url = contents(**moved), moved["database_url"]
    sql(url, "CREATE TABLE snapshot_0000_files AS TABLE files")
    unaware = Settings(
        **moved | {"data_dir": tmp_path / "other", "key_file": moved["data_dir"] / "master.key"}
    )

    async def write_across_a_rotation():
        async with open_store(unaware) as store:
            rotated = await trio.to_thread.run_sync(rotation.rotate, Settings(**moved))
            assert rotated.snapshots == ["the table snapshot_0000_files"]
            with pytest.raises(Unreachable):
                await store.ledger.write(files.reserve, [store.vault.mint("ada", "job", "late")])

    trio.run(write_across_a_rotation)
    assert sql(url, "SELECT DISTINCT key_version FROM files") == [(2,)]
    assert contents(**moved) == stored


@pytest.mark.parametrize("step", ["_rewrap", "_erase_old_keys", "_retire"])
def test_a_rotation_that_is_cut_short_loses_nothing(moved, monkeypatch, step):
    stored = contents(**moved)
    with monkeypatch.context() as patch:
        patch.setattr(rotation, step, lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            rotation.rotate(Settings(**moved))
    assert contents(**moved) == stored
    assert rotation.rotate(Settings(**moved)).version == 2
    assert contents(**moved) == stored


def faults(**settings):
    found = examine_storage(Settings(min_free_mb=1, **settings))
    return {
        each.check: f"{each.verdict} {each.detail}"
        for each in found
        if each.verdict != "ok" and "Not checked" not in each.detail
    }


def test_before_the_first_start_the_doctor_makes_nothing(engines, tmp_path):
    assert faults(data_dir=tmp_path / "data", **engines) == {}
    assert faults(data_dir=tmp_path / "data", database_url=engines["database_url"]) == {}
    assert list(tmp_path.iterdir()) == []
    assert sql(engines["database_url"], "SELECT 1 FROM pg_tables WHERE schemaname = 'public'") == []


def test_the_doctor_finds_what_is_wrong_with_the_engines(moved, postgres, tmp_path, monkeypatch):
    def finds(check, words, **change):
        found = faults(**moved | change)
        assert words in found.get(check, ""), found

    url, store = moved["database_url"], tmp_path / "store"
    before = everything_in(store)
    assert faults(**moved) == {}
    assert everything_in(store) == before
    finds("data_folder", "was moved", database_url=None)
    finds("database", "password authentication failed", database_url=url.replace(PASSWORD, "x"))
    finds("store", "belongs to another ledger", database_url=postgres.new_database())
    finds("store", "is not the one", storage_url=(tmp_path / "unmounted").as_uri())
    (tmp_path / "key").write_text("A" * 43 + "=")
    finds("key", "is not the one", key_file=tmp_path / "key")
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda now=time.time: now() + 90)
        finds("clock", "90 s ahead")
    with monkeypatch.context() as patch:
        patch.setattr(SharedFolder, "create", lambda _, name: (store / name).open("wb"))
        finds("store", "overwrote")
    for row in (
        "'a', 'r', 'silent', 1, 9e9",
        "'b', 'r', 'serving', 1, 0",
        "'c', 'r', 'stopped', 1, 0",
    ):
        sql(url, f"INSERT INTO nodes VALUES ({row}, '1', '{{}}')")
    finds("nodes", "Silent: a, b.")
    min(store.iterdir()).unlink()
    finds("vault", "FAIL 1 of")
    sql(url, "UPDATE alembic_version SET version_num = 'z'")
    finds("database", "newer")
