import gc
import itertools
import signal
from contextlib import closing

import pytest
from hypothesis import settings

from tests import preloaded, standin
from tests.engines.postgres import Postgres
from tests.servers import ENVIRONMENT, Server

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

NO_BROWSER = "no-such-browser"
_names = itertools.count()


def pytest_configure():
    # A shell starts a background job with Ctrl-C ignored, which the tests' commands would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    # A long test that began last would leave the other worker idle until its end.
    items.sort(key=lambda item: item.get_closest_marker("timeout") is None)


def pytest_collection_finish():
    # All that was imported and collected lives to the end, so searching it for garbage is waste.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def quick_starts():
    with preloaded.turned_on(ENVIRONMENT):
        yield


@pytest.fixture
def serve(tmp_path):
    """Starts a server of the test's own. `browser` is "real", "standin" or None."""
    servers = []

    def start(browser="standin", **settings):
        folder = tmp_path / str(len(servers))
        servers.append(server := Server(folder, **settings))
        if browser != "real":
            server.settings["chromium"] = standin.write_launcher(folder) if browser else NO_BROWSER
        return server.start()

    yield start
    for server in servers:
        server.close()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server with a real browser, for the tests that leave it as they found it."""
    shared = Server(tmp_path_factory.mktemp("server")).start()
    yield shared
    shared.close()


@pytest.fixture(scope="session")
def chromium():
    """The browser that visits the web app. A thread can start Playwright only once at a time."""
    from playwright.sync_api import sync_playwright

    from tests.app.visitors import launch

    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def postgres():
    """A test that stops or freezes it must leave it running. Only a power cut needs fsync."""
    with closing(Postgres(fsync="off")) as engine:
        yield engine


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """A test that stops or freezes it must leave it running. Only a power cut needs fsync."""
    from tests.engines.s3 import S3  # Its library is slow to import.

    with closing(S3(tmp_path_factory.mktemp("s3"))) as engine:
        yield engine


@pytest.fixture
def ada(server):
    """A new user of the shared server."""
    return server.user(f"ada{next(_names)}")


@pytest.fixture
def bob(server):
    return server.user(f"bob{next(_names)}")
