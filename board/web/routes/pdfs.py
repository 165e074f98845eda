"""Steps on uploaded PDFs."""

import trio
from quart import Response, request

from ... import problems as p
from ...accounts.credentials import Caller
from ...basics import MIB
from ...exports.converter import SMALL_JSON
from ...pdfs.kind import MAX_BYTES, PdfOptions, PdfRequest, SentPdfs
from ...validation import parse_json, validate
from ..job_replies import WAITING, submit_and_reply
from ..multipart import Form, as_text
from ..requests import body, query, services
from ..routing import BYTES, FORM, JSON, PDF, FormBody, Route
from .exports import FINISHED, PRINTING

FORM_BYTES = MAX_BYTES + 4 * MIB  # With each part's head, and the steps.
PDFS = {"type": "array", "items": BYTES, "minItems": 1, "description": "The PDFs, in their order"}
ASSETS = {
    "type": "array",
    "items": BYTES,
    "description": "Files that the steps name. Each goes by its file name",
}
BODIES = {
    FORM: FormBody({"files": PDFS}, PdfOptions, {"assets": ASSETS}),
    PDF: BYTES,
    JSON: SentPdfs,
}


@Route(
    "exports", "POST /api/pdfs", body=BODIES, replies=FINISHED, problems=PRINTING, headers=WAITING
)
async def finish_pdfs(caller: Caller) -> Response:
    """Run steps on PDFs: merge, split, stamp, encrypt and more.

    The reply is a PDF, or a ZIP if the steps leave several. With one PDF as the body, `finish` goes
    in the query. A JSON body may be 1 MiB at most. The job takes an export slot.
    """
    match request.mimetype:
        case "multipart/form-data":
            wanted = await _read_form()
        case "application/pdf":
            options = validate(PdfOptions, query())
            wanted = PdfRequest([("document.pdf", await body(MAX_BYTES).read_all())], {}, options)
        case "application/json":
            wanted = await trio.to_thread.run_sync(_of_json, await body(SMALL_JSON).read_all())
        case _:
            raise p.InvalidRequest(
                "Content-Type must be multipart/form-data, application/pdf or application/json."
            )
    return await submit_and_reply(services().pdfs.of_request(caller.user, wanted))


async def _read_form() -> PdfRequest:
    form = Form(body(FORM_BYTES).hold_some, request.mimetype_params.get("boundary"))
    pdfs, assets, fields = [], {}, query()
    while part := await form.next_part():
        (field, filename), data = part, await form.read_all()
        if filename and field == "assets":
            if filename in assets:
                raise p.InvalidRequest(f"There are two assets named {filename[:200]}.")
            assets[filename] = data
        elif filename and field != "finish":
            pdfs.append((filename, data))
        elif data:  # A browser sends the fields that were left empty, too.
            if field in ("files", "assets"):
                raise p.mistake(field, "send each as a file, with a file name")
            if field in fields:
                raise p.mistake(field[:200], "is given twice")
            fields[field] = as_text(data).removeprefix("\ufeff")
    return PdfRequest(pdfs, assets, await trio.to_thread.run_sync(validate, PdfOptions, fields))


def _of_json(text: bytes) -> PdfRequest:
    return validate(SentPdfs, parse_json(text)).request()
