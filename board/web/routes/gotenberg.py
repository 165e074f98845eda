"""Gotenberg's wire format, translated onto the one export call."""

import time
import uuid
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Literal

from quart import Response, request
from quart_trio.wrappers import TrioResponse

from ... import __version__
from ...accounts.credentials import Caller
from ...basics import rfc3339
from ...exports.content import Content, Conversion, Printable
from ...exports.gotenberg_fields import in_their_words, translate, unsupported
from ...exports.gotenberg_files import flat_name, html_document, markdown_files
from ...exports.options import SIDES
from ...logs import as_problem
from ...problems import (
    Forbidden,
    InvalidRequest,
    Problem,
    RenderFailed,
    RenderTimeout,
    Unauthenticated,
)
from ...shapes import Shape, Time
from ..job_replies import WAITING, submit_and_reply
from ..multipart import Form, as_text
from ..requests import body, check_origin, services, signed_in
from ..responses import as_json, disposition, of_problem
from ..routing import FORM, TEXT, Access, FormBody, Reply, Route, json_of
from .exports import FILES, PACKED_BYTES, PRINTED, PRINTING

PLAIN = "text/plain; charset=utf-8"
UNSUPPORTED_FILES = ("embeds", "watermark", "stamp", "facturxXml")
STATUS_BY_REASON = dict.fromkeys(("options", "navigated", "too_large", "no_output"), 400) | {
    "assets": 409,
    "warnings": 409,
}
SWITCH = {"type": "boolean"}
FIELDS = {
    **dict.fromkeys(
        ("paperWidth", "paperHeight", *(f"margin{side.title()}" for side in SIDES)),
        TEXT | {"description": "In inches, or with a unit"},
    ),
    **dict.fromkeys(
        (
            *("preferCssPageSize", "landscape", "printBackground", "generateTaggedPdf"),
            *("generateDocumentOutline", "skipNetworkIdleEvent", "skipNetworkAlmostIdleEvent"),
            *("failOnResourceLoadingFailed", "failOnConsoleExceptions", "singlePage"),
        ),
        SWITCH,
    ),
    **dict.fromkeys(("nativePageRanges", "waitForExpression", "waitForSelector"), TEXT),
    "scale": {"type": "number"},
    "emulatedMediaType": TEXT | {"enum": ["print", "screen"]},
    "emulatedMediaFeatures": TEXT | {"description": "A JSON object, or a list of {name, value}"},
    "failOnHttpStatusCodes": TEXT | {"description": "A JSON list that does not cover 200"},
    "waitDelay": TEXT | {"description": "Such as 500ms or 1.5s"},
}


class GotenbergCheck(Shape):
    status: Literal["up", "down"]
    timestamp: Time


class GotenbergHealth(Shape):
    status: Literal["up", "down"]
    details: dict[str, GotenbergCheck]


async def _caller() -> Caller:
    token = request.headers.get("X-Api-Key")
    # Werkzeug raises an error for a password whose base64 holds other than ASCII.
    given = request.authorization if request.headers.get("Authorization", "").isascii() else None
    if not token and given and given.type == "basic":
        # A browser remembers the password, and would send it with another site's form.
        check_origin(request, required=False)
        token = given.password
    return await signed_in(token)


async def _as_gotenberg(answer: Callable[[], Awaitable[Response]]) -> Response:
    """Gotenberg's errors are plain text, and it marks the reply to each POST with a trace."""
    try:
        response = await answer()
    except Exception as error:
        response = _explain(as_problem(error, "request"))
    if request.method == "POST":
        response.headers["Gotenberg-Trace"] = _header("Gotenberg-Trace") or str(uuid.uuid4())
    return response


Client = Annotated[Caller, Access("gotenberg", _caller)]

route = partial(Route, "gotenberg", around=_as_gotenberg)
converting_route = partial(
    route,
    replies={**PRINTED, 415: Reply("The body is not a form", {"text/plain": TEXT})},
    problems=[*PRINTING, Forbidden],
    headers=["Gotenberg-Output-Filename", "Gotenberg-Trace", *WAITING],
    body={FORM: FormBody({"files": FILES}, FIELDS)},
)


