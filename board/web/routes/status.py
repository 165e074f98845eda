"""How the server is."""

from quart import Blueprint, Response

from ..requests import services, signed_in
from ..responses import as_json

routes = Blueprint("status", __name__)


@routes.get("/healthz")
async def health() -> Response:
    return as_json({"status": "ok"})


@routes.get("/api/status")
async def status() -> Response:
    await signed_in()
    return as_json(services().status())
