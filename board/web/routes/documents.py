"""The routes of stored documents, and of their public links."""

from functools import partial
from typing import Annotated

from quart import Response, request
from quart_trio.wrappers import TrioResponse

from ...accounts.credentials import Caller
from ...exports.document_changes import MAX_SOURCE_BYTES
from ...exports.documents.library import DocumentFilter, DocumentList, Publication, PublicDocument
from ...exports.export import OUTPUT
from ...exports.tailoring import Tailoring
from ...problems import InvalidRequest, NotFound, OutputLost
from ...store.ledger.documents import StoredDocument
from ..job_replies import submit_and_reply
from ..requests import body, client_address, query, services, site
from ..responses import as_json, of_file, pieces
from ..routing import BYTES, JSON, PDF, InPath, Query, Reply, Route, json_of
from .exports import PRINTING, printing_route

route = partial(Route, "documents")


async def _find(caller: Caller, document_id: str) -> StoredDocument:
    return await services().exports.library.get(caller.user, document_id)


OwnDocument = Annotated[StoredDocument, InPath("document_id", "The document's id", find=_find)]
Slug = Annotated[str, InPath("slug", "That of the document's publication")]

ONE = "/api/documents/<document_id>"
CREATED = json_of(PublicDocument, 201, "Location")
PUBLISHED = {200: Reply("The PDF", {PDF: BYTES}, ["Content-Disposition"])}
OPENING = (NotFound, OutputLost)


@route("POST /api/documents", replies=CREATED, problems=OPENING, body={JSON: "DocumentToStore"})
async def create_document(caller: Caller) -> Response:
    """Store a document, or a copy of one."""
    library = services().exports.library
    stored = await library.create(caller.user, await _read_body())
    response = as_json(library.describe(stored, site()), 201)
    response.headers["Location"] = f"/api/documents/{stored.id}"
    return response


@route("GET /api/documents")
async def list_documents(caller: Caller, wanted: Query[DocumentFilter]) -> DocumentList:
    """List your documents, newest first."""
    return await services().exports.library.page(caller.user, wanted, site())


@route(f"GET {ONE}", replies=json_of("DocumentInFull"), problems=[OutputLost])
async def get_document(_: Caller, stored: OwnDocument) -> Response:
    """Get a document with its source."""
    start, source = await services().exports.library.in_full(stored, site())
    response = TrioResponse(pieces(source, start), content_type=JSON)
    response.content_length = len(start) + (source.file.length or 0) - source.position
    return response


@route(f"PUT {ONE}", problems=OPENING, body={JSON: "DocumentChange"}, needs_body=False)
async def change_document(caller: Caller, stored: OwnDocument) -> PublicDocument:
    """Rename a document, or replace its source."""
    library = services().exports.library
    return library.describe(await library.change(caller.user, stored, await _read_body()), site())


@route(f"DELETE {ONE}")
async def delete_document(_: Caller, stored: OwnDocument) -> None:
    """Delete a document and its link."""
    await services().exports.library.delete(stored)


@printing_route("documents", f"POST {ONE}/export", body={JSON: Tailoring}, needs_body=False)
async def export_document(caller: Caller, stored: OwnDocument) -> Response:
    """Print a stored document."""
    wanted = await services().exports.of_document(caller.user, stored, await _read_body())
    return await submit_and_reply(wanted)


@route(f"PUT {ONE}/publication")
async def publish(_: Caller, stored: OwnDocument) -> Publication:
    """Give a document a public link."""
    return services().exports.library.publication(await services().links.publish(stored), site())


@route(f"DELETE {ONE}/publication")
async def unpublish(_: Caller, stored: OwnDocument) -> None:
    """End the link for good."""
    await services().links.unpublish(stored)


@route("GET /p/<slug>.pdf", replies=PUBLISHED, problems=PRINTING)
async def download(slug: Slug) -> Response:
    """Download a published document.

    The first download after a change prints. HEAD never does.
    """
    response: Response
    if request.method == "HEAD":
        await services().links.check(slug, client_address())
        response = TrioResponse(b"", content_type="application/pdf")
        del response.headers["Content-Length"]
    else:
        found = await services().links.download(slug, client_address())
        response = of_file(OUTPUT, found.content, found.filename)
    response.headers["X-Robots-Tag"] = "noindex, nofollow"
    return response


async def _read_body() -> bytes:
    if query():
        raise InvalidRequest("Options go in the JSON body's member `options`.")
    return await body(MAX_SOURCE_BYTES).read_all() or b"{}"
