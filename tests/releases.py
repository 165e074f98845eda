"""Runs a released Tympan from its kept source, with the libraries that are installed today."""

import subprocess
import sys
import tarfile

from tests.servers import ENVIRONMENT, ROOT, Server

KEPT = ROOT / "tests" / "kept"
VERSIONS = sorted(path.name for path in KEPT.iterdir())
# What `git archive` gives of the release's commit. Being a file here, it needs no git history.
SOURCE = "source.tar.xz"


class Release:
    def __init__(self, archive, folder):
        with tarfile.open(archive) as source:
            source.extractall(folder, filter="data")
            self.commit = source.pax_headers["comment"]
        self.folder = folder
        self.env = ENVIRONMENT | {"PYTHONPATH": str(folder / ".dev")}
        self.command = ["env", f"PYTHONPATH={folder}/.dev", sys.executable, "-m", "tympan.board"]

    def run(self, *command, env=None):
        """What the command printed. It must succeed, and its `tympan` package is the release's."""
        options = {"cwd": self.folder, "capture_output": True, "text": True, "timeout": 100}
        done = subprocess.run([*map(str, command)], env=self.env | (env or {}), **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def tympan(self, *arguments):
        return self.run(*self.command, *arguments)


class ReleasedServer(Server):
    """None of today's code touches its ledger: the release also makes its users and tokens."""

    def __init__(self, release, folder, **settings):
        super().__init__(folder, **settings)
        self.release = release

    def start(self):
        return super().start(self.release.command)

    def token(self, name, operator=False):
        url = self.settings.get("database_url")
        ledger = ["--database-url", url] if url else ["--data-dir", self.data]
        self.release.tympan("user", "add", name, *ledger, *["--operator"] * operator)
        return self.release.tympan("token", "create", name, *ledger)
