"""A task host with real processes, whose task a test can script."""

import os
import sys
from contextlib import asynccontextmanager
from dataclasses import asdict, replace

import trio

from tests.supervisor.support import Registry, descendants
from tympan.supervisor.parser.messages import COMPARE, Request
from tympan.supervisor.tasks.host import TaskHost
from tympan.supervisor.tasks.messages import Payload
from tympan.supervisor.witness import Binding, WitnessFolder

REQUEST = Request("job", "strict")

# The real fork server, warden and child around a task that runs the invoice as a script,
# for faults that no document should be able to cause.
STAND_IN = """
import os, resource, signal, sys, time
from tympan.supervisor import confine
from tympan.supervisor.tasks import child, forkserver, wire
from tympan.supervisor.tasks.messages import *

def run(inputs):
    scope = {**globals(), "order": inputs.files["order"], "reply": Refused("done", "")}
    exec(inputs.files["invoice"], scope)
    return scope["reply"]

SEEN = []
%s
forkserver.serve(sys.modules[__name__])
"""
# For scripts that look at their own process, or do what the filter would not let them.
UNFILTERED = "confine._filter_calls = lambda: None"


class Bench:
    def __init__(self, path):
        self.witnesses = WitnessFolder(path)
        self.registry = Registry()

    def close(self):
        self.witnesses.close()

    @asynccontextmanager
    async def hosting(self, setup="", *, real=False, **limits):
        self.task = replace(COMPARE, **limits)
        command = None if real else [sys.executable, "-I", "-c", STAND_IN % setup]
        self.host = TaskHost(self.witnesses, command=command)
        self._before = set(descendants(os.getpid()))
        async with trio.open_nursery() as nursery:
            await nursery.start(self.host.run)
            await self.host.fork_server(self.task.family).wait_for_start()
            yield self.host
            nursery.cancel_scope.cancel()
        assert self.processes() == set()

    def processes(self):
        return set(descendants(os.getpid())) - self._before

    async def probe(self):
        return await self.host.probe(self.task, self.registry)

    def launch(self, kill_after=30):
        binding = Binding("job", 1, "digest")
        return self.host.launch(self.task, binding, self.registry, kill_after=kill_after)

    async def compare(self, child, request, invoice, order):
        return await child.call(Payload(asdict(request), {"invoice": invoice, "order": order}))

    async def run(self, script, order=b"", kill_after=30):
        async with self.launch(kill_after) as child:
            return await self.compare(child, REQUEST, script.encode(), order)
