from functools import partial

import httpx
import pytest

from tests.pairs import strict_csv
from tests.servers import ASYNC, STUCK, at_once, refusal, until

KEY = {"Idempotency-Key": "order 17"}
MISMATCH = (422, "idempotency_mismatch")


def test_racing_repeats_of_an_export_make_one_job(ada, bob):
    responses = at_once([partial(ada.export, headers=KEY)] * 5)
    assert len({(r.status_code, r.headers["Tympan-Job"], r.content) for r in responses}) == 1
    assert ada.export(headers=KEY | ASYNC).json() == ada.jobs()[0]
    assert refusal(ada.export("<p>other</p>", KEY)) == MISMATCH
    assert refusal(ada.export(headers=KEY, landscape=True)) == MISMATCH
    assert refusal(ada.compare(headers=KEY)) == MISMATCH
    assert len(ada.jobs()) == 1
    assert bob.export(headers=KEY).headers["Tympan-Job"] != responses[0].headers["Tympan-Job"]


def test_a_repeated_comparison_stores_nothing_more(server, ada):
    first = ada.compare(headers=KEY)
    files = server.vault_files()
    again = ada.compare(headers=KEY)
    assert (again.headers["Tympan-Job"], again.content) == (
        first.headers["Tympan-Job"],
        first.content,
    )
    assert refusal(ada.compare(order=strict_csv([("X", 1, "1.00")]), headers=KEY)) == MISMATCH
    assert server.vault_files() <= files


def test_a_repeat_gets_the_first_jobs_refusal(ada):
    first, again = (ada.compare(b"no PDF", headers=KEY) for _ in range(2))
    assert refusal(first) == (422, "invoice_unsupported")
    assert again.json() == first.json()


def test_a_keyed_job_outlives_its_caller_and_a_refusal_spends_no_key(ada):
    request = {"json": {"html": STUCK}, "headers": KEY}
    with pytest.raises(httpx.ReadTimeout):
        ada.post("/api/exports", timeout=httpx.Timeout(30, read=0.5), **request)
    (job,) = until(ada.jobs)
    other = {"Idempotency-Key": "other"}
    assert refusal(ada.export(headers=other)) == (503, "pdf_capacity_exceeded")
    assert ada.post(f"/api/jobs/{job['id']}/cancel").json()["state"] == "cancelled"
    assert "its owner" in ada.post("/api/exports", **request).json()["detail"]
    assert ada.export(headers=other).status_code == 200
