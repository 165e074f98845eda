"""A server with more kinds of job, on both gates. This file is all that adds them.

    python -m tests.toy_kind serve

All write a text in capitals. The text "wait" never finishes, and an empty one is refused.
"""

import signal
from contextlib import suppress

from tympan.board.jobs.idempotency import Keyed
from tympan.board.jobs.kinds import Kind
from tympan.board.jobs.run import Product, Submission, Work
from tympan.board.jobs.tasks import Step, outputs_of
from tympan.board.problems import CompareTimeout, Problem
from tympan.supervisor.tasks.messages import Payload, Refused, Task

SHOUTING = Step(Task("tests.toy_kind", "shout", memory_mb=1024), "shouting", CompareTimeout)
WORD_SECONDS = 2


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


class Chanting(Work):
    def __init__(self, tasks, text):
        self._tasks, self._words = tasks, text.split()

    async def perform(self, run):
        loud = []
        for done, word in enumerate(self._words):
            await self._tasks.note_progress(run, done, len(self._words))
            await run.give_way()
            with suppress(Problem):
                inputs = Payload(files={"text": word.encode()})
                reply = await self._tasks.run(run, SHOUTING, inputs, seconds=WORD_SECONDS)
                loud.append(reply.files["loud.md"])
        await self._tasks.note_progress(run, len(self._words), len(self._words))
        return Product({"loud.md": b" ".join(loud)})


class Chants(Shouts):
    """Write each word in capitals, in a child of its own. One that fails is left out."""

    name = "chant"
    title = {"en": "Chant", "nb": "Messing"}  # noqa: RUF012
    takes_turns = True

    def work(self, job):
        return Chanting(self.parts.tasks, self.parts.records.details(job)["label"])


if __name__ == "__main__":
    from tympan.board.__main__ import main

    main()
