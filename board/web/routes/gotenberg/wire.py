"""What all of Gotenberg's routes share: signing in, the headers and the errors."""

import uuid
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated

from quart import Response, request

from ....accounts.credentials import Caller
from ....logs import as_problem
from ....problems import (
    Forbidden,
    InvalidRequest,
    PdfNonconforming,
    PdfUnsupported,
    Problem,
    RenderFailed,
    RenderTimeout,
    Unauthenticated,
)
from ...job_replies import ACCEPTED, WAITING
from ...requests import check_origin, signed_in
from ...responses import of_problem
from ...routing import BYTES, PDF, TEXT, Access, Reply, Route
from ..exports import PRINTED, PRINTING

PLAIN = "text/plain; charset=UTF-8"
ZIP = "application/zip"
STATUS_BY_REASON = dict.fromkeys(("options", "navigated", "too_large", "no_output"), 400) | {
    "assets": 409,
    "warnings": 409,
}
OTHER_REPLIES = {**ACCEPTED, 415: Reply("The body is not a form", {"text/plain": TEXT})}


class NotAForm(InvalidRequest):
    pass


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
        response = _plainly(as_problem(error, "request"))
    if request.method == "POST":
        response.headers["Gotenberg-Trace"] = header("Gotenberg-Trace") or str(uuid.uuid4())
    return response


Client = Annotated[Caller, Access("gotenberg", _caller)]

route = partial(Route, "gotenberg", around=_as_gotenberg)
form_route = partial(
    route,
    replies={
        200: Reply(
            "The PDF, or a ZIP if there are several", {PDF: BYTES, ZIP: BYTES}, PRINTED[200].headers
        ),
        **OTHER_REPLIES,
    },
    problems=[*PRINTING, Forbidden],
    headers=["Gotenberg-Output-Filename", "Gotenberg-Trace", *WAITING],
)


def header(name: str) -> str:
    """Clients write UTF-8, which reaches us read as Latin-1."""
    return request.headers.get(name, "").encode("latin-1").decode(errors="replace")


def _plainly(problem: Problem) -> Response:
    response = of_problem(problem)
    response.status_code, response.content_type = _status(problem), PLAIN
    # A client of Gotenberg's may compare the whole text of a refused form. But on the Chromium
    # routes, a client of an earlier Tympan may look for the code.
    is_verbatim = isinstance(problem, InvalidRequest) and "/forms/pdfengines/" in request.path
    code = "" if is_verbatim else f" ({problem.code})\n"
    response.set_data(problem.detail + code)
    if isinstance(problem, Unauthenticated):
        response.headers["WWW-Authenticate"] = 'Basic realm="Tympan"'
    return response


def _status(problem: Problem) -> int:
    match problem:
        case NotAForm():
            return 415
        case RenderTimeout():
            return 503
        case RenderFailed():
            return STATUS_BY_REASON.get(problem.members.get("reason", ""), 500)
        case PdfUnsupported() | PdfNonconforming():
            return 400
    return problem.status
