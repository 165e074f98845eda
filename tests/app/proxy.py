"""A reverse proxy that serves a server under a path."""

import re
import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

REQUEST_LINE = re.compile(rb"\A([A-Z]+) (/tympan)?(/\S* HTTP/1\.1\r\n)")


def _unprefixed(line):
    return b"%s %s%s" % (line[1], b"" if line[2] else b"/outside-the-prefix", line[3])


@contextmanager
def behind_a_prefix(server):
    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                socket.create_connection(("127.0.0.1", server.port)) as upstream,
                suppress(OSError),
            ):
                other = {self.request: upstream, upstream: self.request}
                while ready := select.select(other, [], [], 30)[0]:
                    if not (data := ready[0].recv(65536)):
                        break
                    other[ready[0]].sendall(REQUEST_LINE.sub(_unprefixed, data))

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=(0.05,)).start()
        try:
            yield SimpleNamespace(url=f"http://localhost:{proxy.server_address[1]}/tympan")
        finally:
            proxy.shutdown()