@converting_route("POST /forms/chromium/convert/html")
async def gotenberg_html(caller: Client) -> Response:
    """Print HTML for a Gotenberg client.

    A field that Tympan cannot honour is a 400 that names it.
    """
    return await _convert(caller, is_markdown=False)


@converting_route("POST /forms/chromium/convert/markdown")
async def gotenberg_markdown(caller: Client) -> Response:
    """Print Markdown for a Gotenberg client.

    A field that Tympan cannot honour is a 400 that names it.
    """
    return await _convert(caller, is_markdown=True)


@route("GET /health", replies=json_of(GotenbergHealth) | json_of(GotenbergHealth, 503))
async def gotenberg_health() -> Response:
    """Tell whether exports can be made."""
    board = services()
    is_up = await board.obstacle() is None and board.exports.gate.state == "open"
    chromium = GotenbergCheck(status="up" if is_up else "down", timestamp=rfc3339(time.time()))
    report = GotenbergHealth(status=chromium["status"], details={"chromium": chromium})
    return as_json(report, 200 if is_up else 503, "application/json; charset=utf-8")


@route(
    "GET /version", replies={200: Reply("The version", {"text/plain": TEXT})}, problems=[Forbidden]
)
async def gotenberg_version(_: Client) -> Response:
    """Get Tympan's version."""
    return TrioResponse(__version__, content_type=PLAIN)


def _explain(problem: Problem) -> Response:
    if isinstance(problem, RenderTimeout):
        return _plainly(problem, 503)
    if isinstance(problem, RenderFailed):
        problem.detail = in_their_words(problem.detail)
        return _plainly(problem, STATUS_BY_REASON.get(problem.members.get("reason", ""), 500))
    return _plainly(problem, problem.status)


async def _convert(caller: Caller, *, is_markdown: bool) -> Response:
    if request.mimetype != "multipart/form-data" or not request.mimetype_params.get("boundary"):
        wrong_type = InvalidRequest("Content-Type must be multipart/form-data, with a boundary.")
        return _plainly(wrong_type, 415)
    if _header("Gotenberg-Webhook-Url"):
        raise unsupported("Gotenberg-Webhook-Url")
    fields, files = await _read_form()
    name = flat_name(_header("Gotenberg-Output-Filename"))
    options = translate(
        fields,
        header_html=as_text(files.get("header.html", b"")).removeprefix("\ufeff"),
        footer_html=as_text(files.get("footer.html", b"")).removeprefix("\ufeff"),
        filename=f"{name}.pdf" if name else None,
    )
    content: Content = Printable(html_document(files), options)
    if is_markdown:
        markdown_files(files)  # That there are none can be said before the gate.
        content = Conversion({"form": "wrapper"}, files, options)
    response = await submit_and_reply(services().exports.of_content(caller.user, content))
    if response.status_code == 200:
        offered = options.filename or f"{uuid.uuid4()}.pdf"
        response.headers["Content-Disposition"] = disposition(offered, "attachment")
    return response


async def _read_form() -> tuple[dict[str, str], dict[str, bytes]]:
    """Of repeated fields the first counts, and of repeated files the last."""
    form = Form(body(PACKED_BYTES).hold_some, request.mimetype_params["boundary"])
    fields: dict[str, str] = {}
    files: dict[str, bytes] = {}
    while part := await form.next_part():
        (field, filename), data = part, await form.read_all()
        if not filename:
            fields.setdefault(field, as_text(data))
        elif field in UNSUPPORTED_FILES:
            raise unsupported(field)
        else:
            files[flat_name(filename)] = data
    return {name: value for name, value in fields.items() if value}, files


def _header(name: str) -> str:
    """Clients write UTF-8, which reaches us read as Latin-1."""
    return request.headers.get(name, "").encode("latin-1").decode(errors="replace")


def _plainly(problem: Problem, status: int) -> Response:
    response = of_problem(problem)
    response.status_code, response.content_type = status, PLAIN
    response.set_data(f"{problem.detail} ({problem.code})\n")
    if isinstance(problem, Unauthenticated):
        response.headers["WWW-Authenticate"] = 'Basic realm="Tympan"'
    return response
