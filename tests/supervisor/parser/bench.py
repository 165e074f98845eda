"""A parser host with real processes, whose reader a test can script."""

import os
import sys
from contextlib import asynccontextmanager

import trio

from tests.supervisor.support import Registry, descendants
from tympan.supervisor.parser.host import ParserHost
from tympan.supervisor.parser.messages import Request
from tympan.supervisor.witness import Binding, WitnessFolder

REQUEST = Request("job", "strict")

# The real fork server, warden and child around a reader that runs the invoice as a script,
# for faults that no document should be able to cause.
STAND_IN = """
import os, resource, signal, time
from tympan.supervisor import confine
from tympan.supervisor.parser import child, forkserver, wire
from tympan.supervisor.parser.messages import *

def compare(request, invoice, order):
    scope = {**globals(), "order": order, "reply": Refused("done", "")}
    exec(invoice, scope)
    return scope["reply"]

SEEN = []
%s
forkserver.serve(compare)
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
    async def hosting(self, setup="", *, real=False):
        command = None if real else [sys.executable, "-I", "-c", STAND_IN % setup]
        self.host = ParserHost(self.witnesses, self.registry, command=command)
        self._before = set(descendants(os.getpid()))
        async with trio.open_nursery() as nursery:
            await nursery.start(self.host.run)
            yield self.host
            nursery.cancel_scope.cancel()
        assert self.processes() == set()

    def processes(self):
        return set(descendants(os.getpid())) - self._before

    def launch(self, kill_after=30):
        return self.host.launch(Binding("job", 1, "digest"), kill_after=kill_after)

    async def run(self, script, order=b"", kill_after=30):
        async with self.launch(kill_after) as parser:
            return await parser.compare(REQUEST, script.encode(), order)
