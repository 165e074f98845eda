"""A ledger that goes away at moments too brief to hit with a real database."""

import pytest
import trio

from tests import standin
from tympan.board.jobs import feed
from tympan.board.problems import Unreachable
from tympan.board.server import open_services
from tympan.board.settings import Settings
from tympan.board.store.ledger import events, trees


def away(*arguments):
    raise Unreachable


@pytest.mark.parametrize("worker", ["exports", "comparisons"])
async def test_a_probe_does_not_blame_the_host_for_the_ledger(tmp_path, monkeypatch, worker):
    monkeypatch.setattr(trees, "insert", away)
    chosen = Settings(data_dir=tmp_path / "data", chromium=str(standin.write_launcher(tmp_path)))
    async with open_services(chosen, temporary=True) as services:
        with pytest.RaisesGroup(Unreachable, flatten_subgroups=True):
            async with trio.open_nursery() as nursery:
                await nursery.start(services.tasks.host.run)
                await nursery.start(getattr(services, worker).run)
                nursery.cancel_scope.cancel()


async def test_a_wait_for_events_that_cannot_be_read_ends_so_that_its_caller_looks_again(
    tmp_path, monkeypatch
):
    async with open_services(Settings(data_dir=tmp_path), temporary=True) as services:
        behind = feed.Feed(services.store.ledger)
        behind.head = 1  # As after a start, it has none of the log in memory.
        monkeypatch.setattr(events, "after", away)
        with trio.move_on_after(30) as patience:
            await behind.until(0, lambda event: False)
        assert not patience.cancelled_caught
