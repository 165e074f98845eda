import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import replace

import psutil
import pytest

from tests.servers import until
from tests.supervisor.enclosures import (
    LASTING_SHELL,
    UNSHARE,
    WAITING_SHELL,
    cgroup,
    inside,
    kill_cgroup,
    kill_namespace,
    kill_together,
    need_namespaces,
    remove_cgroup,
)
from tests.supervisor.support import descendants
from tympan.supervisor.places import ends_with_child
from tympan.supervisor.proofs import prove_gone, survivors
from tympan.supervisor.witness import TreeRecord, WitnessFolder

# A server with one tree: a child, and a grandchild that outlives child and warden.
OWNER = """
import json, sys, trio
from tests.supervisor.support import Registry
from tympan.supervisor.trees import supervise
from tympan.supervisor.witness import Binding, WitnessFolder

async def main():
    async with supervise(
        ["/bin/sh", "-c", "/bin/sleep 100 & wait"], binding=Binding("slot", 1),
        witnesses=WitnessFolder(sys.argv[1]), registry=Registry(), env={}, pass_fds={},
    ) as tree:
        print(json.dumps(tree.record.to_json()), flush=True)
        await trio.sleep(100)

trio.run(main)
"""
JUDGE = """
import json, sys
from tympan.supervisor.proofs import *
asked = TreeRecord.from_json(json.load(sys.stdin)), WitnessFolder(sys.argv[1])
print(json.dumps([prove_gone(*asked), survivors(*asked)]))
"""


class Scene:
    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        self.witnesses = stack.enter_context(closing(WitnessFolder(folder)))

    def start(self, *prefix):
        command = [*prefix, sys.executable, "-c", OWNER, self.folder]
        self.process = self._stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        self._stack.callback(self.process.kill)
        self.record = TreeRecord.from_json(json.loads(self.process.stdout.readline()))
        [self.grandchild] = until(
            lambda: [each for each in descendants(self.process.pid) if each.name() == "sleep"]
        )
        self.child, self.warden, self.server = self.grandchild.parents()[:3]
        self._stack.callback(kill_together, [self.server, self.warden, self.child, self.grandchild])

    def judge(self, *prefix):
        """The proof and the survivors, as seen from here or by a process run under `prefix`."""
        if not prefix:
            return [prove_gone(self.record, self.witnesses), survivors(self.record, self.witnesses)]
        command = [*prefix, sys.executable, "-c", JUDGE, self.folder]
        record = json.dumps(self.record.to_json())
        return json.loads(subprocess.check_output(command, input=record, text=True, timeout=60))

    def move(self, **changes):
        self.record = replace(self.record, place=replace(self.record.place, **changes))


@pytest.fixture
def stack():
    with ExitStack() as made:
        yield made


@pytest.fixture
def scene(tmp_path, stack):
    return Scene(tmp_path, stack)


@pytest.fixture
def sibling(stack):
    """A prefix for a namespace that is made first, so that it cannot get a later one's inode."""
    need_namespaces()
    process = stack.enter_context(subprocess.Popen([*UNSHARE, "sleep", "100"]))
    [init] = until(lambda: [each for each in descendants(process.pid) if each.name() == "sleep"])
    # After the scene: `nsenter` stops with its child, and the namespace waits for it to reap.
    stack.callback(kill_namespace, process)
    # An init is known by the clock tick in which it started, so the scene's must get a later one.
    time.sleep(1 / os.sysconf("SC_CLK_TCK"))
    return ["nsenter", f"--target={init.pid}", "--pid", "--mount"]


def pids(*processes):
    return sorted(process.pid for process in processes)


def test_survivors_are_named_and_their_absence_proves_nothing(scene):
    scene.start()
    assert scene.judge() == [None, pids(scene.warden, scene.child, scene.grandchild)]
    kill_together([scene.server, scene.warden, scene.child])
    assert scene.judge() == [None, pids(scene.grandchild)]
    kill_together([scene.grandchild])
    assert scene.judge() == [None, []]


def test_another_boot_is_proof_and_its_pids_mean_nothing_now(scene):
    scene.start()
    scene.move(boot_id="an earlier boot")
    assert scene.judge() == [None, pids(scene.warden)]
    kill_together([scene.server, scene.warden, scene.child])
    assert scene.judge() == ["boot_id", []]


