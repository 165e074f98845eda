"""The office engine with its real fork server and wardens, for tests that are not async."""

import io
import queue
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace

import pypdf
import trio

from tests.supervisor.support import Registry
from tympan.supervisor.office import installation
from tympan.supervisor.office.messages import FAMILY, Conversion, Converted, conversion_task
from tympan.supervisor.tasks.host import TaskHost
from tympan.supervisor.tasks.messages import Payload, Refused
from tympan.supervisor.witness import Binding, WitnessFolder

# The real family, and a task that runs a script where a file would be converted.
SCRIPTED = """
import os, sys
from tympan.supervisor import confine, system
from tympan.supervisor.office import library, loading, mounts, tasks, uno
from tympan.supervisor.tasks import forkserver
from tympan.supervisor.tasks.messages import Payload

def script(inputs):
    try:
        exec(inputs.values["script"], scope := dict(globals()))
    except Exception as error:
        return Payload({"result": repr(error)})
    return Payload({"result": scope.get("result")})

def refuse(*arguments):
    raise PermissionError(1, "Operation not permitted")

tasks.script = script
%s
forkserver.serve(tasks)
"""
NO_NAMESPACE = "system.leave_mounts = lambda: False\n"
NO_LANDLOCK = "confine.restrict_files = refuse\n"
NO_SECCOMP = "confine.install_filter = refuse\n"


class Engine:
    def __init__(self, host, token):
        self.registry = Registry()
        self._host, self._token = host, token

    def convert(self, content, suffix, *, limits=None, **options):
        """A `Converted`, or a `Refused`."""
        reply = self._run(Conversion(content, suffix, **options).to_payload(), limits or {})
        return reply if isinstance(reply, Refused) else Converted.from_payload(reply)

    def script(self, script, **limits):
        """What the script assigns to `result`, or else the exception that it raises."""
        reply = self._run(Payload({"script": script}), {"function": "script", **limits})
        return reply.values["result"]

    def probe(self):
        arguments = self._host.probe, conversion_task(1024), self.registry
        return {
            each.name: each for each in trio.from_thread.run(*arguments, trio_token=self._token)
        }

    def _run(self, inputs, limits):
        async def call():
            task, binding = replace(conversion_task(1024), **limits), Binding("job", 1)
            async with self._host.launch(task, binding, self.registry, kill_after=60) as child:
                return await child.call(inputs)

        return trio.from_thread.run(call, trio_token=self._token)


@contextmanager
def running(folder, changes=None):
    """`changes` is code that runs in the fork server before it starts. It also enables `script`."""
    command = None if changes is None else [sys.executable, "-I", "-c", SCRIPTED % changes]
    witnesses, started = WitnessFolder(folder / "witnesses"), queue.Queue()
    host = TaskHost(witnesses, command=command)
    host.setups[FAMILY] = installation.find().setup()

    async def serve():
        async with trio.open_nursery() as nursery:
            await nursery.start(host.run)
            started.put((trio.lowlevel.current_trio_token(), nursery.cancel_scope))

    thread = threading.Thread(target=trio.run, args=[serve])
    thread.start()
    token, scope = started.get(timeout=30)
    try:
        yield Engine(host, token)
    finally:
        token.run_sync_soon(scope.cancel)
        thread.join()
        witnesses.close()


def pages_of(converted):
    return pypdf.PdfReader(io.BytesIO(converted.pdf)).pages


def texts_of(converted):
    return [" ".join(page.extract_text().split()) for page in pages_of(converted)]


def notices_of(converted):
    return [(notice.code, notice.target) for notice in converted.notices]
