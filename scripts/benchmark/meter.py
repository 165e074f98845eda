"""What a PostgreSQL does for its clients, from its own log and the kernel's accounts."""

import re
import time
from collections import Counter
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

import psutil

from tests.engines.postgres import Postgres, connect

# A line as each step of a statement ends, with the time and the connection.
LOGGING = {
    "log_min_duration_statement": 0,
    "log_parameter_max_length": 0,
    "log_line_prefix": "%n %p ",
}
# Parsing is a round trip of its own only for a statement that is prepared under a name.
_TRIP = re.compile(
    r"^([\d.]+) (\d+) LOG:  duration: \S+ ms  (statement|execute|parse(?! <unnamed>))[^:]*: (.*)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Load:
    transactions: float = 0
    writes: float = 0
    statements: float = 0
    cpu_seconds: float = 0
    wal_bytes: float = 0
    locked_trips: float = 0
    locked_seconds: float = 0

    def __add__(self, other: "Load") -> "Load":
        return Load(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __sub__(self, other: "Load") -> "Load":
        return self + other * -1

    def __mul__(self, factor: float) -> "Load":
        return Load(*(value * factor for value in astuple(self)))


@dataclass(frozen=True)
class Reading:
    seconds: float
    load: Load


class Meter:
    """Of a server that was started with `LOGGING`."""

    def __init__(self, postgres: Postgres) -> None:
        self._server = psutil.Process(postgres.process.pid)
        self._log = (postgres.folder / "log").open()
        self._connection = connect(postgres.url())
        self._connection.execute("SET log_min_duration_statement = -1")
        self.version = self._connection.info.parameter_status("server_version").split()[0]
        self._counts: Counter[str] = Counter()
        self._cpu: dict[int, float] = {}  # A process that ends keeps its last figure.
        self._locked_since: dict[str, float] = {}

    def close(self) -> None:
        self._connection.close()
        self._log.close()

    def read(self) -> Reading:
        """All since the server's start. Only the difference of two readings means anything."""
        [wal] = self._connection.execute("SELECT pg_current_wal_insert_lsn() - '0/0'").fetchone()
        for process in (self._server, *self._server.children()):
            with suppress(FileNotFoundError, ProcessLookupError):
                # In nanoseconds. The usual account has ticks, each longer than a job's share.
                running = Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]
                self._cpu[process.pid] = int(running) / 1e9
        now = time.perf_counter()
        for ended, client, step, statement in _TRIP.findall(self._log.read()):
            self._count(float(ended), client, step, statement)
        cpu = sum(self._cpu.values())
        return Reading(now, Load(cpu_seconds=cpu, wal_bytes=float(wal), **self._counts))

    def _count(self, ended: float, client: str, step: str, statement: str) -> None:
        self._counts["statements"] += step != "parse"
        self._counts["transactions"] += statement.startswith("BEGIN")
        if "pg_advisory_xact_lock" in statement:
            self._counts["writes"] += 1
            self._locked_since[client] = ended
        elif client in self._locked_since:
            self._counts["locked_trips"] += 1
            if statement.endswith(("COMMIT", "ROLLBACK")):
                self._counts["locked_seconds"] += ended - self._locked_since.pop(client)
