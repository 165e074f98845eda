"""The API's own descriptions. Each is built in a thread when it is first asked for, and kept."""

import json
from collections.abc import Callable
from functools import cache, partial

import trio
from quart import Response
from quart_trio.wrappers import TrioResponse

from ..requests import site
from ..routing import JSON, Reply, Route

DOCUMENT = {200: Reply("The document", {JSON: {"type": "object"}})}

route = partial(Route, "server", replies=DOCUMENT)

_building = trio.CapacityLimiter(1)


@route("GET /openapi.json")
async def get_openapi() -> Response:
    """Describe HTTP."""
    return await _describe("openapi")


@route("GET /asyncapi.json")
async def get_asyncapi() -> Response:
    """Describe the WebSocket."""
    return await _describe("asyncapi")


async def _describe(kind: str) -> Response:
    servers, rest = await trio.to_thread.run_sync(_build, kind, limiter=_building)
    # Only `servers` differs between requests, so the rest is not encoded again.
    text = f'{rest.removesuffix("}")}, "servers": {json.dumps(servers(site()))}}}\n'
    return TrioResponse(text, content_type=JSON)


@cache
def _build(kind: str) -> tuple[Callable[[str], object], str]:
    from ..contract import asyncapi, openapi

    module = {"openapi": openapi, "asyncapi": asyncapi}[kind]
    return module.servers, json.dumps(module.document())
