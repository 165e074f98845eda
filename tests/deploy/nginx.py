"""A real nginx on the shipped configuration, with only its ports and files moved."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import suppress

from tests.certificates import Certificate
from tests.servers import ROOT, Client, until

MAIN = """
daemon off;
master_process off;
pid nginx.pid;
error_log error.log warn;
events {}
http {
    access_log off;
    client_body_temp_path spool;
    proxy_temp_path spool;
    fastcgi_temp_path spool;
    uwsgi_temp_path spool;
    scgi_temp_path spool;
    include tympan.conf;
}
"""


class Nginx:
    """Stands where a `Server` would, for clients and browsers."""

    def __init__(self, folder):
        self.folder, self.certificate = folder, Certificate(folder)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"https://localhost:{self.port}/tympan"
        self.socket_url = f"wss://localhost:{self.port}/tympan/ws"
        self._process, self._clients = None, []

    def start(self, server, changes):
        moves = {
            "127.0.0.1:8700": f"127.0.0.1:{server.port}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/ssl/tympan": str(self.folder),
        }
        return self._run("deploy/nginx.conf", server, moves | changes)

    def _run(self, shipped, server, changes):
        self.server, config = server, (ROOT / shipped).read_text()
        for old, new in {"/var/log/nginx": str(self.folder), **changes}.items():
            assert old in config
            config = config.replace(old, new)
        (self.folder / "tympan.conf").write_text(config)
        (self.folder / "nginx.conf").write_text(MAIN)
        program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "nginx is missing: scripts/test --all installs it"
        self._process = subprocess.Popen([program, "-p", self.folder, "-c", "nginx.conf"])
        until(self._is_listening)
        self._spool_at_start = self._spool_changed()
        return self

    def _is_listening(self):
        assert self._process.poll() is None
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
            return (self.folder / "nginx.pid").exists()

    def _spool_changed(self):
        return (self.folder / "spool").stat().st_mtime_ns

    def has_spooled(self):
        """nginx unlinks a temporary file at once, so only its folder's time tells of it."""
        return self._spool_changed() != self._spool_at_start

    def user(self, name="ada", operator=False):
        self._clients.append(client := Client(self, self.server.token(name, operator)))
        return client

    def close(self):
        for client in self._clients:
            client.close()
        if self._process:
            self._process.terminate()
            self._process.wait(30)


class Balancer(Nginx):
    """That of the Compose example, before two nodes."""

    def __init__(self, folder):
        super().__init__(folder)
        self.url, self.socket_url = (
            f"http://127.0.0.1:{self.port}",
            f"ws://127.0.0.1:{self.port}/ws",
        )

    def start(self, one, two):
        moves = {
            "172.28.87.11:8700": f"127.0.0.1:{one.port}",
            "172.28.87.12:8700": f"127.0.0.1:{two.port}",
            "listen 8700": f"listen 127.0.0.1:{self.port}",
        }
        return self._run("deploy/nodes/nginx.conf", one, moves)

    def routes(self, method):
        """For each finished request of that method, the ports of the nodes that were tried."""
        lines = (self.folder / "access.log").read_text().splitlines()
        return [
            [int(port) for port in re.findall(r"127\.0\.0\.1:(\d+)", line)]
            for line in lines
            if f" {method} " in line
        ]
