"""A receiver of webhooks of the test's own, on loopback."""

import base64
import hashlib
import hmac
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOLD = "hold"  # As an answer: none comes until `Receiver.release` is called, and then 200.
HANG_UP = "hang up"


@dataclass
class Call:
    method: str
    path: str
    headers: Message
    body: bytes

    def json(self):
        return json.loads(self.body)

    def is_signed_with(self, secret):
        signed = "{webhook-id}.{webhook-timestamp}.".format_map(self.headers).encode() + self.body
        key = base64.b64decode(secret.removeprefix("whsec_"), validate=True)
        expected = base64.b64encode(hmac.new(key, signed, hashlib.sha256).digest()).decode()
        return f"v1,{expected}" in self.headers["webhook-signature"].split()


class Receiver(ThreadingHTTPServer):
    """`answers` maps a path to its next answers: a status, or one with headers. Then comes 200."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port = self.server_address[1]
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}"
        self.answers, self.calls, self.released = {}, [], threading.Event()

    def at(self, path):
        return [call for call in self.calls if call.path == path]

    def release(self):
        self.released.set()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        planned = self.server.answers.get(self.path)
        answer = planned.pop(0) if planned else 200
        self.server.calls.append(Call(self.command, self.path, self.headers, body))
        if answer == HANG_UP:
            return
        if answer == HOLD:
            self.server.released.wait(120)
            answer = 200
        status, headers = answer if isinstance(answer, tuple) else (answer, {})
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": 0, **headers}.items():
                self.send_header(name, value)
            self.end_headers()

    do_GET = do_PUT = do_PATCH = do_POST

    def log_message(self, *arguments):
        pass


@contextmanager
def receiving():
    with Receiver() as receiver:
        thread = threading.Thread(target=receiver.serve_forever, args=[0.01])
        thread.start()
        try:
            yield receiver
        finally:
            receiver.release()
            receiver.shutdown()
            thread.join()
