import json
import zipfile

from tests.board.test_privacy import MARKER, holds_marker, leaks
from tests.months import THREE, reconcile, zipped
from tests.pairs import strict_pdf
from tests.servers import refusal

OVERRULE = {"decision": "hold", "reason": MARKER}


def test_to_everyone_but_its_owner_a_run_is_an_unknown_one(ada, bob, server):
    job_id = reconcile(ada).headers["Tympan-Job"]

    def answers(client, job_id):
        run = f"/api/reconciliations/{job_id}"
        replies = [
            client.get(run),
            client.get(f"/api/jobs/{job_id}/outputs/register.csv"),
            *(client.get(f"{run}/documents/1/{part}") for part in ("invoice", "pages/1", "file")),
            client.put(f"{run}/documents/1/overrule", json=OVERRULE),
            client.delete(f"{run}/documents/1/overrule"),
        ]
        assert {refusal(reply) for reply in replies} == {(404, "not_found")}
        with client.socket() as socket:
            calls = [
                socket.reply_to("reconciliation.get", id=job_id),
                socket.reply_to("reconciliation.overrule", id=job_id, document=1, **OVERRULE),
            ]
        return [reply.json() for reply in replies] + [call["error"] for call in calls]

    for stranger in (bob, server.operator()):
        assert answers(stranger, job_id) == answers(stranger, "0" * 24)
    assert "details" not in server.operator().job(job_id)


def test_nothing_of_a_run_reaches_the_disk_the_log_or_the_board_in_the_clear(serve):
    server = serve(browser=None)
    ada, olga = server.user(), server.operator()
    marked = strict_pdf([(MARKER, 1, "1.00")], compress=False)
    documents = [
        *THREE,
        (f"{MARKER}/{MARKER}.pdf", marked),
        ("a.zip", zipped([(MARKER, marked)], zipfile.ZIP_STORED)),
        ("spoolable.txt", MARKER.encode() * 300_000),
    ]
    with olga.socket() as socket:
        feed = [socket.call("board.subscribe")]
        reply = reconcile(ada, documents, {"Idempotency-Key": MARKER}, {"label": MARKER})
        path = f"/api/reconciliations/{reply.headers['Tympan-Job']}/documents/1/overrule"
        assert holds_marker(ada.put(path, json=OVERRULE).raise_for_status().content)
        assert reconcile(ada, orders=MARKER.encode()).status_code == 422
        while feed[-1].get("job", {}).get("state") != "blocked":
            feed.append(socket.next("job"))

    assert not holds_marker(json.dumps([feed, olga.jobs(details=True)]).encode())
    assert leaks(server) == []
