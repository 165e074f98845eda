"""A TCP relay in front of a server, whose connections can be cut or made to fall silent."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class Relay(socketserver.ThreadingTCPServer):
    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.url = server, f"http://127.0.0.1:{self.server_address[1]}"
        self.connections, self.silenced = [], set()
        self.allowance = None  # Each new connection is cut after this many bytes of answer.
        self.answer = None  # Given instead of the server's.

    def cut(self):
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def silence(self):
        self.silenced.update(self.connections)


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        relay, near, left = self.server, self.request, self.server.allowance or 2**40
        answer = relay.answer
        relay.connections.append(near)
        with suppress(OSError):
            if answer:
                near.recv(65536)
                near.sendall(answer)
                return
            with socket.create_connection(("127.0.0.1", relay.upstream.port)) as far:
                while left > 0 and (ready := select.select([near, far], [], [], 30)[0]):
                    if not (data := ready[0].recv(65536)):
                        break
                    if ready[0] is near:
                        far.sendall(data)
                    elif near not in relay.silenced:
                        near.sendall(data[:left])
                        left -= len(data)


@contextmanager
def relaying(server):
    with Relay(server) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        try:
            yield relay
        finally:
            relay.shutdown()
            relay.cut()
