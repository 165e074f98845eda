"""Posted exports, in each of the forms that a document may come in."""

from quart import Blueprint, Response, request

from ....supervisor.browser.messages import Document
from ...accounts.credentials import Caller
from ...basics import MIB
from ...exports.bundles import ENTRY, MAX_BYTES, Bundle, recoded, unzip
from ...exports.options import Options
from ...exports.service import OUTPUT
from ...exports.sources import Source
from ...problems import InvalidRequest
from ...validation import parse_json, validate
from ..multipart import Form
from ..requests import body, idempotency_key, prefers_async, query, services, signed_in
from ..responses import accepted, of_output

routes = Blueprint("exports", __name__, url_prefix="/api")

PACKED_BYTES = MAX_BYTES + 4 * MIB  # With each part's head, a header and a footer.
JSON_BYTES = PACKED_BYTES * 4 // 3


@routes.post("/exports")
async def export() -> Response:
    caller = await signed_in()
    match request.mimetype:
        case "text/html":
            document, options = await _read_page(ENTRY)
        case "text/markdown" | "text/x-markdown":
            document, options = await _read_page("Document.md")
        case "application/zip" | "application/x-zip-compressed":
            document, options = await _read_zip()
        case "multipart/form-data":
            document, options = await _read_form()
        case "application/json":
            document, options = await _read_source()
        case _:
            raise InvalidRequest(
                "Content-Type must be text/html, text/markdown, application/zip, "
                "multipart/form-data or application/json."
            )
    return await respond_with_export(caller, document, options)


async def respond_with_export(caller: Caller, document: Document, options: Options) -> Response:
    board, key = services(), idempotency_key()
    if key is None and not prefers_async():
        run = board.exports.submit(caller.user, document, options, {})
        product = await run.result()
        response = of_output(run.work.job, OUTPUT, product.outputs[OUTPUT], options.filename)
        warnings = product.details["warnings"]
    else:
        job = await board.exports.start(caller.user, document, options, key)
        if prefers_async():
            return accepted(job)
        job = await board.desk.success(job)
        pdf = await board.desk.output(caller, job.id, OUTPUT)
        response = of_output(job, OUTPUT, pdf, options.filename)
        warnings = board.book.details(job)["warnings"]
    response.headers["Tympan-Warnings"] = str(len(warnings))
    return response


async def _read_page(name: str) -> tuple[Document, Options]:
    options = validate(Options, query())
    page = await body(MAX_BYTES).read_all()
    if charset := request.mimetype_params.get("charset"):
        page = await services().sources.unpack(recoded, page, charset)
    bundle = Bundle()
    bundle.add(name, page)
    if name == ENTRY:  # There is nothing to convert.
        return bundle.document(), options
    return await services().sources.unpack(bundle.document), options


async def _read_zip() -> tuple[Document, Options]:
    options = validate(Options, query())
    archive = await body(PACKED_BYTES).read_all()
    return await services().sources.unpack(lambda: unzip(archive).document()), options


async def _read_form() -> tuple[Document, Options]:
    form = Form(body(PACKED_BYTES).hold_some, request.mimetype_params.get("boundary"))
    bundle, fields = Bundle(), query()
    while part := await form.next_part():
        (field, filename), data = part, await form.read_all()
        if filename and field not in ("header_html", "footer_html"):
            bundle.add(filename, data)
        elif data:  # A browser sends the fields that were left empty, too.
            fields[field] = data.decode(errors="replace")
    options = validate(Options, fields)
    return await services().sources.unpack(bundle.document), options


async def _read_source() -> tuple[Document, Options]:
    if query():
        raise InvalidRequest("With a JSON body, options go in its member `options`.")
    text = await body(JSON_BYTES).read_all()
    sources = services().sources
    source = await sources.unpack(lambda: validate(Source, parse_json(text)))
    return await sources.document(source), source.options
