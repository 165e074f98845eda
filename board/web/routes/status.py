"""How the server is, and its gates' controls."""

from pydantic import Field
from quart import Blueprint, Response
from quart_trio.wrappers import TrioResponse

from ...validation import Line, Model, validate
from ..requests import operator, query, services, signed_in
from ..responses import as_json

routes = Blueprint("status", __name__)


class GateOrder(Model):
    node: Line | None = Field(None, description="The one node that it is for, of several")


@routes.get("/healthz")
async def health() -> Response:
    return as_json({"status": "ok"})


@routes.get("/readyz")
async def readiness() -> Response:
    obstacle = await services().obstacle()
    if obstacle:
        return as_json(obstacle.to_json() | {"status": 503}, 503, "application/problem+json")
    return as_json({"status": "ready"})


@routes.get("/metrics")
async def metrics() -> Response:
    await operator()
    from ..metrics import CONTENT_TYPE, exposition  # Only a server that is scraped pays for it.

    return TrioResponse(await exposition(services()), content_type=CONTENT_TYPE)


@routes.get("/api/status")
async def status() -> Response:
    await signed_in()
    return as_json(services().status())


@routes.post("/api/gates/<name>/<any(pause, resume, recover):action>")
async def control_gate(name: str, action: str) -> Response:
    await operator()
    controls = services().controls
    act = {"pause": controls.pause, "resume": controls.resume, "recover": controls.recover}[action]
    return as_json(await act(name, validate(GateOrder, query()).node))
