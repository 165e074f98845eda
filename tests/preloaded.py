"""Starts the `tympan` command without importing it anew each time.

More than half of a server's start is spent importing libraries, and the tests start hundreds of
servers and commands. So each pytest worker keeps one template process that has done the imports,
and has it fork for each start. The fork is a real process, with its own id, environment and output,
and it runs the module as `python -m` would. It can be signalled and killed like any other.

Only pytest turns this on. The benchmarks and the soak start their servers afresh, and so does any
test that puts something before the command or calls `subprocess` itself.
"""

import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

MODULES = ("tympan.board.server", "tympan.board.cli.common", "tympan.board.client")
_LONGEST_REQUEST = 2**17

_template = None


@contextmanager
def turned_on(environment):
    """Within the block, `popen` forks from a template. Other systems' libraries may not fork."""
    global _template
    _template = Template(environment) if sys.platform == "linux" else None
    try:
        yield
    finally:
        if _template:
            _template.close()
        _template = None


def popen(command, *, env, cwd, stdout, stderr):
    """Like `subprocess.Popen` with no input. `stdout` and `stderr` are open files."""
    if _template and command[:2] == [sys.executable, "-m"]:
        return _template.fork(command[2:], env, cwd, stdout, stderr)
    return subprocess.Popen(
        command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
    )


class Template:
    """The tests' hold on the template process, which starts when it is first needed."""

    def __init__(self, environment):
        self._environment, self._process = environment, None
        self._starting = threading.Lock()
        self._ours, self._theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)

    def fork(self, arguments, env, cwd, stdout, stderr):
        with self._starting, self._theirs:
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", __file__], env=self._environment, stdin=self._theirs
            )
        request = {"arguments": arguments, "env": env, "cwd": cwd or os.getcwd()}
        reports, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            files = [theirs.fileno(), stdout.fileno(), stderr.fileno()]
            socket.send_fds(self._ours, [json.dumps(request, default=str).encode()], files)
        return Fork(arguments, reports)

    def close(self):
        self._ours.close()
        self._theirs.close()
        if self._process:
            self._process.wait(30)


class Fork:
    """What the tests use of `subprocess.Popen`. `reports` gives the id, then the exit status."""

    def __init__(self, args, reports):
        self.args, self.returncode, self._reports = args, None, reports
        reports.settimeout(60)
        self.pid = int(reports.recv(32))

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            self.wait(0)
        return self.returncode

    def wait(self, timeout):
        # The socket stays readable once the status has come, so that several threads can wait.
        watcher = select.poll()
        watcher.register(self._reports, select.POLLIN)
        if not watcher.poll(timeout * 1000):
            raise subprocess.TimeoutExpired(self.args, timeout)
        self.returncode = int(self._reports.recv(32, socket.MSG_PEEK))
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def __del__(self):
        self._reports.close()


def main():
    """Be the template until the tests close its input."""
    gc.disable()
    for module in MODULES:
        importlib.import_module(module)
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, _reap)
    requests = socket.socket(fileno=0)
    while True:
        request, files, _, _ = socket.recv_fds(requests, _LONGEST_REQUEST, 3)
        if not request:
            os._exit(0)
        if os.fork() == 0:
            break
        for file in files:
            os.close(file)
    requests.detach()
    _fork_and_report(*files)
    _run(**json.loads(request))


def _reap(*_):
    """Children that the kernel reaped for us would be missing from the tests' CPU time."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _fork_and_report(reports, stdout, stderr):
    """Returns in a new child. Only a parent can learn an exit status, so this process waits."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if pid := os.fork():
        os.closerange(0, 3)
        os.close(stdout)
        os.close(stderr)
        try:
            os.write(reports, b"%d" % pid)
            os.write(reports, b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        finally:
            os._exit(0)
    os.close(reports)
    for number, file in enumerate([os.open(os.devnull, os.O_RDONLY), stdout, stderr]):
        os.dup2(file, number)
        os.close(file)


def _run(arguments, env, cwd):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.path.insert(0, cwd)
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
