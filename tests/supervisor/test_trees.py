import errno
import os
import signal
import sys
from contextlib import closing

import psutil
import pytest
import trio

from tests.supervisor.support import Registry, descendants, living, until
from tympan.supervisor import trees
from tympan.supervisor.trees import LaunchFailed, supervise
from tympan.supervisor.witness import Binding, WitnessFolder

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a subreaper")

# Three sleepers, of which one leaves the session and one also loses its parent.
FAMILY = """
import os, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        os.setsid()
        if os.fork():
            os._exit(0)
    else:
        os.wait()
        print(flush=True)
time.sleep(60)
"""
SLEEP = ["sleep", "60"]


class Bench:
    def __init__(self, path):
        self.path = path
        self.witnesses = WitnessFolder(path / "witnesses")
        self.registry = Registry()
        self.scratch = path / "scratch"
        self.output, self.writer = os.pipe()

    def close(self):
        self.witnesses.close()
        os.close(self.output)
        os.close(self.writer)

    def run(self, argv, **options):
        defaults = {
            "binding": Binding("slot", 1),
            "env": {"PATH": os.environ["PATH"]},
            "pass_fds": {1: self.writer},
            "scratch": self.scratch,
        }
        return supervise(
            argv, witnesses=self.witnesses, registry=self.registry, **defaults | options
        )

    async def read(self):
        with trio.fail_after(20):
            await trio.lowlevel.wait_readable(self.output)
        return os.read(self.output, 4096)


@pytest.fixture
def bench(tmp_path):
    with closing(Bench(tmp_path)) as bench:
        yield bench


@pytest.mark.parametrize(
    ("argv", "returncode"),
    [
        (["sh", "-c", "mkdir inner && exit 3"], 3),
        (["sh", "-c", "kill -TERM $$"], -15),
        (["/no/such"], 127),
    ],
)
async def test_the_witness_has_the_real_result(bench, argv, returncode):
    async with bench.run(argv) as tree:
        witness = await tree.wait()
    assert (witness.returncode, witness.cause) == (returncode, "exit")
    assert bench.registry.endings == [(tree.record, witness)]
    assert not psutil.pid_exists(tree.record.warden.pid)
    assert not bench.scratch.exists()
    bench.witnesses.discard(tree.record.nonce)
    assert os.listdir(bench.path / "witnesses") == []


async def test_the_child_gets_its_environment_and_descriptors_and_no_others(bench, monkeypatch):
    monkeypatch.setenv("TYMPAN_MASTER_KEY", "secret")
    os.set_inheritable(bench.output, True)
    script = """
import os
fds = [fd for fd in range(1024) if os.path.exists(f"/dev/fd/{fd}")]
os.write(4, f"{fds} {os.environ['GIVEN']} {'TYMPAN_MASTER_KEY' in os.environ}".encode())
os.read(3, 1)
"""
    reader, writer = os.pipe()
    options = {"env": {"GIVEN": "yes"}, "pass_fds": {3: reader, 4: bench.writer}}
    async with bench.run([sys.executable, "-c", script], **options) as tree:
        assert await bench.read() == b"[0, 1, 2, 3, 4] yes False"
        assert "TYMPAN_MASTER_KEY" not in psutil.Process(tree.record.warden.pid).environ()
        assert os.getsid(tree.record.warden.pid) == tree.record.warden.pid
    os.close(reader)
    os.close(writer)


@linux_only
@pytest.mark.parametrize("cause", ["asked", "exit", "deadline", "signal"])
async def test_every_cause_clears_descendants_that_left_the_session(bench, cause):
    async with bench.run([sys.executable, "-c", FAMILY]) as tree:
        await bench.read()
        family = descendants(tree.record.warden.pid)
        assert len(living(family)) == 3
        assert bench.witnesses.warden_lives(tree.record)
        assert bench.witnesses.read(tree.record) is None
        {
            "asked": tree.stop,
            "exit": lambda: os.kill(tree.record.child.pid, signal.SIGKILL),
            "deadline": lambda: tree.set_deadline(0.01),
            "signal": lambda: os.kill(tree.record.warden.pid, signal.SIGTERM),
        }[cause]()
        witness = await tree.wait()
        assert not any(process.is_running() for process in family)
    assert (witness.cause, witness.returncode, witness.proof) == (cause, -9, "subreaper")
    assert not bench.witnesses.warden_lives(tree.record)


