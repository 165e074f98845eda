import os
import signal
import sys
from contextlib import closing

import psutil
import pytest
import trio

from tests.supervisor.support import living, until
from tests.supervisor.tasks.bench import REQUEST, UNFILTERED, Bench
from tympan.supervisor.parser.messages import Refused
from tympan.supervisor.probes import Probe
from tympan.supervisor.tasks import forks
from tympan.supervisor.tasks.host import ChildDied, LimitUnproven
from tympan.supervisor.trees import LaunchFailed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")


@pytest.fixture
def bench(tmp_path):
    with closing(Bench(tmp_path)) as bench:
        yield bench


async def test_the_real_parser_is_probed_and_refuses_what_is_no_pdf(bench, monkeypatch):
    monkeypatch.setenv("TYMPAN_MASTER_KEY", "secret")
    async with bench.hosting(real=True):
        probes = await bench.probe()
        assert probes[:2] == [Probe("parser_memory_limit", True), Probe("subreaper", True)]
        assert isinstance(await bench.run("no PDF", b"SKU,QTY,UNIT_PRICE\nA,1,1.00\n"), Refused)
        assert bench.registry.witnesses[-1].returncode == 0
        await until(lambda: len(bench.processes()) == 1)
        [fork_server] = bench.processes()
        assert fork_server.num_threads() == 1
        assert "secret" not in fork_server.environ().values()


async def test_large_sources_and_outputs_pass_whole(bench):
    script = "reply = Payload({}, {'result.json': order, 'report.md': order[:100]})"
    order = os.urandom(1024 * 1024)
    async with bench.hosting():
        reply = await bench.run(script, order)
    assert reply.files["result.json"] == order


async def test_the_child_has_its_limits_and_no_descriptor_but_its_channel(bench):
    script = """reply = Refused("seen", "", {
        "memory": resource.getrlimit(resource.RLIMIT_AS),
        "cpu": resource.getrlimit(resource.RLIMIT_CPU)[0],
        "core": resource.getrlimit(resource.RLIMIT_CORE),
        "alarm": 20 < signal.alarm(0) <= 30 and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL,
        "open": [fd for fd in range(256) if os.path.exists(f"/dev/fd/{fd}")],
    })"""
    async with bench.hosting(f"{UNFILTERED}; child.system.forbid_dumps = lambda: False"):
        reply = await bench.run(script)
    assert reply.extra == {
        "memory": [256 << 20] * 2,
        "cpu": 10,
        "core": [0, 0],
        "alarm": True,
        "open": [0, 1, 2, 3],
    }


async def test_nothing_carries_over_and_nothing_is_printed(bench, capfd):
    script = "SEEN.append(1); os.write(1, b'x'); os.write(2, b'x'); reply.extra['n'] = len(SEEN)"
    async with bench.hosting():
        assert [(await bench.run(script)).extra for _ in range(3)] == [{"n": 1}] * 3
    assert capfd.readouterr() == ("", "")


async def test_the_child_does_nothing_until_it_is_registered(bench):
    def memory_limit(record):
        return psutil.Process(record.child.pid).rlimit(psutil.RLIMIT_AS)[0]

    async def started(record):
        await trio.sleep(0.2)
        assert record.warden.is_alive()
        assert memory_limit(record) != 256 << 20
        bench.registry.records.append(record)

    bench.registry.started = started
    async with bench.hosting(), bench.launch() as parser:
        assert bench.registry.records == [parser.tree.record]
        assert memory_limit(parser.tree.record) == 256 << 20


FULL_REPLY = "os.write(3, wire.encode(reply)[0]); "


@pytest.mark.parametrize(
    ("reason", "script"),
    [
        ("memory", "bytearray(300 << 20)"),
        ("cpu", "while True: pass"),
        ("timeout", "signal.setitimer(signal.ITIMER_REAL, 0.01); time.sleep(60)"),
        ("output", "while True: os.write(3, bytes(65536))"),
        ("output", "os.write(3, b'nonsense')"),
        ("output", "os._exit(0)"),
        ("crashed", "os.abort()"),
        ("crashed", "os.kill(os.getpid(), signal.SIGSEGV)"),
        ("crashed", "raise ConnectionError('a secret')"),
        ("crashed", FULL_REPLY + "os._exit(1)"),
        ("killed", "os.kill(os.getpid(), signal.SIGKILL)"),
        ("killed", "os.kill(os.getppid(), signal.SIGTERM); time.sleep(60)"),
        ("unconfirmed", FULL_REPLY + "os.kill(os.getppid(), signal.SIGKILL); time.sleep(60)"),
    ],
)
async def test_each_death_has_its_reason_and_spoils_nothing(bench, reason, script):
    needs_calls = "getppid" in script or "setitimer" in script
    async with bench.hosting(UNFILTERED if needs_calls else "", cpu_seconds=1):
        with pytest.raises(ChildDied) as died:
            await bench.run(script)
        assert died.value.reason == reason
        [(record, witness)] = bench.registry.endings
        assert (witness is None) == (reason == "unconfirmed")
        assert not record.child.is_alive()
        assert (await bench.run("")).code == "done"


