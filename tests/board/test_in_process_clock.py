"""The clock of the in-process tests, on which their assertions about time rest."""

import threading
import time

import pytest
import trio

from tests import standin
from tests.servers import ASYNC

DAY = 24 * 3600


async def test_a_jump_moves_both_clocks_and_wakes_only_what_is_due(clock, nursery):
    woken = []

    async def sleep(days):
        await trio.sleep(days * DAY)
        woken.append(days)

    for days in (1, 3):
        nursery.start_soon(sleep, days)
    before, real_before = time.time(), time.monotonic()
    await clock.jump(2 * DAY)
    assert woken == [1]
    assert time.time() - before == pytest.approx(2 * DAY, rel=0.01)
    assert time.monotonic() - real_before < DAY


async def test_a_jump_waits_for_a_thread_that_is_at_work(clock, nursery):
    may_end, before = threading.Event(), trio.current_time()
    nursery.start_soon(trio.to_thread.run_sync, may_end.wait, 30)
    async with trio.open_nursery() as jumping:
        jumping.start_soon(clock.jump, DAY)
        for _ in range(10):
            await trio.testing.wait_all_tasks_blocked()
        assert trio.current_time() - before < DAY
        may_end.set()
    assert trio.current_time() - before >= DAY


async def test_a_jump_to_a_deadline_leaves_the_child_time_to_be_confirmed_gone(serve_here, clock):
    ada = await (await serve_here("export")).user()
    job = (await ada.export(standin.marker("hang"), ASYNC)).json()
    await clock.jump_to(job["deadline_at"])
    job = await ada.ended(job["id"])
    assert (job["state"], job["error"]["code"]) == ("failed", "pdf_render_timeout")
    assert job["proof"]
    assert (await ada.export()).status_code == 200