async def test_without_a_subreaper_the_witness_names_the_weaker_proof(bench, monkeypatch):
    warden = (
        "from tympan.supervisor import system, warden;"
        "system.adopt_orphans = system.die_with_parent = lambda: False; warden.main()"
    )
    monkeypatch.setattr(trees, "role_command", lambda _: [sys.executable, "-I", "-c", warden])
    script = "import os, time\nif not os.fork(): os.setsid(); print(flush=True)\ntime.sleep(60)"
    async with bench.run([sys.executable, "-c", script]) as tree:
        await bench.read()
        family = descendants(tree.record.warden.pid)
    assert (len(family), living(family)) == (2, [])
    assert (tree.witness.proof, tree.witness.returncode) == ("process_group", -9)


async def test_a_disarmed_deadline_does_not_fire(bench):
    async with bench.run(["sleep", "1"]) as tree:
        tree.set_deadline(0.5)
        tree.set_deadline(None)
        assert (await tree.wait()).returncode == 0


async def test_an_exception_comes_out_as_it_is_and_wakes_those_who_wait(bench):
    async with trio.open_nursery() as nursery:
        with pytest.raises(KeyError):  # noqa: PT012
            async with bench.run(SLEEP) as tree:
                nursery.start_soon(tree.wait)
                nursery.start_soon(tree.wait)
                await trio.lowlevel.checkpoint()
                raise KeyError
    assert [witness.cause for witness in bench.registry.witnesses] == ["asked"]


async def test_the_child_is_held_until_it_is_registered_and_never_runs_if_that_fails(bench):
    async def started(record):
        await trio.sleep(0.2)
        assert record.child.is_alive()
        raise OSError(errno.ENOSPC, "full")

    bench.registry.started = started
    with pytest.raises(OSError, match="full"):
        async with bench.run(["touch", str(bench.path / "ran")]):
            pytest.fail("entered")
    [(record, witness)] = bench.registry.endings
    assert witness.cause == "asked"
    assert not record.child.is_alive()
    assert not (bench.path / "ran").exists()


async def test_the_tree_is_dead_when_recording_its_end_fails(bench):
    async def ended(record, witness):
        raise OSError(errno.ENOSPC, "full")

    bench.registry.ended = ended
    with pytest.raises(OSError, match="full"):
        async with bench.run(SLEEP) as tree:
            pass
    assert not psutil.pid_exists(tree.record.child.pid)
    assert not psutil.pid_exists(tree.record.warden.pid)


async def test_cancelling_at_any_moment_leaves_nothing_unaccounted_for(bench):
    before = set(descendants(os.getpid()))
    delay = 0.0
    while len(bench.registry.records) < 2:
        with trio.move_on_after(delay):
            async with bench.run(SLEEP):
                await trio.sleep_forever()
        delay = delay * 1.5 + 0.001
        assert set(descendants(os.getpid())) <= before
        assert not bench.scratch.exists()
        assert bench.witnesses.nonces() == {record.nonce for record, _ in bench.registry.endings}
    assert all(bench.registry.witnesses)


@pytest.mark.parametrize("command", [["/no/such"], ["true"]])
async def test_a_warden_that_cannot_start_leaves_nothing(bench, monkeypatch, command):
    monkeypatch.setattr(trees, "role_command", lambda _: command)
    with pytest.raises(LaunchFailed):
        async with bench.run(SLEEP):
            pytest.fail("entered")
    assert (bench.registry.records, bench.witnesses.nonces()) == ([], set())
    assert not bench.scratch.exists()


async def test_a_nonce_serves_one_tree(bench):
    async with bench.run(SLEEP) as tree:
        with pytest.raises(LaunchFailed, match="exists"):
            async with bench.run(SLEEP, binding=tree.record.binding, scratch=None):
                pytest.fail("entered")
    assert tree.witness.cause == "asked"


async def test_a_killed_warden_leaves_the_end_unconfirmed(bench):
    async with bench.run(["sh", "-c", "sleep 60 & echo; wait"]) as tree:
        await bench.read()
        family = descendants(tree.record.warden.pid)
        os.kill(tree.record.warden.pid, signal.SIGKILL)
        assert await tree.wait() is None
    assert bench.registry.endings == [(tree.record, None)]
    await until(lambda: not living(family))
    assert not bench.witnesses.warden_lives(tree.record)
    bench.witnesses.discard(tree.record.nonce)
    assert not bench.scratch.exists()


@linux_only
async def test_a_stopped_warden_is_given_up_on_and_its_tree_killed(bench, monkeypatch):
    monkeypatch.setattr(trees, "CONFIRM_SECONDS", 0.2)
    async with bench.run([sys.executable, "-c", FAMILY]) as tree:
        await bench.read()
        warden = psutil.Process(tree.record.warden.pid)
        family = [warden, *descendants(warden.pid)]
        warden.suspend()
        await until(lambda: warden.status() == psutil.STATUS_STOPPED)
    assert bench.registry.endings == [(tree.record, None)]
    await until(lambda: not living(family))