@pytest.mark.parametrize("kill_after", [0, 0.5])
async def test_the_warden_ends_a_child_that_has_switched_off_its_alarm(bench, kill_after):
    async with bench.hosting(UNFILTERED):
        with pytest.raises(ChildDied, match="timeout"):
            await bench.run("signal.alarm(0); time.sleep(60)", kill_after=kill_after)
    assert bench.registry.witnesses[0].cause == "deadline"


@pytest.mark.parametrize(
    ("setup", "reason"),
    [
        ("limit = lambda: int('as on macOS')", "refuses"),
        ("limit = lambda: None", "does not keep"),
        ("limit = lambda: None; resource.getrlimit = lambda _: (256 << 20,) * 2", "not enforce"),
        ("limit = None; held = child.mmap.mmap(-1, 200 << 20)", "no room"),
        ("limit = os.abort", "failed while"),
    ],
)
async def test_an_unproven_limit_gets_no_document(bench, setup, reason):
    setup += """
real = resource.setrlimit
resource.setrlimit = lambda kind, to: (
    limit() if limit and kind == resource.RLIMIT_AS else real(kind, to)
)"""
    async with bench.hosting(setup):
        [probe] = await bench.probe()
        assert (probe.name, probe.active) == ("parser_memory_limit", False)
        assert reason in probe.reason
        with pytest.raises(LimitUnproven, match=reason):
            await bench.run("")
    assert all(bench.registry.witnesses)


async def test_a_task_has_limits_of_its_own(bench):
    script = "bytearray(300 << 20); reply.extra['cpu'] = resource.getrlimit(resource.RLIMIT_CPU)[0]"
    async with bench.hosting(UNFILTERED, memory_mb=512, cpu_seconds=3):
        assert (await bench.run(script)).extra == {"cpu": 3}


async def test_a_task_that_does_not_need_the_memory_limit_runs_where_there_is_none(bench):
    setup = "child.limit_memory = lambda size: 'this system refuses it, as macOS does'"
    async with bench.hosting(setup, needs_memory_limit=False):
        assert (await bench.run("")).code == "done"


async def test_a_fork_server_that_cannot_start_is_a_reason_not_a_crash(bench):
    async with bench.hosting("import no_such_module"):
        [probe] = await bench.probe()
    assert probe == Probe("parser_memory_limit", False, "the fork server could not load its tasks")


async def test_a_killed_fork_server_is_replaced_and_its_parser_works_on(bench):
    async with bench.hosting():
        [fork_server] = bench.processes()
        async with bench.launch() as parser:
            fork_server.kill()
            assert (await bench.run("")).code == "done"
            assert (await bench.compare(parser, REQUEST, b"", b"")).code == "done"


async def test_a_stopped_fork_server_is_replaced(bench, monkeypatch):
    async with bench.hosting():
        [fork_server] = bench.processes()
        fork_server.send_signal(signal.SIGSTOP)
        with monkeypatch.context() as patch:
            patch.setattr(forks, "RECEIPT_SECONDS", 0.2)
            with pytest.raises(LaunchFailed, match="did not answer"):
                await bench.run("")
        assert (await bench.run("")).code == "done"


async def test_launches_side_by_side_and_cancelled_at_any_moment_leak_nothing(bench):
    async def attempt(delay):
        with trio.move_on_after(delay):
            await bench.run("time.sleep(60)")

    async with bench.hosting():
        descriptors = psutil.Process().num_fds()
        for step in range(12):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(attempt, 0.0002 * 1.7**step)
                nursery.start_soon(attempt, 0.0003 * 1.7**step)
        assert (await bench.run("")).code == "done"
        await until(lambda: len(bench.processes()) == 1)
        assert len(living(bench.processes())) == 1
        assert psutil.Process().num_fds() <= descriptors
    assert all(bench.registry.witnesses)
    assert bench.witnesses.nonces() == {record.nonce for record, _ in bench.registry.endings}
