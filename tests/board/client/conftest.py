"""Each test that takes `connect` runs with both clients, through the trio client's spelling."""

import inspect
from functools import partial

import pytest
import trio

from tympan.board.client import AsyncClient, Client


class InThreads:
    def __init__(self, blocking):
        self._blocking = blocking

    def __getattr__(self, name):
        if name == "board":
            return lambda **options: InThreads(self._blocking.board(**options))
        member = getattr(self._blocking, name)
        if not inspect.ismethod(member):
            return member
        return lambda *args, **options: trio.to_thread.run_sync(partial(member, *args, **options))

    async def __aenter__(self):
        await trio.to_thread.run_sync(self._blocking.__enter__)
        return self

    async def __aexit__(self, *exception):
        self._blocking.__exit__(*exception)


@pytest.fixture(params=["blocking", "trio"])
def connect(request):
    if request.param == "trio":
        return AsyncClient
    return lambda *args, **options: InThreads(Client(*args, **options))


@pytest.fixture
def client(ada, monkeypatch):
    monkeypatch.setenv("TYMPAN_SERVER", ada.server.url)
    monkeypatch.setenv("TYMPAN_TOKEN", ada.token)
    with Client() as blocking:
        yield blocking
