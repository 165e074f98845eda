"""A month-end run on nodes that share a database and a store."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.board.reconciliations.test_overrules import overrule
from tests.months import CLEAN, reconcile
from tests.servers import refusal, until

pytestmark = pytest.mark.slow


def test_an_overrule_that_another_node_overtakes_is_refused_and_none_is_lost(cluster):
    a, b = cluster(stepped=True)
    job_id = reconcile(a.user()).raise_for_status().headers["Tympan-Job"]
    for node in (a, b):
        assert node.user().get(f"/api/reconciliations/{job_id}/documents/1/file").content == CLEAN

    a.stepper.arm("draft stored", "wait")
    with ThreadPoolExecutor() as pool:
        overtaken = pool.submit(overrule, a.user(), job_id, 1, "hold")
        until(a.stepper.reached.exists)
        reply = overrule(b.user(), job_id, 2, "hold")
        a.stepper.release()
    assert (reply.status_code, refusal(overtaken.result())) == (200, (409, "conflict"))
    assert overrule(a.user(), job_id, 1, "hold").json()["counts"]["hold"] == 2
    assert a.sql("SELECT id FROM files WHERE holder <> ? AND state <> 'doomed'", job_id) == []
