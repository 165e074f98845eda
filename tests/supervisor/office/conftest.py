import pytest

from tests.supervisor.office.engine import running


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    with running(tmp_path_factory.mktemp("office")) as shared:
        yield shared
