"""A link's print on another node, which this node's visitors wait for instead of starting one."""

import time

import sqlalchemy as sa
import trio

from ...jobs.repeats import Stamp
from ...store import Store, documents, jobs
from ...store.documents import StoredDocument

KEEPING_SECONDS = 2  # From the end of a job until its node has stored the link's own copy.
LOOK_AGAIN_SECONDS = 0.1


def stamp_of(store: Store, stored: StoredDocument, fingerprint: str) -> Stamp:
    """What every node marks the job with that prints this."""
    return {"request_digest": store.keys.fingerprint(["link", stored.source_id, fingerprint])}


async def await_print(store: Store, stored: StoredDocument, fingerprint: str) -> None:
    """Returns when its PDF is kept, or none is coming."""
    marks = {"owner_id": stored.owner_id, **stamp_of(store, stored, fingerprint)}

    def is_coming(conn: sa.Connection) -> bool:
        current = documents.published(conn, stored.slug_digest or "")
        if current is None or current.source_id != stored.source_id:
            return False
        return current.printed_from != fingerprint and any(
            job.state == "running"
            or (job.state == "succeeded" and time.time() < (job.ended_at or 0) + KEEPING_SECONDS)
            for job in jobs.newest(conn, {**marks}, 1)
            if job.node != store.node
        )

    with trio.move_on_after(store.settings.export_timeout + KEEPING_SECONDS):
        while store.ledger.shared and await store.ledger.read(is_coming):  # noqa: ASYNC110
            await trio.sleep(LOOK_AGAIN_SECONDS)
