"""A small soak whose server is tampered with, in one way for each check. Prints the faults."""

import json
import subprocess
import sys
from pathlib import Path

from scripts.soaking.stage import Stage
from scripts.soaking.storm import Plan, Storm
from tests.servers import Server, until
from tympan.supervisor.system import adopt_orphans


def main(folder):
    adopt_orphans()
    server = Server(folder, export_slots=1)
    stage = Stage(server, owners=2)
    server.settings["export_slots"] = 2  # More than the checks believe.
    storm = Storm(stage, Plan(jobs=6, kills=0, stretch=0, clients=2, seed=1, minutes=1))
    with storm.running():
        subprocess.run(["sh", "-c", "sleep 100 >/dev/null 2>&1 &"], check=True)
        storm.blow()
        [(file_id,), *_] = server.sql("select id from files where name = 'document.pdf'")
        (server.data / "vault" / file_id).unlink()
        until(lambda: storm.events).pop(0)
        stage.operator.post("/api/gates/compare/pause").raise_for_status()
        (server.temporary / "litter").touch()
        storm.check()
    json.dump(stage.faults, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
