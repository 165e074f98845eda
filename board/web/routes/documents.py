"""Stored documents, and their public links."""

from quart import Blueprint, Response, request
from quart_trio.wrappers import TrioResponse

from ...exports.document_changes import MAX_SOURCE_BYTES
from ...exports.documents.library import DocumentFilter
from ...exports.export import OUTPUT
from ...problems import InvalidRequest
from ...validation import validate
from ..job_replies import submit_and_reply
from ..requests import body, client_address, query, services, signed_in, site
from ..responses import as_json, no_content, of_file, pieces

routes = Blueprint("documents", __name__)


@routes.post("/api/documents")
async def create_document() -> Response:
    caller, library = await signed_in(), services().exports.library
    stored = await library.create(caller.user, await _read_body())
    response = as_json(library.describe(stored, site()), 201)
    response.headers["Location"] = f"/api/documents/{stored.id}"
    return response


@routes.get("/api/documents")
async def list_documents() -> Response:
    caller, wanted = await signed_in(), validate(DocumentFilter, query())
    return as_json(await services().exports.library.page(caller.user, wanted, site()))


@routes.get("/api/documents/<document_id>")
async def get_document(document_id: str) -> Response:
    caller, library = await signed_in(), services().exports.library
    start, source = await library.in_full(await library.get(caller.user, document_id), site())
    response = TrioResponse(pieces(source, start), content_type="application/json")
    response.content_length = len(start) + (source.file.length or 0) - source.position
    return response


@routes.put("/api/documents/<document_id>")
async def change_document(document_id: str) -> Response:
    caller, library = await signed_in(), services().exports.library
    stored = await library.get(caller.user, document_id)
    changed = await library.change(caller.user, stored, await _read_body())
    return as_json(library.describe(changed, site()))


@routes.delete("/api/documents/<document_id>")
async def delete_document(document_id: str) -> Response:
    caller, library = await signed_in(), services().exports.library
    await library.delete(await library.get(caller.user, document_id))
    return no_content()


@routes.post("/api/documents/<document_id>/export")
async def export_document(document_id: str) -> Response:
    caller, library = await signed_in(), services().exports.library
    stored = await library.get(caller.user, document_id)
    wanted = await services().exports.of_document(caller.user, stored, await _read_body())
    return await submit_and_reply(wanted)


@routes.put("/api/documents/<document_id>/publication")
async def publish(document_id: str) -> Response:
    caller, board = await signed_in(), services()
    published = await board.links.publish(await board.exports.library.get(caller.user, document_id))
    return as_json(board.exports.library.describe(published, site())["publication"])


@routes.delete("/api/documents/<document_id>/publication")
async def unpublish(document_id: str) -> Response:
    caller, board = await signed_in(), services()
    await board.links.unpublish(await board.exports.library.get(caller.user, document_id))
    return no_content()


@routes.get("/p/<slug>.pdf")
async def download(slug: str) -> Response:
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
