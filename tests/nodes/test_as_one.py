"""Two healthy nodes: what is limited, shown or ordered on one holds on the other."""

import itertools
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from websockets.exceptions import ConnectionClosed

from tests.nodes.cluster import becomes, hang, nodes_seen_by
from tests.servers import ASYNC, INVOICE, at_once, refusal

pytestmark = pytest.mark.slow

ROOMY = {
    "pending_pairs_per_owner": 100,
    "pending_pairs_per_host": 100,
    "uploads_per_owner": 100,
    "uploads_per_host": 100,
    "pair_mb_per_owner": 16 * 300,
    "pair_mb_per_host": 16 * 300,
}


def test_an_owner_printing_on_one_node_is_refused_and_cancelled_on_the_other(cluster):
    a, b = cluster()
    job_id = hang(a.user())
    refused = b.user().export()
    assert (refusal(refused), refused.json()["limit"]) == ((503, "pdf_capacity_exceeded"), "owner")
    assert (refused.headers["Retry-After"], b.user().gate("export")["refused"]) == ("3", 1)
    assert b.user("bob").export().status_code == 200
    assert len(b.user().jobs()) == 1

    browser = a.descendants()
    assert b.user().post(f"/api/jobs/{job_id}/cancel").json()["state"] == "cancelled"
    assert a.user().job(job_id)["proof"] == "subreaper"
    assert not all(process.is_running() for process in browser)
    for node in (b, a) * 5:  # Never refused because of the last one.
        assert node.user().export().status_code == 200


def test_racing_exports_of_one_owner_never_overlap_and_waiting_ones_all_run(cluster):
    a, b = cluster(export_slots=2, export_max_wait=60)
    users = [a.user(), b.user()]
    with a.user().socket() as board:
        board.call("board.subscribe")
        replies = at_once([partial(user.export, delay=0.05) for user in users * 6])
        assert [reply.status_code for reply in replies] == [200] * 12
        states = [board.next("job")["job"]["state"] for _ in range(24)]
    assert states == ["running", "succeeded"] * 12


def test_racing_reservations_never_exceed_a_quota(cluster):
    a, b = cluster(pending_pairs_per_host=5)
    users = [node.user(name) for name in ("ada", "bob", "eve") for node in (a, b)]
    replies = at_once([user.reserve for user in users * 5])
    assert Counter(reply.status_code for reply in replies) == {201: 5, 429: 25}
    assert max(count for _, count in a.sql("SELECT owner_id, count(*) FROM pairs GROUP BY 1")) == 2


def test_a_repeat_on_another_node_gets_the_first_job(cluster):
    a, b = cluster(**ROOMY)
    users = [a.user(), b.user()]
    for number, ask in itertools.product(range(4), ("export", "compare")):
        headers = {"Idempotency-Key": f"{ask}-{number}"}
        replies = at_once([partial(getattr(user, ask), headers=headers) for user in users])
        assert [reply.status_code for reply in replies] == [200, 200]
        assert replies[0].content == replies[1].content
    assert len(users[0].jobs()) == 8


@pytest.mark.timeout(400)
def test_200_comparisons_run_once_each_and_one_socket_sees_them_all_in_order(cluster, s3):
    a, b = cluster(storage_url=s3.new_url(), env=s3.environment, **ROOMY)
    users = [a.user(), b.user()]
    with a.user().socket(max_queue=None) as board, ThreadPoolExecutor(4) as pool:
        first = board.call("board.subscribe")["cursor"]
        replies = pool.map(lambda user: user.compare(headers=ASYNC), users * 100)
        ids = [reply.raise_for_status().json()["id"] for reply in replies]
        events = [board.next("job") for _ in range(600)]

    stories, running = {job_id: [] for job_id in ids}, Counter()
    for job in (event["job"] for event in events):
        stories[job["id"]].append((job["revision"], job["state"], job["attempt"]))
        running[job["node"]] += {"queued": 0, "running": 1, "succeeded": -1}[job["state"]]
        assert running[job["node"]] <= 1
    story = [(1, "queued", 1), (2, "running", 1), (3, "succeeded", 1)]
    assert all(told == story for told in stories.values())
    assert {event["job"]["node"] for event in events if event["job"]["ended_at"]} == {"a", "b"}
    assert a.log.count("kind=compare") + b.log.count("kind=compare") == 200
    assert "WARNING" not in a.log + b.log

    for cursor, rest in ((first, events), (events[449]["cursor"], events[450:])):
        with b.user().socket(max_queue=None) as board:
            board.call("board.subscribe", since=cursor)
            assert [board.next("job") for _ in rest] == rest
    for user, job_id in itertools.product(users, ids[::20]):
        assert user.get(f"/api/jobs/{job_id}/outputs/result.json").json()["verdict"] == "match"


