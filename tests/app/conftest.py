import pytest
from playwright.sync_api import expect

from tests.app.visitors import PATIENCE_MS, Visitor
from tests.hosts import hosting
from tests.servers import Server

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def site():
    with hosting() as host:
        yield host


@pytest.fixture(scope="package")
def connected(tmp_path_factory, site):
    """A server that may fetch from `site` and notify it, and has no LibreOffice."""
    folder, allowed = tmp_path_factory.mktemp("connected"), f"127.0.0.1:{site.port}"
    hosts = {"export_allow_hosts": allowed, "webhook_allow_hosts": allowed}
    server = Server(folder, libreoffice=folder / "absent", **hosts)
    yield server.start()
    server.close()


@pytest.fixture
def visit(chromium):
    """Opens a page in a browser of its own. At the end, its console must be clean."""
    visitors = []

    def open_page(server, path="", user=None, **options):
        visitors.append(visitor := Visitor(chromium, server, **options))
        if user:
            visitor.sign_in(user)
        return visitor.open(path)

    yield open_page
    for visitor in visitors:
        visitor.context.close()
    assert [line for visitor in visitors for line in visitor.complaints] == []
