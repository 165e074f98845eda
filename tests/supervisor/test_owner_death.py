"""What wardens do when the process that owns them is killed or frozen."""

import json
import signal
import subprocess
import sys
from contextlib import asynccontextmanager, closing

import pytest
import trio

from tests.supervisor.support import descendants, living, until
from tympan.supervisor.witness import TreeRecord, WitnessFolder

OWNER = """
import json, os, pathlib, signal, sys, trio
from tympan.supervisor.parser.messages import COMPARE
from tympan.supervisor.tasks.host import TaskHost
from tympan.supervisor.trees import supervise
from tympan.supervisor.witness import Binding, WitnessFolder

scene, folder = sys.argv[1], pathlib.Path(sys.argv[2])
witnesses = WitnessFolder(folder / "witnesses")

async def tell(record):
    print(json.dumps(record.to_json()), flush=True)
    await trio.sleep(60)

class Registry:
    async def started(self, record):
        if scene == "held":
            await tell(record)
    async def ended(self, record, witness):
        pass

async def main():
    if scene == "parser":
        async with trio.open_nursery() as nursery:
            host = TaskHost(witnesses)
            await nursery.start(host.run)
            async with host.launch(COMPARE, Binding("job", 1), Registry(), kill_after=60) as parser:
                await tell(parser.tree.record)
    script = "import os, time\\nif not os.fork(): os.setsid(); open(os.environ['RAN'], 'w')\\n"
    async with supervise(
        [sys.executable, "-c", script + "time.sleep(60)"],
        binding=Binding("slot", 1), witnesses=witnesses, registry=Registry(),
        env={"RAN": str(folder / "ran")}, pass_fds={}, scratch=folder / "scratch",
    ) as tree:
        while not (folder / "ran").exists():
            await trio.sleep(0.005)
        if scene == "frozen":
            print(json.dumps(tree.record.to_json()), flush=True)
            tree.set_deadline(0.3)
            os.kill(os.getpid(), signal.SIGSTOP)
        await tell(tree.record)

trio.run(main)
"""


@asynccontextmanager
async def owner(scene, folder):
    command = [sys.executable, "-I", "-c", OWNER, scene, str(folder)]
    process = await trio.lowlevel.open_process(command, stdout=subprocess.PIPE)
    try:
        with trio.fail_after(30):
            record = TreeRecord.from_json(json.loads(await process.stdout.receive_some()))
        with closing(WitnessFolder(folder / "witnesses")) as witnesses:
            yield process, record, witnesses
    finally:
        process.kill()
        await process.wait()
        await process.stdout.aclose()


@pytest.mark.parametrize(
    ("scene", "processes"),
    [
        ("running", 3),
        ("held", 2),
        pytest.param(
            "parser", 3, marks=pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
        ),
    ],
)
async def test_kill_9_leaves_a_witness_and_no_process(tmp_path, scene, processes):
    async with owner(scene, tmp_path) as (process, record, witnesses):
        family = descendants(process.pid)
        assert len(family) == processes
        process.send_signal(signal.SIGKILL)
        await until(lambda: not living(family))
        witness = witnesses.read(record)
        assert (witness.cause, witness.returncode) == ("lifeline", -signal.SIGKILL)
        assert not witnesses.warden_lives(record)
    assert (tmp_path / "ran").exists() == (scene == "running")
    assert not (tmp_path / "scratch").exists()


async def test_the_deadline_holds_while_the_owner_is_frozen(tmp_path):
    async with owner("frozen", tmp_path) as (process, record, witnesses):
        witness = await until(lambda: witnesses.read(record))
        assert witness.cause == "deadline"
        await until(lambda: not living(descendants(process.pid)))
        assert process.poll() is None


DIES_WHILE_LAUNCHING = """
import os, pathlib, signal, sys, trio
from tympan.supervisor import trees
from tympan.supervisor.browser.launch import launch
from tympan.supervisor.browser.messages import BrowserSettings
from tympan.supervisor.witness import Binding, WitnessFolder

trees._send_orders = lambda *_: os.kill(os.getpid(), signal.SIGKILL)

async def main():
    settings = BrowserSettings(executable="true", sandbox=False, memory_mb=128, recycle_after=1)
    async with launch(settings, Binding("slot", 1), WitnessFolder(pathlib.Path(sys.argv[1])), None):
        pass

trio.run(main)
"""


def test_kill_9_before_the_warden_has_its_orders_leaves_no_folder(tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    command = [sys.executable, "-I", "-c", DIES_WHILE_LAUNCHING, tmp_path / "witnesses"]
    assert subprocess.run(command, env={"TMPDIR": temporary}).returncode == -signal.SIGKILL
    assert list(temporary.iterdir()) == []
