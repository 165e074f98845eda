"""The real runner, gate, ledger and vault, with work that ends as each test dictates."""

import logging
import tempfile
import time
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st

from tympan.board.jobs.book import Ending
from tympan.board.jobs.runner import Product
from tympan.board.problems import Cancelled, CapacityExceeded, RenderTimeout, StorageFull
from tympan.board.server import open_services
from tympan.board.settings import Settings
from tympan.board.store.ledger import files, jobs
from tympan.board.store.ledger.users import User


class Scripted:
    timeout = RenderTimeout

    def __init__(self, services, owner, working):
        self.job = services.book.draft("export", User(owner, owner, False, 0), {})
        self.custody = services.exports._custody
        self.fate, self.released = "succeed", trio.Event()
        self._store, self._working = services.store, working

    async def begin(self, slot):
        self.reserved = {"out": self._store.vault.mint(self.job.owner_id, self.job.id, "out")}
        await self._store.ledger.write(files.reserve, self.reserved.values())
        job = replace(self.job, lease_until=time.time() + 60)
        self.job = await self._store.ledger.write(jobs.insert, job)

    def has_begun(self, job):
        return True

    async def perform(self, slot):
        assert slot not in self._working
        self._working[slot] = self.job.owner
        try:
            await self.released.wait()
        finally:
            del self._working[slot]
        if self.fate == "raise":
            raise RuntimeError("private text")
        return Product({} if self.fate == "no output" else {"out": b"done"}, {})

    def failure(self, problem):
        return Ending("failed", problem)


@asynccontextmanager
async def running(folder):
    chosen = Settings(data_dir=folder, export_slots=2)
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
                    runs.append(services.runner.submit(Scripted(services, argument, working)))
                elif run and step == "cancel":
                    run.stop(Cancelled())
                elif run and step == "admission":
                    await run.begun.wait()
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
            assert {job.id for job in recorded} == {r.work.job.id for r in runs if r.admitted_job}
            assert all(isinstance(r.problem, CapacityExceeded) for r in runs if not r.admitted_job)
            assert all(job.ended_at for job in recorded)
            stored = len(list((folder / "vault").iterdir()))
            assert stored == sum(job.state == "succeeded" for job in recorded)

    with tempfile.TemporaryDirectory() as folder:
        trio.run(play, Path(folder))


async def finish(services, fate="succeed"):
    run = services.runner.submit(work := Scripted(services, "a", {}))
    work.fate = fate
    work.released.set()
    await run.over.wait()
    return run


async def test_a_failing_logger_strands_nothing(tmp_path, caplog):
    def broken(record):
        raise OSError("no log")

    caplog.set_level(logging.DEBUG, "tympan")
    logging.getLogger("tympan").addFilter(broken)
    try:
        async with running(tmp_path) as services:
            states = [
                (await finish(services, fate)).work.job.state for fate in ("raise", "succeed")
            ]
    finally:
        logging.getLogger("tympan").removeFilter(broken)
    assert states == ["failed", "succeeded"]


async def test_a_failing_cleanup_strands_nothing(tmp_path, monkeypatch):
    async def broken():
        raise OSError("cannot delete")

    async with running(tmp_path) as services:
        monkeypatch.setattr(services.store.vault, "purge", broken)
        assert (await finish(services, "raise")).work.job.state == "failed"
        assert (await finish(services)).work.job.state == "succeeded"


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
        monkeypatch.setattr(services.book, "end", full)
        run = await finish(services)
        with pytest.raises(StorageFull):
            await run.result()
        assert services.gates["export"].public()["active"] == 0
        with trio.fail_after(20):
            await services.feed.after(services.feed.head)
        job = await services.store.ledger.read(jobs.get, run.work.job.id)
        assert (job.state, job.error, list(job.outputs)) == ("failed", "storage_full", [])
