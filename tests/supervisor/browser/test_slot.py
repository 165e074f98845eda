import logging
import sys
import tempfile
from contextlib import suppress

import psutil
import pytest
import trio

from tests import standin
from tests.supervisor.browser.support import both_browsers, running
from tests.supervisor.support import Registry, living, until
from tympan.supervisor.browser import browser as browser_module
from tympan.supervisor.browser import processes
from tympan.supervisor.browser import slot as slot_module
from tympan.supervisor.browser.messages import PrintFailed

STUCK = "<script>for (;;);</script>"


@pytest.fixture
def launcher(tmp_path):
    return standin.write_launcher(tmp_path)


async def reason_of(printing):
    with pytest.raises(PrintFailed) as failure:
        await printing
    return failure.value.reason


def warmed(rig):
    return until(lambda: rig.slot.phase == "idle" and rig.slot.tree)


@both_browsers
@pytest.mark.parametrize(
    ("phase", "page", "options"),
    [
        ("starting", STUCK, {}),
        ("loading", STUCK, {}),
        ("waiting", "text", {"wait_for": "never"}),
        ("printing", "<script>onbeforeprint = () => { for (;;); }</script>", {}),
    ],
    ids=["starting", "loading", "waiting", "printing"],
)
async def test_a_cancelled_print_ends_after_its_tree(tmp_path, browser, phase, page, options):
    async with running(tmp_path, browser) as rig:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(lambda: rig.print(page, **options))
            await until(lambda: rig.slot.phase == phase and rig.slot.tree)
            tree = rig.processes()
            nursery.cancel_scope.cancel()
        assert not living(tree)
        assert [witness.record for witness in rig.registry.witnesses] == rig.registry.records
        assert (rig.slot.tree, rig.slot.phase) == (None, "idle")
        assert await rig.text("next") == "next"


