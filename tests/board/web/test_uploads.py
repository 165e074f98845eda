import select
import socket
import tracemalloc
from contextlib import ExitStack

import psutil
import pytest

from tests.board.web.wire import Wire, head, thread_server
from tests.servers import refusal, until
from tympan.board.web.bodies import SMALL, read_to_end

MIB = 2**20
LARGE = 4 * MIB
FORM = {"Content-Type": "multipart/form-data; boundary=b"}
PART = b'--b\r\nContent-Disposition: form-data; name="%s"; filename="index.html"\r\n\r\n'


def export(user, length, **more):
    headers = {"Content-Type": "application/zip", "Content-Length": length}
    return head("POST /api/exports", headers | more, user)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    settings = {"upload_buffer_mb": 1, "upload_stall_seconds": 1, "upload_window_seconds": 2}
    with thread_server(folder, **settings) as server:
        yield server


@pytest.mark.parametrize(
    ("path", "expected"),
    [("/api/session", (413, "too_large")), ("/api/exports", (401, "unauthenticated"))],
)
def test_a_client_that_sends_all_before_reading_gets_its_refusal(server, path, expected):
    with Wire(server, head(f"POST {path}", {"Content-Length": 30 * MIB}) + bytes(30 * MIB)) as wire:
        assert wire.refusal() == expected
        assert wire.is_closed()


def test_a_chunked_body_is_counted(server):
    chunks = (b"1000\r\n" + bytes(4096) + b"\r\n") * 1000
    with Wire(server, head("POST /api/session", {"Transfer-Encoding": "chunked"}) + chunks) as wire:
        assert wire.refusal() == (413, "too_large")


def test_a_client_goes_on_after_an_early_refusal(ada):
    for _ in range(5):
        assert refusal(ada.post("/api/session", content=bytes(MIB))) == (413, "too_large")
        assert ada.jobs() == []


def test_only_a_wanted_body_is_invited(server, ada):
    with Wire(server, export(ada, 3, Expect="100-continue")) as wire:
        assert wire.status_line() == "HTTP/1.1 100"
        wire.sendall(b"zip")
        assert wire.refusal() == (400, "invalid_request")
    for user, length, status in ((None, 3, 401), (ada, 2**40, 413)):
        with Wire(server, export(user, length, Expect="100-continue")) as wire:
            assert wire.status_line() == f"HTTP/1.1 {status}"


def test_a_body_that_ends_early_is_refused(server, ada):
    with Wire(server, export(ada, 100) + b"PK") as wire:
        wire.shutdown(socket.SHUT_WR)
        assert wire.refusal() == (400, "invalid_request")


@pytest.mark.parametrize(("path", "field"), [("exports", b"files"), ("comparisons", b"invoice")])
def test_a_truncated_form_is_refused_and_leaves_nothing(ada, path, field):
    for _ in range(3):  # More than an owner's pending pairs.
        response = ada.post(f"/api/{path}", content=PART % field + bytes(600_000), headers=FORM)
        assert refusal(response) == (400, "invalid_request")
        assert "cut short" in response.json()["detail"]
    assert ada.jobs() == []


def test_a_stalled_upload_and_a_trickle_time_out(small):
    request = export(small.user(), MIB)
    with Wire(small, request + bytes(MIB // 2)) as stalled, Wire(small, request) as trickle:
        until(lambda: trickle.send(b"x") and select.select([trickle], [], [], 0)[0])
        assert stalled.refusal() == trickle.refusal() == (408, "request_timeout")
    until(lambda: small.app.buffer.free == MIB)


def test_buffered_bytes_are_capped_and_given_back(tmp_path):
    with thread_server(tmp_path, upload_buffer_mb=1) as server:
        ada = server.user()
        whole = export(ada, 800_000) + bytes(800_000)
        with Wire(server, whole[:-1]):
            until(lambda: server.app.buffer.free < 400_000)
            with Wire(server, whole) as second:
                assert second.refusal() == (429, "rate_limited")
            assert ada.post("/api/session", json={"token": ada.token}).status_code == 200
        until(lambda: server.app.buffer.free == MIB)
        with Wire(server, whole) as third:
            assert third.refusal() == (400, "invalid_request")  # It was read, and is no ZIP.


def unfinished_uploads(server, wires, request):
    """Send eight large uploads but for their last byte. Returns how many the server holds."""
    held = 0
    for _ in range(8):
        free = server.app.buffer.free
        wire = wires.enter_context(Wire(server, request + bytes(LARGE - 1)))

        def is_answered(wire=wire):
            return select.select([wire], [], [], 0)[0]

        until(lambda: is_answered() or server.app.buffer.free < free - LARGE + 2 * SMALL)  # noqa: B023
        if is_answered():
            assert wire.response().status == 429
        else:
            held += 1
    return held


def test_owners_who_flood_leave_room_for_the_largest_upload_of_another(tmp_path):
    with thread_server(tmp_path, upload_buffer_mb=8 * LARGE // MIB) as server, ExitStack() as wires:
        ada, bob, cy, dee = map(server.user, ("ada", "bob", "cy", "dee"))
        by_api_key = FORM | {"X-Api-Key": bob.token, "Content-Length": LARGE}
        floods = (
            export(ada, LARGE),
            head("POST /forms/chromium/convert/html", by_api_key),
            export(cy, LARGE),
        )
        assert [unfinished_uploads(server, wires, request) for request in floods] == [4, 2, 1]
        with Wire(server, export(dee, LARGE) + bytes(LARGE)) as wire:
            assert wire.refusal() == (400, "invalid_request")  # It was read, and is no ZIP.
        wires.close()
        until(lambda: server.app.buffer.free == 8 * LARGE)
        assert unfinished_uploads(server, wires, floods[0]) == 4


async def test_a_body_is_in_memory_once():
    pieces = (bytes(SMALL) for _ in range(LARGE // SMALL))

    async def source():
        return next(pieces, b"")

    tracemalloc.start()
    try:
        assert len(await read_to_end(source)) == LARGE
        assert tracemalloc.get_traced_memory()[1] < 1.25 * LARGE
    finally:
        tracemalloc.stop()


def test_a_body_that_could_never_be_buffered_is_too_large(small):
    with Wire(small, export(small.user(), 2 * MIB) + bytes(2 * MIB)) as wire:
        assert wire.refusal() == (413, "too_large")


def test_documents_that_are_refused_or_abandoned_do_not_pile_up(serve):
    server = serve(browser=None)
    ada, page = server.user(), "x" * (8 * MIB)
    memory = psutil.Process(server.process.pid).memory_info

    def waste():
        assert ada.export(page).status_code == 503
        assert ada.post("/api/exports", json={"html": page, "typo": 1}).status_code == 400
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(export(ada, 2 * len(page)) + page.encode())

    waste()
    before = memory().rss
    for _ in range(15):
        waste()
        assert memory().rss - before < 10 * len(page)
