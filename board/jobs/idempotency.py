"""Idempotency keys, by which a client can safely send a request again.

A client that got no reply cannot know whether its job was made. If it repeats the request with the
same key, it gets the job that the first one made. The same key with another request is an error.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Annotated, TypeVar
from weakref import WeakValueDictionary

import trio
from pydantic import AfterValidator, Field

from ..problems import IdempotencyMismatch, InvalidRequest, Problem
from ..store import Store
from ..store.ledger import jobs
from ..store.ledger.jobs import Job
from ..validation import Model
from ..webhooks.client import checked_url
from .run import Submission

T = TypeVar("T")

MAX_KEY = 255
REVISED = "2:"  # Begins the digest of a request that an earlier version identified otherwise.


class Keyed(Model):
    idempotency_key: str | None = None
    webhook: Annotated[str, AfterValidator(checked_url)] | None = Field(
        None, description="An address that is told when the job ends"
    )


class IdempotencyKeys:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._turns: WeakValueDictionary[str, trio.Lock] = WeakValueDictionary()

    async def earlier(self, owner_id: str, key: str | None) -> Job | None:
        if key is None:
            return None
        return await self._store.ledger.read(jobs.with_key, owner_id, self._hide(owner_id, key))

    def confirm(self, earlier: Job, identity: object) -> Job:
        if earlier.request_digest != self._store.keys.fingerprint(identity):
            raise IdempotencyMismatch(job=earlier.id)
        return earlier

    async def once(
        self, submission: Submission, key: str, admit: Callable[[Submission], Awaitable[T]]
    ) -> T | Job:
        """Admit the submission, or give the job that this key has made. A refusal spends no key."""
        assert submission.identify
        owner_id = submission.job.owner_id
        hidden, identity = self._hide(owner_id, key), await submission.identify()
        mark = REVISED if submission.identify_as_before else ""
        digest = mark + self._store.keys.fingerprint(identity)
        async with self._turns.setdefault(hidden, trio.Lock()):
            if not (earlier := await self.earlier(owner_id, key)):
                job = replace(submission.job, idempotency_key=hidden, request_digest=digest)
                try:
                    return await admit(replace(submission, job=job))
                except Problem:
                    # Another node may have got a repeat first, and its job caused this refusal.
                    if self._store.ledger.shared:
                        earlier = await self.earlier(owner_id, key)
                    if earlier is None:
                        raise
        if earlier.request_digest == digest:
            return earlier
        if submission.identify_as_before and not (earlier.request_digest or "").startswith(mark):
            identity = await submission.identify_as_before()
        return self.confirm(earlier, identity)

    def _hide(self, owner_id: str, key: str) -> str:
        # People use file names and invoice numbers as keys.
        if not 0 < len(key) <= MAX_KEY:
            raise InvalidRequest(f"An idempotency key has 1 to {MAX_KEY} characters.")
        return self._store.keys.fingerprint([owner_id, key])
