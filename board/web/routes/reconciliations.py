"""The routes of a month-end run: starting it, watching it, and going through its documents."""

import re
from collections.abc import AsyncGenerator
from functools import partial
from typing import Annotated

from quart import Response, request

from ....supervisor.month.messages import LONGEST_PATH, MOST_BYTES, MOST_FILES, RESULT, SHEET_NAMES
from ... import problems as p
from ...accounts.credentials import Caller
from ...reconciliations.choices import AnnouncedRun, Overrule
from ...reconciliations.intake import MOST_SKIPPED, TOO_MANY_BYTES, TOO_MANY_FILES, Part
from ...reconciliations.live_rows import RowsWanted, RunSoFar
from ...shapes import Json
from ...store.ledger.jobs import Job
from ...validation import validate
from ..job_replies import ACCEPTED, ANY_JOB, OUTPUT_HEADERS, WAITING, submit_and_reply
from ..multipart import Form
from ..requests import body, idempotency_key, query_with_objects, services, wanted_webhook
from ..responses import of_download, of_file, of_output
from ..routing import BYTES, FORM, JSON, FormBody, InPath, JsonBody, Query, Reply, Route, json_of

route = partial(Route, "reconciliations")

MOST_PARTS = MOST_FILES + MOST_SKIPPED + len(SHEET_NAMES) + 1
HEAD_BYTES = MOST_FILES * 4 * LONGEST_PATH  # Of all parts. A character may take several bytes.
BODY_BYTES = MOST_BYTES + 2 * HEAD_BYTES

DOCUMENT = "/api/reconciliations/<job_id>/documents/<document>"
FILES: Json = {"type": "array", "items": BYTES}
PARTS = FormBody(
    {"documents": FILES | {"description": "Each with its relative path"}, "orders": BYTES},
    dict.fromkeys(SHEET_NAMES[1:], BYTES)
    | {"unopened": FILES | {"description": "Files that could not be sent. The content says why"}},
)
NOT_RUN = (p.CompareQuotaExceeded, p.AuthorityChanged, p.Conflict, p.CsvInvalid)
CHILD_FAILED = (p.LimitExceeded, p.CompareTimeout, p.Interrupted, p.TerminationUnconfirmed)
NOT_SHOWN = (p.Conflict, p.OutputLost, p.InvoiceUnsupported, p.StorageFull, *CHILD_FAILED)
NOT_OVERRULED = (p.Conflict, p.OutputLost, *CHILD_FAILED)
NAMED = ("Content-Disposition",)
THE_RESULT = json_of("Reconciliation", 200, *OUTPUT_HEADERS)


async def _counted(caller: Caller, text: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,8}", text):
        raise p.NotFound("Documents and pages are counted from 1.")
    return int(text)


COUNTED: Json = {"type": "integer", "minimum": 1}
RunId = Annotated[str, InPath("job_id", "The id of the run's job")]
DocumentId = Annotated[int, InPath("document", "The document's `id`", COUNTED, _counted)]
PageNumber = Annotated[int, InPath("page", "One of the document's `pages`", COUNTED, _counted)]


@route(
    "POST /api/reconciliations",
    replies=THE_RESULT | ACCEPTED,
    problems=[*ANY_JOB, *NOT_RUN, *CHILD_FAILED],
    headers=WAITING,
    query=AnnouncedRun,
    body={FORM: PARTS},
)
async def reconcile(caller: Caller) -> Response:
    """Match a month's invoices with the orders, and decide which to pay.

    Send the files as a form, with the choices in the query. A document may be a ZIP of
    documents. One that cannot be read gets the decision `check`, and never stops the run.
    """
    if request.mimetype != FORM:
        raise p.InvalidRequest("Send multipart/form-data with the files documents and orders.")
    choices = validate(AnnouncedRun, query_with_objects("columns"))
    if (choices.files or 0) > MOST_FILES:
        raise p.TooLarge(TOO_MANY_FILES)
    if (arriving := body(BODY_BYTES)).declared > BODY_BYTES:
        raise p.TooLarge(TOO_MANY_BYTES)
    boundary = request.mimetype_params.get("boundary")
    form = Form(arriving.read_some, boundary, most_parts=MOST_PARTS, all_heads=HEAD_BYTES)

    async def parts() -> AsyncGenerator[Part, None]:
        while names := await form.next_part():
            yield Part(*names, form.read_some)

    await services().webhook_client.check(wanted_webhook())  # Before anything is stored.
    kind = services().reconciliations
    return await submit_and_reply(await kind.receive(caller, choices, parts(), idempotency_key()))


@route("GET /api/reconciliations/<job_id>")
async def get_reconciliation(caller: Caller, job_id: RunId, wanted: Query[RowsWanted]) -> RunSoFar:
    """Get a run's job, and the files that it has read so far.

    The result is the job's output reconciliation.json.
    """
    return await services().run_results.so_far(caller, job_id, wanted.after)


@route(f"PUT {DOCUMENT}/overrule", replies=THE_RESULT, problems=NOT_OVERRULED)
async def overrule(
    caller: Caller, job_id: RunId, document: DocumentId, wanted: JsonBody[Overrule]
) -> Response:
    """Overrule the decision on a document.

    The run is decided again, so later documents may change too. All its outputs are replaced.
    """
    return await _result_of(await services().overruling.change(caller, job_id, document, wanted))


@route(f"DELETE {DOCUMENT}/overrule", replies=THE_RESULT, problems=NOT_OVERRULED)
async def withdraw_overrule(caller: Caller, job_id: RunId, document: DocumentId) -> Response:
    """Take an overrule back."""
    return await _result_of(await services().overruling.change(caller, job_id, document, None))


async def _result_of(job: Job) -> Response:
    return of_output(job, RESULT, await services().jobs.queries.output(job, RESULT))


@route(
    f"GET {DOCUMENT}/invoice",
    replies={200: Reply("Null if it could not be read", {JSON: "InvoiceOrNull"}, NAMED)},
    problems=NOT_SHOWN,
)
async def get_run_invoice(caller: Caller, job_id: RunId, document: DocumentId) -> Response:
    """Get a document as it was read, with the place of each figure."""
    content = await services().run_documents.invoice(caller, job_id, document)
    return of_file("invoice.json", body().hold_reply(content))


@route(
    f"GET {DOCUMENT}/pages/<page>",
    replies={200: Reply("The page", {"image/png": BYTES}, NAMED)},
    problems=NOT_SHOWN,
)
async def get_run_page(
    caller: Caller, job_id: RunId, document: DocumentId, page: PageNumber
) -> Response:
    """Get a picture of a document's page."""
    content = await services().run_documents.page(caller, job_id, document, page)
    return of_file(f"page-{page}.png", body().hold_reply(content))


@route(
    f"GET {DOCUMENT}/file",
    replies={200: Reply("The file", {"application/octet-stream": BYTES}, NAMED)},
    problems=NOT_SHOWN,
)
async def get_run_file(caller: Caller, job_id: RunId, document: DocumentId) -> Response:
    """Download the file that holds a document, as it was sent."""
    name, content = await services().run_documents.original(caller, job_id, document)
    return of_download(name, body().hold_reply(content))
