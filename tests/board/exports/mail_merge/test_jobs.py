"""A mail merge as a job: how it is asked for, what it gives, and how it ends."""

import base64
import io
import re

import pikepdf
import pytest

from tests import standin
from tests.board.exports.finishing.books import all_data
from tests.board.exports.mail_merge.merging import invoice, made, picture, unzipped
from tests.board.exports.templates.support import export
from tests.board.exports.templates.test_folder import write
from tests.pdfs import text_of
from tests.servers import ASYNC, refusal, until

HANG = standin.marker("hang")


@pytest.fixture
def notes(tmp_path):
    """A folder with a template whose data can tell the stand-in browser to fail."""
    return write(tmp_path / "templates", {"note.html": "<p>note{{ text | safe }}"})


def test_a_zip_has_safe_names_and_no_part_holds_another_record(ada):
    logos = {f"{side}.jpg": picture("JPEG", (side, side)) for side in (60, 70)}
    assets = {name: base64.b64encode(content).decode() for name, content in logos.items()}
    records = [invoice("../A", logo="60.jpg"), invoice("../A", logo="70.jpg"), invoice("SECRET")]
    response = made(
        ada, "invoice", records, assets=assets, options={"filename": "May"}, separate=True
    )
    assert "May.zip" in response.headers["Content-Disposition"]
    files = unzipped(response)
    assert [*files] == ["_A.pdf", "_A (2).pdf", "SECRET.pdf"]
    widths = [re.findall(rb"/Width (\d+)", all_data(pdf)) for pdf in files.values()]
    assert widths == [[b"60"], [b"70"], []]
    assert b"../A" not in all_data(files["SECRET.pdf"])
    assert ada.job(response.headers["Tympan-Job"])["progress"] == {"done": 3, "total": 3}


def test_one_record_is_a_zip_too_and_the_socket_takes_a_list(ada):
    with ada.socket() as socket:
        job = socket.call("export.submit", template="invoice", data=[invoice("A")], separate=True)
    assert ada.ended(job["id"])["state"] == "succeeded"
    assert [*unzipped(ada.get(f"/api/jobs/{job['id']}/outputs/documents.zip"))] == ["A.pdf"]


def test_a_bad_record_is_refused_before_any_job_also_in_large_json(ada):
    padding = {"unused.bin": base64.b64encode(bytes(2**20)).decode()}
    for assets in ({}, padding):
        response = export(ada, "invoice", [invoice("A"), invoice("B", date="soon")], assets=assets)
        assert refusal(response) == (400, "invalid_request")
        assert [error["field"] for error in response.json()["errors"]] == ["data.1.date"]
    assert ada.jobs() == []
    response = made(ada, "invoice", [invoice("A"), invoice("B")], assets=padding, separate=True)
    assert [*unzipped(response)] == ["A.pdf", "B.pdf"]


def test_a_warning_names_its_records(ada):
    records = [invoice("A"), invoice("B", logo="lost.png"), invoice("C", logo="lost.png")]
    response = made(ada, "invoice", records)
    [warning] = ada.job(response.headers["Tympan-Job"])["details"]["warnings"]
    assert (warning["code"], warning["url"]) == ("asset_missing", "lost.png")
    assert warning["message"].startswith("In records 2, 3 of 3 (data.1, data.2): ")
    assert re.findall(r"Invoice no\. (\w)", text_of(response.content)) == ["A", "B", "C"]

    response = export(ada, "invoice", records, options={"strict": True})
    assert refusal(response) == (422, "pdf_render_failed")
    assert response.json()["detail"].startswith("In record 2 of 3 (data.1): strict is set")


def test_steps_apply_to_the_print_file_or_to_each_pdf(ada):
    assets = {"terms.pdf": base64.b64encode(ada.export("<p>Small print").content).decode()}
    finish = [{"op": "merge", "after": ["terms.pdf"]}]
    records = [invoice("A-1"), invoice("B-2")]
    joined = made(ada, "invoice", records, assets=assets, options={"finish": finish})
    assert re.findall(r"Page 1|Small", text_of(joined.content)) == ["Page 1", "Page 1", "Small"]

    options = {"finish": finish, "factur_x": True, "separate": True}
    files = unzipped(made(ada, "invoice", records, assets=assets, options=options))
    assert [*files] == ["A-1.pdf", "B-2.pdf"]
    for name, content in files.items():
        assert re.findall(r"Page 1|Small", text_of(content)) == ["Page 1", "Small"]
        with pikepdf.open(io.BytesIO(content)) as pdf:
            xml = pdf.attachments["factur-x.xml"].get_file().read_bytes().decode()
        assert {*re.findall(r"[AB]-[12]", xml)} == {name.removesuffix(".pdf")}


@pytest.mark.slow
def test_a_timeout_says_how_far_it_came(serve, notes):
    ada = serve(templates_dir=notes, export_timeout=4).user()
    made(ada, "note", {"text": ""})  # The first conversion waits for its process to start.
    response = export(ada, "note", [{"text": ""}, {"text": ""}, {"text": HANG}, {"text": ""}])
    assert refusal(response) == (504, "pdf_render_timeout")
    assert "2 of 4 records were printed" in response.json()["detail"]
    assert "record 3 (data.2)" in response.json()["detail"]
    assert ada.export().status_code == 200


@pytest.mark.slow
def test_it_shows_progress_can_be_cancelled_and_names_a_record_that_crashes(serve, notes):
    ada = serve(templates_dir=notes).user()
    source = {"template": "note", "data": [{"text": ""}, {"text": HANG}]}
    job_id = ada.post("/api/exports", json=source, headers=ASYNC).json()["id"]
    assert until(lambda: ada.job(job_id)["progress"])["total"] == 2
    ada.post(f"/api/jobs/{job_id}/cancel").raise_for_status()
    assert ada.ended(job_id)["state"] == "cancelled"

    response = export(ada, "note", [{"text": ""}, {"text": standin.marker("crash")}])
    assert response.json()["reason"] == "crashed"
    assert response.json()["detail"].startswith("In record 2 of 2 (data.1): ")
    assert ada.export().status_code == 200
