import json
import time

import pytest
from websockets.exceptions import ConnectionClosed

from tests.board.web.wire import Wire, frame, thread_server
from tests.servers import at_once, until
from tympan.board.jobs import feed
from tympan.board.store.ledger import events
from tympan.board.web import peers, sockets

SUBSCRIBE = frame(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "board.subscribe"}).encode())


@pytest.fixture
def board(tmp_path):
    with thread_server(tmp_path) as server:
        server.user("ada"), server.user("bob")
        yield server


def numbers(socket, count):
    return [socket.next("job")["job"]["number"] for _ in range(count)]


def cursor_now(user):
    with user.socket() as socket:
        return socket.call("board.subscribe")["cursor"]


def test_a_cursor_reaches_back_beyond_memory_and_a_restart(board):
    ada, count = board.user(), feed.RECENT + 2 * feed.BATCH
    cursor = cursor_now(ada)
    board.announce("bob", [-1] * 300)
    board.announce("ada", range(count))
    for last in (count, count + 1):
        with ada.socket() as socket:
            assert set(socket.call("board.subscribe", since=cursor)) == {"cursor", "gates", "kinds"}
            board.announce("ada", [last])
            assert numbers(socket, last + 1) == list(range(last + 1))
        board.stop()
        board.start()


def test_reconnecting_while_events_flow_loses_and_repeats_none(board):
    ada, seen = board.user(), []

    def write():
        for number in range(60):
            board.announce("ada", [number])
            board.announce("bob", [-1])

    def read(cursor=cursor_now(ada)):  # noqa: B008
        for _ in range(20):
            with ada.socket(max_queue=None) as socket:
                socket.call("board.subscribe", since=cursor)
                for event in [socket.next("job") for _ in range(3)]:
                    seen.append(event["job"]["number"])
                    cursor = event["cursor"]

    at_once([write, read])
    assert seen == list(range(60))


def test_a_pruned_or_foreign_cursor_has_expired(board):
    ada = board.user()
    old = cursor_now(ada)
    board.announce("ada", range(3))
    latest = cursor_now(ada)
    board.write(events.prune, time.time() + 1)
    with ada.socket() as socket:
        for cursor in (old, f"{latest}0", f"x{latest}", "nonsense"):
            error = socket.reply_to("board.subscribe", since=cursor)["error"]
            assert (error["code"], error["data"]["code"]) == (-32000, "cursor_expired")
        socket.call("board.subscribe", since=latest)
        board.announce("ada", [3])
        assert numbers(socket, 1) == [3]


def test_a_heartbeat_carries_the_cursor_past_the_events_of_others(board, monkeypatch):
    monkeypatch.setattr(sockets, "HEARTBEAT_SECONDS", 0.05)
    with board.user().socket() as socket:
        socket.call("board.subscribe")
        board.announce("bob", range(3))
        latest = cursor_now(board.user())
        until(lambda: socket.next("heartbeat")["cursor"] == latest)


def test_a_client_that_does_not_read_is_dropped_and_holds_nobody_up(board, monkeypatch):
    monkeypatch.setattr(peers, "SEND_SECONDS", 2)
    with Wire(board) as deaf, board.user().socket() as socket:
        deaf.upgrade(board.user())
        deaf.sendall(SUBSCRIBE)
        deaf.take(1)
        socket.call("board.subscribe")
        board.announce("ada", range(300), padding=20_000)
        assert numbers(socket, 300) == list(range(300))
        until(lambda: board.connections() == 1, 10)


def test_a_client_that_reads_too_slowly_is_told_so(board, monkeypatch):
    monkeypatch.setattr(sockets, "SLOW_SEND_SECONDS", 0.2)
    monkeypatch.setattr(sockets, "SLOW_BYTES_A_SECOND", 10**9)
    cursor = cursor_now(board.user())
    board.announce("ada", range(300), padding=20_000)
    with board.user().socket(max_queue=1) as socket:
        socket.call("board.subscribe", since=cursor)
        time.sleep(1)  # The pause is the fault under test.
        with pytest.raises(ConnectionClosed) as closed:
            numbers(socket, 300)
    assert closed.value.rcvd.code == 4408
