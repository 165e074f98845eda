"""How the options of finishing and mail merge go with each kind of content, and with storing it."""

import base64
import hashlib
import io
import json
import zipfile

import pikepdf

from tests.board.exports.templates.support import export, sample
from tests.board.exports.test_links import Link
from tests.pdfs import text_of
from tests.servers import refusal
from tympan.board.exports.content import Printable
from tympan.board.exports.sources import Source

INVOICE = {"template": "invoice", "data": sample("invoice-data.json")}
INVOICES = {"template": "invoice", "data": [INVOICE["data"]] * 2}
ATTACH = {"finish": [{"op": "attach", "file": "a.txt"}]}
LARGE = {"assets": {"large.bin": base64.b64encode(bytes(2**20)).decode()}}


def encrypt(password):
    return [{"op": "encrypt", "user_password": password}]


def attachment(pdf, name):
    with pikepdf.open(io.BytesIO(pdf)) as opened:
        return opened.attachments[name].get_file().read_bytes()


def test_what_cannot_work_is_refused_before_the_gate(serve):
    ada = serve(None).user()  # Without a browser, the gate refuses all that reaches it.
    assert ada.post("/api/exports", json=INVOICES).status_code == 503
    own_xml = {"finish": [{"op": "factur_x", "file": "a.xml"}], "separate": True}
    for source, field in (
        ({"html": "a", "options": {"factur_x": True}}, "options.factur_x"),
        ({"markdown": "a", "options": {"finish": [{"op": "factur_x"}]}}, "options.finish"),
        ({"template": "cv", "data": {}, "options": {"factur_x": True}}, "options.factur_x"),
        ({**INVOICES, "options": {"factur_x": True}}, "options.factur_x"),
        ({**INVOICES, "options": own_xml, "assets": {"a.xml": ""}}, "options.finish"),
        ({**INVOICE, "separate": True}, "options.separate"),
        ({"html": "a", "options": {"record_name": "{a}"}}, "options.record_name"),
        ({**INVOICES, "options": {"record_name": "{a", "separate": True}}, "options.record_name"),
        ({"template": "cv", "data": []}, "data"),
        ({"template": "cv", "data": "a"}, "data"),
        ({"template": "cv", "data": [{}, 7]}, "data.1"),
        ({"html": "a", "options": ATTACH}, "options.finish"),
        ({**INVOICE, "options": ATTACH}, "options.finish"),
        ({**INVOICE, **LARGE, "options": ATTACH}, "options.finish"),
    ):
        response = ada.post("/api/exports", json=source)
        assert refusal(response) == (400, "invalid_request"), source["options"]
        assert [error["field"] for error in response.json()["errors"]] == [field]
    for name, value in (("factur_x", 1), ("separate", 1), ("finish", json.dumps(ATTACH["finish"]))):
        for kind in ("text/html", "text/markdown"):
            response = ada.export(headers={"Content-Type": kind}, **{name: value})
            assert [error["field"] for error in response.json()["errors"]] == [name]


def test_an_asset_is_never_taken_for_the_invoices_xml(ada):
    assets = {"factur-x.xml": base64.b64encode(b"<forged/>").decode()}
    response = export(ada, **INVOICE, assets=assets, options={"factur_x": True})
    assert b"2026-0142" in attachment(response.raise_for_status().content, "factur-x.xml")


def test_a_form_may_hold_a_zip_with_the_files_that_steps_name(ada):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("site/page.html", "<p>Packed")
        archive.writestr("site/a.txt", "attached")
        archive.writestr("index.pdf", "%PDF-")
    form = {"finish": json.dumps(ATTACH["finish"])}
    response = ada.post("/api/exports", files={"files": ("site.ZIP", file.getvalue())}, data=form)
    assert text_of(response.raise_for_status().content) == "Packed"
    assert attachment(response.content, "a.txt") == b"attached"


def test_a_link_is_always_one_pdf(ada):
    link = Link(ada, **INVOICES, options={"pdfa": "2b"})
    with pikepdf.open(io.BytesIO(link.visit().raise_for_status().content)) as pdf:
        assert (len(pdf.pages), pdf.open_metadata().pdfa_status) == (2, "2B")
    for source, gives in (
        ({**INVOICES, "separate": True}, "a ZIP"),
        ({"html": "a", "options": {"finish": [{"op": "split"}]}}, "a ZIP"),
        ({"html": "a", "options": {"finish": [{"op": "describe"}]}}, "JSON"),
    ):
        stored = ada.post("/api/documents", json={"name": "a", **source}).raise_for_status()
        for response in (
            ada.put(f"{stored.headers['Location']}/publication"),
            ada.put(link.document, json=source),
        ):
            assert refusal(response) == (400, "invalid_request")
            assert f"this document gives {gives}" in response.json()["detail"]
    assert link.visit().status_code == 200
    assert len(ada.jobs()) == 1


def test_a_stored_invoice_is_published_and_tailored_with_its_xml(ada):
    link = Link(ada, **INVOICE, options={"factur_x": True})
    for _ in range(2):
        assert b"2026-0142" in attachment(link.visit().raise_for_status().content, "factur-x.xml")
    assert len(ada.jobs()) == 1
    tailored = ada.post(f"{link.document}/export", json={"tailor": {"number": "T-77"}})
    assert b">T-77<" in attachment(tailored.raise_for_status().content, "factur-x.xml")
    response = ada.post(f"{link.document}/export", json={"options": {"finish": encrypt("a")}})
    assert "cannot be encrypted" in response.json()["detail"]


def test_a_key_tells_requests_apart_by_their_steps(ada):
    def post(password):
        source = {**INVOICES, "separate": True, "options": {"finish": encrypt(password)}}
        return ada.post("/api/exports", json=source, headers={"Idempotency-Key": "k"})

    first, again = post("one").raise_for_status(), post("one")
    assert (again.content, again.headers["Content-Type"]) == (first.content, "application/zip")
    assert refusal(post("two"))[1] == "idempotency_mismatch"


def test_requests_without_new_options_keep_the_digests_that_ledgers_hold():
    source = Source(
        template="cv", data={"basics": {"name": "Ada"}, "n": 1.5}, options={"paper": "A5"}
    )
    assert source.digest() == "347def650fa9ee47dfbbd3a3fc513d5cf07fa2985890e72ff6120f8e3e9e7573"
    source = Source(html="<p>a", assets={"a.css": "YQ=="})
    identity = json.dumps(Printable(source.document(), source.options).identity())
    digest = hashlib.sha256(identity.encode()).hexdigest()
    assert digest == "4fb91fac81a6a8bd7992c9b8852c6b7c57735fe3ec82052f5996f51611bad8fa"
