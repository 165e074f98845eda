"""Public links. The first download after a change prints, and the rest come from the vault."""

import hashlib
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sa
import trio

from ....supervisor.browser.messages import Document
from ...logs import surviving
from ...problems import (
    CapacityExceeded,
    Interrupted,
    InvalidRequest,
    NotFound,
    OutputLost,
    Problem,
    RenderFailed,
    TooLarge,
)
from ...store import Store
from ...store.ledger import documents, files, users
from ...store.ledger.documents import StoredDocument
from ...store.ledger.files import File
from ...store.ledger.rates import RateLimit
from ...store.ledger.users import User
from ...store.vault import Reader
from ..options import Options
from ..service import OUTPUT, Exports
from . import elsewhere
from .library import Library, owned
from .shelf import PDF
from .tailoring import Tailoring

SLUG_BYTES = 16
ATTEMPTS = 3  # At a document that changes, or that another node prints, under each of them.


@dataclass(frozen=True)
class Download:
    content: bytes | Reader
    filename: str | None


@dataclass(frozen=True)
class _Link:
    """What a slug led to at one moment."""

    stored: StoredDocument
    owner: User
    pdf: File | None


class _Outdated(Exception):
    """The document was changed or unpublished while it was printed."""


class Links:
    def __init__(self, store: Store, library: Library, exports: Exports) -> None:
        self._ledger, self._keys, self._vault = store.ledger, store.keys, store.vault
        self._store, self._library, self._exports = store, library, exports
        limit = store.settings.link_downloads_per_minute
        self._throttle = RateLimit(store.ledger, store.keys.fingerprint, limit, "downloads")

    async def publish(self, stored: StoredDocument) -> StoredDocument:
        """A document that is published already keeps its link."""
        slug = secrets.token_hex(SLUG_BYTES)
        digest, sealed = self._digest(slug), self._keys.seal(slug, stored.id)

        def publish(conn: sa.Connection) -> StoredDocument:
            current = owned(conn, stored.owner_id, stored.id)
            if current.slug_digest:
                return current
            return documents.update(
                conn, current, slug_digest=digest, sealed_slug=sealed, published_at=time.time()
            )

        return await self._ledger.write(publish)

    async def unpublish(self, stored: StoredDocument) -> None:
        def unpublish(conn: sa.Connection) -> None:
            files.discard_named(conn, stored.id, PDF)
            cleared = ("slug_digest", "sealed_slug", "published_at", "printed_from")
            documents.update(conn, stored, **dict.fromkeys(cleared))

        await self._ledger.write(unpublish)
        await self._library.prints.stop(stored.source_id, "The document was unpublished.")
        await self._library.shelf.tidy()

    async def check(self, slug: str, address: str) -> None:
        """Answer whether the link exists, and print nothing."""
        await self._throttle.count(f"link {address}")
        await self._follow(slug)

    async def download(self, slug: str, address: str) -> Download:
        await self._throttle.count(f"link {address}")
        link = await self._follow(slug)
        for _ in range(ATTEMPTS):
            outcome: Download | Problem
            try:
                outcome = await self._fetch(slug, link)
            except Problem as problem:
                outcome = _for_visitors(problem)
            # The last step before answering, so that nothing outdated is ever the answer.
            before, link = link, await self._follow(slug)
            is_current = link.stored.source_id == before.stored.source_id
            if is_current and not isinstance(outcome, elsewhere.BegunElsewhere):
                if isinstance(outcome, Problem):
                    raise outcome
                return outcome
        raise Interrupted("The document is being changed. Try again shortly.", retry_after=3)

    def _digest(self, slug: str) -> str:
        return self._keys.fingerprint(["slug", slug])

    async def _follow(self, slug: str) -> _Link:
        def follow(conn: sa.Connection, digest: str) -> _Link:
            stored = documents.published(conn, digest)
            if stored is None or (owner := users.get(conn, stored.owner_id)) is None:
                raise NotFound("There is no such link.")
            return _Link(stored, owner, files.held_by(conn, stored.id).get(PDF))

        return await self._ledger.read(follow, self._digest(slug))

    async def _fetch(self, slug: str, link: _Link) -> Download:
        details = self._library.details(link.stored)
        # A template can change without its documents, and only composing one shows that.
        if details["kind"] != "template" and (kept := await self._kept(link)):
            return Download(kept, details["filename"])
        document, options = await self._library.compose(link.stored, Tailoring())
        fingerprint = await trio.to_thread.run_sync(self._fingerprint, document, options)
        proviso = await elsewhere.unless_begun(self._store, link.stored, fingerprint)
        with self._library.prints.join(link.stored.source_id, fingerprint) as shared:
            # Only now is it certain that no print ends unseen between looking and starting one.
            if kept := await self._kept_by_now(slug, link, fingerprint):
                return Download(kept, options.filename)
            if shared.run is None or (shared.run.problem and not shared.failure):
                labelled = self._library.named(link.stored, options)
                stamp = elsewhere.stamp_of(self._store, link.stored, fingerprint)
                shared.run = self._exports.submit(
                    link.owner, document, labelled, stamp, proviso=proviso
                )
            run = shared.run
            await run.over.wait()  # Not in `result`, where one visitor's leaving would cancel it.
            # What is in the way may be this very print, which another node began a moment sooner.
            was_refused = isinstance(run.problem, CapacityExceeded)
            if was_refused and (kept := await self._kept_by_now(slug, link, fingerprint)):
                return Download(kept, options.filename)
            pdf = (await run.result()).outputs[OUTPUT]
            async with shared.keeping:
                if not shared.is_kept:
                    shared.is_kept = await self._keep(link.stored, fingerprint, pdf)
            return Download(pdf, options.filename)

    async def _kept_by_now(self, slug: str, link: _Link, fingerprint: str) -> Reader | None:
        await elsewhere.await_print(self._store, link.stored, fingerprint)
        now = await self._follow(slug)
        if now.stored.source_id != link.stored.source_id:
            raise Interrupted
        return await self._kept(now) if now.stored.printed_from == fingerprint else None

    async def _kept(self, link: _Link) -> Reader | None:
        try:
            return await self._vault.open(link.pdf) if link.pdf else None
        except OutputLost:  # It can be printed again.
            return None

    async def _keep(self, stored: StoredDocument, fingerprint: str, pdf: bytes) -> bool:
        """Keep a copy that outlives the job. With no room for it, the visitor is still served."""

        def record(conn: sa.Connection, _: File) -> None:
            current = owned(conn, stored.owner_id, stored.id)
            if (current.source_id, current.slug_digest) != (stored.source_id, stored.slug_digest):
                raise _Outdated
            documents.update(conn, current, printed_from=fingerprint)

        with surviving("keeping a link's PDF"), suppress(_Outdated):
            await self._library.shelf.put(stored.owner_id, stored.id, PDF, pdf, record)
            return True
        return False

    def _fingerprint(self, document: Document, options: Options) -> str:
        """Blocks."""
        digests = {path: hashlib.sha256(data).hexdigest() for path, data in document.files.items()}
        return self._keys.fingerprint([document.entry, digests, options.model_dump()])


def _for_visitors(problem: Problem) -> Problem:
    """The kind of the problem alone: its detail and its job are the owner's."""
    if isinstance(problem, InvalidRequest | TooLarge):  # Not of the visitor's request.
        return RenderFailed()
    shown = ("retry_after", "limit") if isinstance(problem, CapacityExceeded) else ("retry_after",)
    return type(problem)(**{name: v for name, v in problem.members.items() if name in shown})
