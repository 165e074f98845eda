import pytest
from playwright.sync_api import expect

from tests.app.visitors import PATIENCE_MS, Visitor

expect.set_options(timeout=PATIENCE_MS)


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
