"""Stores a job's webhook, makes the deliveries for its end, and shows them to its owner."""

import time
from collections.abc import Iterable
from typing import Annotated, Literal

import sqlalchemy as sa

from ..basics import new_id, rfc3339
from ..problems import Problem, RateLimited
from ..shapes import Shape, Time
from ..store import Store
from ..store.ledger import deliveries
from ..store.ledger.deliveries import Delivery, Error, Purpose, State
from ..store.ledger.jobs import OPEN, Job
from ..waiting import Signal
from . import gotenberg, standard
from .messages import Message, Webhook, Wording

MOST_PENDING = 1000  # For one owner.


class PublicDelivery(Shape):
    """One request to a receiver, with all its attempts."""

    id: Annotated[str, "Its `webhook-id`"]
    purpose: Annotated[Purpose, "`job` for Tympan's own message. The others are Gotenberg's"]
    state: State
    attempts: int
    last_attempt_at: Time | None
    next_attempt_at: Annotated[Time | None, "Null while an attempt is under way, too"]
    status: Annotated[int | None, "What the receiver last answered"]
    error: Annotated[Error | None, "Why the last attempt failed"]


class PublicWebhook(Shape):
    url: str
    state: Annotated[Literal["waiting", State], "`waiting` until the job has ended"]
    deliveries: list[PublicDelivery]


class Outbox:
    def __init__(self, store: Store) -> None:
        self._store, self._keys = store, store.keys
        self.changed = Signal()  # When this node has added deliveries, or an attempt has ended.

    def seal(self, webhook: Webhook, job: Job) -> bytes:
        return self._keys.seal(webhook.to_json(), f"{job.id}/webhook")

    def webhook_of(self, job: Job) -> Webhook | None:
        if job.sealed_webhook is None:
            return None
        return Webhook.from_json(self._keys.unseal(job.sealed_webhook, f"{job.id}/webhook"))

    def check_room(self, conn: sa.Connection, owner_id: str) -> None:
        if deliveries.count_pending(conn, owner_id) >= MOST_PENDING:
            raise RateLimited(
                f"{MOST_PENDING:,} of your webhooks have yet to be delivered. Mend their receiver, "
                "or submit the job without a webhook.",
                retry_after=60,
            )

    def for_end_of(
        self, job: Job, problem: Problem | None, wording: Wording, filename: str | None
    ) -> list[Delivery]:
        """`job` is as it will be once its end is recorded, and has a webhook."""
        webhook = self.webhook_of(job)
        assert webhook
        if webhook.gotenberg is None:
            messages = [standard.message_about(job, webhook.url, self._store.settings.public_url)]
        elif problem:
            messages = gotenberg.of_failure(webhook.gotenberg, wording(problem))
        else:
            reply = job.outputs[0]
            messages = [gotenberg.of_result(webhook.url, webhook.gotenberg, reply, filename)]
        return self.deliveries_of(messages, job.owner_id, job.id)

    async def post(self, messages: Iterable[Message], owner_id: str) -> str:
        """Deliver messages that are about no job. Gives the id that stands in for a job's."""
        new = self.deliveries_of(messages, owner_id, subject := new_id())

        def add(conn: sa.Connection) -> None:
            self.check_room(conn, owner_id)
            deliveries.add(conn, new)

        try:
            await self._store.ledger.write(add)
        finally:
            self.changed.notify()
        return subject

    def deliveries_of(
        self, messages: Iterable[Message], owner_id: str, job_id: str
    ) -> list[Delivery]:
        now, made = time.time(), []
        for message in messages:
            sealed = self._keys.seal(vars(message), name := f"msg_{new_id()}")
            made.append(Delivery(name, owner_id, job_id, message.purpose, sealed, now, now))
        return made

    def message_of(self, delivery: Delivery) -> Message:
        assert delivery.sealed_message
        return Message(**self._keys.unseal(delivery.sealed_message, delivery.id))

    async def describe(self, job: Job) -> PublicWebhook | None:
        """It holds the receiver's address, so only the job's owner may be shown it."""
        if (webhook := self.webhook_of(job)) is None:
            return None
        found = await self._store.ledger.read(deliveries.of_job, job.id)
        return {
            "url": webhook.url,
            "state": "waiting" if job.state in OPEN else _state_of_all(found),
            "deliveries": [_public(delivery) for delivery in found],
        }


def _state_of_all(found: Iterable[Delivery]) -> State:
    states = {delivery.state for delivery in found}
    if "pending" in states:
        return "pending"
    return "failed" if "failed" in states else "delivered"


def _public(delivery: Delivery) -> PublicDelivery:
    return {
        "id": delivery.id,
        "purpose": delivery.purpose,
        "state": delivery.state,
        "attempts": delivery.attempts,
        "last_attempt_at": rfc3339(delivery.attempted_at),
        "next_attempt_at": None if delivery.sender else rfc3339(delivery.due_at),
        "status": delivery.status,
        "error": delivery.error,
    }
