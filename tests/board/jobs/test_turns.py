"""Long jobs give way. The dispatcher, runner, gate and ledger are real. The work is not."""

from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
import trio

from tests.in_process import until
from tympan.board.jobs import tasks
from tympan.board.jobs.kinds import KINDS, Kind
from tympan.board.jobs.run import Product, Submission, Work
from tympan.board.nodes.shared_jobs import SharedJobs
from tympan.board.problems import Cancelled, CompareTimeout, GateClosed, NotFound
from tympan.board.server import open_services
from tympan.board.settings import Settings
from tympan.board.store.ledger import jobs
from tympan.board.store.ledger.users import User


@pytest.fixture(autouse=True)
def kinds():
    class Short(Kind):
        name, gate_name, outputs, timeout = "short", "compare", ("out",), CompareTimeout
        retention_seconds = submission = None

    class Long(Short):
        name, takes_turns = "long", True

    yield
    del KINDS[Short.name], KINDS[Long.name]


class Parts(Work):
    def __init__(self, rig, label, count):
        self._rig, self._label, self._count = rig, label, count

    async def perform(self, run):
        rig = self._rig
        for done in range(self._count):
            if done:
                await run.give_way()
            await rig.services.tasks.note_progress(run, done, self._count)
            assert rig.at_work is None
            assert rig.gate.public()["active"] == 1
            rig.at_work, rig.part_ends = self._label, trio.Event()
            try:
                await rig.part_ends.wait()
            finally:
                rig.at_work = None
        await rig.services.tasks.note_progress(run, self._count, self._count)
        return Product(dict.fromkeys(run.reserved, b"{}"))


class Rig:
    """A job's label begins with its owner's name, which is one letter."""

    def __init__(self, services):
        self.services, self.gate, self.at_work = services, services.gates["compare"], None
        services.kinds["long"].work = services.kinds["short"].work = self._work

    def _work(self, job):
        return Parts(self, **self.services.records.details(job))

    def submission(self, label, count=1):
        kind = self.services.kinds["long" if count > 1 else "short"]
        owner = User(label[0], label[0], False, 0)
        return Submission(kind.draft(owner, {"label": label, "count": count}))

    async def begin(self, label, count):
        job = (await self.services.jobs.submit(self.submission(label, count))).job
        await until(lambda: self.at_work == label and not self.gate.waiting)
        return job

    async def queue(self, label, count=1):
        waiting = self.gate.waiting
        job = (await self.services.jobs.submit(self.submission(label, count))).job
        await until(lambda: self.gate.waiting > waiting)
        return job

    async def end_parts(self, count):
        """Whose parts they were."""
        labels = []
        for _ in range(count):
            labels.append(await until(lambda: not self.part_ends.is_set() and self.at_work))
            self.part_ends.set()
        return " ".join(labels)

    async def stored(self, job):
        return await self.services.store.ledger.read(jobs.get, job.id)

    async def ended(self, job):
        await until(lambda: not self.services.runner.has(job.id))
        return await self.stored(job)

    def telemetry(self):
        return self.services.telemetry._of_gate(self.gate, None)


@asynccontextmanager
async def rigged(folder):
    async with (
        open_services(Settings(data_dir=folder), temporary=True) as services,
        trio.open_nursery() as nursery,
    ):
        await nursery.start(services.feed.run)
        await nursery.start(services.runner.run)
        nursery.start_soon(services.dispatchers["compare"].run)
        yield Rig(services)
        nursery.cancel_scope.cancel()


@pytest.mark.parametrize(
    ("queued", "order"),
    [
        ({}, "a a a"),
        ({"b": 1}, "a b a a"),
        ({"b1": 1, "b2": 1, "b3": 1, "c": 1}, "a b1 c a b2 a b3"),
        ({"a1": 1, "a2": 1}, "a a1 a2 a a"),
        ({"b": 2}, "a b a b a"),
        ({"a2": 2, "a3": 2, "a1": 1}, "a a1 a2 a a2 a3 a a3"),
    ],
)
async def test_the_order_of_turns(tmp_path, queued, order):
    async with rigged(tmp_path) as rig:
        made = [await rig.begin("a", 3)]
        made += [await rig.queue(label, count) for label, count in queued.items()]
        assert await rig.end_parts(len(order.split())) == order
        assert {(await rig.ended(job)).state for job in made} == {"succeeded"}
        await until(lambda: (rig.gate.public()["active"], rig.gate.waiting) == (0, 0))


