"""What a job and an idle node cost PostgreSQL, with one node and with two, beside SQLite."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.engines.postgres import Postgres, programs
from tests.pairs import strict_csv, strict_pdf
from tests.servers import Client

from . import documents, printers, sizing
from .findings import CannotMeasure, Passage, require
from .meter import LOGGING, Load, Meter, Reading
from .stage import Stage, back_to_back, interleave, settle
from .wire import Connection, request

JOBS = 8  # In a turn.
IDLE_SECONDS = 5

Turn = Callable[[Client, int], float]


def exports(user: Client, jobs: int) -> float:
    return printers.with_tympan(user, [documents.invoice() for _ in range(jobs)])[0]


def comparisons(user: Client, jobs: int) -> float:
    orders = [[(f"P{documents.serial()}", n + 1, "1.50") for n in range(20)] for _ in range(jobs)]
    pairs = [
        {"invoice": ("i.pdf", strict_pdf(lines)), "order": ("o.csv", strict_csv(lines))}
        for lines in orders
    ]
    requests = [request(user, "POST", "/api/comparisons", files=pair) for pair in pairs]
    with Connection(user.server.port) as connection:
        seconds, replies = back_to_back(connection.ask, requests)
    for lines, reply in zip(orders, replies, strict=True):
        require(reply.status == 200, f"a comparison failed: {reply.body[:400]!r}")
        result = json.loads(reply.body)
        read = [
            (each["sku"], int(each["qty"]), each["unit_price"])
            for each in result["invoice"]["lines"]
        ]
        require(read == lines and result["verdict"] == "match", "an invoice was misread")
    return seconds


@dataclass
class Site:
    """Nodes on a PostgreSQL of their own. Every job is sent to the first."""

    user: Client
    meter: Meter
    idle: Load = field(default_factory=Load)  # In a second.

    def note_idle_since(self, before: Reading) -> None:
        after = self.meter.read()
        self.idle = (after.load - before.load) * (1 / (after.seconds - before.seconds))

    def metered(self, turn: Turn, jobs: int) -> tuple[float, Load]:
        """The time and the load of one of the turn's jobs."""
        before = self.meter.read()
        seconds = turn(self.user, jobs)
        settle()  # What is done after the last answer counts too.
        after = self.meter.read()
        load = after.load - before.load - self.idle * (after.seconds - before.seconds)
        return seconds, load * (1 / jobs)


def open_site(stage: Stage, stack: ExitStack, nodes: int) -> Site:
    postgres = stack.enter_context(closing(Postgres(**LOGGING)))
    shared = {
        "database_url": postgres.new_database(),
        "storage_url": stage.folder().as_uri(),
        "key_file": stage.folder() / "master.key",
    }
    first, *_ = [stack.enter_context(stage.server(**shared)) for _ in range(nodes)]
    return Site(first.user(), stack.enter_context(closing(Meter(postgres))))


def cost(stage: Stage, turn: Turn, embedded: Client, one: Site, two: Site) -> sizing.Cost:
    jobs = stage.scaled(JOBS)
    turns = [partial(turn, embedded, jobs), *(partial(s.metered, turn, jobs) for s in (one, two))]
    on_sqlite, alone, paired = interleave(stage.rounds(3), turns)
    single, double = (
        sum((load for _, load in rounds), Load()) * (1 / len(rounds)) for rounds in (alone, paired)
    )
    require(single.writes >= 1, "PostgreSQL's log shows no job taking the write lock")
    return sizing.Cost(single, double - single, [seconds for seconds, _ in alone], on_sqlite)


def measure(stage: Stage) -> Iterator[Passage]:
    if not Path("/proc/self/schedstat").exists():
        raise CannotMeasure("PostgreSQL's CPU is read from Linux's /proc/PID/schedstat")
    try:
        programs()
    except AssertionError:
        raise CannotMeasure("PostgreSQL is not installed") from None
    with ExitStack() as stack:
        embedded = stack.enter_context(stage.server()).user()
        sites = one, two = open_site(stage, stack, 1), open_site(stage, stack, 2)
        for user in (embedded, one.user, two.user):
            exports(user, stage.scaled(JOBS))
            comparisons(user, stage.scaled(JOBS))
        settle()
        readings = [site.meter.read() for site in sites]
        time.sleep(IDLE_SECONDS)
        for site, before in zip(sites, readings, strict=True):
            site.note_idle_since(before)
        export, comparison = (
            cost(stage, turn, embedded, *sites) for turn in (exports, comparisons)
        )
    yield Passage("docs/nodes.md", sizing.section(export, comparison, one.idle, one.meter.version))
