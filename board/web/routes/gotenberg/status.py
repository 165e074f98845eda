"""The routes that say whether the server is up, and which it is."""

import time
from typing import Literal

from quart import Response
from quart_trio.wrappers import TrioResponse

from .... import __version__
from ....basics import rfc3339
from ....problems import Forbidden
from ....shapes import Shape, Time
from ...requests import services
from ...responses import as_json
from ...routing import TEXT, Reply, json_of
from .wire import PLAIN, Client, route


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
    chromium = GotenbergCheck(status="up" if is_up else "down", timestamp=rfc3339(time.time()))
    report = GotenbergHealth(status=chromium["status"], details={"chromium": chromium})
    return as_json(report, 200 if is_up else 503, "application/json; charset=utf-8")


@route(
    "GET /version", replies={200: Reply("The version", {"text/plain": TEXT})}, problems=[Forbidden]
)
async def gotenberg_version(_: Client) -> Response:
    """Get Tympan's version."""
    return TrioResponse(__version__, content_type=PLAIN)
