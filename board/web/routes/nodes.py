"""The nodes of this Tympan. With SQLite there is only one."""

from quart import Blueprint, Response

from ...nodes.retirement import retire
from ...validation import Line, Model, validate
from ..requests import operator, services
from ..responses import as_json, no_content

routes = Blueprint("nodes", __name__, url_prefix="/api")


class _Named(Model):
    name: Line


@routes.get("/nodes")
async def list_nodes() -> Response:
    await operator()
    return as_json({"nodes": await services().roster.current()})


@routes.post("/nodes/<name>/retire")
async def retire_node(name: str) -> Response:
    await operator()
    board = services()
    await retire(board.store, board.recovery, validate(_Named, {"name": name}).name)
    await board.roster.current()
    return no_content()
