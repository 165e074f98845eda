"""Runs the real server, with a way to stop it at any of its named failure points.

A test writes a point's name to a file. The server then kills itself when it reaches that point, or
waits there until the file is removed. `board/failure_points.py` is the product's side of this.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

import trio

# Each point in the order in which a job passes it, and what a crash there leaves: no job, or the
# job's error code, or its success.
POINTS = {
    "export": {
        "slot claimed": None,
        "admission uncommitted": None,
        "started": "interrupted",
        "browser lent": "interrupted",
        "performed": "interrupted",
        "document.pdf half written": "interrupted",
        "document.pdf not synced": "interrupted",
        "document.pdf published": "interrupted",
        "end uncommitted": "interrupted",
        "ended": "succeeded",
        "replying": "succeeded",
    },
    "markdown": {
        "child held": None,
        "child recorded": None,
        "limit proved": None,
        "task replied": None,
        "witness committed": None,
        "started": "interrupted",
    },
    "compare": {
        "reservation uncommitted": None,
        "reserved": None,
        "invoice claimed": None,
        "invoice half written": None,
        "invoice published": None,
        "invoice accepted": None,
        "seal uncommitted": None,
        "order accepted": None,
        "admission uncommitted": None,
        "queued": "succeeded",
        "start uncommitted": "succeeded",
        "started": "interrupted",
        "child held": "interrupted",
        "child recorded": "interrupted",
        "limit proved": "interrupted",
        "task replied": "output_lost",
        "witness committed": "output_lost",
        "result.json published": "output_lost",
        "manifest.json half written": "output_lost",
        "manifest.json published": "succeeded",
        "end uncommitted": "succeeded",
        "ended": "succeeded",
        "replying": "succeeded",
    },
}


class Stepper:
    """The test's side, and the server's, of the files in one folder.

    `module` is what the server runs as its main module.
    """

    def __init__(self, folder, module="tympan.board"):
        self.command = [sys.executable, "-m", "tests.stepping", str(folder), module]
        self.order, self.reached, self.heard = (
            Path(folder, name) for name in ("order", "reached", "heard")
        )

    def arm(self, point, action):
        """`action` is "die" or "wait"."""
        self.reached.unlink(missing_ok=True)
        self.heard.unlink(missing_ok=True)
        draft = self.order.with_suffix(".draft")
        draft.write_text(json.dumps([point, action]))
        draft.rename(self.order)

    def release(self):
        self.order.unlink(missing_ok=True)

    def in_thread(self, point):
        if self._must_wait(point):
            while self.order.exists():
                time.sleep(0.005)

    async def in_task(self, point):
        if point == "stop asked":
            self.heard.touch()
        if self._must_wait(point):
            # Shielded, so that a cancellation lands where the product itself next allows one.
            with trio.CancelScope(shield=True):
                while self.order.exists():  # noqa: ASYNC110
                    await trio.sleep(0.005)

    def _must_wait(self, point):
        try:
            armed, action = json.loads(self.order.read_text())
        except FileNotFoundError:
            return False
        if armed != point or self.reached.exists():
            return False
        self.reached.touch()
        if action == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        return True


if __name__ == "__main__":
    import runpy

    from tympan.board import failure_points

    failure_points.listener = Stepper(sys.argv.pop(1))
    runpy.run_module(sys.argv.pop(1), run_name="__main__")
