"""What a ledger promises, on each engine. Two ledgers on one place stand for two programs."""

import time
from contextlib import ExitStack, closing

import pytest
import sqlalchemy as sa
import trio

from tympan.board.accounts.directory import Directory, NewUser
from tympan.board.problems import Conflict
from tympan.board.settings import Settings
from tympan.board.store import open_ledger
from tympan.board.store.ledger import activity, events, facts, files, jobs, schema, users

# Where there is one, a collation that does not sort by code point.
ENGLISH = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'"
ONLY_BYTES = "TEMPLATE template0 ENCODING SQL_ASCII"
ENGINES = [
    pytest.param(None, id="sqlite"),
    pytest.param(ENGLISH, id="postgres", marks=pytest.mark.slow),
    pytest.param(ONLY_BYTES, id="postgres-ascii", marks=pytest.mark.slow),
]


@pytest.fixture(params=ENGINES)
def ledgers(request, tmp_path):
    url = request.param and request.getfixturevalue("postgres").new_database(request.param)
    # Whatever the database's own defaults are.
    url = url and f"{url}?options=-cdefault_transaction_isolation%3Dserializable"
    settings = Settings(data_dir=tmp_path, database_url=url)
    with ExitStack() as stack:
        yield [stack.enter_context(closing(open_ledger(settings))) for _ in range(2)]


@pytest.fixture
def ledger(ledgers):
    return ledgers[0]


def job(name, **fields):
    fields = {"ended_at": time.time(), **fields}
    return jobs.Job(name, "export", "1", "ada", "node", "succeeded", time.time(), b"\0", **fields)


async def test_no_write_comes_between_a_check_and_its_write(ledgers):
    def count(conn):
        number = int(facts.get(conn, "count") or 0) + 1
        facts.put(conn, "count", str(number))
        events.append(conn, "1", str(number), None)

    async with trio.open_nursery() as nursery:
        for ledger in ledgers * 30:
            nursery.start_soon(ledger.write, count)
    logged = await ledgers[0].read(events.after, 0, 100)
    assert [int(event.job_id) for event in logged] == list(range(1, 61))


async def test_a_read_is_of_one_moment_and_holds_up_no_write(ledgers):
    def read_twice(conn):
        before = facts.get(conn, "name")
        trio.from_thread.run(ledgers[1].write, facts.put, "name", "new")
        return before, facts.get(conn, "name")

    await ledgers[1].write(facts.put, "name", "old")
    assert await ledgers[0].read(read_twice) == ("old", "old")
    assert await ledgers[0].read(facts.get, "name") == "new"


async def test_a_write_that_raises_leaves_nothing_and_announces_nothing(ledger):
    def refuse(conn):
        jobs.insert(conn, job("refused"))
        raise Conflict

    ledger.on_events = (told := []).extend
    with pytest.raises(Conflict):
        await ledger.write(refuse)
    await ledger.write(jobs.insert, job("kept"))
    assert [event.job_id for event in told] == ["kept"]
    assert [each.id for each in await ledger.read(jobs.newest, {}, 9, 2**63 - 1)] == ["kept"]


async def test_a_write_that_has_begun_ends_though_its_caller_is_cancelled(ledger):
    def write(conn):
        trio.from_thread.run_sync(scope.cancel)
        return jobs.insert(conn, job("begun"))

    with trio.CancelScope() as scope:
        written = await ledger.write(write)
    assert await ledger.read(jobs.get, "begun") is not None
    assert written.seq == 1


async def test_values_come_back_as_they_were(ledger):
    odd = [{"z": "\0 \ud800 é 🖨", "a": 2**70}]
    written = await ledger.write(jobs.insert, job("odd", outputs=odd, ended_at=0.1 + 0.2))
    assert await ledger.read(jobs.get, "odd") == written
    large = [files.File(name, "1", "odd", name, 1, b"", length=2**40) for name in "ab"]
    await ledger.write(files.reserve, large)
    assert await ledger.read(files.bytes_of, "1") == 2**41


async def test_names_are_exact_and_sorted_by_code_point(ledger):
    names = ["Zoë", "a b", "a\ufffd", "ab", "ada", "Åse", "🖨"]
    directory = Directory(ledger, Settings())
    for name in reversed(names):
        await directory.add_user(NewUser(name=name))
    assert [user.name for user in await directory.users()] == sorted(names)
    for stranger in ("ADA", "ada\0", "a\0", "\0", "a%", "x" * 100_000):
        assert await ledger.read(users.named, stranger) is None


async def test_a_users_credentials_go_with_the_user(ledger):
    directory = Directory(ledger, Settings())
    await directory.create_token(await directory.add_user(NewUser(name="ada")), None)
    await directory.remove_user("ada")
    assert not await ledger.read(lambda conn: conn.execute(sa.select(schema.credentials)).all())


@pytest.mark.parametrize("start", [1_000_000_000, 5_000_000_000])
async def test_tallies_round_periods_down(ledger, start):
    for name, end, seconds in [("a", 1, 1), ("b", 59.5, 2), ("c", 60, 4), ("early", -1, 1)]:
        ended = job(name, started_at=start + end - seconds, ended_at=start + end)
        await ledger.write(jobs.insert, ended)
    assert set(await ledger.read(activity.tallies, ["export"], start, 60, "1")) == {
        activity.Tally(0, "succeeded", 2, 1.5, 2),
        activity.Tally(1, "succeeded", 1, 4, 4),
    }
