"""A web host of the test's own, on loopback."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Host(ThreadingHTTPServer):
    """`pages` maps a path to a body, to (status, headers, body), or to a handler's function."""

    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.pages, self.requests, self.connections = {}, [], 0
        self.closing = threading.Event()

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def asked(self, path):
        """The headers of each request for that path."""
        return [headers for asked, headers in self.requests if asked == path]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        page = self.server.pages.get(self.path, (404, {}, b""))
        with suppress(ConnectionError):
            if (page := page(self) if callable(page) else page) is None:
                return
            status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_OPTIONS = do_GET

    def log_message(self, *arguments):
        pass


def silence(handler):
    handler.server.closing.wait(60)


@contextmanager
def hosting(tls=None):
    with Host(tls) as host:
        thread = threading.Thread(target=host.serve_forever, args=[0.01])
        thread.start()
        try:
            yield host
        finally:
            host.closing.set()
            host.shutdown()
            thread.join()