def test_links_pairs_and_revocations_cross_nodes(cluster):
    a, b = cluster(link_downloads_per_minute=4, sign_in_failures_per_minute=2)
    ada, there = a.user(), b.user()
    there.headers["Authorization"] = ada.headers["Authorization"]
    there.token = ada.token

    pair_id = ada.reserve().json()["id"]
    there.upload(pair_id, "invoice", INVOICE).raise_for_status()
    assert refusal(ada.upload(pair_id, "invoice", INVOICE)) == (409, "conflict")

    document = ada.post("/api/documents", json={"name": "n", "html": "<p>hi"}).json()["id"]
    link = f"/p/{there.put(f'/api/documents/{document}/publication').json()['slug']}.pdf"
    assert ada.get(link).raise_for_status().content == there.get(link).content
    assert len(ada.jobs()) == 1
    ada.delete(f"/api/documents/{document}/publication").raise_for_status()
    assert [user.get(link).status_code for user in (there, ada, there, ada)] == [404, 404, 429, 429]

    guess = {"name": "ada", "password": "a wrong one"}
    tries = [user.post("/api/session", json=guess).status_code for user in (ada, there, ada)]
    assert tries == [401, 401, 429]

    with there.socket() as board:
        board.call("board.subscribe")
        for token in ada.get("/api/tokens").json()["tokens"]:
            a.operator().delete(f"/api/tokens/{token['id']}").raise_for_status()
        with pytest.raises(ConnectionClosed) as closed:
            board.next("nothing")
    assert closed.value.rcvd.code == 4401


@pytest.mark.parametrize("settings", [{}, {"export_per_owner": 2}, {"export_max_wait": 60}])
def test_a_link_is_printed_once_whichever_nodes_its_visitors_ask(cluster, settings):
    a, b = cluster(**settings)
    ada, there = a.user(), b.user("bob")
    for printed in range(1, 6):
        document = ada.post("/api/documents", json={"name": "n", "html": "<p>hi"}).json()["id"]
        link = f"/p/{ada.put(f'/api/documents/{document}/publication').json()['slug']}.pdf"
        visits = at_once([partial(user.get, link) for user in (ada, there, ada, there)])
        assert len({visit.raise_for_status().content for visit in visits}) == 1
        assert len(ada.jobs()) == printed


def test_a_pause_is_for_all_nodes_unless_it_names_one(cluster):
    a, b = cluster()
    olga = a.operator()

    def states():
        return [node.user().gate("compare")["state"] for node in (a, b)]

    assert olga.post("/api/gates/compare/pause").json()["state"] == "paused"
    assert states() == ["paused", "paused"]
    assert refusal(olga.post("/api/gates/compare/resume?node=b")) == (409, "conflict")
    olga.post("/api/gates/compare/resume").raise_for_status()
    assert states() == ["open", "open"]

    assert olga.post("/api/gates/compare/pause?node=b").json()["state"] == "paused"
    assert states() == ["open", "paused"]
    assert nodes_seen_by(a)["b"]["gates"]["compare"]["state"] == "paused"
    done = [a.user().compare().headers["Tympan-Job"] for _ in range(4)]
    assert {becomes(b.user(), job_id, "succeeded")["node"] for job_id in done} == {"a"}
    assert refusal(olga.post("/api/gates/compare/pause?node=c")) == (404, "not_found")
    assert refusal(a.user().get("/api/nodes")) == (403, "forbidden")


def test_a_name_serves_one_node_at_a_time(cluster):
    nodes = cluster("a")
    [a] = nodes
    job_id, twin = hang(a.user()), nodes.node("a", folder="twin")
    with pytest.raises(AssertionError, match="Another node named a is running"):
        twin.start()
    assert a.user().job(job_id)["state"] == "running"

    assert a.stop() == 0
    twin.start()
    assert twin.user().job(job_id)["error"]["code"] == "interrupted"
