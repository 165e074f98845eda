import math
import os
import shlex
import shutil
import signal
from contextlib import closing

import httpx
import pytest

from tests.board.care.support import (
    EXPECTED,
    contents,
    everything_in,
    flags,
    killed_at,
    sample_server,
)
from tests.conftest import NO_BROWSER
from tests.engines.postgres import PASSWORD, sql
from tests.servers import Client, Server, tympan
from tests.stepping import Stepper
from tests.stock import check_whole
from tympan.board.problems import CannotStart
from tympan.board.settings import Settings
from tympan.board.store import open_ledger
from tympan.board.store.ledger import schema
from tympan.board.store.upkeep import locate
from tympan.board.store.upkeep.backup import back_up
from tympan.board.store.upkeep.move import move
from tympan.board.store.upkeep.rotation import rotate
from tympan.board.store.vault.shared_folder import SharedFolder

slow = pytest.mark.slow


@pytest.fixture
def site(tmp_path):
    server = sample_server(tmp_path / "site")
    server.stored = contents(server.data)
    yield server
    server.close()


def rows_in(ledger):
    def read(conn):
        tables = (table for table in schema.metadata.sorted_tables if table is not schema.facts)
        queries = {table.name: table.select().order_by(*table.primary_key) for table in tables}
        return {name: conn.execute(query).all() for name, query in queries.items()}

    with closing(ledger):
        return ledger.ask(read)


def rows_at(url):
    return rows_in(locate.database(Settings(database_url=url).database_url))


@slow
def test_everything_goes_on_in_postgresql_and_a_bucket(site, postgres, s3, tmp_path):
    engines = {"database_url": postgres.new_database(), "storage_url": s3.new_url()}
    with Client(site.start(), EXPECTED["token"]) as ada, ada.socket() as socket:
        ada.ended(EXPECTED["queued"])
        session = ada.post("/api/session", json={"token": ada.token}).raise_for_status()
        cursor = socket.call("board.subscribe")["cursor"]
        gone = ada.compare().headers["Tympan-Job"]
        ada.delete(f"/api/jobs/{gone}").raise_for_status()
    with pytest.raises(CannotStart, match="Stop it first"):
        move(Settings(data_dir=site.data, database_url=engines["database_url"]))
    site.stop()
    before, vault = rows_in(locate.ledger_in(site.data)), everything_in(site.data / "vault")
    ((last_job,),) = site.sql("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'")

    moved = tympan("move", "--data-dir", site.data, *flags(engines), env=s3.environment)
    assert moved.returncode == 0, moved.stderr
    assert PASSWORD not in moved.stdout + moved.stderr + (site.data / "moved").read_text()
    assert shlex.split(moved.stdout)[-2:] == ["--storage-url", engines["storage_url"]]
    assert rows_at(engines["database_url"]) == before == rows_in(locate.ledger_in(site.data))
    assert everything_in(site.data / "vault") == vault

    shutil.rmtree(site.data / "vault")
    (site.data / "ledger.sqlite3").unlink()
    site.env = s3.environment
    with Client(site.start(**engines), EXPECTED["token"]) as ada, ada.socket() as socket:
        socket.call("board.subscribe", since=cursor)
        assert socket.next("job.removed")["id"] == gone
        fresh = ada.compare().raise_for_status().headers["Tympan-Job"]
        assert socket.next("job")["job"]["id"] == fresh
    assert site.sql("SELECT seq FROM jobs WHERE id = ?", fresh) == [(last_job + 1,)]
    httpx.get(f"{site.url}/api/jobs", cookies=session.cookies, trust_env=False).raise_for_status()
    check_whole(site, EXPECTED)

    taken = tympan(
        "backup", tmp_path / "b.tar", "--data-dir", site.data, *flags(engines), env=s3.environment
    )
    assert taken.returncode == 0, taken.stderr
    tympan("restore", tmp_path / "b.tar", "--data-dir", tmp_path / "back", check=True)
    assert contents(tmp_path / "back").items() >= site.stored.items()


@slow
def test_what_a_crash_left_open_is_settled_after_the_move(tmp_path, engines):
    stepper = Stepper(tmp_path)
    with closing(Server(tmp_path, chromium=NO_BROWSER)) as server:
        ada = server.start(stepper.command).user()
        stepper.arm("manifest.json published", "die")
        with pytest.raises(httpx.TransportError):
            ada.compare()
        server.kill()
        move(Settings(data_dir=server.data, **engines))
        shutil.rmtree(server.data / "vault")
        server.start(**engines)
        (job,) = ada.jobs()
        assert (job["state"], job["attempt"]) == ("succeeded", 1)


@slow
def test_a_queued_comparison_runs_after_the_move(site, engines):
    move(Settings(data_dir=site.data, **engines))
    with Client(site.start(**engines), EXPECTED["token"]) as ada:
        assert ada.ended(EXPECTED["queued"])["state"] == "succeeded"


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


