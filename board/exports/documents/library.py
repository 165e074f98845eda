"""An owner's stored documents. Another owner's is answered exactly like an unknown one."""

import hashlib
import json
import time

import pydantic_core
import sqlalchemy as sa
import trio
from pydantic import ConfigDict, Field

from ....supervisor.browser.messages import Document
from ...basics import MIB, new_id, rfc3339
from ...problems import NotFound, OutputLost, TooLarge, Unauthenticated
from ...store import Store
from ...store.ledger import documents, files, users
from ...store.ledger.documents import StoredDocument
from ...store.ledger.files import File
from ...store.ledger.users import User
from ...validation import Line, Model, validate
from ..options import Options
from ..sources import Source, Sources
from .prints import SharedPrints
from .shelf import PDF, SOURCE, Shelf
from .tailoring import Members, Tailoring

MAX_SOURCE_BYTES = 48 * MIB  # The largest document, in base64, with its options.
KINDS = ("html", "markdown", "template")
# What a document's description adds to its source. Ignored, so that it can be sent back as it is.
DESCRIPTIVE = {"id", "kind", "created_at", "updated_at", "publication"}


class Change(Model):
    """The members that are not named here make up a source, or a copy."""

    model_config = ConfigDict(extra="allow")

    name: Line | None = None

    @property
    def content(self) -> Members:
        given = self.model_extra or {}
        return {name: v for name, v in given.items() if name not in DESCRIPTIVE and v is not None}


class NewDocument(Change):
    name: Line


class Copy(Tailoring):
    original: Line = Field(alias="from")


class DocumentFilter(Model):
    limit: int = Field(200, ge=1, le=1000, description="Documents in one reply")
    after: int | None = Field(None, ge=0, lt=2**63, description="A reply's `next`")


def owned(conn: sa.Connection, owner_id: str, document_id: str) -> StoredDocument:
    if stored := documents.get(conn, owner_id, document_id):
        return stored
    raise NotFound("There is no such document.")


