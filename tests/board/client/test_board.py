import itertools

import pytest
import trio

from tests.board.client.relay import relaying
from tests.servers import ASYNC, until
from tympan.board import client as tympan
from tympan.board.client import _board

BAD_GATEWAY = b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 4\r\n\r\ndown"
EXPORT = ["running", "succeeded"]


@pytest.fixture
def relay(server):
    with relaying(server) as running:
        yield running


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(_board, "pauses", lambda first, longest: itertools.repeat(0.01))


def exported(user):
    job_id = user.export().raise_for_status().headers["Tympan-Job"]
    return [(job_id, state) for state in EXPORT]


async def changes(board, count):
    found = []
    while len(found) < count:
        match await board.receive(30):
            case tympan.JobChanged(job):
                found.append((job.id, job.state))
            case tympan.JobRemoved(job_id):
                found.append((job_id, "removed"))
            case other:
                assert isinstance(other, tympan.GatesChanged)
    return found


async def test_a_board_starts_from_a_snapshot_or_a_cursor(connect, ada, bob):
    [(earlier, _), _] = exported(ada)
    async with connect(ada.server.url, ada.token) as client:
        async with client.board() as board:
            assert [(job.id, job.state) for job in board.jobs] == [(earlier, "succeeded")]
            assert board.gates["export"].state == "open"
            assert await board.receive(0) is None
            exported(bob)
            expected = exported(ada)
            assert await changes(board, 1) == expected[:1]
        ada.delete(f"/api/jobs/{earlier}")
        async with client.board(since=board.cursor) as board:
            assert board.jobs == ()
            assert await changes(board, 2) == [expected[1], (earlier, "removed")]
        with pytest.raises(RuntimeError, match="with"):
            await board.receive(0)
        with pytest.raises(tympan.CursorExpired):
            async with client.board(since="another-7"):
                pass


async def test_nothing_is_missed_or_repeated_wherever_the_line_is_cut(connect, ada, relay, hasty):
    async with connect(relay.url, ada.token) as client, client.board() as board:
        relay.silence()
        expected = [change for _ in range(4) for change in exported(ada)]
        relay.allowance = 1900  # The handshake, the replies and an event or two, ending mid-frame.
        relay.cut()
        assert await changes(board, len(expected)) == expected
        relay.cut()
        expected = [change for _ in range(3) for change in exported(ada)]
        assert await changes(board, len(expected)) == expected
        assert len(relay.connections) > 3


async def test_a_silent_connection_is_replaced(connect, ada, relay, monkeypatch):
    async with connect(relay.url, ada.token) as client, client.board() as board:
        relay.silence()
        expected = exported(ada)
        monkeypatch.setattr(_board, "SILENCE_SECONDS", 0.3)
        assert await changes(board, 2) == expected


async def test_a_proxys_errors_are_borne_for_as_long_as_there_is_patience(
    connect, ada, relay, hasty
):
    async with connect(relay.url, ada.token) as client:
        async with client.board() as board:
            relay.answer = BAD_GATEWAY
            relay.cut()
            while len(relay.connections) < 4:
                assert await board.receive(0.01) is None
            relay.answer, expected = None, exported(ada)
            assert await changes(board, 2) == expected
        async with client.board(patience=0.05) as board:
            relay.answer = BAD_GATEWAY
            relay.cut()
            with pytest.raises(tympan.UnexpectedReply, match="502"):
                await changes(board, 1)


async def test_a_revoked_token_ends_the_board_and_opens_no_other(connect, ada):
    async with connect(ada.server.url, ada.token) as client:
        async with client.board() as board:
            [token] = ada.get("/api/tokens").json()["tokens"]
            ada.delete(f"/api/tokens/{token['id']}").raise_for_status()
            with pytest.raises(tympan.Unauthenticated):
                await changes(board, 1)
        with pytest.raises(tympan.Unauthenticated):
            async with client.board():
                pass


async def test_cancelling_a_read_loses_no_event(ada, relay, hasty):
    relay.allowance, found = 1900, []
    async with tympan.AsyncClient(relay.url, ada.token) as client, client.board() as board:
        expected = [change for _ in range(3) for change in exported(ada)]
        with trio.fail_after(60):
            for moment in itertools.cycle([0, 0.0001, 0.0005, 0.002, 0.01, 0.2]):
                with trio.move_on_after(moment):
                    if isinstance(event := await anext(board), tympan.JobChanged):
                        found.append((event.job.id, event.job.state))
                if len(found) == len(expected):
                    break
    assert found == expected


@pytest.mark.slow
async def test_a_board_outlives_restarts_until_its_cursor_is_gone(connect, serve):
    server = serve()
    ada = await trio.to_thread.run_sync(server.user)
    with relaying(server) as relay:
        async with connect(relay.url, ada.token) as client, client.board() as board:
            for end in (server.stop, server.kill):
                job_id = ada.export("<!-- standin:hang -->", headers=ASYNC).json()["id"]
                end()
                server.start()
                expected = [(job_id, "running"), (job_id, "failed"), *exported(ada)]
                assert await changes(board, len(expected)) == expected
            relay.silence()
            exported(ada)
            server.stop()
            server.sql("UPDATE events SET at = at - 25 * 3600")
            server.start()
            until(lambda: not server.sql("SELECT seq FROM events"))
            with pytest.raises(tympan.CursorExpired):
                await changes(board, 1)
