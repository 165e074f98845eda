"""A link's print on another node, which this node's visitors wait for instead of starting one."""

import time
from collections.abc import Callable

import sqlalchemy as sa
import trio

from ...jobs.repeats import Stamp
from ...problems import Interrupted
from ...store import Store
from ...store.ledger import documents, jobs
from ...store.ledger.documents import StoredDocument
from ...store.ledger.jobs import Job

KEEPING_SECONDS = 2  # From the end of a job until its node has stored the link's own copy.
LOOK_AGAIN_SECONDS = 0.1


class BegunElsewhere(Interrupted):
    """Another node began this print after we had looked for one."""


def stamp_of(store: Store, stored: StoredDocument, fingerprint: str) -> Stamp:
    """What every node marks the job with that prints this."""
    return {"request_digest": store.keys.fingerprint(["link", stored.source_id, fingerprint])}


async def unless_begun(
    store: Store, stored: StoredDocument, fingerprint: str
) -> Callable[[sa.Connection], None] | None:
    """A proviso for admitting our own print: that no other node begins it from now on."""
    if not store.ledger.shared:
        return None
    known = await store.ledger.read(_latest_print, store, stored, fingerprint)

    def proviso(conn: sa.Connection) -> None:
        job = _latest_print(conn, store, stored, fingerprint)
        if job and job.state in ("running", "succeeded") and not (known and known.id == job.id):
            raise BegunElsewhere

    return proviso


async def await_print(store: Store, stored: StoredDocument, fingerprint: str) -> None:
    """Returns when its PDF is kept, or none is coming."""

    def is_coming(conn: sa.Connection) -> bool:
        current = documents.published(conn, stored.slug_digest or "")
        if current is None or current.source_id != stored.source_id:
            return False
        job = _latest_print(conn, store, stored, fingerprint)
        if job is None or current.printed_from == fingerprint:
            return False
        has_just_ended = time.time() < (job.ended_at or 0) + KEEPING_SECONDS
        return job.state == "running" or (job.state == "succeeded" and has_just_ended)

    with trio.move_on_after(store.settings.export_timeout + KEEPING_SECONDS):
        while store.ledger.shared and await store.ledger.read(is_coming):  # noqa: ASYNC110
            await trio.sleep(LOOK_AGAIN_SECONDS)


def _latest_print(
    conn: sa.Connection, store: Store, stored: StoredDocument, fingerprint: str
) -> Job | None:
    """None if it is this node's."""
    stamp = stamp_of(store, stored, fingerprint)
    latest = jobs.newest(conn, {"owner_id": stored.owner_id, **stamp}, 1)
    return next((job for job in latest if job.node != store.node), None)
