"""Puts a document's files in the vault, so that no failure or crash leaves a stray one.

A file is first held by this node's drafts. The transaction that points a document to it also hands
it over, so whatever the drafts still hold at a start belongs to nobody.
"""

from collections.abc import Callable
from typing import TypeVar

import sqlalchemy as sa
import trio

from ...failure_points import reach
from ...logs import surviving
from ...store import Store
from ...store.ledger import files
from ...store.ledger.files import File

T = TypeVar("T")

SOURCE, PDF = "source.json", "document.pdf"


def drafts_of(node: str) -> str:
    return files.DRAFTS + node


class DocumentFiles:
    def __init__(self, store: Store) -> None:
        self._store, self._drafts = store, drafts_of(store.node)

    async def at_start(self) -> None:
        with surviving("clearing drafts"):
            if await self._store.ledger.read(files.held_by, self._drafts, "reserved"):
                await self._store.ledger.write(files.discard, self._drafts)

    async def put(
        self,
        owner_id: str,
        document_id: str,
        name: str,
        content: bytes,
        record: Callable[[sa.Connection, File], T],
    ) -> T:
        """Replace the document's file of that name, unless `record` raises."""
        store = self._store
        draft = store.vault.mint(owner_id, self._drafts, name)

        def check_storage_quota(conn: sa.Connection) -> None:
            former = files.held_by(conn, document_id).get(name)
            # An owner who is over their quota may still make a document smaller.
            if (growth := len(content) - ((former and former.length) or 0)) > 0:
                store.check_storage_quota(conn, owner_id, growth)

        def reserve(conn: sa.Connection) -> None:
            check_storage_quota(conn)
            files.reserve(conn, [draft])

        def commit(conn: sa.Connection, published: File) -> T:
            check_storage_quota(conn)
            files.discard_named(conn, document_id, name)
            files.hand_over(conn, published, document_id)
            return record(conn, published)

        await store.check_disk()
        # Each step is bounded by the disk alone, and a caller's leaving must not part them.
        with trio.CancelScope(shield=True):
            await store.ledger.write(reserve)
            try:
                published = await store.vault.publish(draft, content)
                await reach("document file published")
                recorded = await store.ledger.write(commit, published)
            except Exception:
                with surviving("discarding a draft"):
                    await store.ledger.write(files.discard_draft, draft)
                raise
            finally:
                await self.tidy()
        return recorded

    async def tidy(self) -> None:
        with surviving("deleting a document's files"):
            await self._store.vault.purge()
