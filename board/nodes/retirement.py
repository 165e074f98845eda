"""An operator's word that a node, with every process on it, is gone for good."""

from dataclasses import replace

import sqlalchemy as sa

from ..comparisons import closing
from ..exports.documents.document_files import drafts_of
from ..jobs.recovery import Recovery
from ..logs import log, surviving
from ..problems import Conflict, NotFound
from ..store import Store
from ..store.ledger import files, jobs, nodes, trees
from ..store.ledger.jobs import STARTED, Job
from ..store.ledger.nodes import Node
from .shared_orders import forget_orders

SERVING = (
    "The node {} is serving. Stop it first; one that has died shows as silent within {:g} s or so."
)


async def retire(store: Store, recovery: Recovery, name: str) -> None:
    """The node stays listed until all is settled, so a try that is cut short can be repeated."""

    def fence(conn: sa.Connection) -> Node:
        node = nodes.get(conn, name)
        if name == store.node or (node and node.state == "serving"):
            raise Conflict(SERVING.format(name, store.settings.node_silence_seconds))
        if node is None:
            raise NotFound("There is no such node.")
        nodes.mark(conn, node, "retired")
        for tree in trees.open_on(conn, name):
            trees.close(conn, replace(tree, proof="operator"))
        closing.clear_strays(conn, name)
        files.discard(conn, drafts_of(name))
        forget_orders(conn, name)
        return node

    def left_behind(conn: sa.Connection) -> list[Job]:
        current = nodes.get(conn, name)
        if current and current.run != node.run:  # It has been started again after all.
            return []
        return [job for job in jobs.in_states(conn, STARTED) if job.node == name]

    node = await store.ledger.write(fence)
    while found := await store.ledger.read(left_behind):
        for job in found:
            await recovery.end_lost(job, await store.ledger.read(trees.get, job.tree))
    await store.ledger.write(nodes.remove, node)
    log.warning("node retired on an operator's word node=%s", name)
    with surviving("deleting a retired node's files"):
        await store.vault.purge()
