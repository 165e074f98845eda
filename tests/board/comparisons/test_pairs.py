import socket
from contextlib import closing, contextmanager

import pytest
import trio

from tests.servers import ASYNC, INVOICE, ORDER, announcement, at_once, refusal, until
from tympan.board.comparisons.closing import fail_generation
from tympan.board.settings import Settings
from tympan.board.store import open_ledger

CONFLICT = (409, "conflict")


def state_of(client, pair_id):
    return client.get(f"/api/pairs/{pair_id}").json()["state"]


@contextmanager
def half_an_upload(client, pair_id):
    with socket.create_connection(("127.0.0.1", client.server.port), 30) as connection:
        connection.sendall(
            f"PUT /api/pairs/{pair_id}/invoice HTTP/1.1\r\nHost: x\r\n"
            f"Authorization: Bearer {client.token}\r\n"
            f"Content-Length: {len(INVOICE)}\r\n\r\n".encode()
            + INVOICE[:100]
        )
        until(lambda: state_of(client, pair_id) == "receiving")
        yield connection


def test_a_pair_is_reserved_filled_sealed_and_bound_once(ada, bob):
    reserved = ada.reserve()
    pair_id = reserved.json()["id"]
    assert (reserved.status_code, reserved.json()["state"]) == (201, "reserved")
    assert refusal(bob.upload(pair_id, "order", ORDER)) == (404, "not_found")
    first = ada.upload(pair_id, "order", ORDER).json()
    assert first["expires_at"] == reserved.json()["expires_at"]
    assert refusal(ada.submit(pair_id)) == CONFLICT
    assert refusal(ada.upload(pair_id, "order", ORDER)) == CONFLICT
    assert ada.get(f"/api/pairs/{pair_id}").json() == first
    assert ada.upload(pair_id, "invoice", INVOICE).json()["state"] == "sealed"
    assert refusal(ada.upload(pair_id, "invoice", INVOICE)) == CONFLICT
    assert refusal(bob.submit(pair_id)) == (404, "not_found")

    both = at_once([lambda: ada.submit(pair_id)] * 2)
    assert sorted(response.status_code for response in both) == [200, 409]
    assert refusal(ada.delete(f"/api/pairs/{pair_id}")) == CONFLICT
    assert ada.get("/api/pairs").json() == {"pairs": []}


def test_a_pair_is_reserved_and_submitted_over_the_socket(ada):
    with ada.socket() as socket:
        pair_id = socket.call("pair.reserve", **announcement())["id"]
        ada.upload(pair_id, "invoice", INVOICE)
        ada.upload(pair_id, "order", ORDER)
        job = socket.call("compare.submit", pair=pair_id, priority=3, idempotency_key="k")
        again = socket.call("compare.submit", pair=pair_id, priority=3, idempotency_key="k")
    assert again["id"] == job["id"]
    assert ada.ended(job["id"])["details"]["verdict"] == "match"


@pytest.mark.parametrize(
    "wrong", [ORDER.lower(), ORDER[:-1], ORDER + b"\n"], ids=["digest", "short", "long"]
)
def test_a_wrong_upload_costs_a_generation_and_the_second_costs_the_pair(server, ada, wrong):
    before, pair_id = server.vault_files(), ada.reserve().json()["id"]
    for left in ("reserved", "failed"):
        ada.upload(pair_id, "invoice", INVOICE).raise_for_status()
        assert refusal(ada.upload(pair_id, "order", wrong)) == (422, "digest_mismatch")
        assert state_of(ada, pair_id) == left
        assert refusal(ada.submit(pair_id)) == CONFLICT
        assert server.vault_files() <= before
    assert refusal(ada.upload(pair_id, "order", ORDER)) == CONFLICT
    for _ in range(2):  # Once cleaned, it is no longer charged.
        ada.delete(f"/api/pairs/{ada.sealed_pair()}")


def test_a_clients_pairs_survive_a_crash_and_its_upload_does_not(serve):
    server = serve(None)
    ada = server.user()
    sealed, arriving = ada.sealed_pair(), ada.reserve().json()["id"]
    ada.upload(arriving, "order", ORDER)
    with half_an_upload(ada, arriving):
        until(lambda: len(server.vault_files()) == 4)
        server.kill()
    server.start()
    assert (state_of(ada, arriving), len(server.vault_files())) == ("reserved", 2)
    assert ada.submit(sealed, ASYNC).status_code == 202


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"invoice": {"sha256": "0" * 64, "length": 10**9}}, 413),
        ({"invoice": {"sha256": "0" * 63, "length": 1}}, 400),
        ({"content": "x"}, 400),
        ({"content": "x" * 65536}, 413),
        ({"goal": "nobodys"}, 404),
    ],
    ids=["length", "digest", "content", "large", "goal"],
)
def test_a_bad_reservation_reserves_nothing(ada, change, status):
    assert refusal(ada.post("/api/pairs", json=announcement() | change))[0] == status
    assert ada.get("/api/pairs").json() == {"pairs": []}


def test_the_late_cleanup_of_an_accepted_upload_leaves_the_pair_whole(server, ada):
    pair_id = ada.sealed_pair()
    with closing(open_ledger(Settings(data_dir=server.data))) as ledger:
        for (file_id,) in server.sql("SELECT id FROM files WHERE holder = ?", pair_id):
            trio.run(ledger.write, fail_generation, pair_id, file_id)
    assert ada.submit(pair_id).json()["verdict"] == "match"
