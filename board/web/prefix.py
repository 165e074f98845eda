"""Serving under the path of `public_url`, whether a proxy strips that path or passes it on."""

from typing import Any
from urllib.parse import unquote

from quart import Quart, Response, request
from quart_trio.wrappers import TrioResponse


def serve_under(app: Quart, prefix: str) -> None:
    """Call it once the app has its routes."""
    inner, routes, spoken = app.asgi_app, app.url_map.bind(""), unquote(prefix)
    # Under /api, say, /api/jobs has been stripped already and /api/api/jobs has not.
    is_ambiguous = any(f"{rule}".startswith(f"{spoken}/") for rule in app.url_map.iter_rules())

    async def strip(scope: Any, receive: Any, send: Any) -> None:
        path = scope["path"]
        if path.startswith(f"{spoken}/") and not (is_ambiguous and routes.allowed_methods(path)):
            scope["path"] = path.removeprefix(spoken)
        await inner(scope, receive, send)

    async def add_slash() -> Response:
        # The web app's addresses are relative to its folder.
        query = request.query_string.decode("latin-1")
        return TrioResponse(b"", 308, {"Location": f"/?{query}" if query else "/"})

    async def put_back(response: Response) -> Response:
        if (location := response.headers.get("Location", "")).startswith("/"):
            response.headers["Location"] = prefix + location
        return response

    if not routes.allowed_methods(spoken):
        app.add_url_rule(spoken, view_func=add_slash)
    app.after_request(put_back)
    app.asgi_app = strip  # type: ignore[method-assign]
