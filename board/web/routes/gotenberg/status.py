"""The routes that say whether the server is up, which it is, and how busy."""

import time
from typing import Literal

from quart import Response
from quart_trio.wrappers import TrioResponse

from ....basics import rfc3339
from ....office.kind import Office
from ....problems import Forbidden
from ....shapes import Shape, Time
from ...requests import services
from ...responses import as_json
from ...routing import TEXT, Reply, json_of
from .wire import PLAIN, Client, route

# Some clients choose their fields by it, or refuse a server that is older than Gotenberg 8.
VERSION = "8.36.0-tympan"
QUEUE_SIZE = "gotenberg_{}_requests_queue_size"


class GotenbergCheck(Shape):
    status: Literal["up", "down"]
    timestamp: Time


class GotenbergHealth(Shape):
    status: Literal["up", "down"]
    details: dict[str, GotenbergCheck]


@route("GET /health", replies=json_of(GotenbergHealth) | json_of(GotenbergHealth, 503))
async def gotenberg_health() -> Response:
    """Tell whether exports can be made."""
    board = services()
    is_up = await board.obstacle() is None and board.exports.gate.state == "open"
    check = GotenbergCheck(status="up" if is_up else "down", timestamp=rfc3339(time.time()))
    report = GotenbergHealth(status=check["status"], details=dict.fromkeys(_modules(), check))
    return as_json(report, 200 if is_up else 503, "application/json; charset=utf-8")


@route(
    "GET /version", replies={200: Reply("The version", {"text/plain": TEXT})}, problems=[Forbidden]
)
async def gotenberg_version(_: Client) -> Response:
    """Get the version of Gotenberg that Tympan answers as.

    Tympan's own version is in `/api/status`.
    """
    return TrioResponse(VERSION, content_type=PLAIN)


@route(
    "GET /prometheus/metrics",
    replies={200: Reply("In Prometheus's text format", {"text/plain": TEXT})},
    problems=[Forbidden],
)
async def gotenberg_metrics(_: Client) -> Response:
    """Get the number of exports that run or wait, under Gotenberg's names.

    Pages and office files share their slots, so both names have the same number.
    """
    gate = services().exports.gate.public()
    size, names = gate["active"] + gate["waiting"], map(QUEUE_SIZE.format, _modules())
    lines = "".join(f"# TYPE {name} gauge\n{name} {size}\n" for name in names)
    return TrioResponse(lines, content_type="text/plain; version=0.0.4; charset=utf-8")


def _modules() -> list[str]:
    """LibreOffice is an extra, so a server without it is not down."""
    return ["chromium"] if services().kind(Office).missing else ["chromium", "libreoffice"]
