"""The templates that an export may name."""

from quart import Blueprint, Response

from ..requests import services, signed_in
from ..responses import as_json

routes = Blueprint("templates", __name__, url_prefix="/api")


@routes.get("/templates")
async def list_templates() -> Response:
    await signed_in()
    return as_json({"templates": services().sources.templates.names})
