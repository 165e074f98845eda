"""The calls on stored documents and their public links."""

from typing import Unpack

from ._records import Document, Page, Publication
from ._replies import (
    read,
    read_page,
)
from ._requests import (
    ExportOptions,
    Storable,
    path_of,
    to_store,
)
from ._sending import Sender, conditional
from ._wire import Request


class DocumentCalls(Sender):
    async def create_document(
        self, name: str, source: Storable, **options: Unpack[ExportOptions]
    ) -> Document:
        """Store a source with its options. A `Stored` source makes a tailored copy."""
        return await self._store("POST", path_of("documents"), name, source, options)

    async def update_document(
        self,
        document_id: str,
        source: Storable | None = None,
        *,
        name: str | None = None,
        if_match: str | None = None,
        **options: Unpack[ExportOptions],
    ) -> Document:
        """Rename a document, or replace its source and all its options, or both.

        `if_match` is the `etag` of the document as you read it. If it has changed since, this and
        the other calls that take one do nothing, and raise `DocumentChanged`.
        """
        path = path_of("documents", document_id)
        return await self._store("PUT", path, name, source, options, if_match)

    async def documents(
        self, *, limit: int | None = None, after: str | None = None
    ) -> Page[Document]:
        """Your stored documents."""
        response = await self._ask("GET", "documents", limit=limit, after=after)
        return read_page(Document, "documents", response)

    async def document(self, document_id: str) -> Document:
        """A stored document, whose `raw` also holds its source."""
        response = await self._ask("GET", "documents", document_id)
        return await self._wire.offload(read, Document, response)

    async def delete_document(self, document_id: str, *, if_match: str | None = None) -> None:
        """Delete a document and its public link."""
        await self._do("DELETE", "documents", document_id, if_match=if_match)

    async def publish(self, document_id: str, *, if_match: str | None = None) -> Publication:
        """Give a document a link at which anyone can download its PDF."""
        request = Request("PUT", path_of("documents", document_id, "publication"))
        return read(Publication, await self._send(conditional(request, if_match)))

    async def unpublish(self, document_id: str, *, if_match: str | None = None) -> None:
        """End a document's link for good."""
        await self._do("DELETE", "documents", document_id, "publication", if_match=if_match)

    async def _store(
        self,
        method: str,
        path: str,
        name: str | None,
        source: Storable | None,
        options: ExportOptions,
        if_match: str | None = None,
    ) -> Document:
        request = await self._wire.offload(to_store, method, path, name, source, options)
        return read(Document, await self._send(conditional(request, if_match)))
