"""What an operator may do to a gate. A pause, like a disabled gate, lasts across restarts.

Orders are facts in the ledger, so they reach every node, whichever one a load balancer picked.
"""

from collections.abc import Callable, Mapping
from typing import Any

import sqlalchemy as sa
import trio

from ..logs import log, surviving
from ..problems import Conflict, NotFound
from ..store import Store
from ..store.ledger import facts, nodes
from ..store.ledger.jobs import Kind
from ..store.ledger.nodes import Node
from .gates import Gate
from .recovery import Recovery

PAUSED = "An operator has paused it. To go on: tympan gate resume {}"
ORDERS = "gate."
WATCH_SECONDS = 0.5
RELAY_SECONDS = 5  # For another node to obey, and to report that it has.
POLL_SECONDS = 0.1


def _order(verb: str, gate: str, node: str | None = None) -> str:
    return f"{ORDERS}{verb}.{gate}" + (f"@{node}" if node else "")


def forget_node(conn: sa.Connection, node: str) -> None:
    for name in facts.under(conn, ORDERS):
        if name.endswith(f"@{node}"):
            facts.put(conn, name, None)


class Controls:
    """Each order is for all nodes unless it names one, and returns the gate as it then stands."""

    def __init__(self, store: Store, gates: Mapping[Kind, Gate], recovery: Recovery) -> None:
        self._ledger, self._node = store.ledger, store.node
        self._gates, self._recovery = gates, recovery
        self._switching = trio.Lock()

    async def at_start(self) -> None:
        await self._obey()

    async def watch(self) -> None:
        while self._ledger.shared:
            await trio.sleep(WATCH_SECONDS)
            with surviving("reading orders"):
                orders = await self._obey()
                for gate in self._gates:
                    if asked_of := orders.get(_order("recover", gate, self._node)):
                        await self._recover_as_asked(gate, asked_of)

    async def pause(self, name: str, node: str | None) -> dict[str, Any]:
        """Running jobs finish, queued ones wait, and new ones are refused."""
        gate = self._named(name)
        await self._check_known(node)
        await self._ledger.write(facts.put, _order("pause", name, node), "yes")
        log.warning("gate paused gate=%s node=%s", name, node or "all")
        return await self._once_obeyed(gate, node, lambda state: state != "open")

    async def resume(self, name: str, node: str | None) -> dict[str, Any]:
        """Ends a pause only. A gate that is disabled or unavailable stays so."""

        def lift(conn: sa.Connection) -> None:
            pauses = facts.under(conn, _order("pause", name))
            if node and _order("pause", name) in pauses:
                raise Conflict(f"The {name} gate is paused on all nodes. Resume it on all.")
            for order in [_order("pause", name, node)] if node else pauses:
                facts.put(conn, order, None)

        gate = self._named(name)
        await self._check_known(node)
        await self._ledger.write(lift)
        log.warning("gate resumed gate=%s node=%s", name, node or "all")
        return await self._once_obeyed(gate, node, lambda state: state != "paused")

    async def recover(self, name: str, node: str | None) -> dict[str, Any]:
        """Only ever for one node, this one unless another is named: it takes an operator's word."""
        gate = self._named(name)
        if (other := await self._check_known(node)) is None:
            await self._recovery.on_operators_word(gate.name)
            return gate.public()
        await self._ask_to_recover(gate.name, other)
        return await self._once_obeyed(gate, node, lambda state: state != "disabled")

    async def _obey(self) -> dict[str, str]:
        async with self._switching:
            orders = await self._ledger.read(facts.under, ORDERS)
            for name, gate in self._gates.items():
                if {_order("pause", name), _order("pause", name, self._node)} & set(orders):
                    gate.close("paused", PAUSED.format(name))
                else:
                    gate.reopen("paused")
        return orders

    async def _once_obeyed(
        self, gate: Gate, node: str | None, is_done: Callable[[str], bool]
    ) -> dict[str, Any]:
        await self._obey()
        others: list[Node] = []
        with trio.move_on_after(RELAY_SECONDS):
            while self._ledger.shared:
                found = await self._ledger.read(nodes.everyone)
                others = [n for n in found if n.name != self._node and node in (None, n.name)]
                if all(
                    is_done(n.gates[gate.name]["state"]) for n in others if n.state == "serving"
                ):
                    break
                await trio.sleep(POLL_SECONDS)
        shown: dict[str, Any] = others[0].gates[gate.name] if node and others else gate.public()
        return shown

    async def _ask_to_recover(self, gate: Kind, node: Node) -> None:
        """The order holds the node's run, until the node removes it or puts its refusal there."""
        order = _order("recover", gate, node.name)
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

    async def _recover_as_asked(self, gate: Kind, asked_of: str) -> None:
        ours, answer = await self._ledger.read(nodes.get, self._node), None
        if ours and ours.run == asked_of:
            try:
                await self._recovery.on_operators_word(gate)
            except Conflict as refusal:
                answer = f"On the node {self._node}: {refusal.detail}"
            await self._ledger.write(facts.put, _order("recover", gate, self._node), answer)

    async def _check_known(self, node: str | None) -> Node | None:
        """Returns the node if it is another one."""
        if node in (None, self._node):
            return None
        if (found := await self._ledger.read(nodes.get, node or "")) is None:
            raise NotFound("There is no such node.")
        return found

    def _named(self, name: str) -> Gate:
        for gate in self._gates.values():
            if gate.name == name:
                return gate
        raise NotFound(f"The gates are {' and '.join(self._gates)}.")
