"""Answers many requests for single rows with one query.

Every request looks up its caller's credential. While one query runs, the lookups that arrive are
gathered, and the next query answers them all.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import sqlalchemy as sa
import trio

from . import Ledger

T = TypeVar("T")


@dataclass
class _Batch(Generic[T]):
    keys: set[str] = field(default_factory=set)
    over: trio.Event = field(default_factory=trio.Event)
    found: Mapping[str, T] | None = None


class Lookups(Generic[T]):
    """This is no cache: each answer comes from a query that began after the question."""

    def __init__(
        self, ledger: Ledger, query: Callable[[sa.Connection, Collection[str]], Mapping[str, T]]
    ) -> None:
        self._ledger, self._query = ledger, query
        self._gathering: _Batch[T] | None = None
        self._turn = trio.Lock()

    async def get(self, key: str) -> T | None:
        while batch := self._gathering:
            batch.keys.add(key)
            await batch.over.wait()
            if batch.found is not None:  # Otherwise its leader failed or left.
                return batch.found.get(key)
        return (await self._lead(_Batch({key}))).get(key)

    async def _lead(self, batch: _Batch[T]) -> Mapping[str, T]:
        self._gathering = batch
        try:
            async with self._turn:
                self._gathering = None
                batch.found = await self._ledger.read(self._query, batch.keys)
                return batch.found
        finally:
            if self._gathering is batch:
                self._gathering = None
            batch.over.set()
