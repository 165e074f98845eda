import threading

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from tympan.board.store.ledger import facts
from tympan.board.store.ledger.lookups import Lookups
from tympan.board.store.ledger.sqlite import SqliteLedger


class HeldQuery:
    """Reads facts, and then keeps its answer back until it is let go."""

    def __init__(self):
        self.asked, self.has_read, self.let_go = [], threading.Event(), threading.Event()

    def __call__(self, conn, names):
        found = {name: value for name in names if (value := facts.get(conn, name))}
        self.asked.append(set(names))
        self.has_read.set()
        assert self.let_go.wait(30)
        return found


@pytest.fixture
def ledger(tmp_path):
    ledger = SqliteLedger(tmp_path / "ledger.sqlite3")
    yield ledger
    ledger.close()


@pytest.mark.parametrize("leader_leaves", [False, True])
async def test_those_who_ask_during_a_query_share_the_next_one(ledger, leader_leaves):
    query, answers, leader = HeldQuery(), {}, trio.CancelScope()
    lookups = Lookups(ledger, query)

    async def ask(who, name, scope=None):
        with scope or trio.CancelScope():
            answers[who] = await lookups.get(name)

    await ledger.write(facts.put, "token", "live")
    async with trio.open_nursery() as nursery:
        nursery.start_soon(ask, "early", "token")
        await trio.to_thread.run_sync(query.has_read.wait, 30)
        await ledger.write(facts.put, "token", "revoked")
        for asker in [("leader", "token", leader), ("late", "token"), ("stranger", "other")]:
            nursery.start_soon(ask, *asker)
            await wait_all_tasks_blocked()
        if leader_leaves:
            leader.cancel()
            await wait_all_tasks_blocked()
        query.let_go.set()
    assert answers.pop("leader", None) == (None if leader_leaves else "revoked")
    assert answers == {"early": "live", "late": "revoked", "stranger": None}
    assert query.asked == [{"token"}, {"token", "other"}]