@slow
@pytest.mark.parametrize(
    ("step", "other_node"),
    [
        ("tympan.board.store.ledger.facts.put_if_missing", None),
        ("tympan.board.store.vault.blobs.FolderBlobs.make_durable", None),
        ("tympan.board.store.upkeep.move.copy_blob", "refused"),
        ("tympan.board.store.store_mark.check_whose", "refused"),
        ("tympan.board.store.upkeep.tables._go_on_from", "refused"),
        ("tympan.board.store.upkeep.move._Move._release_folder", "served"),
    ],
)
def test_a_kill_loses_nothing_and_starts_nothing_half_moved(
    site, engines, tmp_path, monkeypatch, step, other_node
):
    before, settings = rows_in(locate.ledger_in(site.data)), Settings(data_dir=site.data, **engines)
    assert killed_at(math.inf, lambda: (monkeypatch.setattr(step, die), move(settings)))
    other = {"data_dir": tmp_path / "other", "key_file": site.data / "master.key", **engines}
    if other_node:
        with pytest.raises(CannotStart, match=r"A move of .* has not finished"):
            contents(site.data)
    if other_node == "refused":
        with pytest.raises(CannotStart, match=r"A move into .* has not finished"):
            contents(**other)
    if other_node == "served":
        assert contents(**other) == site.stored
    move(settings)
    assert contents(site.data, **engines) == site.stored
    assert rows_at(engines["database_url"]) == before


@slow
@pytest.mark.parametrize("first", ["database_url", "storage_url"])
def test_either_may_move_first(site, engines, first):
    move(Settings(data_dir=site.data, **{first: engines[first]}))
    assert contents(site.data, **{first: engines[first]}) == site.stored
    with pytest.raises(CannotStart):
        contents(site.data)
    moved = move(Settings(data_dir=site.data, **engines))
    assert (moved.ledger, moved.files is None) == (first == "storage_url",) * 2
    assert contents(site.data, **engines) == site.stored
    for name, value in engines.items():
        with pytest.raises(CannotStart):
            contents(site.data, **{name: value})


@slow
def test_nothing_uses_the_ledger_that_was_left_until_the_note_is_deleted(site, engines, tmp_path):
    move(Settings(data_dir=site.data, **engines))
    plain = Settings(data_dir=site.data)
    for use in (open_ledger, rotate, lambda s: back_up(s, tmp_path / "backup", None, "test")):
        with pytest.raises(CannotStart, match="was moved to the database postgresql://tympan@"):
            use(plain)
    (site.data / "moved").unlink()
    assert contents(site.data) == site.stored
    with pytest.raises(CannotStart, match="already holds a ledger"):
        move(Settings(data_dir=site.data, **engines))


@slow
def test_an_occupied_target_is_refused_and_the_folder_serves_on(site, engines, postgres, tmp_path):
    contents(tmp_path / "other", **engines)
    theirs = rows_at(engines["database_url"]), everything_in(tmp_path / "store")
    free = {"database_url": postgres.new_database(), "storage_url": (tmp_path / "free").as_uri()}
    for name, complaint in {"database_url": "already holds", "storage_url": "is in use"}.items():
        with pytest.raises(CannotStart, match=complaint):
            move(Settings(data_dir=site.data, **free | {name: engines[name]}))
    wrong = free["database_url"].replace(PASSWORD, "mistyped")
    refused = tympan("move", "--data-dir", site.data, "--database-url", wrong)
    assert (refused.returncode, "mistyped" in refused.stderr) == (2, False)
    assert (rows_at(engines["database_url"]), everything_in(tmp_path / "store")) == theirs
    assert sql(free["database_url"], "SELECT 1 FROM pg_tables WHERE schemaname = 'public'") == []
    assert contents(site.data) == site.stored


def test_a_store_that_spoils_a_file_stops_the_move_until_it_is_mended(site, tmp_path, monkeypatch):
    store = {"storage_url": (tmp_path / "store").as_uri()}
    spoilt, put = min(site.stored), SharedFolder.put
    with monkeypatch.context() as patch:
        patch.setattr(
            SharedFolder,
            "put",
            lambda self, name, pieces: put(self, name, [b"?"] if name == spoilt else pieces),
        )
        with pytest.raises(CannotStart, match="other bytes"):
            move(Settings(data_dir=site.data, **store))
    with pytest.raises(CannotStart, match="has not finished"):
        contents(site.data, **store)
    with pytest.raises(CannotStart, match="run the same command again"):
        move(Settings(data_dir=site.data, storage_url=(tmp_path / "elsewhere").as_uri()))
    assert move(Settings(data_dir=site.data, **store)).files == len(site.stored)
    assert contents(site.data, **store) == site.stored


def test_a_file_that_was_lost_before_is_counted(site, tmp_path):
    (site.data / "vault" / min(site.stored)).unlink()
    assert move(Settings(data_dir=site.data, storage_url=(tmp_path / "store").as_uri())).lost == 1


def test_a_move_that_makes_no_sense_is_refused(site, tmp_path):
    store = (tmp_path / "store").as_uri()
    for complaint, settings in {
        "Say where": {"data_dir": site.data},
        "no data folder": {"data_dir": tmp_path / "none", "storage_url": store},
        "outside": {"data_dir": site.data, "storage_url": (site.data / "vault").as_uri()},
        "master key": {"data_dir": site.data, "storage_url": store, "key_file": tmp_path / "key"},
    }.items():
        with pytest.raises(CannotStart, match=complaint):
            move(Settings(**settings))
    assert contents(site.data) == site.stored
