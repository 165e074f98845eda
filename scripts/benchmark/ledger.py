"""Listing and subscribing, with ten times the jobs in the ledger."""

import json
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from statistics import median

import sqlalchemy as sa
import trio

from tests.servers import Client
from tympan.board.basics import new_id
from tympan.board.settings import Settings
from tympan.board.store import open_ledger
from tympan.board.store.ledger.schema import events, jobs

from .findings import Finding, require, spread
from .sockets import Watcher
from .stage import Stage, back_to_back, interleave
from .wire import Connection, request

FEW, MANY = 2_000, 20_000
PAGE = 50


def copy_the_job(conn: sa.Connection, count: int) -> None:
    """With its events. Printing so many would take longer than all the measures together."""
    job = conn.execute(jobs.select()).mappings().one()
    changes = conn.execute(events.select().order_by(events.c.seq)).mappings().all()
    ids = [new_id() for _ in range(count)]

    def copy(row: sa.RowMapping, **changed: object) -> dict:
        return {name: value for name, value in row.items() if name != "seq"} | changed

    conn.execute(jobs.insert(), [copy(job, id=each) for each in ids])
    copies = [
        copy(change, job_id=each, job=change["job"] | {"id": each})
        for each in ids
        for change in changes
    ]
    conn.execute(events.insert(), copies)


def fill(user: Client, count: int) -> None:
    server = user.server
    user.export().raise_for_status()
    server.stop()
    with closing(open_ledger(Settings(**server.settings))) as ledger:
        trio.run(ledger.write, copy_the_job, count - 1)
    server.start()


def listing(user: Client) -> float:
    message = request(user, "GET", f"/api/jobs?limit={PAGE}")
    with Connection(user.server.port) as connection:
        seconds, replies = back_to_back(connection.ask, [message] * 11)
    require(all(len(json.loads(each.body)["jobs"]) == PAGE for each in replies), "a short list")
    return seconds


def subscribing(user: Client) -> float:
    with closing(Watcher(user)) as watcher:
        start = time.perf_counter()
        board = watcher.subscribe()
        seconds = time.perf_counter() - start
    require(len(board["jobs"]) >= PAGE, "a short board")
    return seconds


def measure(stage: Stage) -> Iterator[Finding]:
    counts = least, most = stage.scaled(FEW), stage.scaled(MANY)
    with stage.server() as small, stage.server() as large:
        users = small.user(), large.user()
        for user, count in zip(users, counts, strict=True):
            fill(user, count)
        for work in (listing, subscribing):
            turns = [partial(work, user) for user in users]
            interleave(1, turns)
            few, many = interleave(stage.rounds(9), turns)
            name, beside = f"{work.__name__} with {most:,} jobs", f"with {least:,}: {spread(few)}"
            yield Finding(name, spread(many), beside, median(many) / median(few), 2)