@both_browsers
async def test_the_temporary_folder_may_have_a_long_path(tmp_path, browser, monkeypatch):
    (folder := tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    async with running(tmp_path, browser) as rig:
        assert await rig.text("text") == "text"
    assert not any(folder.iterdir())


async def test_a_crashed_renderer_fails_the_job_but_an_idle_death_does_not(tmp_path):
    async with running(tmp_path) as rig:

        async def kill_renderers():
            await until(lambda: rig.slot.phase == "waiting")
            for renderer in rig.renderers():
                renderer.kill()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(kill_renderers)
            assert await reason_of(rig.print("text", wait_for="never")) == "crashed"
        assert len(rig.registry.endings) == 1
        for victims in (rig.renderers, rig.processes):
            assert await rig.text("before") == "before"
            for process in victims():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            assert await rig.text("after") == "after"


@pytest.mark.skipif(sys.platform != "linux", reason="only there has Chromium zygotes")
async def test_a_killed_zygote_does_not_stay_a_zombie(tmp_path, monkeypatch):
    monkeypatch.setattr(browser_module, "_REAPING_PATIENCE", 0.2)
    async with running(tmp_path) as rig:
        await rig.print("before")
        zygote = next(p for p in rig.processes() if "--type=zygote" in " ".join(p.cmdline()))
        zygote.kill()
        await until(lambda: not zygote.is_running())
        assert await rig.text("after") == "after"


@pytest.mark.parametrize(("fault", "reason"), standin.PRINT_FAULTS.items())
async def test_a_fault_in_a_print_costs_one_browser(tmp_path, launcher, fault, reason):
    async with running(tmp_path, launcher) as rig:
        assert await reason_of(rig.print(standin.marker(fault))) == reason
        assert [witness.record for witness in rig.registry.witnesses] == rig.registry.records
        assert await rig.text("next") == "STAND-IN"


@pytest.mark.parametrize("fault", standin.LAUNCH_FAULTS)
async def test_a_failed_launch_strands_nothing(tmp_path, launcher, monkeypatch, fault):
    standin.set_fault(launcher, fault)
    async with running(tmp_path, launcher) as rig:
        with monkeypatch.context() as patch:
            patch.setattr(browser_module, "LAUNCH_PATIENCE", 0.5)
            assert await reason_of(rig.print("text")) == "launch"
        assert len(rig.registry.endings) == (1 if fault == "launch_hang" else 2)
        standin.set_fault(launcher, None)
        assert await rig.text("next") == "STAND-IN"


async def test_one_crash_at_launch_fails_no_job(tmp_path, launcher, caplog):
    once = tmp_path / "crashes-once"
    once.write_text(f'#!/bin/sh\nmkdir "$0.done" && kill -SEGV $$\nexec "{launcher}" "$@"\n')
    once.chmod(0o700)
    async with running(tmp_path, once) as rig:
        assert await rig.text("text") == "STAND-IN"
        assert len(rig.registry.records) == 2
    assert "browser quit at launch slot=slot-1 exit=-11" in caplog.text


@pytest.mark.parametrize(
    ("fault", "browsers"), [("flood", 1), ("reset_hang", 2), ("reset_refuse", 2)]
)
async def test_noise_or_a_failed_reset_fails_no_job(
    tmp_path, launcher, monkeypatch, fault, browsers
):
    monkeypatch.setattr(browser_module, "RESET_PATIENCE", 1)
    async with running(tmp_path, launcher) as rig:
        assert await rig.text(standin.marker(fault)) == "STAND-IN"
        assert await rig.text("next") == "STAND-IN"
        assert len(rig.registry.records) == browsers


@pytest.mark.parametrize(("method", "reason"), [("started", "launch"), ("ended", "crashed")])
async def test_a_failing_registry_and_logger_strand_nothing(
    tmp_path, launcher, monkeypatch, method, reason
):
    def fail(*arguments):
        raise OSError

    async with running(tmp_path, launcher) as rig:
        with monkeypatch.context() as patch:
            patch.setattr(logging.Logger, "handle", fail)
            patch.setattr(rig.registry, method, fail)
            assert await reason_of(rig.print(standin.marker("crash"))) == reason
        assert await rig.text("next") == "STAND-IN"


async def test_no_byte_is_sent_before_the_tree_is_recorded(tmp_path, launcher):
    async with running(tmp_path, launcher) as rig:

        async def refuse(record):
            await trio.sleep(0.2)
            assert record == rig.slot.tree  # the document would have crashed it
            raise LookupError

        with pytest.raises(LookupError):
            await rig.print(standin.marker("crash"), on_tree=refuse)
        assert await rig.text("next") == "STAND-IN"


async def test_the_warden_keeps_the_deadline_of_a_print_and_no_longer(
    tmp_path, launcher, monkeypatch
):
    monkeypatch.setattr(slot_module, "WARDEN_GRACE", 0)
    async with running(tmp_path, launcher) as rig:
        await rig.print("warm")
        await rig.print("quick", seconds=0.5)
        await trio.sleep(0.7)
        assert not rig.registry.endings
        assert await reason_of(rig.print(standin.marker("hang"), seconds=0.1)) == "crashed"
        assert rig.registry.witnesses[0].cause == "deadline"


async def test_the_prints_of_one_job_share_a_browser_that_the_next_job_does_not_get(
    tmp_path, launcher
):
    async with running(tmp_path, launcher, recycle_after=1) as rig:
        generations = []

        async def note(record):
            generations.append(record.binding.generation)

        with rig.slot.one_job():
            for _ in range(3):
                await rig.print("text", on_tree=note)
        await rig.print("text", on_tree=note)
        assert generations == [1, 1, 1, 2]


async def test_a_warm_slot_replaces_its_browser_after_so_many_jobs(tmp_path, launcher):
    async with running(tmp_path, launcher, recycle_after=2) as rig:
        generations = []

        async def note(record):
            generations.append(record.binding.generation)

        rig.slot.warm()
        await warmed(rig)
        for _ in range(4):
            await rig.print("text", on_tree=note)
        assert generations == [1, 1, 2, 2]
        assert (await warmed(rig)).binding.generation == 3
        tree = rig.processes()
    assert not living(tree)
    assert [witness.record for witness in rig.registry.witnesses] == rig.registry.records
    assert await reason_of(rig.print("after the slot has stopped")) == "launch"


async def test_memory_is_watched_while_idle(tmp_path, launcher, monkeypatch):
    async with running(tmp_path, launcher) as rig:
        await rig.print("text")
        monkeypatch.setattr(processes.MemoryWatch, "exceeds", lambda watch, limit: True)
        await until(lambda: rig.registry.endings)


async def test_warming_backs_off_while_launches_fail(tmp_path, monkeypatch):
    monkeypatch.setattr(slot_module, "FIRST_PAUSE", 0.1)
    times = []

    class Timing(Registry):
        async def started(self, record):
            times.append(trio.current_time())

    async with running(tmp_path, tmp_path / "absent", registry=Timing()) as rig:
        rig.slot.warm()
        await until(lambda: len(times) == 4)
    assert times[3] - times[2] >= 0.4


async def test_after_an_unconfirmed_end_only_a_print_launches(tmp_path, launcher):
    async with running(tmp_path, launcher) as rig:
        rig.slot.warm()
        await rig.print("text")
        psutil.Process(rig.slot.tree.warden.pid).kill()
        await until(lambda: rig.registry.endings)
        await trio.sleep(0.3)
        assert rig.registry.witnesses == [None]
        assert (len(rig.registry.records), rig.slot.phase) == (1, "idle")
        assert await rig.text("next") == "STAND-IN"


async def test_a_fault_before_the_print_begins_leaves_the_slot_usable(tmp_path):
    async with running(tmp_path) as rig:
        with pytest.raises(AttributeError):
            await rig.print("first", {None: b"no path"})
        with trio.fail_after(20):
            assert await rig.text("second") == "second"
