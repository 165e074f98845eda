"""Makes tests/kept/VERSION: a data folder and its backup, which every later version must open."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.servers import ROOT, Server, tympan
from tests.stock import inventory, queue_one, stock
from tympan.board import __version__

KEPT = ROOT / "tests" / "kept"
CENTURY = 100 * 365 * 86_400

# A server that takes comparisons and starts none, so that one is sure to stay queued.
NO_DISPATCH = """
import trio
from tympan.board.__main__ import main
from tympan.board.comparisons.dispatcher import Dispatcher
Dispatcher._dispatch = lambda self: trio.sleep_forever()
main()
"""


def make_timeless(server):
    """Nothing may be retired or lapse, in whatever year the tests run."""
    server.sql("UPDATE jobs SET ended_at = ended_at + ?", CENTURY)
    server.sql("UPDATE jobs SET allowed_until = allowed_until + ?", CENTURY)
    server.sql("UPDATE pairs SET expires_at = expires_at + ?", CENTURY)


def make_placeless(server):
    nowhere = json.dumps({"boot_id": None, "namespace": None, "cgroups": []})
    server.sql("UPDATE trees SET record = json_replace(record, '$.place', json(?))", nowhere)
    server.sql("VACUUM")
    stored = (server.data / "ledger.sqlite3").read_bytes()
    for trace in (ROOT, server.data.parent, f"{Path.home()}/", "/sys/"):
        assert str(trace).encode() not in stored, trace


def keep(target, scratch):
    server = Server(scratch, node="kept")
    try:
        ada = stock(server.start())
        assert server.stop() == 0
        server.start([sys.executable, "-c", NO_DISPATCH])
        queued = queue_one(ada)
        make_timeless(server)
        expected = {**inventory(ada), "queued": queued}
    finally:
        server.close()
    assert server.sql("SELECT state FROM jobs WHERE id = ?", queued) == [("queued",)]
    make_placeless(server)
    tympan("backup", scratch / "backup.tar", "--data-dir", server.data, check=True)

    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(server.data, target / "data", ignore=shutil.ignore_patterns("*.lock"))
    shutil.copy(scratch / "backup.tar", target)
    (target / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        keep(KEPT / __version__, Path(folder))
    print(f"Wrote tests/kept/{__version__}")
