"""Idempotency keys: a repeated request gets the job that the first one made."""

from collections.abc import Awaitable, Callable, Mapping
from weakref import WeakValueDictionary

import trio

from ..problems import IdempotencyMismatch, InvalidRequest, Problem
from ..store import Store
from ..store.ledger import jobs
from ..store.ledger.jobs import Job

# The columns by which a new job is found again. Empty if nobody will look for it.
Stamp = Mapping[str, str]

MAX_KEY = 255


class Repeats:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._turns: WeakValueDictionary[str, trio.Lock] = WeakValueDictionary()

    async def earlier(self, owner_id: str, key: str | None) -> Job | None:
        if key is None:
            return None
        return await self._store.ledger.read(jobs.with_key, owner_id, self._hide(owner_id, key))

    def confirm(self, earlier: Job, request: object) -> Job:
        if earlier.request_digest != self._store.keys.fingerprint(request):
            raise IdempotencyMismatch(job=earlier.id)
        return earlier

    async def once(
        self,
        owner_id: str,
        key: str | None,
        request: object,
        admit: Callable[[Stamp], Awaitable[Job]],
    ) -> Job:
        """`request` is any JSON that is equal for equal requests. A refusal spends no key."""
        if key is None:
            return await admit({})
        hidden = self._hide(owner_id, key)
        async with self._turns.setdefault(hidden, trio.Lock()):
            if earlier := await self.earlier(owner_id, key):
                return self.confirm(earlier, request)
            digest = self._store.keys.fingerprint(request)
            try:
                return await admit({"idempotency_key": hidden, "request_digest": digest})
            except Problem:
                # The turns are this node's. Another's job may be the very thing in the way.
                if self._store.ledger.shared and (earlier := await self.earlier(owner_id, key)):
                    return self.confirm(earlier, request)
                raise

    def _hide(self, owner_id: str, key: str) -> str:
        # People use file names and invoice numbers as keys.
        if not 0 < len(key) <= MAX_KEY:
            raise InvalidRequest(f"An idempotency key has 1 to {MAX_KEY} characters.")
        return self._store.keys.fingerprint([owner_id, key])
