"""Runs the real server, with a way to stop it at any step of a job.

The product has no such hook: this launcher wraps its functions from outside. A test names a step in
a file, and the server then kills itself there, or waits there until the file is removed.
"""

import functools
import inspect
import json
import os
import pkgutil
import signal
import sys
import time
from collections import namedtuple
from pathlib import Path

import trio

# `outcome` is what a crash there leaves: no job, or the job's error code, or its success.
Step = namedtuple("Step", "name when target outcome nth", defaults=[1])

EXPORT = "tympan.board.exports.service:"
PAIRS = "tympan.board.comparisons.pairs:Pairs."
ATTEMPT = "tympan.board.comparisons.attempt:Attempt."
CUSTODY = "tympan.board.jobs.custody:Custody."
VAULT = "tympan.board.store.vault:"
BOOK_END = "tympan.board.jobs.book:Book.end"
JOB_INSERT = "tympan.board.store.ledger.jobs:insert"
PRINT = "tympan.supervisor.browser.printing:Printing.run"
PARSE = "tympan.supervisor.parser.host:Parser.compare"
REPLY = "tympan.board.web.responses:disposition"

STEPS = {
    "export": [
        Step("slot claimed", "before", EXPORT + "_Export.begin", None),
        Step("admission uncommitted", "after", JOB_INSERT, None),
        Step("admitted", "after", EXPORT + "_Export.begin", "interrupted"),
        Step("browser lent", "before", PRINT, "interrupted"),
        Step("printed", "after", PRINT, "interrupted"),
        Step("output half written", "after", VAULT + "_Draft.write", "interrupted"),
        Step("output not synced", "after", VAULT + "_Draft.finish", "interrupted"),
        Step("output published", "after", VAULT + "Vault.publish", "interrupted"),
        Step("end uncommitted", "after", "tympan.board.store.ledger.jobs:revise", "interrupted"),
        Step("ended", "after", BOOK_END, "succeeded"),
        Step("replying", "before", REPLY, "succeeded"),
    ],
    "compare": [
        Step("reservation uncommitted", "after", "tympan.board.store.ledger.pairs:insert", None),
        Step("reserved", "after", PAIRS + "reserve", None),
        Step("upload claimed", "before", VAULT + "Vault.publish_stream", None),
        Step("invoice half written", "after", VAULT + "_Draft.write", None),
        Step("invoice published", "after", VAULT + "Vault.publish_stream", None),
        Step("invoice accepted", "after", PAIRS + "upload", None),
        Step("seal uncommitted", "after", PAIRS + "_accept", None, nth=2),
        Step("sealed", "after", PAIRS + "upload", None, nth=2),
        Step("admission uncommitted", "after", JOB_INSERT, None),
        Step("queued", "before", ATTEMPT + "begin", "succeeded"),
        Step("launch uncommitted", "after", ATTEMPT + "_launch", "succeeded"),
        Step("running", "after", ATTEMPT + "begin", "interrupted"),
        Step("child held", "before", CUSTODY + "started", "interrupted"),
        Step("child recorded", "after", CUSTODY + "started", "interrupted"),
        Step("limit proved", "before", PARSE, "interrupted"),
        Step("parsed", "after", PARSE, "output_lost"),
        Step("witness committed", "after", CUSTODY + "ended", "output_lost"),
        Step("one output published", "after", VAULT + "Vault.publish", "output_lost"),
        Step("last output half written", "before", VAULT + "_Draft.finish", "output_lost", nth=6),
        Step("all outputs published", "after", VAULT + "Vault.publish", "succeeded", nth=4),
        Step(
            "end uncommitted", "after", "tympan.board.store.ledger.jobs:revise", "succeeded", nth=2
        ),
        Step("ended", "after", BOOK_END, "succeeded"),
        Step("replying", "before", REPLY, "succeeded"),
    ],
}
PARSED = next(step for step in STEPS["compare"] if step.name == "parsed")
LIMIT_PROVED = next(step for step in STEPS["compare"] if step.name == "limit proved")


class Stepper:
    """The test's side, and the server's, of the files in one folder."""

    def __init__(self, folder):
        self.command = [sys.executable, "-m", "tests.stepping", str(folder)]
        self.order, self.reached, self.heard = (
            Path(folder, name) for name in ("order", "reached", "heard")
        )

    def arm(self, step, action):
        """`action` is "die" or "wait"."""
        self.reached.unlink(missing_ok=True)
        self.heard.unlink(missing_ok=True)
        self._write([step.when, step.target, step.nth, action])

    def release(self):
        self.order.unlink(missing_ok=True)

    def _write(self, order):
        draft = self.order.with_suffix(".draft")
        draft.write_text(json.dumps(order))
        draft.rename(self.order)

    def _must_wait(self, when, target):
        try:
            *place, nth, action = json.loads(self.order.read_text())
        except FileNotFoundError:
            return False
        if place != [when, target] or self.reached.exists():
            return False
        if nth > 1:
            self._write([*place, nth - 1, action])
            return False
        self.reached.touch()
        if action == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        return True

    def _pass(self, when, target):
        if self._must_wait(when, target) and not trio.lowlevel.in_trio_run():
            while self.order.exists():
                time.sleep(0.005)

    async def _pass_async(self, when, target):
        if self._must_wait(when, target):
            # Shielded, so that a cancellation lands where the product itself next allows one.
            with trio.CancelScope(shield=True):
                while self.order.exists():  # noqa: ASYNC110
                    await trio.sleep(0.005)

    def install(self):
        for target in {step.target for steps in STEPS.values() for step in steps}:
            _replace(target, functools.partial(self._wrap, target))
        _replace("tympan.board.jobs.desk:Desk.stop", self._announce)

    def _wrap(self, target, function):
        def plain(*args, **kwargs):
            self._pass("before", target)
            result = function(*args, **kwargs)
            self._pass("after", target)
            return result

        async def awaited(*args, **kwargs):
            await self._pass_async("before", target)
            result = await function(*args, **kwargs)
            await self._pass_async("after", target)
            return result

        return awaited if inspect.iscoroutinefunction(function) else plain

    def _announce(self, function):
        def announced(*args):
            self.heard.touch()
            return function(*args)

        return announced


def _replace(target, wrap):
    module, _, path = target.partition(":")
    holder, _, name = path.rpartition(".")
    owner = pkgutil.resolve_name(f"{module}:{holder}")
    setattr(owner, name, wrap(getattr(owner, name)))


if __name__ == "__main__":
    from tympan.board.__main__ import main

    Stepper(sys.argv.pop(1)).install()
    main()
