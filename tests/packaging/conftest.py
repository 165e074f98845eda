import fcntl
import os
import sys
import tempfile
from pathlib import Path

import pytest

from tests.packaging.installations import Home, run


@pytest.fixture
def home():
    if sys.platform != "linux":
        pytest.skip("it looks at Linux's namespaces")
    # Pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="tympan-home-", dir="/tmp") as name:
        yield Home(Path(name))


@pytest.fixture(scope="session")
def binary(tmp_path_factory):
    """Built once, by whichever worker needs it first."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent
    with (folder / "binary.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "tympan").exists():
            # Packing it tightly takes long and changes nothing that is tested.
            run("env", "PYINSTALLER_ZLIB_COMPRESSION_LEVEL=1", "scripts/build-binary", folder)
    return folder / "tympan"
