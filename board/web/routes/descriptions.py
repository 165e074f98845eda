"""The API's own descriptions. Each is built in a thread when it is first asked for, and kept."""

import json
from collections.abc import Callable
from functools import cache

import trio
from quart import Blueprint, Response
from quart_trio.wrappers import TrioResponse

from ..requests import site

routes = Blueprint("descriptions", __name__)

_building = trio.CapacityLimiter(1)


@routes.get("/<any(openapi, asyncapi):kind>.json")
async def describe(kind: str) -> Response:
    servers, rest = await trio.to_thread.run_sync(_build, kind, limiter=_building)
    # Only `servers` differs between requests, so the rest is not encoded again.
    text = f'{rest.removesuffix("}")}, "servers": {json.dumps(servers(site()))}}}\n'
    return TrioResponse(text, content_type="application/json")


@cache
def _build(kind: str) -> tuple[Callable[[str], object], str]:
    from ..contract import asyncapi, openapi

    module = {"openapi": openapi, "asyncapi": asyncapi}[kind]
    return module.servers, json.dumps(module.document())
