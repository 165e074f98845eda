"""A real server in a real process, on a real port."""

import hashlib
import json
import os
import selectors
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

import httpx
import psutil
import trio
from websockets.sync.client import connect

from tests import preloaded
from tests.engines import postgres
from tests.pairs import strict_csv, strict_pdf
from tests.supervisor.support import living
from tympan.board.accounts.directory import Directory, NewUser
from tympan.board.problems import Conflict
from tympan.board.settings import Settings
from tympan.board.store import open_ledger

ROOT = Path(__file__).parents[1]
TYMPAN = [sys.executable, "-m", "tympan.board"]
# Without cached bytecode, each of the many starts would compile the program again.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("TYMPAN_", "AWS_", "PYTHONDONTWRITEBYTECODE"))
}

STUCK = "<p>stuck</p><script>for (;;);</script>"
LINES = [("PEN-01", 3, "1.50"), ("INK.2", 10, "0.25")]
INVOICE, ORDER = strict_pdf(LINES), strict_csv(LINES)
ASYNC = {"Prefer": "respond-async"}


def until(condition, seconds=30):
    """Wait for `condition()` to be true, and return its value."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.01)
    return value


def at_once(calls):
    """The results of calls that are made side by side."""
    with ThreadPoolExecutor(len(calls)) as pool:
        return [future.result() for future in [pool.submit(call) for call in calls]]


def refusal(response):
    """The status and code of a response that must be a problem."""
    assert response.headers["Content-Type"] == "application/problem+json", response.text[:200]
    return response.status_code, response.json()["code"]


def announcement(invoice=INVOICE, order=ORDER):
    return {
        side: {"sha256": hashlib.sha256(data).hexdigest(), "length": len(data)}
        for side, data in (("invoice", invoice), ("order", order))
    }


def tympan(*arguments, env=None, cwd=None, check=False):
    """Run the command to its end."""
    command = [*TYMPAN, *map(str, arguments)]
    with TemporaryFile("w+") as out, TemporaryFile("w+") as errors:
        env = ENVIRONMENT | (env or {})
        process = preloaded.popen(command, env=env, cwd=cwd, stdout=out, stderr=errors)
        try:
            status = process.wait(100)
        finally:
            process.kill()
        out.seek(0)
        errors.seek(0)
        done = subprocess.CompletedProcess(command, status, out.read(), errors.read())
    assert not (check and status), done.stderr
    return done


class Requests:
    """Short ways to make the usual requests, for a client that blocks or one that does not."""

    def export(self, html="<p>hello</p>", headers=None, **options):
        headers = {"Content-Type": "text/html", **(headers or {})}
        return self.post("/api/exports", content=html, headers=headers, params=options)

    def compare(self, invoice=INVOICE, order=ORDER, headers=None, **choices):
        files = {"invoice": ("invoice.pdf", invoice), "order": ("order.csv", order)}
        return self.post("/api/comparisons", files=files, headers=headers, params=choices)

    def reserve(self, invoice=INVOICE, order=ORDER, **choices):
        return self.post("/api/pairs", json={**announcement(invoice, order), **choices})

    def upload(self, pair_id, side, content):
        return self.put(f"/api/pairs/{pair_id}/{side}", content=content)

    def submit(self, pair_id, headers=None, **choices):
        return self.post("/api/comparisons", json={"pair": pair_id, **choices}, headers=headers)


class Client(Requests, httpx.Client):
    """An HTTP client that is signed in with `token`."""

    def __init__(self, server, token):
        self.server, self.token = server, token
        # Loading certificates would take longer than most tests do.
        super().__init__(headers={"Authorization": f"Bearer {token}"}, timeout=70, verify=False)

    def build_request(self, method, url, **options):
        # The port changes with each start.
        return super().build_request(method, f"{self.server.url}{url}", **options)

    def sealed_pair(self, invoice=INVOICE, order=ORDER, **choices):
        pair_id = self.reserve(invoice, order, **choices).raise_for_status().json()["id"]
        self.upload(pair_id, "invoice", invoice).raise_for_status()
        self.upload(pair_id, "order", order).raise_for_status()
        return pair_id

    def job(self, job_id):
        return self.get(f"/api/jobs/{job_id}").raise_for_status().json()

    def jobs(self, **filters):
        return self.get("/api/jobs", params=filters).raise_for_status().json()["jobs"]

    def ended(self, job_id):
        return until(lambda: (job := self.job(job_id))["ended_at"] and job)

    def gate(self, name):
        return self.get("/api/status").raise_for_status().json()["gates"][name]

    @contextmanager
    def socket(self, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        with connect(self.server.socket_url, additional_headers=headers, **options) as connection:
            yield Socket(connection)


class Socket:
    """JSON-RPC calls. Notifications that arrive meanwhile are kept for `next`."""

    def __init__(self, connection):
        self.connection, self.notifications, self._calls = connection, [], 0

    def reply_to(self, method, **params):
        self._calls += 1
        call = {"jsonrpc": "2.0", "id": self._calls, "method": method, "params": params}
        self.connection.send(json.dumps(call))
        while "id" not in (message := self.receive()):
            self.notifications.append(message)
        assert message["id"] == self._calls
        return message

    def call(self, method, **params):
        reply = self.reply_to(method, **params)
        assert "result" in reply, reply
        return reply["result"]

    def receive(self):
        return json.loads(self.connection.recv(timeout=30))

    def next(self, method):
        """The params of the next notification of that method. Others before it are dropped."""
        while True:
            message = self.notifications.pop(0) if self.notifications else self.receive()
            if message.get("method") == method:
                return message["params"]


class Installation:
    """A server's settings and data folder, and ways to look into them without the server."""

    def __init__(self, folder, **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.data = folder / "data"
        self.settings = {"data_dir": self.data, **settings}

    def token(self, name, operator=False):
        async def make(directory):
            with suppress(Conflict):
                await directory.add_user(NewUser(name=name, operator=operator))
            return (await directory.create_token(await directory.user(name), None))[1]

        settings = Settings(data_dir=self.data, database_url=self.settings.get("database_url"))
        with closing(open_ledger(settings)) as ledger:
            return trio.run(make, Directory(ledger, settings))

    def sql(self, statement, *parameters):
        if url := self.settings.get("database_url"):
            return postgres.sql(url, statement, *parameters)
        with closing(sqlite3.connect(self.data / "ledger.sqlite3", timeout=10)) as ledger, ledger:
            return ledger.execute(statement, parameters).fetchall()

    def signal_child(self, job_id, number):
        query = "SELECT record FROM trees JOIN jobs ON nonce = tree WHERE id = ?"
        [(record,)] = self.sql(query, job_id)
        os.kill(json.loads(record)["child"]["pid"], number)

    def vault_files(self):
        return {path.name for path in (self.data / "vault").iterdir()}


class Server(Installation):
    """Settings are keyword arguments. Its data, temporary files and log are all in `folder`."""

    def __init__(self, folder, env=None, **settings):
        super().__init__(folder, **{"port": 0, **settings})
        self.env, self.log_file = env or {}, folder / "server.log"
        self.temporary = folder / "tmp"
        self.temporary.mkdir(exist_ok=True)
        self.process = None
        self._clients = {}

    def start(self, command=TYMPAN, **settings):
        self.settings |= settings
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in self.settings.items()]
        reading, writing = os.pipe()
        self._output = open(reading, "rb", buffering=0)  # noqa: SIM115
        with open(writing, "wb") as output, self.log_file.open("a") as log:
            self.process = preloaded.popen(
                [*command, "serve", *flags],
                env=ENVIRONMENT | {"TMPDIR": str(self.temporary)} | self.env,
                cwd=ROOT,
                stdout=output,
                stderr=log,
            )
        line = self.read_line()
        assert line.startswith("Listening on http"), self.log
        self.url = line.split()[-1]
        self.socket_url = f"ws{self.url.removeprefix('http')}/ws"
        self.port = int(self.url.rpartition(":")[2])
        return self

    def read_line(self):
        with selectors.DefaultSelector() as output:
            output.register(self._output, selectors.EVENT_READ)
            assert output.select(60), self.log
        return self._output.readline().decode()

    @property
    def log(self):
        return self.log_file.read_text()

    def user(self, name="ada", operator=False):
        """That user's client. The user and a token are made the first time, as the commands do."""
        if name not in self._clients:
            self._clients[name] = Client(self, self.token(name, operator))
        return self._clients[name]

    def operator(self):
        return self.user("olga", operator=True)

    def descendants(self):
        return living(psutil.Process(self.process.pid).children(recursive=True))

    def stop(self, number=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(number)
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()
            self._output.close()

    def kill(self):
        self.stop(signal.SIGKILL)

    def close(self):
        for client in self._clients.values():
            client.close()
        if self.process:
            self.stop()
