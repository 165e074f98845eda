"""What all of Gotenberg's routes share: signing in, the headers and the errors."""

import uuid
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated

from quart import Response, g, request

from ....accounts.credentials import Caller
from ....exports.gotenberg.error_codes import keeps_its_code
from ....exports.gotenberg.failures import is_in_their_words
from ....logs import as_problem
from ....problems import (
    Forbidden,
    InvalidRequest,
    PdfNonconforming,
    PdfUnsupported,
    Problem,
    RateLimited,
    RenderFailed,
    RenderTimeout,
    Unauthenticated,
)
from ...job_replies import ACCEPTED, WAITING
from ...requests import check_origin, services, signed_in
from ...responses import of_problem
from ...routing import BYTES, PDF, TEXT, Access, Reply, Route
from ..exports import PRINTED, PRINTING

PLAIN = "text/plain; charset=UTF-8"
ZIP = "application/zip"
STATUS_BY_REASON = {
    **dict.fromkeys(("options", "navigated", "too_large", "no_output"), 400),
    **dict.fromkeys(("unreachable", "not_a_page"), 400),
    **dict.fromkeys(("assets", "warnings", "status"), 409),
}
IGNORED = "Tympan-Ignored-Fields"
FILE_HEADERS = (*PRINTED[200].headers, IGNORED)
REMEDIATION_HEADERS = ("Gotenberg-Remediation-Residual", "Gotenberg-Remediation-Rolled-Back")
OTHER_REPLIES = {
    **ACCEPTED,
    204: Reply(
        "The result will be sent to `Gotenberg-Webhook-Url`", headers=["Tympan-Job", IGNORED]
    ),
    415: Reply("The body is not a form", {"text/plain": TEXT}, ["Tympan-Problem"]),
}
WEBHOOK_HEADERS = [
    f"Gotenberg-Webhook-{name}"
    for name in ("Url", "Method", "Error-Url", "Error-Method", "Events-Url", "Extra-Http-Headers")
]
# chromiumly sends no password at all if the user name is empty.
_HOW_TO_SIGN_IN = "Send a token as the password, with any user name that is not empty."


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
    if request.method == "POST" or header("Gotenberg-Trace"):
        response.headers["Gotenberg-Trace"] = trace()
    return response


Client = Annotated[Caller, Access("gotenberg", _caller)]

route = partial(Route, "gotenberg", around=_as_gotenberg)
form_route = partial(
    route,
    replies={
        200: Reply(
            "The PDF, or a ZIP if there are several",
            {PDF: BYTES, ZIP: BYTES},
            (*FILE_HEADERS, *REMEDIATION_HEADERS),
        ),
        **OTHER_REPLIES,
    },
    problems=[*PRINTING, Forbidden, RateLimited],
    headers=["Gotenberg-Output-Filename", "Gotenberg-Trace", *WEBHOOK_HEADERS, *WAITING],
)


def header(name: str) -> str:
    """Clients write UTF-8, which reaches us read as Latin-1."""
    return request.headers.get(name, "").encode("latin-1").decode(errors="replace")


def trace() -> str:
    """What marks the reply to this request, and the calls to its webhooks."""
    return str(g.setdefault("gotenberg_trace", header("Gotenberg-Trace") or uuid.uuid4()))


def _plainly(problem: Problem) -> Response:
    response = of_problem(problem)
    response.status_code, response.content_type = status_of(problem), PLAIN
    response.set_data(_text_of(problem))
    response.headers["Tympan-Problem"] = problem.code
    if setting := problem.members.get("setting"):
        response.headers["Tympan-Setting"] = setting
    if isinstance(problem, Unauthenticated):
        response.headers["WWW-Authenticate"] = 'Basic realm="Tympan"'
    return response


def _text_of(problem: Problem) -> str:
    """Clients may compare the whole of a text that Gotenberg has. Any other ends with its code."""
    with_code = f"{problem.detail} ({problem.code})\n"
    match problem:
        # While the setting is empty, the refusal is not the operator's choice, and is explained.
        case Forbidden(members={"setting": name}) if getattr(services().settings, name):
            return "Forbidden"
        case Unauthenticated():
            return f"{problem.detail} {_HOW_TO_SIGN_IN} ({problem.code})\n"
    if keeps_its_code(request.path, g.get("gotenberg_form")) and not header(
        "Gotenberg-Webhook-Url"
    ):
        return with_code
    is_whole = isinstance(problem, InvalidRequest) or is_in_their_words(problem)
    return problem.detail if is_whole else with_code


def status_of(problem: Problem) -> int:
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
