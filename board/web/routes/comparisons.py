"""The route that compares, and those of pairs, by which the two files are uploaded beforehand."""

from functools import partial
from typing import Annotated

from quart import Response, request

from ... import problems as p
from ...accounts.credentials import Caller
from ...basics import MIB
from ...comparisons.choices import OBJECT_CHOICES, NewComparison
from ...comparisons.one_step import OneStepChoices, Upload
from ...comparisons.pairs import SIDES, NewPair, Side
from ...comparisons.quotas import PAIR_MB
from ...jobs.service import Submitted
from ...shapes import Shape
from ...store.ledger.pairs import PublicPair
from ...validation import validate
from ..job_replies import ACCEPTED, ANY_JOB, OUTPUT_HEADERS, WAITING, reply_to, submit_and_reply
from ..multipart import Form
from ..requests import (
    body,
    idempotency_key,
    json_body,
    prefers_async,
    query,
    query_with_objects,
    services,
    wanted_webhook,
)
from ..routing import BYTES, FORM, JSON, FormBody, InPath, JsonBody, Route, json_of

route = partial(Route, "comparisons")

NOT_ADMITTED = (p.AuthorityChanged, p.BudgetSpent, p.DeadlineTooClose, p.CompareQuotaExceeded)
UNREADABLE = (
    p.InvoiceUnsupported,
    p.InvoiceUnproven,
    p.InvoiceNotFound,
    p.CsvInvalid,
    p.OrderNotFound,
)
NOT_STORED = (p.Conflict, p.DigestMismatch, p.OutputLost, p.GateClosed, p.Interrupted)

PairId = Annotated[str, InPath("pair_id", "The pair's id")]
SideInPath = Annotated[Side, InPath("side", "Which of the two files")]


class PairList(Shape):
    pairs: list[PublicPair]


@route(
    "POST /api/comparisons",
    replies=json_of("ComparisonResult", 200, *OUTPUT_HEADERS) | ACCEPTED,
    problems=[*ANY_JOB, *NOT_ADMITTED, p.Conflict, *UNREADABLE, p.LimitExceeded, p.CompareTimeout],
    headers=WAITING,
    query=OneStepChoices,
    body={FORM: FormBody(dict.fromkeys(SIDES, BYTES)), JSON: NewComparison},
)
async def compare(caller: Caller) -> Response:
    """Compare an invoice with an order.

    Send the two files as a form, with the choices in the query. Or name a sealed pair in
    JSON, with the choices beside it and an empty query.
    """
    if request.mimetype == "multipart/form-data":
        return await reply_to(await _submit_form(caller))
    if request.mimetype == "application/json" and not query():
        wanted = await json_body(NewComparison)
        return await submit_and_reply(await services().comparisons.submission(caller, wanted))
    raise p.InvalidRequest(
        "Send multipart/form-data with the files invoice and order, or application/json "
        "with a sealed pair and all options."
    )


async def _submit_form(caller: Caller) -> Submitted:
    choices = validate(OneStepChoices, query_with_objects(*OBJECT_CHOICES))
    form = Form(body(PAIR_MB * MIB).read_some, request.mimetype_params.get("boundary"))

    async def next_upload() -> Upload | None:
        part = await form.next_part()
        return part and Upload(*part, form.read_some)

    board, key, webhook = services(), idempotency_key(), wanted_webhook()
    await board.webhook_client.check(webhook)  # Before anything is stored.
    return await board.one_step.submit(caller, choices, next_upload, key, prefers_async(), webhook)


@route("POST /api/pairs", status=201, problems=[*NOT_ADMITTED, p.NotFound, p.GateClosed])
async def reserve_pair(caller: Caller, new: JsonBody[NewPair]) -> PublicPair:
    """Reserve a pair, before uploading its files."""
    return (await services().comparisons.pairs.reserve(caller, new)).public()


@route("GET /api/pairs")
async def list_pairs(caller: Caller) -> PairList:
    """List your pairs that have no job."""
    return {"pairs": [pair.public() for pair in await services().comparisons.pairs.unbound(caller)]}


@route("GET /api/pairs/<pair_id>")
async def get_pair(caller: Caller, pair_id: PairId) -> PublicPair:
    """Get a pair."""
    return (await services().comparisons.pairs.get(caller, pair_id)).public()


@route("DELETE /api/pairs/<pair_id>", problems=[p.Conflict])
async def delete_pair(caller: Caller, pair_id: PairId) -> None:
    """Delete a pair that has no job."""
    await services().comparisons.pairs.delete(caller, pair_id)


@route(
    "PUT /api/pairs/<pair_id>/<any(invoice, order):side>",
    name="upload_{side}",
    problems=[*NOT_ADMITTED, *NOT_STORED],
    body={"application/octet-stream": BYTES},
)
async def upload_source(caller: Caller, pair_id: PairId, side: SideInPath) -> PublicPair:
    """Upload a pair's {side}.

    The second of the two uploads seals the pair.
    """
    source = body(PAIR_MB * MIB).read_some
    return (await services().comparisons.uploads.upload(caller, pair_id, side, source)).public()
