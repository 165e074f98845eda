"""Checks a webhook's addresses, and makes one attempt at a delivery."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import trio

from ..problems import Forbidden, OutputLost
from ..store import Store
from ..store.ledger import files
from ..store.ledger.deliveries import Delivery
from .backoff import Outcome
from .messages import Message, Webhook
from .standard import SigningSecrets, signature_headers

if TYPE_CHECKING:
    from .receivers import Receivers

SETTING = "webhook_allow_hosts"
MAX_URL_CHARS = 8192
WANTED_URL = (
    f"give an address that begins with http:// or https://, in {MAX_URL_CHARS} characters at most"
)


class ReceiverNotAllowed(Forbidden):
    pass


def checked_url(text: str) -> str:
    try:
        parts = urlsplit(text)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or not text.isprintable() or len(text) > MAX_URL_CHARS:
        raise ValueError(WANTED_URL)
    return text


class WebhookClient:
    def __init__(self, store: Store) -> None:
        self._store, self._allowed = store, store.settings.webhook_allow_hosts
        self.secrets = SigningSecrets(store)
        self._receivers: Receivers | None = None

    async def check(self, webhook: Webhook | None) -> None:
        """Raises unless the operator allows each of its addresses. Every attempt checks again."""
        for url in webhook.urls if webhook else ():
            objection: str | None = f"The server has no host in {SETTING}."
            if self._allowed:
                objection = await (await self._loaded()).objection(url)
            if objection:
                raise ReceiverNotAllowed(f"The webhook is refused. {objection}", setting=SETTING)

    async def attempt(self, delivery: Delivery, message: Message) -> Outcome:
        receivers, headers = await self._loaded(), message.headers
        if message.purpose == "job":
            secret = await self.secrets.of(delivery.owner_id)
            signed = signature_headers(secret, delivery.id, time.time(), message.text)
            headers = {**headers, **signed}
        if message.output is None:
            return await receivers.send(message.method, message.url, headers, message.text.encode())
        held = await self._store.ledger.read(files.held_by, delivery.job_id)
        if message.output not in held:
            return Outcome("output_gone")
        try:
            output = await self._store.vault.open(held[message.output])
            return await receivers.send(message.method, message.url, headers, output)
        except OutputLost:
            return Outcome("output_gone")

    async def _loaded(self) -> "Receivers":
        if self._receivers is None:
            self._receivers = await trio.to_thread.run_sync(_load, self._allowed)
        return self._receivers


def _load(allowed: Sequence[str]) -> "Receivers":
    """Blocks, as httpx and the trusted certificates take a while to load."""
    from .receivers import Receivers

    return Receivers(allowed, SETTING)
