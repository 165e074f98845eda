"""A released server really runs and is killed. Today's program takes over what it leaves."""

from contextlib import closing

import pytest

from tests.board.care.support import flags
from tests.pdfs import text_of
from tests.releases import KEPT, SOURCE, VERSIONS, Release, ReleasedServer
from tests.servers import ASYNC, STUCK, Client, Server, tympan
from tests.stock import check_whole, inventory, one_running_and_one_queued, stock
from tympan.board.store.ledger.migrate import MIGRATIONS

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

FORMAT = "SELECT version_num FROM alembic_version"
PRINTED = {"Menu": "soup", "Notes": "import trio", "CV": "@", "Poster": "From the asset"}


def newest_format(migrations):
    return [(max(migrations.glob("versions/*.py")).name[:4],)]


@pytest.fixture(params=VERSIONS)
def release(request, tmp_path):
    return Release(KEPT / request.param / SOURCE, tmp_path / "release")


@pytest.fixture(params=["sqlite", "postgres"])
def new_place(request, tmp_path):
    """Makes the settings of an empty data folder, and on PostgreSQL of empty engines too."""

    def make(name):
        place = {"data_dir": tmp_path / name / "data"}
        if request.param == "postgres":
            place["database_url"] = request.getfixturevalue("postgres").new_database()
            place["storage_url"] = (tmp_path / f"{name}-store").as_uri()
        return place

    return make


@pytest.mark.parametrize("way", ["in place", "by its backup"])
def test_all_that_the_release_stored_opens_whole(release, new_place, tmp_path, way):
    place = new_place("old")
    with closing(ReleasedServer(release, tmp_path / "old", **place)) as old:
        ada = stock(old.start(), release.folder / "static" / "samples")
        expected = inventory(ada)
        with ada.socket() as socket:
            cursor = socket.call("board.subscribe")["cursor"]
        printing = ada.export(STUCK, ASYNC).raise_for_status().json()["id"]
        with one_running_and_one_queued(ada) as (comparing, queued):
            old.kill()
    left = dict(old.sql("SELECT id, state FROM jobs WHERE ended_at IS NULL"))
    assert left == {printing: "running", comparing: "running", queued: "queued"}
    assert old.sql(FORMAT) == newest_format(release.folder / "board/store/migrations")

    if way == "by its backup":
        release.tympan("backup", tmp_path / "backup.tar", *flags(place))
        tympan("restore", tmp_path / "backup.tar", *flags(place := new_place("new")), check=True)
    with closing(Server(place["data_dir"].parent, **place)) as new, Client(new, ada.token) as ada:
        assert new.start().sql(FORMAT) == newest_format(MIGRATIONS)
        errors = [ada.ended(job_id)["error"] for job_id in (printing, comparing)]
        assert [(it["code"], it["retryable"]) for it in errors] == [
            ("interrupted", False),
            ("interrupted", True),
        ]
        assert ada.ended(queued)["state"] == "succeeded"
        check_whole(new, expected)
        stored = {it["name"]: it["id"] for it in ada.get("/api/documents").json()["documents"]}
        for name, words in PRINTED.items():
            printed = ada.post(f"/api/documents/{stored[name]}/export").raise_for_status()
            assert words in text_of(printed.content)
        if way == "in place":
            with ada.socket() as socket:
                socket.call("board.subscribe", since=cursor)
                assert socket.next("job")["job"]["id"] == printing


def test_todays_commands_leave_a_ledger_that_the_release_can_use(release, new_place, tmp_path):
    place = new_place("old")
    ledger = flags({name: value for name, value in place.items() if name != "storage_url"})
    with closing(ReleasedServer(release, tmp_path / "old", **place)) as old:
        before = old.start().sql(FORMAT)
        tympan("user", "add", "ada", *ledger, check=True)
        token = tympan("token", "create", "ada", *ledger, check=True).stdout.strip()
        with Client(old, token) as ada:
            compared = ada.compare().raise_for_status()
            result = f"/api/jobs/{compared.headers['Tympan-Job']}/outputs/result.json"
            tympan("backup", tmp_path / "backup.tar", *flags(place), check=True)
            examined = tympan("doctor", *flags(place)).stdout
            is_announced = "bring it to this version's format" in " ".join(examined.split())
            assert is_announced == (before != newest_format(MIGRATIONS)), examined
            assert old.stop() == 0
            tympan("key", "rotate", *flags(place), check=True)
            assert old.start().sql(FORMAT) == before
            assert ada.get(result).json() == compared.json()

    release.tympan("restore", tmp_path / "backup.tar", *flags(place := new_place("back")))
    back = ReleasedServer(release, tmp_path / "back", **place)
    with closing(back), Client(back.start(), token) as ada:
        assert ada.get(result).json() == compared.json()
