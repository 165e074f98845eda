"""Comparisons."""

from quart import Blueprint, Response, request

from ...accounts.credentials import Caller
from ...basics import MIB
from ...comparisons.choices import OBJECT_CHOICES, NewComparison
from ...comparisons.one_step import OneStepChoices, Upload
from ...comparisons.quotas import PAIR_MB
from ...jobs.service import Submitted
from ...problems import InvalidRequest
from ...validation import parse_json, validate
from ..job_replies import reply_to, submit_and_reply
from ..multipart import Form
from ..requests import body, idempotency_key, json_body, prefers_async, query, services, signed_in

routes = Blueprint("comparisons", __name__, url_prefix="/api")


@routes.post("/comparisons")
async def compare() -> Response:
    caller = await signed_in()
    if request.mimetype == "multipart/form-data":
        return await reply_to(await _submit_form(caller))
    if request.mimetype == "application/json" and not query():
        wanted = await json_body(NewComparison)
        return await submit_and_reply(await services().comparisons.submission(caller, wanted))
    raise InvalidRequest(
        "Send multipart/form-data with the files invoice and order, or application/json "
        "with a sealed pair and all options."
    )


def _decoded(name: str, text: str) -> object:
    try:
        return parse_json(text) if name in OBJECT_CHOICES else text
    except InvalidRequest as fault:
        raise InvalidRequest(f"{name}: give a JSON object. {fault.detail}") from None


async def _submit_form(caller: Caller) -> Submitted:
    choices = validate(
        OneStepChoices, {name: _decoded(name, text) for name, text in query().items()}
    )
    form = Form(body(PAIR_MB * MIB).read_some, request.mimetype_params.get("boundary"))

    async def next_upload() -> Upload | None:
        part = await form.next_part()
        return part and Upload(*part, form.read_some)

    key = idempotency_key()
    return await services().one_step.submit(caller, choices, next_upload, key, prefers_async())
