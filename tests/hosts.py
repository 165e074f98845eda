"""A web host of the test's own, on loopback."""

import datetime
import ssl
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class Host(ThreadingHTTPServer):
    """`pages` maps a path to a body, to (status, headers, body), or to a handler's function.

    A header whose value is a list is sent once for each item.
    """

    request_queue_size = 64

    def __init__(self, tls, keep_alive=False):
        self.keep_alive = keep_alive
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
    disable_nagle_algorithm = True

    @property
    def protocol_version(self):
        return "HTTP/1.1" if self.server.keep_alive else "HTTP/1.0"

    def body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        page = self.server.pages.get(self.path, (404, {}, b""))
        with suppress(ConnectionError):
            if (page := page(self) if callable(page) else page) is None:
                return
            status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                for each in value if isinstance(value, list) else [value]:
                    self.send_header(name, each)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def log_message(self, *arguments):
        pass


def silence(handler):
    handler.server.closing.wait(60)


def certified(file, name):
    """TLS for a host of that name or on 127.0.0.1. Whoever trusts `file` trusts it."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject, day = x509.Name.from_rfc4514_string(f"CN={name}"), datetime.timedelta(1)
    names = [x509.DNSName(name), x509.IPAddress(ip_address("127.0.0.1"))]
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    secret = key.private_bytes(pem, form, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + secret)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(file)
    return tls


@contextmanager
def hosting(tls=None, keep_alive=False):
    with Host(tls, keep_alive) as host:
        thread = threading.Thread(target=host.serve_forever, args=[0.01])
        thread.start()
        try:
            yield host
        finally:
            host.closing.set()
            host.shutdown()
            thread.join()
