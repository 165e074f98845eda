"""An operator's orders to a gate: pause, resume and recover.

A pause is a fact in the ledger, so it lasts across restarts. It is for all nodes, unless it names
one. Each order returns the gate as it then stands.
"""

from collections.abc import Callable, Mapping

import sqlalchemy as sa
import trio

from ..logs import log
from ..problems import Conflict, NotFound
from ..store import Store
from ..store.ledger import facts, nodes
from ..store.ledger.nodes import Node
from .gates import Gate, PublicGate
from .recovery import Recovery

PAUSED = "An operator has paused it. To go on: tympan gate resume {}"
ORDERS = "gate."


def order_name(verb: str, gate: str, node: str | None = None) -> str:
    return f"{ORDERS}{verb}.{gate}" + (f"@{node}" if node else "")


class GateOrders:
    def __init__(self, store: Store, gates: Mapping[str, Gate], recovery: Recovery) -> None:
        self._ledger, self._node = store.ledger, store.node
        self._gates, self._recovery = gates, recovery
        self._switching = trio.Lock()

    async def watch(self) -> None:
        """Obey the orders that were given to other nodes. A server on its own has none."""

    async def pause(self, name: str, node: str | None) -> PublicGate:
        """Running jobs finish, queued ones wait, and new ones are refused."""
        gate = self._named(name)
        await self._other_node(node)
        await self._ledger.write(facts.put, order_name("pause", name, node), "yes")
        log.warning("gate paused gate=%s node=%s", name, node or "all")
        return await self._once_obeyed(gate, node, lambda state: state != "open")

    async def resume(self, name: str, node: str | None) -> PublicGate:
        """Ends a pause only. A gate that is disabled or unavailable stays so."""

        def lift(conn: sa.Connection) -> None:
            pauses = facts.under(conn, order_name("pause", name))
            if node and order_name("pause", name) in pauses:
                raise Conflict(f"The {name} gate is paused on all nodes. Resume it on all.")
            for order in [order_name("pause", name, node)] if node else pauses:
                facts.put(conn, order, None)

        gate = self._named(name)
        await self._other_node(node)
        await self._ledger.write(lift)
        log.warning("gate resumed gate=%s node=%s", name, node or "all")
        return await self._once_obeyed(gate, node, lambda state: state != "paused")

    async def recover(self, name: str, node: str | None) -> PublicGate:
        """Take the operator's word that a disabled gate's processes are gone."""
        gate = self._named(name)
        await self._other_node(node)
        await self._recovery.on_operators_word(name)
        return gate.public()

    async def obey(self) -> dict[str, str]:
        """Pause and resume the gates as the ledger says. Gives all the orders that stand."""
        async with self._switching:
            orders = await self._ledger.read(facts.under, ORDERS)
            for name, gate in self._gates.items():
                if {order_name("pause", name), order_name("pause", name, self._node)} & set(orders):
                    gate.close("paused", PAUSED.format(name))
                else:
                    gate.reopen("paused")
        return orders

    async def _once_obeyed(
        self, gate: Gate, node: str | None, is_done: Callable[[str], bool]
    ) -> PublicGate:
        await self.obey()
        return gate.public()

    async def _other_node(self, node: str | None) -> Node | None:
        """None if no node is named, or this one."""
        if node in (None, self._node):
            return None
        if (found := await self._ledger.read(nodes.get, node or "")) is None:
            raise NotFound("There is no such node.")
        return found

    def _named(self, name: str) -> Gate:
        if name not in self._gates:
            raise NotFound(f"The gates are {' and '.join(self._gates)}.")
        return self._gates[name]
