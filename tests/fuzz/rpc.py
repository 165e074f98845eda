"""The WebSocket's messages, answered by the real methods over a real ledger."""

import json
import tempfile
from contextlib import asynccontextmanager
from functools import partial

import trio

from tests.fuzz.engine import Case
from tests.fuzz.mutations import assert_sendable, mutate_json
from tests.fuzz.uploads import OPTIONS, SOURCES
from tests.servers import announcement
from tympan.board.accounts.directory import NewUser
from tympan.board.server import open_services
from tympan.board.settings import Settings
from tympan.board.validation import validate
from tympan.board.web import jsonrpc
from tympan.board.web.methods import Methods
from tympan.board.web.sockets import Subscription

ID = "0123456789abcdef"
CALLS = [
    ("board.subscribe", {"since": f"{ID}-1"}),
    ("board.activity", {"step": 60, "count": 3}),
    *(("export.submit", {**source, "idempotency_key": "a"}) for source in SOURCES),
    ("export.submit", {"document": ID, "tailor": {"a": None}, "options": OPTIONS}),
    ("pair.reserve", {**announcement(), "profile": "strict"}),
    ("pair.reserve", {**announcement(), "goal": ID}),
    ("compare.submit", {"pair": ID, "priority": 1, "deadline": "2100-01-01T00:00:00+01:00"}),
    ("compare.submit", {"pair": ID, "order_number": "7", "idempotency_key": "b"}),
    *((f"job.{verb}", {"id": ID}) for verb in ("get", "cancel", "retry")),
    ("job.output", {"id": ID, "name": "result.json", "offset": 0}),
]


@asynccontextmanager
async def rpc():
    with tempfile.TemporaryDirectory() as folder:
        async with (
            open_services(Settings(data_dir=folder)) as services,
            trio.open_nursery() as nursery,
        ):
            await nursery.start(services.feed.run)
            await nursery.start(services.runner.run)
            await nursery.start(services.tasks.host.run)
            # An export is checked before it meets the gate.
            services.gates["export"].close("unavailable", "No browser runs here.")
            caller = await _sign_in(services)
            calls = CALLS + await _calls_on_stored_things(services, caller)

            async def subscribe(params):
                return await services.feed.place_of(validate(Subscription, params).since or "")

            methods = Methods(services, caller).by_name | {"board.subscribe": subscribe}

            def make(rng):
                message = _message(rng, calls)
                return Case(message, partial(_check, message, methods.get))

            yield make
            nursery.cancel_scope.cancel()


async def _sign_in(services):
    await services.directory.add_user(NewUser(name="ada"))
    _, token = await services.directory.create_token(await services.directory.user("ada"), None)
    return await services.sessions.identify("token", token)


async def _calls_on_stored_things(services, caller):
    source = SOURCES[-1]
    body = json.dumps({"name": "a", **source}).encode()
    stored = await services.exports.library.create(caller.user, body)
    return [
        ("export.submit", {"document": stored.id, "tailor": source["data"]}),
        ("export.submit", {"document": stored.id, "options": OPTIONS}),
    ]


def _message(rng, calls):
    if rng.random() < 0.4:
        batch = [_call(*rng.choice(calls)) for _ in range(rng.choice([1, 1, 1, 2, 4]))]
        return mutate_json(rng, batch if len(batch) > 1 else batch[0])
    name, params = rng.choice(calls)
    sound = b'{"jsonrpc": "2.0", "id": 1, "method": "%s", "params": %s}'
    return sound % (name.encode(), mutate_json(rng, params))


def _call(name, params):
    return {"jsonrpc": "2.0", "id": 1, "method": name, "params": params}


async def _check(message, find):
    answer = await jsonrpc.answer(message, find)
    assert_sendable(answer)
    outcome = "no reply"
    for reply in answer if isinstance(answer, list) else filter(None, [answer]):
        assert set(reply) in ({"jsonrpc", "id", "result"}, {"jsonrpc", "id", "error"})
        outcome = reply["error"]["data"]["code"] if "error" in reply else "accepted"
        assert outcome != "internal_error"
    return outcome
