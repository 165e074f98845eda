"""Whole runs, by the ways in which a client sends and reads them."""

import base64
import json
import random
import zipfile

import pytest

from tests.months import CLEAN, MONTH, ORDERS, THREE, decisions, form, invoice, reconcile, zipped
from tests.servers import ASYNC, refusal
from tympan.board.reconciliations.blocks import BLOCK_BYTES
from tympan.supervisor.month.messages import FILE_BYTES, LONGEST_PATH, OUTPUTS
from tympan.supervisor.recognition.messages import is_installed

PNG = b"\x89PNG"
AS_EXPECTED = [("01-clean.pdf", "pay"), ("03-part1.pdf", "pay"), ("04-part2-over.pdf", "dispute")]


def said(document):
    return " ".join(reason["message"] for reason in document["reasons"])


def documents_of(response):
    return f"/api/reconciliations/{response.headers['Tympan-Job']}/documents"


@pytest.mark.parametrize("orders", ["orders.csv", "orders.xlsx"])
def test_the_whole_month_comes_out_as_expected(ada, orders):
    inbox = [(f"inbox/{path.name}", path.read_bytes()) for path in (MONTH / "inbox").iterdir()]
    reply = reconcile(
        ada, inbox, params={"price_tolerance": "2%"}, orders=(MONTH / orders).read_bytes()
    )

    expected = json.loads((MONTH / "expected.json").read_text())
    assert decisions(reply) == [
        (f"inbox/{name}", each["decision"]) for name in sorted(expected) for each in expected[name]
    ]
    job = ada.job(reply.headers["Tympan-Job"])
    assert job["outputs"] == [*OUTPUTS]
    assert job["progress"] == {"done": len(inbox), "total": len(inbox)}
    assert job["details"] == {"label": "Month-end run", "counts": reply.json()["counts"]}


def test_only_the_outputs_can_be_downloaded_and_no_browser_keeps_them(ada):
    outputs = f"/api/jobs/{reconcile(ada).headers['Tympan-Job']}/outputs"
    workbook = ada.get(f"{outputs}/reconciliation.xlsx")
    assert workbook.content.startswith(b"PK")
    assert workbook.headers["Content-Type"].endswith("spreadsheetml.sheet")
    assert workbook.headers["Content-Disposition"] == 'attachment; filename="reconciliation.xlsx"'
    assert {ada.get(f"{outputs}/{name}").headers["Cache-Control"] for name in OUTPUTS} == {
        "no-store"
    }
    for name in ("upload.json", "contents.json", "index.json", "upload-0", "readings-0"):
        assert refusal(ada.get(f"{outputs}/{name}")) == (404, "not_found")


def test_a_run_is_sent_read_and_overruled_on_a_socket(ada):
    def encoded(data):
        return base64.b64encode(data).decode()

    def result():
        piece = socket.call("job.output", id=job_id, name="reconciliation.json")
        return json.loads(base64.b64decode(piece["data"]))["documents"]

    request = {
        "documents": [{"name": name, "data": encoded(data)} for name, data in THREE],
        "orders": encoded(ORDERS),
        "label": "March",
        "idempotency_key": "march",
    }
    with ada.socket() as socket:
        socket.call("board.subscribe")
        job_id = socket.call("reconcile.submit", **request)["id"]
        seen = [socket.next("job")["job"]]
        while not seen[-1]["ended_at"]:
            seen.append(socket.next("job")["job"])
        assert {"done": 0, "total": 3} in [job["progress"] for job in seen]
        assert [(each["file"], each["decision"]) for each in result()] == AS_EXPECTED
        assert socket.call("reconcile.submit", **request)["id"] == job_id
        assert socket.call("reconciliation.get", id=job_id)["job"]["details"]["label"] == "March"

        wanted = {"id": job_id, "document": 3, "decision": "pay"}
        no_reason = socket.reply_to("reconciliation.overrule", **wanted)["error"]["data"]
        assert no_reason["errors"][0]["field"] == "reason"
        job = socket.call("reconciliation.overrule", **wanted, reason="Agreed")
        assert (job["details"]["counts"]["pay"], result()[2]["decision"]) == (3, "pay")
        socket.call("reconciliation.overrule", **wanted | {"decision": None})
        assert result()[2]["decision"] == "dispute"


def test_every_file_is_accounted_for(ada):
    long_path = "folder/" * 100 + "last.pdf"
    documents = [
        ("a/same.pdf", CLEAN),
        ("big.pdf", bytes(FILE_BYTES + 1)),
        ("a/same.pdf", CLEAN),
        ("a/.DS_Store", b"x"),
        ("empty.pdf", b""),
        (long_path, b"no invoice"),
        ("æ =1+1.pdf", invoice("03-part1.pdf")),
    ]
    unopened = ("unopened", ("locked.pdf", "Permission denied."))
    reply = ada.post("/api/reconciliations", files=[*form(documents), unopened])

    assert decisions(reply) == [
        ("a/same.pdf", "pay"),
        ("a/same.pdf", "duplicate"),
        ("big.pdf", "check"),
        ("empty.pdf", "check"),
        ("locked.pdf", "check"),
        ("æ =1+1.pdf", "pay"),
        ("…" + long_path[1 - LONGEST_PATH :], "check"),
    ]
    result = reply.json()
    assert result["skipped"] == ["a/.DS_Store"]
    assert "larger than 8 MiB" in said(result["documents"][2])
    assert "Permission denied." in said(result["documents"][4])
    assert ada.get(f"{documents_of(reply)}/3/invoice").json() is None
    assert refusal(ada.get(f"{documents_of(reply)}/3/file")) == (404, "not_found")


