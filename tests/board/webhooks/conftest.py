import pytest

from tests.receivers import receiving


@pytest.fixture
def receiver():
    with receiving() as made:
        yield made


@pytest.fixture
def stranger():
    """A receiver that the server's settings do not list."""
    with receiving() as made:
        yield made
