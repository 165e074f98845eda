"""The log line of a request that brings an id, by which an operator can follow it."""

import re
from http import HTTPMethod

from quart import Request
from werkzeug.sansio.response import Response

from ..logs import log

# Any other text is left out, as it could be private or could pass for a line of its own.
_ID = re.compile(r"[A-Za-z0-9._-]{1,128}")


def log_request(request: Request, response: Response | None) -> None:
    """`response` is None if the caller left before there was one."""
    given = (request.headers.get(name, "") for name in ("Gotenberg-Trace", "X-Request-Id"))
    trace, request_id = (text if _ID.fullmatch(text) else None for text in given)
    if not (trace or request_id):
        return
    log.info(
        "request ended method=%s route=%s status=%s job=%s trace=%s request_id=%s",
        request.method if request.method in HTTPMethod.__members__ else None,
        request.url_rule and request.url_rule.rule,
        response and response.status_code,
        response and response.headers.get("Tympan-Job"),
        trace,
        request_id,
    )
