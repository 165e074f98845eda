"""Carries an operator's orders to the gates of other nodes.

A load balancer may give the order to any node. That node writes it to the ledger, where every node
looks for orders twice a second. It then waits until the others report that they have obeyed.
"""

from collections.abc import Callable

import sqlalchemy as sa
import trio

from ..jobs.gate_orders import ORDERS, GateOrders, order_name
from ..jobs.gates import Gate, PublicGate
from ..logs import surviving
from ..problems import Conflict
from ..store.ledger import facts, nodes
from ..store.ledger.nodes import Node

WATCH_SECONDS = 0.5
RELAY_SECONDS = 5  # For another node to obey, and to report that it has.
POLL_SECONDS = 0.1


def forget_orders(conn: sa.Connection, node: str) -> None:
    for name in facts.under(conn, ORDERS):
        if name.endswith(f"@{node}"):
            facts.put(conn, name, None)


class SharedGateOrders(GateOrders):
    async def watch(self) -> None:
        while True:
            await trio.sleep(WATCH_SECONDS)
            with surviving("reading orders"):
                orders = await self.obey()
                for gate in self._gates:
                    if asked_of := orders.get(order_name("recover", gate, self._node)):
                        await self._recover_as_asked(gate, asked_of)

    async def recover(self, name: str, node: str | None) -> PublicGate:
        """The operator's word is only ever for one node: this one, unless another is named."""
        gate = self._named(name)
        if (other := await self._other_node(node)) is None:
            return await super().recover(name, node)
        await self._ask_to_recover(name, other)
        return await self._once_obeyed(gate, node, lambda state: state != "disabled")

    async def _once_obeyed(
        self, gate: Gate, node: str | None, is_done: Callable[[str], bool]
    ) -> PublicGate:
        await self.obey()
        others: list[Node] = []
        with trio.move_on_after(RELAY_SECONDS):
            while True:
                found = await self._ledger.read(nodes.everyone)
                others = [n for n in found if n.name != self._node and node in (None, n.name)]
                serving = (other for other in others if other.state == "serving")
                if all(is_done(other.gates[gate.name]["state"]) for other in serving):
                    break
                await trio.sleep(POLL_SECONDS)
        shown: PublicGate = others[0].gates[gate.name] if node and others else gate.public()
        return shown

    async def _ask_to_recover(self, gate: str, node: Node) -> None:
        """The order holds the node's run, until the node removes it or puts its refusal there."""
        order = order_name("recover", gate, node.name)
        answer: str | None = node.run
        await self._ledger.write(facts.put, order, answer)
        try:
            with trio.move_on_after(RELAY_SECONDS):
                while (answer := await self._ledger.read(facts.get, order)) == node.run:  # noqa: ASYNC110
                    await trio.sleep(POLL_SECONDS)
        finally:
            with trio.CancelScope(shield=True):  # The word was for now, and for no later trouble.
                await self._ledger.write(facts.put, order, None)
        if answer == node.run:
            raise Conflict(f"The node {node.name} does not answer. Start it, or retire it.")
        if answer:
            raise Conflict(answer)

    async def _recover_as_asked(self, gate: str, asked_of: str) -> None:
        ours, answer = await self._ledger.read(nodes.get, self._node), None
        if ours and ours.run == asked_of:
            try:
                await self._recovery.on_operators_word(gate)
            except Conflict as refusal:
                answer = f"On the node {self._node}: {refusal.detail}"
            await self._ledger.write(facts.put, order_name("recover", gate, self._node), answer)
