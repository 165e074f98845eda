"""JSON-RPC 2.0 with named parameters: from a message to its reply."""

import json
import math
from collections.abc import Awaitable, Callable
from typing import Any

from ..basics import KIB, MIB
from ..logs import as_problem
from ..problems import InvalidRequest, Problem, TooLarge
from ..validation import parse_json

Method = Callable[[dict[str, Any]], Awaitable[object]]

PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
PRODUCT_ERROR = -32000
MAX_MESSAGE = MIB
MAX_BATCH = 16
MAX_ID = 200
BATCH_RESULTS = MAX_MESSAGE - 64 * KIB  # The rest is for the errors of those that do not fit.


def notification(method: str, params: object) -> str:
    return json.dumps({"jsonrpc": "2.0", "method": method, "params": params})


async def answer(message: str | bytes, find: Callable[[str], Method | None]) -> object:
    """The reply, or None if the message asks for none."""
    try:
        call = parse_json(message)
    except Problem as problem:
        return _error(None, PARSE_ERROR, problem)
    if not isinstance(call, list):
        return await _answer_one(call, find)
    if not 0 < len(call) <= MAX_BATCH:
        return _error(None, INVALID_REQUEST, InvalidRequest(f"A batch has 1 to {MAX_BATCH} calls."))
    replies, room = [], BATCH_RESULTS
    for each in call:
        if reply := await _answer_one(each, find):
            if (size := len(json.dumps(reply))) > room:
                excess = TooLarge("The reply does not fit into this batch's. Call for it alone.")
                reply, size = _error(reply["id"], PRODUCT_ERROR, excess), 0
            replies.append(reply)
            room -= size
    return replies or None


def _can_echo(call_id: object) -> bool:
    if isinstance(call_id, float):
        return math.isfinite(call_id)
    return call_id is None or (type(call_id) in (str, int) and len(str(call_id)) <= MAX_ID)


async def _answer_one(call: object, find: Callable[[str], Method | None]) -> dict[str, Any] | None:
    fields = call if isinstance(call, dict) else {}
    call_id, name = fields.get("id"), fields.get("method")
    usable_id = _can_echo(call_id)
    if not (usable_id and fields.get("jsonrpc") == "2.0" and isinstance(name, str)):
        problem = InvalidRequest('A call is {"jsonrpc": "2.0", "id", "method", "params"}.')
        return _error(call_id if usable_id else None, INVALID_REQUEST, problem)
    reply = await _call(call_id, find(name), fields.get("params", {}))
    return reply if "id" in fields else None


async def _call(call_id: object, method: Method | None, params: object) -> dict[str, Any]:
    if method is None:
        return _error(call_id, NO_SUCH_METHOD, InvalidRequest("There is no such method."))
    if not isinstance(params, dict):
        return _error(call_id, INVALID_PARAMS, InvalidRequest("Parameters go by name."))
    try:
        return {"jsonrpc": "2.0", "id": call_id, "result": await method(params)}
    except Exception as error:
        return _error(call_id, PRODUCT_ERROR, as_problem(error, "call"))


def _error(call_id: object, code: int, problem: Problem) -> dict[str, Any]:
    error = {"code": code, "message": problem.title, "data": problem.to_json()}
    return {"jsonrpc": "2.0", "id": call_id, "error": error}
