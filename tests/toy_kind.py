"""A server with two more kinds of job, one on each gate. This file is all that adds them.

    python -m tests.toy_kind serve

Both write a text in capitals. The text "wait" never finishes, and an empty one is refused.
"""

import signal

from tympan.board.jobs.idempotency import Keyed
from tympan.board.jobs.kinds import Kind
from tympan.board.jobs.run import Product, Submission, Work
from tympan.board.jobs.tasks import Step, outputs_of
from tympan.board.problems import CompareTimeout
from tympan.supervisor.tasks.messages import Payload, Refused, Task

SHOUTING = Step(Task("tests.toy_kind", "shout", memory_mb=1024), "shouting", CompareTimeout)


def shout(inputs):
    """The task. It runs in a confined child."""
    if not (text := inputs.files["text"]):
        return Refused("invalid_request", "There is nothing to shout.")
    while text == b"wait":
        signal.pause()
    return Payload({"letters": len(text)}, {"loud.md": text.upper()})


class Shout(Keyed):
    text: str


class Shouting(Work):
    def __init__(self, tasks, text):
        self._tasks, self._inputs = tasks, Payload(files={"text": text.encode()})

    async def perform(self, run):
        outputs = outputs_of(await self._tasks.run(run, SHOUTING, self._inputs))
        return Product(outputs.files, outputs.values)


class Shouts(Kind):
    """Write a text in capitals."""

    name = "shout"
    title = {"en": "Shout", "nb": "Rop"}  # noqa: RUF012
    gate_name = "compare"
    requests = (Shout,)
    outputs = ("loud.md",)
    timeout = CompareTimeout

    def retention_seconds(self):
        return 3600

    async def submission(self, caller, request):
        async def identify():
            return [self.name, request.text]

        return Submission(self.draft(caller.user, {"label": request.text}), identify)

    def work(self, job):
        return Shouting(self.parts.tasks, self.parts.records.details(job)["label"])


class Calls(Shouts):
    """Write a text in capitals, at once or not at all."""

    name = "call"
    title = {"en": "Call", "nb": "Kall"}  # noqa: RUF012
    gate_name = "export"


if __name__ == "__main__":
    from tympan.board.__main__ import main

    main()
