"""HTTP on bare sockets: on a small machine, a heavier client would be timing itself."""

import re
import socket
from dataclasses import dataclass

import httpx

from tests.servers import Client

from .documents import Document

PATIENCE = 70
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)


def request(user: Client, method: str, path: str, **body: object) -> bytes:
    """The bytes to send, made before the clock starts."""
    made = httpx.Request(method, user.server.url + path, **body)
    content = made.read()
    made.headers["Authorization"] = f"Bearer {user.token}"
    head = "".join(f"{name}: {value}\r\n" for name, value in made.headers.items())
    return f"{method} {path} HTTP/1.1\r\n{head}\r\n".encode() + content


def export_request(user: Client, document: Document) -> bytes:
    if not document.assets:
        headers = {"Content-Type": "text/html"}
        return request(user, "POST", "/api/exports", content=document.html, headers=headers)
    files = [("files", ("index.html", document.html))]
    files += [
        ("files", (path.relative_to(document.assets).as_posix(), path.read_bytes()))
        for path in sorted(document.assets.rglob("*.*"))
        if path.is_file() and path.suffix != ".html"
    ]
    return request(user, "POST", "/api/exports", files=files)


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes


class Connection:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._buffer = bytearray()

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def read_some(self) -> Reply | None:
        """Reads once, and returns the reply if that completed it."""
        if not (data := self.socket.recv(1 << 17)):
            raise ConnectionError("the server hung up")
        self._buffer += data
        start = self._buffer.find(b"\r\n\r\n") + 4
        if start < 4 or len(self._buffer) < start + int(_LENGTH.search(self._buffer, 0, start)[1]):
            return None
        reply = Reply(int(self._buffer[9:12]), bytes(self._buffer[start:]))
        self._buffer.clear()
        return reply

    def ask(self, message: bytes) -> Reply:
        self.socket.sendall(message)
        while not (reply := self.read_some()):
            pass
        return reply
