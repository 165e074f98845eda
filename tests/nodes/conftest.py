import pytest

from tests.nodes.cluster import Cluster


@pytest.fixture
def cluster(tmp_path, postgres):
    """Starts nodes side by side on a new database, and a shared folder unless told otherwise."""
    made = []

    def start(names="ab", **settings):
        settings = {"storage_url": (tmp_path / "store").as_uri(), **settings}
        (tmp_path / "store").mkdir(exist_ok=True)
        made.append(Cluster(tmp_path, database_url=postgres.new_database(), **settings))
        return made[-1].start(names)

    yield start
    for each in made:
        each.close()