@pytest.mark.parametrize("init", ["server", "shell", "docker-init"])
def test_a_killed_container_is_proven_gone_from_everywhere(scene, sibling, init, tmp_path):
    # `timeout` does as an init does: it starts one child, and exits when that does.
    (docker_init := tmp_path / "docker-init").symlink_to(shutil.which("timeout"))
    inits = {
        "server": [],
        "shell": WAITING_SHELL,
        "docker-init": [docker_init, "100", *WAITING_SHELL],
    }
    scene.start(*UNSHARE, *inits[init])
    assert scene.judge() == [None, pids(scene.warden, scene.child, scene.grandchild)]
    assert scene.judge(*sibling) == [None, [scene.record.warden.pid]]
    kill_namespace(scene.process)
    for prefix in ([], sibling, UNSHARE):
        assert scene.judge(*prefix) == ["pid_namespace", []]


def test_a_namespace_that_outlives_its_server_is_no_proof_until_it_is_seen_to_end(scene, sibling):
    scene.start(*UNSHARE, *LASTING_SHELL)
    within = ["nsenter", f"--target={scene.server.ppid()}", "--pid", "--mount"]
    kill_together([scene.server, scene.warden, scene.child])
    assert scene.judge() == [None, pids(scene.grandchild)]
    assert scene.judge(*sibling) == [None, []]
    proof, [inner_pid] = scene.judge(*within)
    assert proof is None
    assert inner_pid != scene.grandchild.pid
    kill_together([scene.grandchild])
    assert scene.judge() == [None, []]

    kill_namespace(scene.process)
    assert scene.judge() == ["pid_namespace", []]
    assert scene.judge(*sibling) == [None, []]
    # Which inode a new namespace gets is not ours to choose, so the record is given the sibling's.
    inode = int(subprocess.check_output([*sibling, "stat", "-Lc%i", "/proc/self/ns/pid"]))
    scene.move(namespace=replace(scene.record.place.namespace, inode=inode))
    assert scene.judge(*sibling) == ["pid_namespace", []]


def test_a_server_that_joined_a_namespace_does_not_take_it_along(scene, sibling):
    scene.start(*sibling, f"--wd={os.getcwd()}")
    kill_together([scene.server, scene.warden, scene.child])
    assert scene.judge(*UNSHARE) == [None, []]


@pytest.mark.parametrize("version", [1, 2])
def test_a_cgroup_is_proof_once_it_has_ended(scene, version):
    with cgroup(version) as folder:
        scene.start(*inside(folder))
        kill_together([scene.server, scene.warden, scene.child])
        assert scene.judge() == [None, pids(scene.grandchild)]
        kill_cgroup(folder)
        if version == 2:
            until(lambda: scene.judge() == ["cgroup", []])
        else:
            renamed = folder.rename(f"{folder}-renamed")
            verdict = scene.judge()
            renamed.rename(folder)
            assert verdict == [None, []]
        remove_cgroup(folder)
        assert scene.judge() == ["cgroup", []]
        folder.mkdir()
        assert scene.judge(*inside(folder)) == ["cgroup", []]

        groups = scene.record.place.cgroups
        scene.move(cgroups=tuple(replace(group, mount_inode=0) for group in groups))
        assert scene.judge() == [None, []]


def test_a_process_that_was_moved_out_spoils_the_proof_of_a_cgroup(scene):
    with cgroup(2) as folder:
        scene.start(*inside(folder))
        (folder.parent / "cgroup.procs").write_text(str(scene.grandchild.pid))
        kill_cgroup(folder)
    assert psutil.pid_exists(scene.grandchild.pid)
    assert scene.judge() == [None, pids(scene.grandchild)]


@pytest.mark.parametrize(
    ("script", "ends"),
    [
        ("tympan serve", True),
        ("cd /data && tympan serve --port=$PORT >log 2>&1", True),
        ("./prepare\ntympan serve; exit $?", True),
        ("tympan serve; sleep infinity", False),
        ("tympan serve;sleep 9", False),
        ("tympan serve\ntail -f log", False),
        ("tympan serve || bash", False),
        ("tympan serve & wait", False),
        ("tympan serve | tee log", False),
        ("tympan serve; tympan serve", False),
        ("while true; do tympan serve; done", False),
        ("trap 'sleep 9' EXIT; tympan serve", False),
        (". ./start.sh", False),
        ("tympan 'serve", False),
    ],
)
def test_only_a_shell_with_nothing_left_to_do_ends_with_the_server(script, ends):
    assert ends_with_child(["/bin/sh", "-c", script]) == ends


@pytest.mark.parametrize("argv", [[], ["/sbin/init"], ["/pause"], ["sh", "start.sh"], ["bash"]])
def test_an_unknown_init_may_live_on(argv):
    assert not ends_with_child(argv)
