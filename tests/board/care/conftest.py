import pytest


@pytest.fixture
def engines(tmp_path, postgres):
    """The settings of an empty database and an empty shared folder."""
    return {"database_url": postgres.new_database(), "storage_url": (tmp_path / "store").as_uri()}
