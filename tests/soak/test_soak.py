"""The soak passes on the real server, and each of its checks can fail."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from scripts.soaking import following, growth, papers
from scripts.soaking.audit import Results
from scripts.soaking.errands import Receipt
from tests.servers import ENVIRONMENT, ROOT

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the soak needs a subreaper")
LIMITS = SimpleNamespace(export_slots=2, export_per_owner=1)


def run(module, *arguments):
    """In a process of its own, because the soak answers for all its descendants."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, capture_output=True, text=True)


def job(name, revision=1, state="running", kind="export", owner="ada"):
    return {"id": name, "revision": revision, "state": state, "kind": kind, "owner": owner}


@linux_only
@pytest.mark.slow
@pytest.mark.timeout(300)
def test_a_short_soak_finds_nothing():
    counts = ["--jobs=40", "--kills=2", "--stretch=16", "--set=export_timeout=4"]
    done = run("scripts.soaking", *counts)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith("40 of 40 jobs and 2 of 2 kills")


@linux_only
@pytest.mark.slow
@pytest.mark.timeout(300)
def test_each_act_of_sabotage_fails_its_check(tmp_path):
    done = run("tests.soak.sabotage", tmp_path)
    assert done.returncode == 0, done.stderr
    faults = {check: "\n".join(messages) for check, messages in json.loads(done.stdout).items()}
    assert "outlived the server: sleep 100" in faults["processes"]
    assert "2 browsers at once" in faults["limits"]
    assert "cannot be fetched" in faults["results"]
    assert "the socket got [2" in faults["events"]
    assert "gate_closed" in faults["gates"]
    assert "litter was left behind" in faults["files"]


@pytest.mark.parametrize("revisions", [[], [1, 2], [1, 3], [2, 3], [1, 2, 2, 3], [2, 1, 3]])
def test_a_missed_repeated_or_late_event_is_found(revisions):
    final = [job("a", 3)]
    assert not list(following.gaps([job("a", number) for number in (1, 2, 3)], final))
    assert list(following.gaps([job("a", number) for number in revisions], final))


@pytest.mark.parametrize(
    "events",
    [
        [job("a"), job("b")],
        [job("a"), job("b", owner="bob"), job("c", owner="cy")],
        [job("a", kind="compare"), job("b", kind="compare", owner="bob")],
    ],
)
def test_one_job_too_many_is_found(events):
    *allowed, extra = events
    assert list(following.excesses(events, LIMITS))
    assert not list(following.excesses([*allowed, job("a", 2, "failed"), extra], LIMITS))


def test_pages_that_overlap_are_counted():
    assert papers.most_at_once([(0, 5), (5, 9)]) == 1
    assert papers.most_at_once([(0, 5), (4, 9), (1, 2), (2, 6)]) == 3


def test_the_result_of_another_job_is_a_loss(ada):
    replies = [ada.export(papers.page(1)), ada.compare(*papers.pair(1))]

    def losses(number):
        receipt = Receipt(number, ada, papers.pair(number))
        receipts = {reply.headers["Tympan-Job"]: receipt for reply in replies}
        return list(Results().losses(receipts, ada.jobs()))

    assert [len(losses(1)), len(losses(2))] == [0, 2]


@pytest.mark.parametrize("name", growth.ALLOWED)
def test_a_leak_is_found_and_a_filling_cache_is_not(name):
    def rises(level):
        steady = dict.fromkeys(growth.ALLOWED, 10)
        return list(growth.rises([steady | {name: level(at)} for at in range(200)]))

    assert rises(lambda at: at / 2)
    assert not rises(lambda at: min(at, 50))
