"""What an operator may do to a gate. A pause, like a disabled gate, lasts across restarts."""

from collections.abc import Mapping

import trio

from ..logs import log
from ..problems import NotFound
from ..store import Store, facts
from ..store.jobs import Kind
from .gates import Gate
from .recovery import Recovery

PAUSED = "An operator has paused it. To go on: tympan gate resume {}"


class Controls:
    def __init__(self, store: Store, gates: Mapping[Kind, Gate], recovery: Recovery) -> None:
        self._store, self._gates, self._recovery = store, gates, recovery
        self._switching = trio.Lock()

    async def at_start(self) -> None:
        for gate in self._gates.values():
            if await self._store.ledger.read(facts.get, self._fact(gate)):
                gate.close("paused", PAUSED.format(gate.name))

    async def pause(self, name: str) -> Gate:
        """Running jobs finish, queued ones wait, and new ones are refused."""
        gate = self._named(name)
        async with self._switching:
            await self._store.ledger.write(facts.put, self._fact(gate), "yes")
            gate.close("paused", PAUSED.format(name))
        log.warning("gate paused gate=%s", name)
        return gate

    async def resume(self, name: str) -> Gate:
        """Ends a pause only. A gate that is disabled or unavailable stays so."""
        gate = self._named(name)
        async with self._switching:
            await self._store.ledger.write(facts.put, self._fact(gate), None)
            gate.reopen("paused")
        log.warning("gate resumed gate=%s state=%s", name, gate.state)
        return gate

    async def recover(self, name: str) -> Gate:
        gate = self._named(name)
        await self._recovery.on_operators_word(gate.name)
        return gate

    def _named(self, name: str) -> Gate:
        for gate in self._gates.values():
            if gate.name == name:
                return gate
        raise NotFound(f"The gates are {' and '.join(self._gates)}.")

    def _fact(self, gate: Gate) -> str:
        return f"paused.{self._store.node}.{gate.name}"
