"""From what a job costs the database to how many nodes it can carry, as a part of the manual."""

import itertools
import textwrap
from dataclasses import dataclass, replace
from statistics import median

from tympan.board.store.ledger import READERS

from .findings import spread, table
from .meter import Load

BUSY = 0.5  # Of the lock's time and of the cores'. Beyond it, queues lengthen quickly.
CORES = 4
ROUND_TRIP = 0.0005
CONNECTIONS = READERS + 2  # With the writer and the listener.
MAX_CONNECTIONS, RESERVED = 100, 3  # PostgreSQL's defaults.

ROWS = {  # The field, its scale and its format.
    "transactions": ("transactions", 1, "z.1f"),
    "of them with the write lock": ("writes", 1, "z.1f"),
    "statements, with `BEGIN` and `COMMIT`": ("statements", 1, "z.0f"),
    "PostgreSQL's CPU, ms": ("cpu_seconds", 1000, "z.1f"),
    "write-ahead log, KiB": ("wal_bytes", 1 / 1024, "z.1f"),
    "round trips with the lock held": ("locked_trips", 1, "z.0f"),
    "the lock is held, ms": ("locked_seconds", 1000, "z.1f"),
}


@dataclass(frozen=True)
class Cost:
    """Of one job."""

    alone: Load
    second_node: Load  # What is added by one that is sent nothing.
    seconds: list[float]
    on_sqlite: list[float]

    def among(self, nodes: int) -> Load:
        """A small difference of two times is mostly noise, so other nodes are priced by counts."""
        alone, added = self.alone, self.second_node
        trips, statements = max(round(added.locked_trips), 0), max(added.statements, 0)
        each = replace(
            added,
            locked_trips=trips,
            locked_seconds=alone.locked_seconds * trips / alone.locked_trips,
            cpu_seconds=alone.cpu_seconds * statements / alone.statements,
        )
        return alone + each * (nodes - 1)


def bounds(cost: Cost, rate: float, idle: Load) -> list[int]:
    """The most nodes that fit, if each does `rate` jobs a second."""
    tests = (
        lambda load: load.locked_seconds <= BUSY,
        lambda load: load.locked_seconds + load.locked_trips * ROUND_TRIP <= BUSY,
        lambda load: load.cpu_seconds <= BUSY * CORES,
    )
    return [
        next(n - 1 for n in itertools.count(1) if not fits((idle + cost.among(n) * rate) * n))
        for fits in tests
    ]


def costs(export: Cost, comparison: Cost, idle: Load) -> str:
    def row(title: str, name: str, scale: float, form: str) -> list[str]:
        cells = [
            f"{getattr(job.alone, name) * scale:{form}} "
            f"({getattr(job.second_node, name) * scale:{form.replace('z', '+z')}})"
            for job in jobs
        ]
        return [title, *cells, f"{getattr(idle, name) * scale:{form}}"]

    jobs = export, comparison
    return table(
        ("", "an export", "a comparison", "an idle node, each second"),
        [
            *(row(title, *how) for title, how in ROWS.items()),
            ("the job's time on one node", *(spread(job.seconds) for job in jobs), ""),
            ("the same on SQLite", *(spread(job.on_sqlite) for job in jobs), ""),
        ],
    )


def estimates(export: Cost, comparison: Cost, idle: Load) -> str:
    rows = [
        (f"{name}, {pace}", *map(str, bounds(cost, rate, idle)))
        for name, cost in (("exports", export), ("compares", comparison))
        for pace, rate in (
            ("once in 10 s", 0.1),
            ("once a second", 1),
            (f"without a pause: {1 / median(cost.seconds):.0f} a second", 1 / median(cost.seconds)),
        )
    ]
    network = f"the lock, {ROUND_TRIP * 1000:g} ms away"
    return table(("each node", "the lock, on loopback", network, f"{CORES} cores"), rows)


def section(export: Cost, comparison: Cost, idle: Load, version: str) -> str:
    def prose(text: str) -> str:
        return textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False)

    parts = [
        prose(
            f"`scripts/bench database` measures what a job costs PostgreSQL {version} on loopback "
            "([method and machine](performance.md)). After a plus or minus stands what a second, "
            "otherwise idle node adds: it reads every event, and tries for every comparison."
        ),
        costs(export, comparison, idle),
        prose(
            "**The rest is an estimate: no more than two nodes were measured.** With N nodes that "
            "each do R jobs a second, every second costs the database"
        ),
        "```\nN × (idle + R × (job + (N − 1) × what another node adds))\n```",
        prose(
            "The last term grows with the square of N. It is taken from the added round trips and "
            "statements, at the job's own time for each, and errs high: a busy node reads events "
            "in batches and tries for no comparison. Writes take turns, so more cores do not "
            "lift the bound of the lock, and a network adds its delay to each round trip under "
            f"it. These are the most nodes that keep the lock, or PostgreSQL's cores, {BUSY:.0%} "
            "busy at most:"
        ),
        estimates(export, comparison, idle),
        prose(
            f"A node also keeps up to {CONNECTIONS} connections, so the default `max_connections` "
            f"of {MAX_CONNECTIONS} carries {(MAX_CONNECTIONS - RESERVED) // CONNECTIONS} nodes; "
            "raise it for more. The smallest of the bounds holds. Each commit waits for the disk "
            "with the lock held, so a slower disk or a synchronous standby lowers it. Not counted: "
            "deleting old jobs, vacuuming, a large ledger, people who browse the board, and "
            "heartbeats that read a row for each node."
        ),
    ]
    return "\n\n".join(parts)
