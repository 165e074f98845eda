"""Puts a run's files in the vault, so that no failure or crash leaves a stray one.

They are first held by this node's drafts, and count towards their owner's storage from then on.
One transaction hands all of them over to the job. What is not handed over is discarded.
"""

import sqlalchemy as sa
import trio

from ..failure_points import reach
from ..logs import surviving
from ..store import Store
from ..store.ledger import files


class NodeDrafts:
    def __init__(self, store: Store) -> None:
        self.store, self.holder = store, files.DRAFTS + store.node
        self.unwanted: set[str] = set()  # Files whose discarding the ledger has yet to take.

    async def at_start(self) -> None:
        with surviving("clearing drafts"):
            if await self.store.ledger.read(files.roles_of, self.holder):
                await self.store.ledger.write(files.discard, self.holder)

    async def discard_unwanted(self) -> None:
        if ids := set(self.unwanted):
            await self.store.ledger.write(files.discard_those_of, self.holder, ids)
            self.unwanted -= ids
            await self.store.vault.purge()


class Drafts:
    """The files of one upload, one attempt or one overrule."""

    def __init__(self, node: NodeDrafts, owner_id: str) -> None:
        self._node, self._store, self._owner_id = node, node.store, owner_id
        self.stored: dict[str, files.File] = {}
        self._ids: list[str] = []

    async def put(self, name: str, content: bytes, replacing: int = 0) -> None:
        """`replacing` is the number of stored bytes that these drafts will take the place of."""
        store = self._store
        draft = store.vault.mint(self._owner_id, self._node.holder, name)

        def reserve(conn: sa.Connection) -> None:
            store.check_storage_quota(conn, self._owner_id, len(content) - replacing)
            files.reserve(conn, [draft])

        await store.check_disk()
        self._ids.append(draft.id)
        await store.ledger.write(reserve)
        published = await store.vault.publish(draft, content)
        await store.ledger.write(files.mark_stored, [published])
        self.stored[name] = published
        await reach("draft stored")

    def hand_over(self, conn: sa.Connection, job_id: str) -> None:
        files.pass_on(conn, self._node.holder, self._ids, job_id)

    async def release(self) -> None:
        """Discard whatever has not been handed over. Only the ledger knows that for certain."""
        self._node.unwanted.update(self._ids)
        with trio.CancelScope(shield=True), surviving("discarding drafts"):
            await self._node.discard_unwanted()
