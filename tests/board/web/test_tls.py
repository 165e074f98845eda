import base64
import random
import socket
import ssl

import httpx
import pytest

from tests.board.web.wire import Wire, head, thread_server
from tests.certificates import Certificate
from tests.servers import refusal, tympan, until
from tympan.board.problems import CannotStart
from tympan.board.web import peers
from tympan.board.web.tls import load_certificate


@pytest.fixture
def ours(tmp_path):
    return Certificate(tmp_path / "ours")


def secured(server, certificate):
    return certificate.trust().wrap_socket(
        Wire(server), server_hostname="localhost", suppress_ragged_eofs=False
    )


def test_jobs_sockets_links_and_cookies_work_over_tls(serve, ours, tmp_path):
    server = serve(tls_cert=ours.cert, tls_key=ours.key)
    assert server.url.startswith("https://127.0.0.1:")
    assert f"{server.url}/welcome#" in server.read_line()
    ada = server.user()
    large = base64.b64encode(random.Random(0).randbytes(3_000_000)).decode()
    stored = ada.post("/api/documents", json={"name": "a", "html": "x", "assets": {"a": large}})
    assert ada.get(stored.headers["Location"]).json()["assets"]["a"] == large
    link = ada.put(f"{stored.headers['Location']}/publication").json()["url"]
    assert httpx.get(link, verify=ours.trust()).content.startswith(b"%PDF")
    assert "Secure" in ada.post("/api/session", json={"token": ada.token}).headers["Set-Cookie"]
    assert refusal(ada.post("/api/session", content=large)) == (413, "too_large")
    # The second connection never says hello.
    with ada.socket(ssl=ours.trust_over_tls_1_2()) as board, Wire(server):
        assert len(board.call("board.subscribe")["jobs"]) == 1
        assert server.stop() == 0
        until(lambda: board.connection.close_code)
        assert board.connection.close_code == 1001


def test_a_bad_client_costs_only_its_own_connection(tmp_path, ours, monkeypatch):
    monkeypatch.setattr(peers, "HANDSHAKE_SECONDS", 1)
    with thread_server(tmp_path, tls_cert=ours.cert, tls_key=ours.key) as server:
        silent, halfway = Wire(server), Wire(server, b"\x16\x03\x01\x02\x00\x01")
        plain = httpx.get(f"http://127.0.0.1:{server.port}/healthz", verify=False)
        assert refusal(plain) == (400, "invalid_request")
        assert "https://" in plain.json()["detail"]
        with pytest.raises(ssl.SSLCertVerificationError):
            secured(server, Certificate(tmp_path / "other"))
        Wire(server, b"\x16" + bytes(500)).close()
        with secured(server, ours) as corrupt:
            socket.socket.sendall(corrupt, b"\x17\x03\x03\x00\x20" + bytes(32))

        with secured(server, ours) as good, good.makefile("rb") as answer:
            good.sendall(head("GET /healthz", {"Connection": "close"}))
            assert answer.read().endswith(b'{"status": "ok"}\n')  # Up to a proper TLS goodbye.
        with silent, halfway:
            assert silent.recv(1) == halfway.recv(1) == b""
        until(lambda: server.connections() == 0)


def test_one_connection_too_many_is_told_so_over_tls(tmp_path, ours):
    settings = {"tls_cert": ours.cert, "tls_key": ours.key, "max_connections": 1}
    with thread_server(tmp_path, **settings) as server, secured(server, ours):
        turned_away = httpx.get(f"{server.url}/healthz", verify=ours.trust())
        assert refusal(turned_away) == (429, "rate_limited")


def test_each_fault_of_a_certificate_names_its_setting(tmp_path, ours):
    other, locked = Certificate(tmp_path / "other"), Certificate(tmp_path / "locked", b"secret")
    for cert, key, complaint in [
        (ours.cert, None, "both tls_cert and tls_key"),
        (None, ours.key, "both tls_cert and tls_key"),
        (tmp_path / "none", ours.key, "tls_cert: cannot read .*none: No such file"),
        (ours.cert, tmp_path, "tls_key: cannot read .* directory"),
        (ours.key, ours.cert, "tls_cert: .* no certificate"),
        (ours.cert, ours.cert, "tls_key: .* no usable PEM key"),
        (ours.cert, other.key, "tls_key: .*mismatch"),
        (locked.cert, locked.key, "tls_key: .* passphrase"),
    ]:
        with pytest.raises(CannotStart, match=complaint):
            load_certificate(cert, key)
    (both := tmp_path / "both.pem").write_bytes(ours.key.read_bytes() + ours.cert.read_bytes())
    assert load_certificate(both, both).minimum_version >= ssl.TLSVersion.TLSv1_2


@pytest.mark.slow
def test_the_commands_reach_a_server_whose_certificate_they_are_told_to_trust(serve, ours):
    server = serve(tls_cert=ours.cert, tls_key=ours.key)
    env = {"TYMPAN_SERVER": server.url, "TYMPAN_TOKEN": server.user().token}
    assert tympan("jobs", "list", env=env).returncode == 2
    assert tympan("jobs", "list", env=env | {"SSL_CERT_FILE": str(ours.cert)}).returncode == 0