class Library:
    def __init__(self, store: Store, sources: Sources) -> None:
        self.shelf, self.prints = Shelf(store), SharedPrints()
        self._ledger, self._keys, self._vault = store.ledger, store.keys, store.vault
        self._sources = sources
        # A request of a few bytes can open a large source, before any gate.
        self._opening = trio.CapacityLimiter(2)

    async def get(self, owner: User, document_id: str) -> StoredDocument:
        return await self._ledger.read(owned, owner.id, document_id)

    async def page(self, owner: User, wanted: DocumentFilter, site: str) -> Members:
        found = await self._ledger.read(documents.newest, owner.id, wanted.limit + 1, wanted.after)
        shown = found[: wanted.limit]
        described = await trio.to_thread.run_sync(lambda: [self.describe(d, site) for d in shown])
        more = str(shown[-1].seq) if len(found) > len(shown) else None
        return {"documents": described, "next": more}

    def describe(self, stored: StoredDocument, site: str) -> Members:
        """`site` is the address at which the public reaches this server."""
        details, publication = self.details(stored), None
        if stored.sealed_slug:
            slug = self._keys.unseal(stored.sealed_slug, stored.id)
            url = f"{site}/p/{slug}.pdf"
            publication = {"slug": slug, "url": url, "published_at": rfc3339(stored.published_at)}
        return {
            "id": stored.id,
            **{name: details[name] for name in ("name", "kind", "template")},
            "created_at": rfc3339(stored.created_at),
            "updated_at": rfc3339(stored.updated_at),
            "publication": publication,
        }

    def details(self, stored: StoredDocument) -> Members:
        details: Members = self._keys.unseal(stored.sealed_details, stored.id)
        return details

    async def in_full(self, stored: StoredDocument, site: str) -> bytes:
        """The description and the source, as one JSON object."""
        async with self._opening:
            stored, source = await self._open(stored)
            whole = self.describe(stored, site) | source
            return await trio.to_thread.run_sync(pydantic_core.to_json, whole)

    async def create(self, owner: User, request: NewDocument) -> StoredDocument:
        content, about = await self._checked(owner, request.content)
        document_id, now = new_id(), time.time()
        sealed = self._keys.seal({"name": request.name, **about}, document_id)

        def insert(conn: sa.Connection, source: File) -> StoredDocument:
            if not users.get(conn, owner.id):  # What they left may have been cleared already.
                raise Unauthenticated
            stored = StoredDocument(document_id, owner.id, sealed, source.id, now, now)
            documents.insert(conn, stored)
            return stored

        return await self.shelf.put(owner.id, document_id, SOURCE, content, insert)

    async def change(self, owner: User, stored: StoredDocument, request: Change) -> StoredDocument:
        """Give it another name, another source, or both."""
        name = request.name or self.details(stored)["name"]
        if not request.content:
            return await self._rename(stored, name)
        content, about = await self._checked(owner, request.content)
        digest = await trio.to_thread.run_sync(hashlib.sha256, content)
        former = (await self._ledger.read(files.held_by, stored.id)).get(SOURCE)
        if former and former.sha256 == digest.hexdigest() and await self._is_whole(former):
            return await self._rename(stored, name)
        sealed = self._keys.seal({"name": name, **about}, stored.id)

        def revise(conn: sa.Connection, source: File) -> tuple[str, StoredDocument]:
            current = owned(conn, owner.id, stored.id)
            files.discard_named(conn, stored.id, PDF)
            return current.source_id, documents.update(
                conn,
                current,
                sealed_details=sealed,
                source_id=source.id,
                printed_from=None,
                updated_at=time.time(),
            )

        former_id, changed = await self.shelf.put(owner.id, stored.id, SOURCE, content, revise)
        await self.prints.stop(former_id, "The document was changed.")
        return changed

    async def delete(self, stored: StoredDocument) -> None:
        await self._ledger.write(documents.remove, stored.id)
        await self.prints.stop(stored.source_id, "The document was deleted.")
        await self.shelf.tidy()

    async def compose(
        self, stored: StoredDocument, tailoring: Tailoring
    ) -> tuple[Document, Options]:
        async with self._opening:
            _, members = await self._open(stored)
            source = await trio.to_thread.run_sync(
                lambda: validate(Source, tailoring.applied_to(members))
            )
            return await self._sources.document(source), source.options

    def named(self, stored: StoredDocument, options: Options) -> Options:
        """To its owner, a document's PDF goes by the document's name."""
        filename = options.filename or self.details(stored)["name"]
        return options.model_copy(update={"filename": filename})

    async def _checked(self, owner: User, members: Members) -> tuple[bytes, Members]:
        """A source that composes, as it is stored, and what a listing says of it."""
        async with self._opening:
            if "from" in members:
                copy = validate(Copy, members)
                _, original = await self._open(await self.get(owner, copy.original))
                members = await trio.to_thread.run_sync(copy.applied_to, original)
            source = await trio.to_thread.run_sync(validate, Source, members)
            await self._sources.document(source)
            content = await trio.to_thread.run_sync(pydantic_core.to_json, members)
        if len(content) > MAX_SOURCE_BYTES:
            raise TooLarge(f"A stored source may be {MAX_SOURCE_BYTES // MIB} MiB at most.")
        kind = next(kind for kind in KINDS if kind in members)
        filename = source.options.filename
        return content, {"kind": kind, "template": members.get("template"), "filename": filename}

    async def _open(self, stored: StoredDocument) -> tuple[StoredDocument, Members]:
        """The document as it now stands, and its source."""

        def find(conn: sa.Connection) -> tuple[StoredDocument, File]:
            return owned(conn, stored.owner_id, stored.id), files.held_by(conn, stored.id)[SOURCE]

        current, file = await self._ledger.read(find)
        while True:
            try:
                content = await self._vault.read(file)
                return current, await trio.to_thread.run_sync(json.loads, content)
            except OutputLost:
                lost = file
                current, file = await self._ledger.read(find)
                if file == lost:  # Otherwise a change had just deleted it.
                    raise

    async def _is_whole(self, file: File) -> bool:
        try:
            await self._vault.open(file)
        except OutputLost:
            return False
        return True

    async def _rename(self, stored: StoredDocument, name: str) -> StoredDocument:
        def rename(conn: sa.Connection, seen: bytes, sealed: bytes) -> StoredDocument:
            current = owned(conn, stored.owner_id, stored.id)
            if current.sealed_details != seen:
                return current
            return documents.update(conn, current, sealed_details=sealed, updated_at=time.time())

        stored = await self._ledger.read(owned, stored.owner_id, stored.id)
        # Sealing happens outside the transaction, so a change in between means another round.
        while (details := self.details(stored))["name"] != name:
            sealed = self._keys.seal({**details, "name": name}, stored.id)
            stored = await self._ledger.write(rename, stored.sealed_details, sealed)
        return stored