def test_the_members_of_an_archive_are_files_and_a_bad_one_stops_nothing(ada):
    filler = random.Random(1).randbytes(BLOCK_BYTES - 300)  # The next member lies in two blocks.
    members = [("filler.bin", filler), *THREE, ("__MACOSX/._01-clean.pdf", b"x")]
    good = zipped([*members, ("nested.zip", zipped(THREE)), ("bomb.pdf", bytes(2 * FILE_BYTES))])
    altered = zipped([("a.pdf", CLEAN)], zipfile.ZIP_STORED).replace(b"%PDF", b"%PDG")
    locked = bytearray(zipped([("a.pdf", CLEAN)]))
    locked[6] = locked[locked.rindex(b"PK\x01\x02") + 8] = 1  # The flags that say "encrypted".
    archives = {"good": good, "altered": altered, "locked": bytes(locked), "cut": good[:5000]}
    archives["empty"] = zipped([])

    reply = reconcile(ada, [(f"{name}.zip", data) for name, data in archives.items()])

    assert decisions(reply) == [
        ("altered.zip/a.pdf", "check"),
        ("cut.zip", "check"),
        ("empty.zip", "check"),
        *((f"good.zip/{name}", decision) for name, decision in AS_EXPECTED),
        *((f"good.zip/{name}", "check") for name in ("bomb.pdf", "filler.bin", "nested.zip")),
        ("locked.zip/a.pdf", "check"),
    ]
    assert reply.json()["skipped"] == ["good.zip/__MACOSX/._01-clean.pdf"]
    assert "password" in said(reply.json()["documents"][-1])
    assert ada.get(f"{documents_of(reply)}/4/file").content == CLEAN
    assert ada.get(f"{documents_of(reply)}/4/pages/1").content.startswith(PNG)
    assert ada.get(f"{documents_of(reply)}/2/file").content == archives["cut"]
    assert ada.get(f"{documents_of(reply)}/1/file").status_code in (404, 422)


def test_a_document_is_shown_as_read_as_a_page_and_as_sent(ada):
    two = invoice("22-two-invoices.pdf")
    reply = reconcile(ada, [("in/två.html", two)])
    path = documents_of(reply)

    for document in reply.json()["documents"]:
        assert ada.get(f"{path}/{document['id']}/invoice").json()["number"] == document["number"]
    pages = [ada.get(f"{path}/{number}/pages/{number}") for number in (1, 2)]
    assert {page.headers["Content-Type"] for page in pages} == {"image/png"}
    assert pages[0].content != pages[1].content
    original = ada.get(f"{path}/2/file")
    assert (original.content, original.headers["Content-Type"]) == (two, "application/octet-stream")
    assert original.headers["Content-Disposition"].startswith('attachment; filename="tv_.html"')
    for missing in ("3/invoice", "0/file", "x/file", "1/pages/9", "1/pages/-1"):
        assert refusal(ada.get(f"{path}/{missing}")) == (404, "not_found")


@pytest.mark.parametrize(
    ("sheets", "source"),
    [
        ({"orders": b""}, "orders"),
        ({"register": b"nothing,useful\n1,2\n"}, "register"),
        ({"suppliers": zipped([("a.txt", b"no workbook")])}, "suppliers"),
    ],
)
def test_a_bad_sheet_is_named_before_any_document_is_read(ada, sheets, source):
    reply = reconcile(ada, **sheets)
    assert (*refusal(reply), reply.json()["source"]) == (422, "csv_invalid", source)
    assert source.rstrip("s") in reply.json()["detail"]
    job = ada.job(reply.json()["job"])
    assert (job["state"], job["progress"]["done"]) == ("blocked", 0)
    assert refusal(ada.get(f"{documents_of(reply)}/1/file")) == (409, "conflict")


def test_a_repeat_gets_the_first_run_and_stores_nothing(ada, server):
    key = {"Idempotency-Key": "march"}
    first = reconcile(ada, headers=key)
    count = "SELECT count(*) FROM files JOIN jobs USING (owner_id) WHERE jobs.id = ?"
    before = server.sql(count, job_id := first.headers["Tympan-Job"])

    assert reconcile(ada, headers=key).content == first.content
    assert reconcile(ada, headers=key | ASYNC, params={"files": 3}).json()["id"] == job_id
    renamed = [("other.pdf", CLEAN), *THREE[1:]]
    for other in ({"documents": renamed}, {"params": {"price_tolerance": "1"}}):
        assert refusal(reconcile(ada, headers=key, **other)) == (422, "idempotency_mismatch")
    assert server.sql(count, job_id) == before


@pytest.mark.slow
@pytest.mark.skipif(not is_installed(), reason="needs the ocr extra")
def test_a_scan_is_recognised_and_its_straightened_page_is_kept(serve):
    ada = serve(browser=None, ocr="on").user()
    reply = reconcile(ada, [(name, invoice(name)) for name in ("19-photo.jpg", "20-scan.pdf")])
    scans = [each for each in reply.json()["documents"] if each["read_from"] == "scan"]
    assert scans, reply.json()
    path = f"{documents_of(reply)}/{scans[0]['id']}"
    assert ada.get(f"{path}/pages/1").content.startswith(PNG)
    assert refusal(ada.get(f"{path}/pages/2")) == (404, "not_found")
