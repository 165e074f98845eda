"""What any released version wrote still opens. `scripts/keep-folder` adds this version's."""

import json

import pytest

from tests.board.care.support import flags, sample_server
from tests.conftest import NO_BROWSER
from tests.releases import KEPT, VERSIONS
from tests.servers import Client, Server, tympan
from tests.stock import check_whole
from tympan.board import __version__, client


def check(server, kept):
    expected = json.loads((kept / "expected.json").read_text())
    try:
        with Client(server.start(), expected["token"]) as ada:
            assert ada.ended(expected["queued"])["state"] == "succeeded"
        check_whole(server, expected)
        with client.Client(server.url, expected["token"]) as today:
            compared = today.jobs(kind="compare", state="succeeded")
            results = [today.compare_result(job.id) for job in compared]
        assert len(results) > 1  # The queued one, and at least one that was stored.
        assert all(result.rows for result in results)
    finally:
        server.close()


@pytest.mark.parametrize("version", VERSIONS)
def test_a_kept_folder_opens_whole(tmp_path, version):
    check(sample_server(tmp_path, KEPT / version), KEPT / version)


@pytest.mark.slow
@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("shared", [False, True], ids=["sqlite", "postgres"])
def test_a_kept_backup_is_restored_whole(request, tmp_path, version, shared):
    engines = request.getfixturevalue("engines") if shared else {}
    server, backup = Server(tmp_path, chromium=NO_BROWSER, **engines), KEPT / version / "backup.tar"
    tympan("restore", backup, "--data-dir", server.data, *flags(engines), check=True)
    assert not list(server.data.glob("*.format-*"))
    check(server, KEPT / version)


def test_this_version_has_a_kept_folder():
    assert __version__ in VERSIONS, "run scripts/keep-folder"
