"""Steps as a user runs them: through a server, in a confined child."""

import base64
import io
import json
import zipfile

import pikepdf
import pypdf
import pytest

from tests.board.exports.finishing.books import book, link_targets, outline, reader, texts
from tests.board.test_privacy import MARKER, holds_marker, leaks
from tests.servers import ASYNC, STUCK, refusal, until
from tympan.board.pdfs.kind import MAX_BYTES

A, B = book("a"), book("b", 2)
MERGE, SPLIT = {"op": "merge"}, {"op": "split"}
ENCRYPT = {"op": "encrypt", "user_password": "x"}
CHAPTERS = "<h1><a href=#two>one</a></h1><h1 id=two style='break-before: page'><a href=#two>two"


def send(user, steps, pdfs=(("a.pdf", A),), assets=(), headers=None, **fields):
    files = [*(("files", pdf) for pdf in pdfs), *(("assets", asset) for asset in assets)]
    data = {"finish": json.dumps(steps), **fields}
    return user.post("/api/pdfs", files=files, data=data, headers=headers)


def test_files_merge_in_the_order_sent_even_if_they_share_a_name(ada):
    response = send(ada, [MERGE], [("x.pdf", B), ("dir/x.pdf", A)], filename="both")
    assert response.headers["Content-Disposition"] == 'inline; filename="both.pdf"'
    assert texts(response.content) == ["b1", "b2", "a1", "a2", "a3"]
    job = ada.job(response.headers["Tympan-Job"])
    assert (job["kind"], job["outputs"]) == ("pdf", ["document.pdf"])


def test_several_results_are_a_zip_which_is_the_jobs_only_output(ada):
    response = send(ada, [SPLIT], [("Søknad.pdf", B)], filename="parts.pdf")
    assert response.headers["Content-Type"] == "application/zip"
    assert response.headers["Content-Disposition"] == 'attachment; filename="parts.zip"'
    names = zipfile.ZipFile(io.BytesIO(response.content)).namelist()
    assert names == ["Søknad-1.pdf", "Søknad-2.pdf"]
    job = ada.job(response.headers["Tympan-Job"])
    assert job["outputs"] == ["documents.zip"]
    assert ada.get(f"/api/jobs/{job['id']}/outputs/documents.zip").content == response.content


def test_one_pdf_may_be_the_body_and_can_be_described(ada):
    steps, headers = '[{"op": "describe"}]', {"Content-Type": "application/pdf"}
    [pdf] = ada.post("/api/pdfs", content=A, params={"finish": steps}, headers=headers).json()[
        "pdfs"
    ]
    assert (pdf["pages"], pdf["metadata"]["title"]) == (3, "Book a")


def test_the_websocket_takes_the_same_request(ada):
    pdfs = [{"name": "a.pdf", "data": base64.b64encode(A).decode()}]
    with ada.socket() as socket:
        job = socket.call("pdf.submit", pdfs=pdfs, finish=[{"op": "select", "pages": "2"}])
        assert ada.ended(job["id"])["state"] == "succeeded"
        piece = socket.call("job.output", id=job["id"], name="document.pdf")
    assert texts(base64.b64decode(piece["data"])) == ["a2"]


def test_an_export_is_finished_with_its_own_assets(ada):
    steps = [MERGE | {"after": ["terms.pdf"]}, {"op": "attach", "file": "data/hours.csv"}]
    files = {"index.html": CHAPTERS, "terms.pdf": B, "data/hours.csv": "1,2"}
    response = ada.post(
        "/api/exports",
        files=[("files", item) for item in files.items()],
        data={"finish": json.dumps(steps), "outline": "true"},
    )
    assert link_targets(response.content) == ["two", "two", "b2", "b1"]
    assert [page for _, _, page in outline(response.content)] == ["one", "two", "b1", "b2"]
    [file] = reader(response.content).attachment_list
    assert (file.name, file.subtype, file.content) == ("hours.csv", "/text/csv", b"1,2")


def test_a_repeat_with_the_same_key_gets_the_same_job_and_another_request_does_not(ada):
    key = {"Idempotency-Key": "split once"}
    first, again = (send(ada, [SPLIT], headers=key) for _ in range(2))
    assert (again.headers["Tympan-Job"], again.content) == (
        first.headers["Tympan-Job"],
        first.content,
    )
    other = send(ada, [SPLIT], [("a.pdf", B)], headers=key)
    assert refusal(other) == (422, "idempotency_mismatch")


def test_encryption_is_aes_256_and_the_users_password_lifts_no_restriction(ada):
    step = {"op": "encrypt", "user_password": "blåbær", "allow_printing": False}
    response = send(ada, [step])
    pdf = reader(response.content)
    assert pdf.trailer["/Encrypt"]["/CF"]["/StdCF"]["/CFM"] == "/AESV3"
    assert pdf.decrypt("") == pypdf.PasswordType.NOT_DECRYPTED
    assert pdf.decrypt("blåbær") == pypdf.PasswordType.USER_PASSWORD
    allowed, rights = pdf.user_access_permissions, pypdf.constants.UserAccessPermissions
    assert (rights.PRINT in allowed, rights.EXTRACT in allowed) == (False, True)
    assert ada.job(response.headers["Tympan-Job"])["details"]["encrypted"]


