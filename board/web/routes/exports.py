"""Posted exports, in each of the forms that a document may come in."""

from functools import partial

from quart import Response, request

from ... import problems as p
from ...accounts.credentials import Caller
from ...basics import MIB
from ...exports.bundles import ENTRY, MAX_BYTES, MAX_PATH, Bundle, clean_path, is_markdown
from ...exports.content import Content, Conversion, Printable, of_files, of_page
from ...exports.options import Options
from ...exports.sources import Source
from ...office.kind import Office
from ...office.options import Exporting, OfficeOptions
from ...office.requests import OfficeRequest
from ...office_formats import OFFICE_MEDIA_TYPES
from ...shapes import Shape
from ...validation import validate
from ..job_replies import ACCEPTED, ANY_JOB, OUTPUT_HEADERS, WAITING, submit_and_reply
from ..multipart import Form, as_text
from ..requests import body, query, services
from ..routing import BYTES, FORM, JSON, PDF, TEXT, FormBody, Reply, Route
from .office_uploads import ASSETS_FIELD, FormFile, are_office_files, office_body, office_form

PACKED_BYTES = MAX_BYTES + 4 * MIB  # With each part's head, a header and a footer.
JSON_BYTES = PACKED_BYTES * 4 // 3

PRINTING = (
    *ANY_JOB,
    *(p.CapacityExceeded, p.RenderFailed, p.RenderTimeout, p.PdfUnsupported, p.PdfNonconforming),
)
PRINTED = {200: Reply("The PDF", {PDF: BYTES}, (*OUTPUT_HEADERS, "Tympan-Warnings")), **ACCEPTED}
FINISHED = {
    200: Reply(
        "The PDF, a ZIP if there are several, or JSON after the step `describe`",
        {PDF: BYTES, "application/zip": BYTES, JSON: "PdfDescriptions"},
        PRINTED[200].headers,
    ),
    **ACCEPTED,
}
EXPORTED = FINISHED | {
    200: Reply(
        f"{FINISHED[200].meaning}. A picture if `format` asks for one",
        {
            **FINISHED[200].content,
            **dict.fromkeys(("image/png", "image/jpeg", "image/webp"), BYTES),
        },
        PRINTED[200].headers,
    )
}
FILES = {
    "type": "array",
    "items": BYTES,
    "minItems": 1,
    "description": "The page, as index.html, and its assets, each by its file name. Or one ZIP",
}
ENTRY_FIELD = TEXT | {
    "maxLength": MAX_PATH,
    "description": "The file name of the page to print, if the files hold several pages",
}
DOCUMENTS = FILES | {"description": f"{FILES['description']}. Or office files, with no page"}
ASSETS = {
    "type": "array",
    "items": BYTES,
    "description": "With office files: the files that the steps name. Each goes by its file name",
}


class QueryOptions(Options, Exporting):
    """For OpenAPI: the options of a page, and those of an office file that may be in a query."""


class FormOptions(Options, OfficeOptions):
    """For OpenAPI: the options of a page, and those of an office file."""


BODIES = {
    JSON: Source,
    "text/html": TEXT | {"examples": ["<h1>Hello</h1>"]},
    "text/markdown": TEXT | {"examples": ["# Hello"]},
    "application/zip": BYTES,
    FORM: FormBody({"files": DOCUMENTS}, FormOptions, {"entry": ENTRY_FIELD, ASSETS_FIELD: ASSETS}),
    **dict.fromkeys(OFFICE_MEDIA_TYPES, BYTES),
}

printing_route = partial(Route, replies=EXPORTED, problems=PRINTING, headers=WAITING)


class TemplateList(Shape):
    templates: list[str]


@Route("exports", "GET /api/templates")
async def list_templates(_: Caller) -> TemplateList:
    """List the templates."""
    return {"templates": services().exports.converter.templates}


@printing_route("exports", "POST /api/exports", query=QueryOptions, body=BODIES)
async def export(caller: Caller) -> Response:
    """Make a PDF or a picture of a page, or a PDF of office files.

    With a JSON body, options go in its member `options`, and the query must be empty. With no free
    slot the answer is 503 at once, unless the operator lets requests wait.
    """
    content: Content | OfficeRequest
    match request.mimetype:
        case "text/html":
            content = await _read_page(ENTRY)
        case "text/markdown" | "text/x-markdown":
            content = await _read_page("Document.md")
        case "application/zip" | "application/x-zip-compressed":
            content = await _read_zip()
        case "multipart/form-data":
            content = await _read_form()
        case "application/json":
            content = await _read_source(caller.id)
        case media_type if media_type in OFFICE_MEDIA_TYPES:
            content = await office_body()
        case _:
            raise p.InvalidRequest(
                "Content-Type must be text/html, text/markdown, application/zip, "
                "multipart/form-data, application/json or that of an office file."
            )
    if isinstance(content, OfficeRequest):
        return await submit_and_reply(services().kind(Office).of_request(caller.user, content))
    return await submit_and_reply(services().exports.of_content(caller.user, content))


async def _read_page(name: str) -> Content:
    options, charset = validate(Options, query()), request.mimetype_params.get("charset")
    return of_page(name, await body(MAX_BYTES).read_all(), charset, options)


async def _read_zip() -> Content:
    options = validate(Options, query())
    archive = await body(PACKED_BYTES).read_all()
    return Conversion({"form": "archive"}, {"archive": archive}, options)


async def _read_form() -> Content | OfficeRequest:
    form = Form(body(PACKED_BYTES).hold_some, request.mimetype_params.get("boundary"))
    files, fields = [], query()
    while part := await form.next_part():
        (field, filename), data = part, await form.read_all()
        if filename and field not in ("header_html", "footer_html"):
            files.append(FormFile(field, filename, data))
        elif data:  # A browser sends the fields that were left empty, too.
            fields[field] = as_text(data)
    if are_office_files(files, fields):
        return await office_form(files, fields)
    bundle = Bundle()
    for file in files:
        bundle.add(file.name, file.content)
    entry, options = fields.pop("entry", None), validate(Options, fields)
    if entry is not None:
        return _of_entry(bundle, entry, options)
    match [*bundle.files.items()]:
        case [(name, archive)] if name.lower().endswith(".zip"):  # No option need be in the URL.
            return Conversion({"form": "archive"}, {"archive": archive}, options)
    return of_files(bundle, options)


def _of_entry(bundle: Bundle, entry: str, options: Options) -> Content:
    if (page := clean_path(entry)) not in bundle.files:
        raise p.mistake("entry", "must be the name of one of the files")
    if is_markdown(page):
        return Conversion({"form": "files", "entry": page}, bundle.files, options)
    return Printable(bundle.document_at(page), options)


async def _read_source(owner_id: str) -> Content:
    if query():
        raise p.InvalidRequest("With a JSON body, options go in its member `options`.")
    source = await body(JSON_BYTES).read_all()
    return await services().exports.converter.of_json(owner_id, {"source": source})
