"""What the tests of whole documents share."""

import pytest

from tests.servers import Server


@pytest.fixture(scope="module", params=[None, pytest.param("chromium", marks=pytest.mark.slow)])
def server_with_each_browser(request, server, tmp_path_factory):
    if request.param:
        server = Server(tmp_path_factory.mktemp("full"), chromium=request.param).start()
    yield server
    if request.param:
        server.close()
