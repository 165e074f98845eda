"""The two documents themselves: whole, sound, and made only when they are asked for."""

import json
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import httpx
import schemathesis

from tests.contract.documents import Described, Messages, Routes
from tests.contract.surface import served_routes
from tests.servers import ENVIRONMENT, at_once
from tympan.board.jobs.kinds import KINDS
from tympan.board.web import methods, notifications, sockets
from tympan.board.web.contract import asyncapi, openapi
from tympan.board.web.contract.examples import EXAMPLES


def test_every_route_is_described_and_no_other():
    operations = [*Routes(openapi.document()).operations()]
    described = {(method, re.sub("{.*?}", "{}", path)) for method, path, _ in operations}
    assert described | {("SOCKET", "/ws")} == set(served_routes()), "Declare it with `Route`."
    assert len({operation["operationId"] for *_, operation in operations}) == len(operations)


def test_every_method_and_notification_is_described_and_no_other():
    described = Messages(asyncapi.document())
    others = methods.Methods(Mock(kinds=KINDS), Mock()).by_name
    assert {*sockets.SUBSCRIBING, *others} == described.named("receive")
    source = Path(sockets.__file__).read_text()
    assert "jsonrpc.notification" not in source, "Declare it in board/web/notifications.py."
    sent = re.findall(r"notifications\.(\w+)\.text", source)
    assert {getattr(notifications, name).name for name in sent} == described.named("send")


def test_the_routes_are_valid_openapi():
    schemathesis.openapi.from_dict(openapi.document()).validate()


def test_each_example_fits_its_schema_and_each_reference_leads_somewhere():
    exemplified = set()
    for document in (openapi.document(), asyncapi.document()):
        described = Described(document)
        for target in set(re.findall(r'"\$ref": "(.*?)"', json.dumps(document))):
            assert described.resolve({"$ref": target})
        for name, schema in document["components"]["schemas"].items():
            for example in schema.get("examples", ()):
                described.validate(example, schema)
                exemplified.add(name)
    assert exemplified == {*EXAMPLES}
    for message in document["channels"]["socket"]["messages"].values():
        for example in message.get("examples", ()):
            described.validate(example["payload"], message["payload"])


def test_anyone_may_read_them_and_they_name_the_address_that_was_asked(server):
    names = ["openapi", "asyncapi"] * 2
    routes, socket, *again = at_once(
        [lambda name=name: httpx.get(f"{server.url}/{name}.json").json() for name in names]
    )
    assert again == [routes, socket]
    assert routes == openapi.document() | {"servers": [{"url": server.url}]}
    assert socket == asyncapi.document() | {"servers": socket["servers"]}
    (address,) = socket["servers"].values()
    assert (address["protocol"], address["host"]) == ("ws", f"127.0.0.1:{server.port}")
    assert "pathname" not in address


def test_they_name_the_public_url(serve):
    server = serve(browser=None, public_url="https://example.org/tympan/")
    routes = httpx.get(f"{server.url}/openapi.json").json()
    assert routes["servers"] == [{"url": "https://example.org/tympan"}]
    (address,) = httpx.get(f"{server.url}/asyncapi.json").json()["servers"].values()
    assert "{protocol}://{host}{pathname}".format(**address) == "wss://example.org/tympan"


def test_a_server_starts_without_them():
    script = "import sys, tympan.board.server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], env=ENVIRONMENT, text=True)
    assert "tympan.board.web.routes.descriptions" in loaded
    assert "tympan.board.web.contract" not in loaded