def test_a_password_is_in_no_log_ledger_argument_or_reply(serve):
    server = serve("real")
    ada = server.user()
    steps = [{"op": "encrypt", "user_password": MARKER, "owner_password": f"{MARKER}2"}]
    replies = [
        send(ada, steps, headers={"Idempotency-Key": "k"}),
        ada.export(finish=json.dumps(steps)),
        send(ada, steps, [("a.pdf", A[:900])]),
        send(ada, [*steps, SPLIT]),
        send(ada, [steps[0] | {"user_password": MARKER * 20}]),
    ]
    assert [reply.status_code for reply in replies] == [200, 200, 422, 400, 400]
    assert leaks(server) == []
    jobs = json.dumps([ada.job(job["id"]) for job in ada.jobs()]).encode()
    assert not holds_marker(jobs + b"".join(reply.content for reply in replies))


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([{"op": "pdfa"}, ENCRYPT], "a PDF/A cannot be encrypted"),
        ([ENCRYPT, {"op": "pdfa"}], "a PDF/A cannot be encrypted"),
        ([ENCRYPT, SPLIT], "encrypt must be the last step"),
        ([{"op": "pdfa"}, {"op": "attach", "file": "x"}], "PDF/A-2b cannot carry attachments"),
        ([{"op": "pdfa"}, {"op": "pdfa", "level": "1b"}], "both PDF/A-1b and PDF/A-2b"),
        ([{"op": "attach", "file": "x.csv"}], "needs the asset x.csv"),
        ([{"op": "encrypt", "allow_copying": False}], "give user_password"),
        ([{"op": "select", "pages": "3-1"}], "rising ranges"),
        ([{"op": "sign"}], "'sign'"),
        ({"op": "merge"}, "expected a list"),
    ],
)
def test_what_cannot_work_is_refused_before_the_gate(ada, steps, words):
    earlier = ada.jobs(limit=1)
    for response in (send(ada, steps), ada.export(finish=json.dumps(steps))):
        assert refusal(response) == (400, "invalid_request")
        assert words in response.json()["detail"]
    assert ada.jobs(limit=1) == earlier


def test_an_option_for_a_standard_counts_as_a_step(ada):
    response = ada.export(pdfa="2b", finish=json.dumps([ENCRYPT]))
    assert "a PDF/A cannot be encrypted" in response.json()["detail"]


def test_a_bad_upload_costs_only_its_own_job(ada):
    response = send(ada, [MERGE], [("a.pdf", A), ("cut.pdf", B[:900])])
    assert refusal(response) == (422, "pdf_unsupported")
    assert response.json()["detail"].startswith("cut.pdf is damaged")
    assert refusal(send(ada, [SPLIT], [("big.pdf", bytes(MAX_BYTES + 1))])) == (413, "too_large")
    assert send(ada, [SPLIT]).status_code == 200


def test_strict_fails_on_a_warning_of_a_step(ada):
    untidy = [("a.pdf", A.replace(b"startxref\n", b"startxref\n1"))]
    assert send(ada, [SPLIT], untidy).headers["Tympan-Warnings"] == "1"
    failed = send(ada, [SPLIT], untidy, strict="true").json()
    assert (failed["reason"], failed["warnings"][0]["code"]) == ("warnings", "pdf_repaired")


def test_it_takes_an_export_slot(ada):
    stuck = ada.export(STUCK, headers=ASYNC).json()["id"]
    try:
        assert refusal(send(ada, [SPLIT])) == (503, "pdf_capacity_exceeded")
    finally:
        ada.post(f"/api/jobs/{stuck}/cancel")
    until(lambda: send(ada, [SPLIT]).status_code == 200)


def test_each_job_chooses_a_key_of_its_own(ada):
    def key():
        with pikepdf.open(io.BytesIO(send(ada, [ENCRYPT]).content), password="x") as pdf:
            return pdf.encryption.encryption_key

    assert key() != key()


def test_a_pdf_that_needs_many_random_bytes_is_encrypted(ada):
    response = send(ada, [ENCRYPT], [("a.pdf", book("a", 400))])  # Each text and stream takes 16.
    last = pypdf.PdfReader(io.BytesIO(response.content), password="x").pages[-1]
    assert last.extract_text().strip() == "a400"


def test_a_password_that_no_pdf_can_have_is_the_callers_mistake(ada):
    response = send(ada, [{"op": "encrypt", "user_password": "a\0b"}])
    assert (response.status_code, "NUL" in response.json()["detail"]) == (400, True)


@pytest.mark.parametrize(
    ("field", "words"), [("finish", "is given twice"), ("files", "with a file name")]
)
def test_a_field_that_would_be_lost_is_refused(ada, field, words):
    parts = [("finish", (None, json.dumps([ENCRYPT]))), (field, (None, json.dumps([MERGE])))]
    response = ada.post("/api/pdfs", files=[("files", ("a.pdf", A)), *parts])
    assert (response.status_code, words in response.json()["detail"]) == (400, True)
