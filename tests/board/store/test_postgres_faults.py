"""A ledger on PostgreSQL, while the server or another node fails."""

import threading
import time
from contextlib import ExitStack, closing

import pytest
import sqlalchemy as sa
import trio
from pydantic import SecretStr

from tests.engines.postgres import connect, sql
from tests.servers import until
from tympan.board.problems import StorageFull, Unreachable
from tympan.board.store.ledger import events, facts
from tympan.board.store.ledger.postgres import PostgresLedger

pytestmark = pytest.mark.slow

ONE_WAIT = 8  # Seconds that hold one wait for the server, and not two.
AT_COMMIT = """
    CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {}; RETURN NULL; END $$;
    CREATE CONSTRAINT TRIGGER fault AFTER INSERT ON facts INITIALLY DEFERRED
        FOR EACH ROW WHEN (NEW.name = 'fault') EXECUTE FUNCTION fault()
"""


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def opened(url):
    with ExitStack() as stack:
        yield lambda query="": stack.enter_context(closing(PostgresLedger(SecretStr(url + query))))


@pytest.fixture
def ledger(opened):
    return opened()


async def refused(call, *arguments):
    with pytest.raises(Unreachable):
        await call(*arguments)


async def recovered(ledger):
    with trio.fail_after(30):
        while True:
            try:
                await ledger.write(facts.put, "back", "yes")
                return await ledger.read(facts.get, "back")
            except Unreachable:
                await trio.sleep(0.05)


async def fill_pool(ledger):
    together = threading.Barrier(4)
    async with trio.open_nursery() as nursery:
        for _ in range(together.parties):
            nursery.start_soon(ledger.read, lambda conn: together.wait(10))


async def test_a_read_cannot_write_and_a_write_waits_for_the_disk(opened):
    ledger = opened("?options=-csynchronous_commit%3Doff&application_name=mine")
    with pytest.raises(sa.exc.InternalError, match="read-only"):
        await ledger.read(facts.put, "name", "value")
    asked = sa.select(*map(sa.func.current_setting, ["synchronous_commit", "application_name"]))
    assert await ledger.write(lambda conn: conn.execute(asked).one()) == ("on", "mine")


@pytest.mark.parametrize("mode", ["fast", "immediate"])
async def test_a_restart_costs_no_request_and_no_row(postgres, ledger, mode):
    await fill_pool(ledger)
    await ledger.write(facts.put, "name", "kept")
    postgres.stop(mode)
    postgres.start()
    await ledger.write(facts.put, "other", "new")
    await fill_pool(ledger)
    with postgres.stopped(mode):
        await refused(ledger.read, facts.get, "name")
        await refused(ledger.write, facts.put, "name", "lost")
    assert await ledger.read(facts.get, "name") == "kept"


async def test_all_who_wait_for_a_frozen_server_give_up_together(postgres, ledger):
    began = time.monotonic()
    with postgres.frozen():
        async with trio.open_nursery() as nursery:
            for _ in range(50):
                nursery.start_soon(refused, ledger.write, facts.put, "name", "never")
            await trio.sleep(4)
            for _ in range(50):
                nursery.start_soon(refused, ledger.read, facts.get, "name")
        for _ in range(20):
            await refused(ledger.read, facts.get, "name")
            await trio.sleep(0.03)
        assert time.monotonic() - began < ONE_WAIT
    assert await recovered(ledger)
    assert await ledger.read(facts.get, "name") is None


async def test_writers_behind_a_lock_give_up_together_and_readers_go_on(url, ledger):
    began = time.monotonic()
    with connect(url) as administrator, administrator.transaction():
        administrator.execute("LOCK facts IN SHARE MODE")
        async with trio.open_nursery() as nursery:
            for _ in range(20):
                nursery.start_soon(refused, ledger.write, facts.put, "name", "never")
        assert await ledger.read(facts.get, "name") is None
    assert time.monotonic() - began < ONE_WAIT
    assert await recovered(ledger)


async def test_a_node_that_hangs_loses_the_lock_and_fails_nobody_else(opened):
    hanging, other, go_on = opened(), opened(), threading.Event()
    has_lock = trio.Event()

    def hang(conn):
        facts.put(conn, "name", "stale")
        trio.from_thread.run_sync(has_lock.set)
        go_on.wait(30)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(refused, hanging.write, hang)
        await has_lock.wait()
        await other.write(facts.put, "name", "fresh")
        go_on.set()
    assert await hanging.read(facts.get, "name") == "fresh"


async def test_a_commit_that_is_not_answered_is_not_repeated(url, ledger):
    calls = []

    def write(conn):
        calls.append(facts.put(conn, "fault", "once"))

    sql(url, AT_COMMIT.format("PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(1)"))
    await refused(ledger.write, write)
    assert len(calls) == 1


async def test_a_write_after_an_unanswered_commit_sees_what_became_of_it(url, opened):
    ledger, other = opened(), opened()
    sql(url, AT_COMMIT.format("PERFORM pg_sleep(5.5)"))
    await refused(ledger.write, facts.put, "fault", "landed")
    assert await other.write(facts.get, "fault") == "landed"


async def test_a_node_that_hangs_while_rows_are_sent_to_it_loses_the_lock(opened):
    hanging, other = opened(), opened()

    def ask_and_never_read(conn):
        wire = conn.connection.driver_connection.pgconn
        wire.send_query(b"SELECT repeat('x', 1000000) FROM generate_series(1, 100)")
        trio.from_thread.run(recovered, other)
        wire.finish()

    await refused(hanging.write, ask_and_never_read)
    assert await other.read(facts.get, "back") == "yes"


async def test_a_full_disk_refuses_the_whole_write(url, ledger):
    def overfill(conn):
        facts.put(conn, "first", "small")
        facts.put(conn, "fault", "large")

    sql(url, AT_COMMIT.format("RAISE disk_full"))
    with pytest.raises(StorageFull):
        await ledger.write(overfill)
    assert await ledger.read(facts.get, "first") is None


async def test_a_connection_that_can_no_longer_write_is_replaced(ledger):
    await ledger.write(lambda conn: conn.exec_driver_sql("SET default_transaction_read_only = on"))
    await refused(ledger.write, facts.put, "name", "refused")
    await ledger.write(facts.put, "name", "written")


async def test_a_listener_hears_other_nodes_also_after_a_restart(postgres, opened):
    listener, other, heard = opened(), opened(), []

    async def has_heard(times):
        await trio.to_thread.run_sync(until, lambda: len(heard) >= times)
        assert len(heard) == times

    async with trio.open_nursery() as nursery:
        nursery.start_soon(listener.listen, lambda: heard.append(None))
        await has_heard(1)
        await listener.write(events.append, "1", "its own", None)
        await other.write(facts.put, "no", "event")
        await other.write(events.append, "1", "job", None)
        await has_heard(2)
        postgres.stop("immediate")
        postgres.start()
        await has_heard(3)
        await other.write(events.append, "1", "job", None)
        await has_heard(4)
        nursery.cancel_scope.cancel()


async def test_ledgers_in_two_schemas_share_neither_rows_nor_the_lock(url, opened):
    sql(url, 'CREATE SCHEMA "Second"')
    first, second = opened(), opened('?options=-csearch_path%3D"Second",public')

    def write_both(conn):
        facts.put(conn, "name", "first")
        trio.from_thread.run(second.write, facts.put, "name", "second")

    await first.write(write_both)
    assert [await each.read(facts.get, "name") for each in (first, second)] == ["first", "second"]
