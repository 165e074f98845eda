"""The few pages that a browser needs, served from memory."""

import mimetypes
from pathlib import Path

from quart import Blueprint, Response
from quart_trio.wrappers import TrioResponse

from ...problems import NotFound

routes = Blueprint("pages", __name__)

STATIC = Path(__file__).parents[3] / "static"
FILES = {path.name: path.read_bytes() for path in (STATIC / "app").iterdir() if path.is_file()}
POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


@routes.get("/welcome", defaults={"name": "welcome.html"})
@routes.get("/static/app/<name>", endpoint="asset")
async def page(name: str) -> Response:
    if name not in FILES:
        raise NotFound
    headers = {"Content-Security-Policy": POLICY}
    return TrioResponse(FILES[name], headers=headers, mimetype=mimetypes.guess_type(name)[0])
