import pytest

from tests import standin
from tests.in_process import Clock, Holder, InProcessServer


@pytest.fixture
def clock(monkeypatch):
    """A test that names this among its own arguments is run on it by pytest-trio."""
    return Clock(monkeypatch)


@pytest.fixture
async def serve_here(tmp_path, nursery):
    """Starts a server in the test's own trio run, for the named kinds of job."""
    servers = []

    async def start(*kinds, **settings):
        folder = tmp_path / str(len(servers))
        server = InProcessServer(nursery, folder, kinds, **settings)
        servers.append(await server.start(chromium=str(standin.write_launcher(folder))))
        return server

    yield start
    for server in servers:
        await server.stop()


@pytest.fixture
async def holder(monkeypatch, serve_here):
    """It lets go before the servers stop, as a held job would keep them waiting."""
    yield (made := Holder(monkeypatch))
    made.release()
