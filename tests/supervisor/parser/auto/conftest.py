import gc

import pytest


@pytest.fixture(autouse=True)
def rare_garbage_collection():
    """As in the parser's own process. A reading keeps most of what it makes."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000)
    yield
    gc.set_threshold(*usual)
