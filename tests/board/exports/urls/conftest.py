"""One server that may visit three hosts of the tests' own."""

from contextlib import ExitStack

import pytest

from tests.hosts import certified, hosting
from tests.servers import Server


@pytest.fixture(scope="package")
def _world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("visiting")
    with ExitStack() as stack:
        site, other = (stack.enter_context(hosting(keep_alive=True)) for _ in range(2))
        secure = stack.enter_context(hosting(certified(folder / "ca.pem", "localhost")))
        secure.url = f"https://localhost:{secure.port}"
        hosts = site, other, secure
        allowed = ",".join(["localhost", *(f"127.0.0.1:{host.port}" for host in hosts)])
        server = Server(folder, {"SSL_CERT_FILE": str(folder / "ca.pem")})
        stack.callback(server.close)
        yield server.start(export_allow_hosts=allowed), *hosts


@pytest.fixture
def server(_world):
    for host in _world[1:]:
        host.pages, host.connections = {}, 0
        host.requests.clear()
    return _world[0]


@pytest.fixture
def site(server, _world):
    return _world[1]


@pytest.fixture
def other(server, _world):
    return _world[2]


@pytest.fixture
def secure(server, _world):
    return _world[3]
