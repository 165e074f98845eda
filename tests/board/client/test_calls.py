import io
import signal
import zipfile
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import httpx
import pytest
import trio

from tests.board.comparisons.test_queue_after_a_crash import held  # noqa: F401
from tests.pairs import strict_csv
from tests.pdfs import page_sizes, text_of
from tests.servers import INVOICE, ORDER, ROOT, STUCK, until
from tympan.board import client as tympan

SAMPLES = ROOT / "static" / "samples"
HELLO = tympan.Html("<p>hello")
STYLED = '<link rel=stylesheet href="css/å.css"><p>text'
STYLE = b"p::after { content: ' styled' }"


def code_of(call, *args, kind=tympan.TympanError, **options):
    with pytest.raises(kind) as caught:
        call(*args, **options)
    return caught.value.code


def test_every_kind_of_source(client, tmp_path):
    (style := tmp_path / "style.css").write_bytes(STYLE)
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("index.html", STYLED)
        packed.writestr("css/å.css", STYLE)
    for source in (
        tympan.Html(STYLED, assets={"css/å.css": style}),
        tympan.Files({"index.html": STYLED.encode(), "css/å.css": style}),
        tympan.Zip(archive.getvalue()),
    ):
        export = client.export(source, paper="A5", landscape=True, margin=None)
        assert (text_of(export.pdf), export.warnings) == ("text styled", ())
        assert page_sizes(export.pdf) == [(210, 148)]
    export = client.export(tympan.Markdown("# Åse ![](gone.png)"))
    assert "Åse" in text_of(export.pdf)
    assert [(each.code, each.url) for each in export.warnings] == [("asset_missing", "gone.png")]
    assert client.export_result(export.job) == export
    line = {"description": "Pen", "quantity": 3, "unit_price": Decimal("1.10")}
    parties = {"seller": {"name": "S"}, "buyer": {"name": "B"}}
    data = {"number": "1", "date": date(2026, 3, 12), "currency": "EUR", "lines": [line], **parties}
    assert "3.30" in text_of(client.export(tympan.Template("invoice", data)).pdf)


def test_a_mistake_is_named_and_makes_no_job(client):
    for mistake, words, call in [
        (TypeError, "Give Html", lambda: client.export("<p>hello")),
        (TypeError, "as a Path", lambda: client.export(tympan.Files({"index.html": "a.html"}))),
        (ValueError, "no files", lambda: client.export(tympan.Files({}))),
        (ValueError, "finite", lambda: client.export(HELLO, wait=float("inf"))),
        (ValueError, "one line", lambda: client.export(HELLO, idempotency_key="a\nb")),
        (FileNotFoundError, "absent.csv", lambda: client.compare(INVOICE, "absent.csv")),
        (tympan.InvalidRequest, "papr", lambda: client.export(HELLO, papr="A4")),
        (tympan.InvalidRequest, "32 MiB|large", lambda: client.export(tympan.Zip(bytes(40 << 20)))),
        (tympan.NotFound, "no such", lambda: client.job("a/b?c")),
    ]:
        with pytest.raises(mistake, match=words):
            call()
    assert not client.jobs()


def test_a_document_is_stored_tailored_copied_and_published(client):
    source = tympan.Template("cv", {"basics": {"name": "Ada", "label": "Poet"}})
    cv = client.create_document("CV", source, paper="A5")
    tailored = tympan.Stored(cv.id, tailor={"basics": {"label": None}})
    pdf = client.export(tailored).pdf
    assert (text_of(pdf), page_sizes(pdf)) == ("Ada", [(148, 210)])
    copy = client.create_document("Copy", tailored)
    assert client.document(copy.id).raw["data"] == {"basics": {"name": "Ada"}}
    first = client.documents(limit=1)
    assert [*first, *client.documents(after=first.next)] == [copy, cv]

    link = client.publish(cv.id)
    assert client.update_document(cv.id, name="Life").publication == link
    assert client.update_document(cv.id, HELLO).name == "Life"
    assert text_of(httpx.get(link.url).content) == "hello"
    client.unpublish(cv.id)
    assert httpx.get(link.url).status_code == 404
    client.delete_document(cv.id)
    assert code_of(client.document, cv.id, kind=tympan.NotFound) == "not_found"


def test_a_write_can_name_the_version_that_it_saw(client):
    seen = client.create_document("First", HELLO)
    current = client.update_document(seen.id, name="Second", if_match=seen.etag)
    for call in (client.update_document, client.publish, client.unpublish, client.delete_document):
        with pytest.raises(tympan.DocumentChanged):
            call(seen.id, if_match=seen.etag)
    assert client.document(seen.id) == current
    client.delete_document(seen.id, if_match=current.etag)


