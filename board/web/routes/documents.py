"""Stored documents, and their public links."""

from typing import TypeVar

from quart import Blueprint, Response, request
from quart_trio.wrappers import TrioResponse

from ...exports.documents.library import MAX_SOURCE_BYTES, Change, DocumentFilter, NewDocument
from ...exports.documents.tailoring import Tailoring
from ...exports.service import OUTPUT
from ...problems import InvalidRequest
from ...validation import Model, parse_json, validate
from ..requests import body, client_address, query, services, signed_in, site
from ..responses import as_json, no_content, of_file
from .exports import respond_with_export

M = TypeVar("M", bound=Model)

routes = Blueprint("documents", __name__)


@routes.post("/api/documents")
async def create_document() -> Response:
    caller, library = await signed_in(), services().library
    stored = await library.create(caller.user, await _read(NewDocument))
    response = as_json(library.describe(stored, site()), 201)
    response.headers["Location"] = f"/api/documents/{stored.id}"
    return response


@routes.get("/api/documents")
async def list_documents() -> Response:
    caller, wanted = await signed_in(), validate(DocumentFilter, query())
    return as_json(await services().library.page(caller.user, wanted, site()))


@routes.get("/api/documents/<document_id>")
async def get_document(document_id: str) -> Response:
    caller, library = await signed_in(), services().library
    whole = await library.in_full(await library.get(caller.user, document_id), site())
    return TrioResponse(whole, content_type="application/json")


@routes.put("/api/documents/<document_id>")
async def change_document(document_id: str) -> Response:
    caller, library = await signed_in(), services().library
    stored = await library.get(caller.user, document_id)
    changed = await library.change(caller.user, stored, await _read(Change))
    return as_json(library.describe(changed, site()))


@routes.delete("/api/documents/<document_id>")
async def delete_document(document_id: str) -> Response:
    caller, library = await signed_in(), services().library
    await library.delete(await library.get(caller.user, document_id))
    return no_content()


@routes.post("/api/documents/<document_id>/export")
async def export_document(document_id: str) -> Response:
    caller, library = await signed_in(), services().library
    stored = await library.get(caller.user, document_id)
    document, options = await library.compose(stored, await _read(Tailoring))
    return await respond_with_export(caller, document, library.named(stored, options))


@routes.put("/api/documents/<document_id>/publication")
async def publish(document_id: str) -> Response:
    caller, board = await signed_in(), services()
    published = await board.links.publish(await board.library.get(caller.user, document_id))
    return as_json(board.library.describe(published, site())["publication"])


@routes.delete("/api/documents/<document_id>/publication")
async def unpublish(document_id: str) -> Response:
    caller, board = await signed_in(), services()
    await board.links.unpublish(await board.library.get(caller.user, document_id))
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


async def _read(model: type[M]) -> M:
    if query():
        raise InvalidRequest("Options go in the JSON body's member `options`.")
    text = await body(MAX_SOURCE_BYTES).read_all() or b"{}"
    return await services().sources.unpack(lambda: validate(model, parse_json(text)))
