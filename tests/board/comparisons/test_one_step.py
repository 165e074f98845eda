import hashlib
import json

import pytest

from tests.in_process import at_once
from tests.pairs import strict_csv, strict_pdf
from tests.servers import ASYNC, INVOICE, ORDER, refusal

OUTPUTS = ["result.json", "report.md", "comparison.csv", "manifest.json"]


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def test_the_largest_numbers_are_exact_and_cited(ada):
    invoice = strict_pdf([("BIG", 1000000, "9999999.99")])
    (row,) = ada.compare(invoice, strict_csv([("BIG", 999999, "9999999.99")])).json()["rows"]
    assert (row["invoice"]["total"], row["delta"]) == ("9999999990000.00", "9999999.99")
    assert (row["invoice"]["cites"], row["order"]["cites"]) == (
        [{"page": 1, "ordinal": 3, "position": 1}],
        [{"row": 2}],
    )


def test_the_manifest_binds_all_outputs_to_both_sources(ada):
    response = ada.compare(headers=ASYNC)
    assert (response.status_code, response.json()["state"]) == (202, "queued")
    job = ada.ended(response.json()["id"])
    assert (job["state"], job["outputs"]) == ("succeeded", OUTPUTS)
    assert (
        job["details"].items()
        >= {
            "verdict": "match",
            "type": "document_invoice_compare_v1",
            "capability": "work.document-compare.v1",
            "operation": "compare-line-totals-by-sku",
            "learning": "no_learning",
        }.items()
    )
    *others, manifest = (ada.get(f"/api/jobs/{job['id']}/outputs/{name}") for name in OUTPUTS)
    for data in (INVOICE, ORDER, *(other.content for other in others)):
        assert sha256(data) in manifest.text
    assert job["id"] in manifest.text


def test_the_ledger_holds_both_identities_and_the_witnessed_end(server, ada):
    job = ada.compare().headers["Tympan-Job"]
    ((record, returncode),) = server.sql(
        "SELECT record, returncode FROM trees JOIN jobs ON nonce = tree WHERE id = ?", job
    )
    record = json.loads(record)
    assert (record["binding"]["subject"], returncode) == (job, 0)
    assert record["warden"]["pid"] != record["child"]["pid"]


@pytest.mark.parametrize(
    ("sources", "code"),
    [((b"not a PDF", ORDER), "invoice_unsupported"), ((INVOICE, b"\xff\x00"), "csv_invalid")],
)
def test_a_refusal_blocks_the_job_for_good_and_keeps_its_reason(ada, sources, code):
    response = ada.compare(*sources)
    assert refusal(response) == (422, code)
    problem = response.json()
    assert problem["learning"] == "no_learning"
    job = ada.job(problem["job"])
    assert (job["state"], job["outputs"], job["error"]["retryable"]) == ("blocked", [], False)
    assert job["details"]["problem"]["detail"] == problem["detail"]
    assert refusal(ada.post(f"/api/jobs/{job['id']}/retry")) == (409, "conflict")


@pytest.mark.parametrize(
    ("files", "query", "status"),
    [
        ({"invoice": INVOICE}, {}, 400),
        ({"invoice": INVOICE, "order": ORDER, "other": b"x"}, {}, 400),
        ({"invoice": INVOICE, "order": ORDER}, {"profile": "lax"}, 400),
        ({"invoice": INVOICE, "order": bytes(2**20 + 1)}, {"profile": "strict"}, 413),
    ],
    ids=["missing", "extra", "profile", "large"],
)
def test_a_form_that_makes_no_job_frees_its_pair(server, ada, files, query, status):
    before = server.vault_files()
    for _ in range(3):  # One more than an owner's pending pairs.
        assert refusal(ada.post("/api/comparisons", files=files, params=query))[0] == status
    assert server.vault_files() <= before
    assert ada.jobs() == []


async def test_comparisons_run_one_at_a_time_in_the_order_of_their_age(serve_here):
    server = await serve_here("compare", uploads_per_host=8)
    owners = [await server.user(name) for name in "abcdef"]
    responses = await at_once([owner.compare for owner in owners])
    assert {response.json()["verdict"] for response in responses} == {"match"}
    oldest_first = (await (await server.operator()).jobs())[::-1]
    moments = [job[name] for job in oldest_first for name in ("started_at", "ended_at")]
    assert moments == sorted(moments)
    await owners[0].until_gate("compare", waiting=0)
