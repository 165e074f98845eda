"""Tympan's own message, and its signature. Both follow the specification Standard Webhooks.

The message holds the job's public record and no more, so it says nothing about a document.
"""

import base64
import hmac
import json
import secrets
from typing import Annotated

from .. import __version__
from ..basics import rfc3339
from ..shapes import Shape, Time
from ..store import Store
from ..store.ledger import webhook_secrets
from ..store.ledger.jobs import Job, PublicJob
from .messages import Message

PREFIX = "whsec_"
SECRET_BYTES = 32


class EndedJob(PublicJob):
    """The job's public record. Each address is a path, unless the server has a `public_url`."""

    url: Annotated[str, "Of the job's full record"]
    output_urls: Annotated[dict[str, str], "By the output's name"]


class JobEnded(Shape):
    """The body of a webhook."""

    type: Annotated[str, "`job.succeeded`, `job.failed`, `job.cancelled` or `job.blocked`"]
    timestamp: Annotated[Time, "When the job ended"]
    data: EndedJob


def message_about(job: Job, url: str, public_url: str | None) -> Message:
    assert job.ended_at is not None
    address = f"{public_url or ''}/api/jobs/{job.id}"
    outputs = {name: f"{address}/outputs/{name}" for name in job.outputs}
    body: JobEnded = {
        "type": f"job.{job.state}",
        "timestamp": rfc3339(job.ended_at),
        "data": {**job.public(), "url": address, "output_urls": outputs},
    }
    headers = {"Content-Type": "application/json", "User-Agent": f"Tympan/{__version__}"}
    return Message("job", "POST", url, headers, json.dumps(body))


def signature_headers(secret: str, message_id: str, now: float, text: str) -> dict[str, str]:
    key, timestamp = base64.b64decode(secret.removeprefix(PREFIX)), str(int(now))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.{text}".encode(), "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }


class SigningSecrets:
    """Each user has one. It is made when it is first needed."""

    def __init__(self, store: Store) -> None:
        self._ledger, self._keys = store.ledger, store.keys

    async def of(self, owner_id: str) -> str:
        sealed = await self._ledger.read(webhook_secrets.get, owner_id)
        if sealed is None:
            new = self._new(owner_id)
            sealed = await self._ledger.write(webhook_secrets.put_if_missing, owner_id, new)
        return self._opened(sealed, owner_id)

    async def replace(self, owner_id: str) -> str:
        sealed = await self._ledger.write(webhook_secrets.put, owner_id, self._new(owner_id))
        return self._opened(sealed, owner_id)

    def _new(self, owner_id: str) -> bytes:
        secret = PREFIX + base64.b64encode(secrets.token_bytes(SECRET_BYTES)).decode()
        return self._keys.seal(secret, owner_id)

    def _opened(self, sealed: bytes, owner_id: str) -> str:
        return str(self._keys.unseal(sealed, owner_id))
