"""Addresses, TLS, and what a caller is told when something other than a good server answers."""

import datetime
import json
import pickle
import socket
from ipaddress import ip_address

import pytest
import trio
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.hosts import hosting, silence
from tests.servers import INVOICE, ORDER
from tympan.board import client as tympan

PROBLEM = {"Content-Type": "application/problem+json"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"token": ""}, "TYMPAN_TOKEN"),
        ({"token": "two\nlines"}, "TYMPAN_TOKEN"),
        ({"server": "ftp://127.0.0.1"}, "address"),
        ({"server": "127.0.0.1:99999"}, "address"),
        ({"server": "http://"}, "address"),
        ({"server": "http://ada:secret@127.0.0.1"}, "password"),
        ({"ca_file": "absent.pem"}, "absent.pem"),
        ({"timeout": float("inf")}, "timeout"),
    ],
)
def test_a_wrong_argument_is_refused_at_once(arguments, words):
    with pytest.raises(ValueError, match=words):
        tympan.Client(**{"token": "any", **arguments})


async def test_nobody_there_a_silent_server_and_a_cut_answer(connect):
    with socket.socket() as closed, hosting() as host:
        closed.bind(("127.0.0.1", 0))
        host.pages["/silent/api/status"] = host.pages["/silent/ws"] = silence
        host.pages["/cut/api/status"] = (200, {"Content-Length": 100}, b"{")
        host.pages["/cut/ws"] = lambda handler: None
        for address in (
            f"http://127.0.0.1:{closed.getsockname()[1]}",
            f"{host.url}/silent",
            f"{host.url}/cut",
        ):
            async with connect(address, "any", timeout=0.1) as client:
                with pytest.raises(tympan.ConnectionFailed, match=f"No answer from {address}: ."):
                    await client.status()
                with pytest.raises(tympan.ConnectionFailed):
                    async with client.board():
                        pass


@pytest.mark.parametrize(
    "answer",
    [
        (502, {"Content-Type": "text/html"}, b"<h1>Bad Gateway</h1>"),
        (503, {"Content-Type": "application/json"}, b'{"code": "overloaded"}'),
        (500, PROBLEM, b'{"title": "of another program"}'),
        (500, PROBLEM, b"[]"),
        (302, {"Location": "/sign-in"}, b""),
        (200, {"Content-Type": "text/html"}, b"<h1>Sign in</h1>"),
        (200, {"Content-Type": "application/json"}, b'{"jobs": [7], "next": null}'),
    ],
)
def test_an_answer_that_is_not_tympans(answer):
    def after_the_body(handler):
        handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        return answer

    with hosting() as host, tympan.Client(host.url, "any") as client:
        for path, call in {
            "/api/exports": lambda: client.export(tympan.Html("<p>")),
            "/api/comparisons": lambda: client.compare(INVOICE, ORDER),
            "/api/jobs": client.jobs,
            "/api/jobs/1/outputs/a": lambda: client.output("1", "a"),
            "/ws": client.board().__enter__,
        }.items():
            host.pages[path] = after_the_body
            with pytest.raises(tympan.UnexpectedReply) as caught:
                call()
            assert (caught.value.code, caught.value.status) == ("unexpected_reply", answer[0])


def test_a_later_servers_code_and_members_are_kept():
    gate = {"state": "napping", "reason": None, "limit": 1, "active": 0, "waiting": 0, "refused": 0}
    status = {
        "version": "9",
        "node": "n",
        "gates": {"scan": {**gate, "new": 1}},
        "confinement": {},
        "new": 2,
    }
    with hosting() as host, tympan.Client(host.url, "any") as client:
        host.pages["/api/status"] = json.dumps(status).encode()
        host.pages["/api/jobs"] = (451, PROBLEM, b'{"code": "new", "detail": "No.", "why": 1}')
        assert (client.status().gates["scan"].state, client.status().raw) == ("napping", status)
        with pytest.raises(tympan.TympanError) as caught:
            client.jobs()
    error = pickle.loads(pickle.dumps(caught.value))  # As a task queue would.
    assert (type(error), error.code, error.status) == (tympan.TympanError, "new", 451)
    assert (str(error), error.problem["why"]) == ("No. [new]", 1)


def own_certificate(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, hour = x509.Name.from_rfc4514_string("CN=private"), datetime.timedelta(hours=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - hour, now + hour)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    signed = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    files = {"tls_cert": folder / "cert.pem", "tls_key": folder / "key.pem"}
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    files["tls_cert"].write_bytes(signed.public_bytes(pem))
    files["tls_key"].write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    return files


@pytest.mark.slow
async def test_under_a_path_and_a_private_certificate(connect, serve, tmp_path):
    files = own_certificate(tmp_path)
    server = serve(public_url="https://127.0.0.1/tools/pdf", **files)
    address, token = f"{server.url}/tools/pdf/", await trio.to_thread.run_sync(server.token, "ada")
    async with connect(address, token) as client:
        with pytest.raises(tympan.ConnectionFailed, match="CERTIFICATE_VERIFY_FAILED"):
            await client.status()
    async with (
        connect(address, token, ca_file=files["tls_cert"]) as client,
        client.board() as board,
    ):
        assert await board.receive(0.05) is None  # A read that times out leaves TLS usable.
        job_id = (await client.export(tympan.Html("<p>hello"))).job
        while isinstance(event := await board.receive(30), tympan.GatesChanged):
            pass
        assert event.job.id == job_id