async def test_one_that_gave_way_shows_as_waiting_and_can_be_cancelled(tmp_path):
    async with rigged(tmp_path) as rig:
        long, short = await rig.begin("a", 3), await rig.queue("b")
        await rig.end_parts(1)
        await until(lambda: rig.at_work == "b" and len(rig.telemetry()["waiting"]) == 1)
        assert rig.telemetry()["slots"][0]["job"]["id"] == short.id
        assert rig.telemetry()["waiting"] == [{"owner": "a", "count": 1, "why": "slots"}]
        assert (await rig.stored(long)).state == "running"

        assert (await rig.services.jobs.stop(long, Cancelled())).state == "cancelled"
        assert (rig.at_work, rig.gate.public()["active"]) == ("b", 1)
        await until(lambda: not rig.gate.waiting)
        await rig.end_parts(1)
        assert (await rig.ended(short)).state == "succeeded"


@pytest.mark.parametrize("closure", ["paused", "disabled", "cut_off"])
async def test_it_waits_while_the_gate_is_closed(tmp_path, closure):
    async with rigged(tmp_path) as rig:
        job = await rig.begin("a", 2)
        rig.gate.close(closure, "Closed.")
        await rig.end_parts(1)
        await until(lambda: rig.gate.waiting)
        assert not rig.telemetry()["slots"][0]["in_use"]
        assert rig.telemetry()["waiting"] == [{"owner": "a", "count": 1, "why": "closed"}]
        assert (rig.at_work, rig.gate.public()["active"]) == (None, 0)
        rig.gate.reopen(closure)
        await rig.end_parts(1)
        assert (await rig.ended(job)).state == "succeeded"
        assert rig.gate.public()["refused"] == 0


@pytest.mark.parametrize("cause", ["stop", "time"])
async def test_the_servers_stop_and_the_time_limit_end_its_wait(tmp_path, cause):
    async with rigged(tmp_path) as rig:
        job = await rig.begin("a", 2)
        rig.gate.close("paused", "Paused.")
        await rig.end_parts(1)
        await until(lambda: rig.gate.waiting)
        if cause == "stop":
            rig.services.runner.interrupt_all("The server was stopped.")
        else:
            rig.services.runner.runs[job.id].extend(0)
        code = "interrupted" if cause == "stop" else CompareTimeout.code
        assert (await rig.ended(job)).error == code


@pytest.mark.parametrize(("pause", "shown"), [(3600, [0, 4]), (0, [0, 1, 2, 3, 4])])
async def test_progress_is_an_event_but_no_step(tmp_path, monkeypatch, pause, shown):
    monkeypatch.setattr(tasks, "PROGRESS_SECONDS", pause)
    async with rigged(tmp_path) as rig:
        job = await rig.begin("a", 4)
        await rig.end_parts(4)
        job = await rig.ended(job)
        heard = [event.job for event in await rig.services.feed.after(0)]
    assert [each["revision"] for each in heard] == [*range(1, job.revision + 1)]
    progress = [{"done": done, "total": 4} for done in shown]
    assert [each["progress"] for each in heard] == [None, None, *progress, progress[-1]]
    assert [step["state"] for step in job.timeline] == ["queued", "running", "succeeded"]


async def test_progress_does_not_lose_another_nodes_cancellation(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "PROGRESS_SECONDS", 0)
    async with rigged(tmp_path) as rig, trio.open_nursery() as nursery:
        job, services = await rig.begin("a", 2), rig.services
        other, write = SharedJobs(services.store, services.feed), services.store.ledger.write

        async def after_a_note(*arguments):
            monkeypatch.setattr(services.store.ledger, "write", write)
            await services.tasks.note_progress(services.runner.runs[job.id], 1, 2)
            return await write(*arguments)

        other._node = "other"
        monkeypatch.setattr(services.store.ledger, "write", after_a_note)
        nursery.start_soon(other.cancel, job, Cancelled("From afar."))
        await nursery.start(SharedJobs(services.store, services.feed).run, services.runner.runs)
        assert (await rig.ended(job)).state == "cancelled"
        nursery.cancel_scope.cancel()


async def test_a_submission_is_released_only_if_it_made_no_job(tmp_path):
    released = []

    async def submit(label):
        async def release():
            released.append(label)

        async def identify():
            return "the same"

        submission = replace(rig.submission(label), release=release, identify=identify)
        return await rig.services.jobs.submit(submission, "key")

    async with rigged(tmp_path) as rig:
        await submit("a first")
        await submit("a repeat")
        rig.gate.close("paused", "Paused.")
        with pytest.raises(GateClosed):
            await submit("b refused")
    assert released == ["a repeat", "b refused"]


async def test_a_file_that_is_no_output_is_not_served(tmp_path):
    async with rigged(tmp_path) as rig:
        job = await rig.begin("a", 1)
        await rig.end_parts(1)
        job = await rig.ended(job)
        with pytest.raises(NotFound):
            await rig.services.jobs.queries.output(replace(job, outputs=[]), job.outputs[0])