async def test_a_comparison_is_typed_and_exact(connect, ada):
    order = strict_csv([("PEN-01", 2, "1.50"), ("NIB", 1, "0.10")])
    async with connect(ada.server.url, ada.token) as client:
        soon = datetime.now(UTC) + timedelta(minutes=5)
        result = await client.compare(INVOICE, order, profile="strict", deadline=soon)
        assert await client.compare_result(result.job) == result
    pen, ink, nib = (next(r for r in result.rows if r.key == k) for k in ("PEN-01", "INK.2", "NIB"))
    assert result.summary == tympan.Summary(overbilled=Decimal("4.00"), not_billed=Decimal("0.10"))
    assert (repr(pen.delta), pen.order.cites) == ("Decimal('1.50')", (tympan.RowCite(row=2),))
    assert pen.invoice.cites == (tympan.PageCite(page=1, ordinal=3),)
    assert (ink.order, nib.invoice, nib.delta) == (None, None, None)
    assert result.raw == ada.get(f"/api/jobs/{result.job}/outputs/result.json").json()


def test_a_comparison_by_paths_and_a_refusal(client):
    result = client.compare(SAMPLES / "invoice.pdf", str(SAMPLES / "order.csv"), previews=True)
    invoice = result.invoice
    assert sum(line.amount for line in invoice.lines) == invoice.total
    assert [charge.amount for charge in invoice.charges] == [Decimal("18.00")]
    assert client.job(result.job).details["label"] == "invoice.pdf"
    assert client.output(result.job, "page-1.png").startswith(b"\x89PNG")

    job = client.submit_compare(SAMPLES / "invoice.pdf", SAMPLES / "order.csv", order_number="7")
    assert client.wait(job.id).error.code == "order_not_found"
    with pytest.raises(tympan.DocumentRefused) as caught:
        client.compare_result(job.id)
    assert (caught.value.job, caught.value.status) == (job.id, 422)
    assert caught.value.problem["choices"] == ["PO-10467", "PO-10482"]


def test_a_key_makes_one_job_and_it_can_be_deleted(client):
    job = client.submit_export(HELLO, idempotency_key="faktura nr. 7 – mø")
    assert client.export(HELLO, idempotency_key="faktura nr. 7 – mø").job == job.id
    other = tympan.Html("<p>other")
    code = code_of(client.export, other, idempotency_key="faktura nr. 7 – mø")
    assert code == "idempotency_mismatch"
    assert [(each.id, each.outputs) for each in client.jobs()] == [(job.id, ("document.pdf",))]
    assert not client.jobs(kind="compare")
    client.delete_job(job.id)
    assert not client.jobs()


async def test_a_busy_gate_is_waited_for_only_when_asked(connect, ada):
    def refusals():
        return ada.gate("export")["refused"]

    async def free_the_slot():
        await trio.to_thread.run_sync(until, lambda: refusals() > before)
        assert (await client.cancel_job(stuck.id)).state == "cancelled"

    async with connect(ada.server.url, ada.token) as client:
        stuck, before = await client.submit_export(tympan.Html(STUCK)), refusals()
        with pytest.raises(tympan.Busy) as caught:
            await client.export(HELLO)
        assert (caught.value.retry_after, caught.value.job, refusals()) == (3, None, before + 1)
        with pytest.raises(tympan.Busy):
            await client.export(HELLO, wait=0.05)
        with pytest.raises(tympan.StillRunning):
            await client.export_result(stuck.id, timeout=0.05)
        before = refusals()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(free_the_slot)
            assert text_of((await client.export(HELLO, wait=60)).pdf) == "hello"
        with pytest.raises(tympan.TympanError, match=r"\[cancelled\]"):
            await client.export_result(stuck.id)


@pytest.mark.slow
async def test_a_caller_who_times_out_cancels_its_job(connect, ada):
    async with connect(ada.server.url, ada.token, timeout=1) as client:
        with pytest.raises(tympan.ConnectionFailed, match="timed out"):
            await client.export(tympan.Html(STUCK))
    assert ada.ended(ada.jobs()[0]["id"])["state"] == "cancelled"


def test_a_closed_gate_is_not_waited_for(client, server):
    assert code_of(client.pause_gate, "compare") == "forbidden"
    with tympan.Client(token=server.operator().token) as olga:
        try:
            assert olga.pause_gate("compare").state == "paused"
            assert client.status().gates["compare"].state == "paused"
            assert code_of(client.compare, INVOICE, ORDER, wait=600) == "gate_closed"
        finally:
            assert olga.resume_gate("compare").state == "open"


@pytest.mark.slow
def test_an_interrupted_comparison_is_retried(held):  # noqa: F811
    job_id = held.hold(held.ada)
    held.server.signal_child(job_id, signal.SIGKILL)
    held.stepper.release()
    with tympan.Client(held.server.url, held.ada.token) as client:
        assert client.wait(job_id).error.retryable
        assert client.retry_job(job_id).attempt == 2
        assert client.compare_result(job_id).verdict == "match"
