"""The real runner, gate, ledger and vault, with work that ends as each test dictates."""

import logging
import tempfile
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import pytest
import trio
import trio.testing
from hypothesis import given, settings
from hypothesis import strategies as st

from tympan.board.jobs.run import Product, Stage, Submission, Work
from tympan.board.jobs.service import Submitted
from tympan.board.problems import Cancelled, CapacityExceeded, StorageFull
from tympan.board.server import open_services
from tympan.board.settings import Settings
from tympan.board.store.ledger import jobs
from tympan.board.store.ledger.users import User


class Scripted(Work):
    def __init__(self, working):
        self.fate, self.released, self._working = "succeed", trio.Event(), working

    async def perform(self, run):
        assert run.slot not in self._working
        self._working[run.slot] = run.job.owner
        try:
            await self.released.wait()
        finally:
            del self._working[run.slot]
        if self.fate == "raise":
            raise RuntimeError("private text")
        return Product({} if self.fate == "no output" else {"document.pdf": b"done"})


def submission(services, owner, working):
    job = services.exports.draft(User(owner, owner, False, 0), {})
    return Submission(job, work=Scripted(working))


@asynccontextmanager
async def running(folder, **settings):
    chosen = Settings(data_dir=folder, export_slots=2, **settings)
    async with open_services(chosen, temporary=True) as services, trio.open_nursery() as nursery:
        await nursery.start(services.feed.run)
        await nursery.start(services.runner.run)
        yield services
        nursery.cancel_scope.cancel()


STEPS = st.one_of(
    st.tuples(st.just("submit"), st.sampled_from("abc")),
    st.tuples(st.sampled_from(["succeed", "raise", "no output", "cancel"]), st.integers(0, 9)),
    st.tuples(st.just("admission"), st.integers(0, 9)),
    st.tuples(st.just("end"), st.integers(0, 9)),
)


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=5, max_size=25))
def test_no_sequence_exceeds_a_limit_or_strands_a_slot(steps):
    async def play(folder):
        working, runs = {}, []
        async with running(folder) as services:
            for step, argument in steps:
                run = runs[argument % len(runs)] if runs and step != "submit" else None
                if step == "submit":
                    runs.append(services.runner.start(submission(services, argument, working)))
                elif run and step == "cancel":
                    run.stop(Cancelled())
                elif run and step == "admission":
                    await run.decided.wait()
                elif run and not run.work.released.is_set():
                    run.work.fate = step
                    run.work.released.set()
                    if step == "end":
                        await run.over.wait()
                assert len(set(working.values())) == len(working) <= 2
            services.runner.interrupt_all("over")
            await services.runner.wait_until_idle()

            assert services.gates["export"].public()["active"] == 0
            recorded = await services.store.ledger.read(jobs.newest, {}, 100)
            assert {job.id for job in recorded} == {r.job.id for r in runs if r.admitted_job}
            for refused in (run for run in runs if not run.admitted_job):
                assert refused.problem is refused.stopped_by or refused.problem.members["limit"]
            assert all(job.ended_at for job in recorded)
            stored = len(list((folder / "vault").iterdir()))
            assert stored == sum(job.state == "succeeded" for job in recorded)

    with tempfile.TemporaryDirectory() as folder:
        trio.run(play, Path(folder))


async def finish(services, fate="succeed"):
    run = services.runner.start(submission(services, "a", {}))
    run.work.fate = fate
    run.work.released.set()
    await run.over.wait()
    return run


async def test_a_failing_logger_strands_nothing(tmp_path, caplog):
    def broken(record):
        raise OSError("no log")

    caplog.set_level(logging.DEBUG, "tympan")
    logging.getLogger("tympan").addFilter(broken)
    try:
        async with running(tmp_path) as services:
            states = [(await finish(services, fate)).job.state for fate in ("raise", "succeed")]
    finally:
        logging.getLogger("tympan").removeFilter(broken)
    assert states == ["failed", "succeeded"]


