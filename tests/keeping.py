"""Makes tests/kept/VERSION from a commit: its source, and a data folder and a backup that it made.

Every later version must open those two.
"""

import json
import lzma
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.releases import KEPT, SOURCE, Release, ReleasedServer
from tests.servers import ROOT, until
from tests.stock import inventory, one_running_and_one_queued, stock

CENTURY = 100 * 365 * 86_400
# The program, and the programs that were written against it.
PATHS = (".dev", "board", "supervisor", "static", "examples", "docs/integrating.md")


def make_timeless(server):
    """Nothing may be retired or lapse, in whatever year the tests run."""
    for table, moment in [("jobs", "ended_at"), ("jobs", "allowed_until"), ("pairs", "expires_at")]:
        change = f"UPDATE {table} SET {moment} = {moment} + ? WHERE {moment} < ?"
        server.sql(change, CENTURY, CENTURY)


def make_placeless(server):
    nowhere = json.dumps({"boot_id": None, "namespace": None, "cgroups": []})
    server.sql("UPDATE trees SET record = json_replace(record, '$.place', json(?))", nowhere)
    server.sql("VACUUM")
    stored = (server.data / "ledger.sqlite3").read_bytes()
    for trace in (ROOT, server.data.parent, f"{Path.home()}/", "/sys/"):
        assert str(trace).encode() not in stored, trace


def keep(commit, scratch):
    (kept := scratch / "kept").mkdir()
    source = subprocess.check_output(["git", "archive", commit, *PATHS], cwd=ROOT)
    (kept / SOURCE).write_bytes(lzma.compress(source, preset=9))
    release = Release(kept / SOURCE, scratch / "source")

    with closing(ReleasedServer(release, scratch, node="kept")) as server:
        ada = stock(server.start(), release.folder / "static" / "samples")
        make_timeless(server)
        expected = inventory(ada)
        with one_running_and_one_queued(ada) as (_, expected["queued"]):
            server.process.send_signal(signal.SIGTERM)
            until(lambda: "stopping" in server.log)
        assert server.process.wait(30) == 0
    make_timeless(server)  # For the last two jobs. The others had to be so before the inventory.
    assert server.sql("SELECT state FROM jobs WHERE ended_at IS NULL") == [("queued",)]
    make_placeless(server)

    release.tympan("backup", kept / "backup.tar", "--data-dir", server.data)
    shutil.copytree(server.data, kept / "data", ignore=shutil.ignore_patterns("*.lock"))
    (kept / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    target = KEPT / release.tympan("--version").split()[-1]
    shutil.rmtree(target, ignore_errors=True)
    return shutil.copytree(kept, target)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(f"Wrote {keep(sys.argv[1], Path(folder))}")
