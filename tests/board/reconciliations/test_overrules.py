from functools import partial

from tests.months import decisions, reconcile
from tests.servers import at_once, refusal
from tympan.supervisor.month.messages import LONGEST_REASON, OUTPUTS


def overrule(client, job_id, document, decision="pay", reason="Agreed by phone"):
    path = f"/api/reconciliations/{job_id}/documents/{document}/overrule"
    return client.put(path, json={"decision": decision, "reason": reason})


def outputs(client, job_id):
    return [client.get(f"/api/jobs/{job_id}/outputs/{name}").content for name in OUTPUTS]


def test_an_overrule_is_signed_changes_every_output_and_can_be_taken_back(ada):
    job_id = reconcile(ada).headers["Tympan-Job"]
    before = outputs(ada, job_id)

    reply = overrule(ada, job_id, 3, reason=" Agreed by phone\n")
    note, job = reply.json()["documents"][2]["overruled"], ada.job(job_id)
    assert (note["was"], note["by"], note["reason"]) == ("dispute", job["owner"], "Agreed by phone")
    assert note["at"] >= job["ended_at"]
    assert job["details"]["counts"] == reply.json()["counts"]
    assert job["details"]["counts"]["pay"] == 3
    after = outputs(ada, job_id)
    assert after[0] == reply.content
    assert all(old != new for old, new in zip(before, after, strict=True))

    for _ in range(2):
        assert ada.delete(reply.request.url.path).content == before[0]
    assert outputs(ada, job_id)[2] == before[2]


def test_what_is_not_paid_after_all_is_left_for_a_later_invoice(ada):
    job_id = reconcile(ada).headers["Tympan-Job"]
    assert decisions(overrule(ada, job_id, 2, "duplicate"))[2] == ("04-part2-over.pdf", "pay")


def test_overrules_that_are_sent_at_once_are_all_kept(ada):
    job_id = reconcile(ada).headers["Tympan-Job"]
    replies = at_once([partial(overrule, ada, job_id, number, "hold") for number in (1, 2, 3)])
    assert sorted(reply.json()["counts"]["hold"] for reply in replies) == [1, 2, 3]
    assert ada.job(job_id)["details"]["counts"]["hold"] == 3


def test_a_wrong_overrule_changes_nothing(ada):
    job_id = reconcile(ada).headers["Tympan-Job"]
    before = outputs(ada, job_id)
    reasons = [{"reason": reason} for reason in (" \n", "x" * (LONGEST_REASON + 1))]
    for wrong in (*reasons, {"decision": "burn"}, {"decision": "credit"}):
        assert refusal(overrule(ada, job_id, 3, **wrong)) == (400, "invalid_request")
    assert refusal(overrule(ada, job_id, 4)) == (404, "not_found")
    assert refusal(overrule(ada, ada.compare().headers["Tympan-Job"], 1)) == (404, "not_found")
    assert refusal(overrule(ada, reconcile(ada, orders=b"").json()["job"], 1)) == (409, "conflict")
    assert outputs(ada, job_id) == before
