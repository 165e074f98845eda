"""Comparisons."""

import trio
from quart import Blueprint, Response, request

from ...accounts.credentials import Caller
from ...basics import MIB
from ...comparisons.one_step import OneStepChoices, Upload
from ...comparisons.quotas import PAIR_MB
from ...comparisons.service import OBJECT_CHOICES, NewComparison
from ...problems import InvalidRequest
from ...store.ledger.jobs import Job
from ...validation import parse_json, validate
from ..multipart import Form
from ..requests import body, idempotency_key, json_body, prefers_async, query, services, signed_in
from ..responses import accepted, of_output

routes = Blueprint("comparisons", __name__, url_prefix="/api")

RESULT = "result.json"


@routes.post("/comparisons")
async def compare() -> Response:
    caller, key = await signed_in(), idempotency_key()
    if request.mimetype == "multipart/form-data":
        job = await _submit_form(caller, key)
    elif request.mimetype == "application/json" and not query():
        job = await services().comparisons.start(caller, await json_body(NewComparison), key)
    else:
        raise InvalidRequest(
            "Send multipart/form-data with the files invoice and order, or application/json "
            "with a sealed pair and all options."
        )
    if prefers_async():
        return accepted(job)
    desk = services().desk
    try:
        job = await desk.success(job)
    except trio.Cancelled:
        if key is None:
            with trio.CancelScope(shield=True):
                await desk.abandon(job)
        raise
    return of_output(job, RESULT, await desk.output(caller, job.id, RESULT))


def _decoded(name: str, text: str) -> object:
    try:
        return parse_json(text) if name in OBJECT_CHOICES else text
    except InvalidRequest as fault:
        raise InvalidRequest(f"{name}: give a JSON object. {fault.detail}") from None


async def _submit_form(caller: Caller, key: str | None) -> Job:
    choices = validate(
        OneStepChoices, {name: _decoded(name, text) for name, text in query().items()}
    )
    form = Form(body(PAIR_MB * MIB).read_some, request.mimetype_params.get("boundary"))

    async def next_upload() -> Upload | None:
        part = await form.next_part()
        return part and Upload(*part, form.read_some)

    return await services().one_step.submit(caller, choices, next_upload, key)