async def test_a_failing_cleanup_strands_nothing(tmp_path, monkeypatch):
    async def broken():
        raise OSError("cannot delete")

    async with running(tmp_path) as services:
        monkeypatch.setattr(services.store.vault, "purge", broken)
        assert (await finish(services, "raise")).job.state == "failed"
        assert (await finish(services)).job.state == "succeeded"


async def test_a_surprise_is_logged_by_type_and_never_quoted(tmp_path, caplog):
    async with running(tmp_path) as services:
        run = await finish(services, "raise")
    assert run.problem.code == "internal_error"
    assert "RuntimeError" in caplog.text
    assert "private text" not in caplog.text + str(run.problem.to_json())


async def test_an_end_that_cannot_be_written_frees_the_slot_and_is_written_later(
    tmp_path, monkeypatch
):
    async def full(job, ending):
        monkeypatch.undo()
        raise StorageFull.of_disk()

    async with running(tmp_path) as services:
        monkeypatch.setattr(services.records, "end", full)
        run = await finish(services)
        with pytest.raises(StorageFull):
            await services.jobs.wait(Submitted(run.job, run))
        assert services.gates["export"].public()["active"] == 0
        with trio.fail_after(20):
            await services.feed.after(services.feed.head)
        job = await services.store.ledger.read(jobs.get, run.job.id)
        assert (job.state, job.error, list(job.outputs)) == ("failed", "storage_full", [])


async def test_repeats_of_a_key_wait_side_by_side(tmp_path, mock_clock):
    refused_after = []

    async def identify():
        return "the same request"

    async def repeat(services):
        asked_at = trio.current_time()
        wanted = replace(submission(services, "a", {}), identify=identify)
        with pytest.raises(CapacityExceeded):
            await services.jobs.submit(wanted, "key")
        refused_after.append(trio.current_time() - asked_at)

    chosen = Settings(data_dir=tmp_path, export_max_wait=10)
    async with open_services(chosen, temporary=True) as services, trio.open_nursery() as nursery:
        await nursery.start(services.runner.run)
        with services.exports.gate.claim("x"):
            async with trio.open_nursery() as callers:
                for _ in range(3):
                    callers.start_soon(repeat, services)
                while callers.child_tasks:
                    await trio.testing.wait_all_threads_completed()  # They read the ledger.
                    await trio.testing.wait_all_tasks_blocked()
                    if not trio.testing.active_thread_count():
                        mock_clock.jump(1)
        nursery.cancel_scope.cancel()
    assert refused_after == [10] * 3


@pytest.mark.parametrize("stage", [Stage.WAITING, Stage.PREPARING, Stage.WORKING])
async def test_a_stop_at_any_stage_frees_the_slot_and_only_a_started_job_is_recorded(
    tmp_path, stage
):
    async def prepare(run):
        await trio.sleep_forever()

    async with running(tmp_path, export_max_wait=60) as services:
        gate, wanted = services.exports.gate, submission(services, "a", {})
        if stage is Stage.PREPARING:
            wanted.work.prepare = prepare
        with gate.claim("a" if stage is Stage.WAITING else "b"):
            run = services.runner.start(wanted)
            await trio.testing.wait_all_tasks_blocked()
            if stage is Stage.WORKING:
                await run.admitted()
            assert run.stage is stage
            run.stop(Cancelled())
            await run.over.wait()
        assert (run.problem.code, gate.public()["active"], gate.waiting) == ("cancelled", 0, 0)
        recorded = await services.store.ledger.read(jobs.newest, {}, 10)
        assert [job.state for job in recorded] == ["cancelled"] * (stage is Stage.WORKING)


async def test_a_stop_after_the_deadline_does_not_hide_the_timeout(tmp_path):
    async def perform(run):
        run.work_scope.deadline = trio.current_time()
        run.stop(Cancelled())
        await trio.sleep_forever()

    async with running(tmp_path) as services:
        wanted = submission(services, "a", {})
        wanted.work.perform = perform
        await (run := services.runner.start(wanted)).over.wait()
    assert (run.job.state, run.job.error) == ("failed", "pdf_render_timeout")
