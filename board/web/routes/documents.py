"""The routes of stored documents, and of their public links."""

from functools import partial
from typing import Annotated

from quart import Response, request
from quart_trio.wrappers import TrioResponse

from ...accounts.credentials import Caller
from ...exports.document_changes import MAX_SOURCE_BYTES
from ...exports.documents.library import DocumentFilter, DocumentList, Publication, PublicDocument
from ...exports.documents.versions import Precondition, etag_of
from ...exports.finished import OUTPUT
from ...exports.tailoring import Tailoring
from ...problems import InvalidRequest, NotFound, OutputLost, PreconditionFailed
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
CREATED = json_of(PublicDocument, 201, "Location", "ETag")
PUBLISHED = {200: Reply("The PDF", {PDF: BYTES}, ["Content-Disposition"])}
OPENING = (NotFound, OutputLost)

conditional_route = partial(route, problems=[PreconditionFailed], headers=["If-Match"])


@route("POST /api/documents", replies=CREATED, problems=OPENING, body={JSON: "DocumentToStore"})
async def create_document(caller: Caller) -> Response:
    """Store a document, or a copy of one."""
    library = services().exports.library
    stored = await library.create(caller.user, await _read_body())
    response = _with_etag(library.describe(stored, site()), stored, 201)
    response.headers["Location"] = f"/api/documents/{stored.id}"
    return response


@route("GET /api/documents")
async def list_documents(caller: Caller, wanted: Query[DocumentFilter]) -> DocumentList:
    """List your documents, newest first."""
    return await services().exports.library.page(caller.user, wanted, site())


@route(f"GET {ONE}", replies=json_of("DocumentInFull", 200, "ETag"), problems=[OutputLost])
async def get_document(_: Caller, stored: OwnDocument) -> Response:
    """Get a document with its source."""
    etag, start, source = await services().exports.library.in_full(stored, site())
    response = TrioResponse(pieces(source, start), content_type=JSON, headers={"ETag": etag})
    response.content_length = len(start) + (source.file.length or 0) - source.position
    return response


@conditional_route(
    f"PUT {ONE}",
    replies=json_of(PublicDocument, 200, "ETag"),
    problems=(*OPENING, PreconditionFailed),
    body={JSON: "DocumentChange"},
    needs_body=False,
)
async def change_document(caller: Caller, stored: OwnDocument) -> Response:
    """Rename a document, or replace its source."""
    library = services().exports.library
    changed = await library.change(caller.user, stored, await _read_body(), _precondition())
    return _with_etag(library.describe(changed, site()), changed)


@conditional_route(f"DELETE {ONE}")
async def delete_document(_: Caller, stored: OwnDocument) -> None:
    """Delete a document and its link."""
    await services().exports.library.delete(stored, _precondition())


@printing_route("documents", f"POST {ONE}/export", body={JSON: Tailoring}, needs_body=False)
async def export_document(caller: Caller, stored: OwnDocument) -> Response:
    """Print a stored document."""
    wanted = await services().exports.of_document(caller.user, stored, await _read_body())
    return await submit_and_reply(wanted)


@conditional_route(f"PUT {ONE}/publication", replies=json_of(Publication, 200, "ETag"))
async def publish(_: Caller, stored: OwnDocument) -> Response:
    """Give a document a public link."""
    published = await services().links.publish(stored, _precondition())
    return _with_etag(services().exports.library.publication(published, site()), published)


@conditional_route(f"DELETE {ONE}/publication")
async def unpublish(_: Caller, stored: OwnDocument) -> None:
    """End the link for good."""
    await services().links.unpublish(stored, _precondition())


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


def _precondition() -> Precondition:
    given = request.headers.getlist("If-Match")
    return Precondition(",".join(given) if given else None)


def _with_etag(reply: object, stored: StoredDocument, status: int = 200) -> Response:
    response = as_json(reply, status)
    response.headers["ETag"] = etag_of(stored)
    return response


async def _read_body() -> bytes:
    if query():
        raise InvalidRequest("Options go in the JSON body's member `options`.")
    return await body(MAX_SOURCE_BYTES).read_all() or b"{}"
