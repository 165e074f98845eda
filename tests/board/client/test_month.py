from datetime import date
from decimal import Decimal

import pytest
import trio

from tests.servers import ROOT
from tympan.board import client as tympan
from tympan.supervisor.month.messages import MOST_FILES

MONTH = ROOT / "tests" / "documents" / "month"
ORDERS = MONTH / "orders.csv"
PARTS = {name: MONTH / "inbox" / name for name in ("03-part1.pdf", "04-part2-over.pdf")}


async def test_a_run_is_followed_read_and_overruled(connect, ada):
    async with connect(ada.server.url, ada.token) as client:
        heard, documents = [], {**PARTS, 'new\nline "x".txt': b"no invoice"}
        month = await client.reconcile(
            documents, ORDERS, price_tolerance=2, label="March", on_progress=heard.append
        )
        assert heard[-1].progress == tympan.Progress(done=3, total=3)
        assert heard[-1].details["label"] == "March"
        first, second, text = month.documents
        assert (first.decision, second.decision, text.decision) == ("pay", "dispute", "check")
        assert (text.file, text.amount_due) == ([*documents][-1], None)
        assert (second.at_stake, second.orders) == (Decimal("298.00"), ("P00102",))
        assert isinstance(second.date, date)
        assert "over_order" in [reason.code for reason in second.reasons]
        assert second.differences[0].left_qty == 4
        totals = month.totals["EUR"]
        assert (totals.payable, totals.withheld) == (first.amount_due, second.amount_due)
        assert (month.counts["files"], month.supplier_notes[0].documents) == (3, (second.id,))
        assert month.raw["tolerance"]["percent"] == "2"

        changed = await client.overrule(month.job, second.id, "pay", "Agreed by phone")
        overruled = changed.documents[1].overruled
        assert (overruled.was, overruled.reason) == ("dispute", "Agreed by phone")
        assert await client.reconciliation(month.job) == changed != month
        assert await client.take_back_overrule(month.job, second.id) == month


async def test_a_refusal_is_raised_and_too_many_files_make_no_job(connect, ada):
    async with connect(ada.server.url, ada.token) as client:
        many = dict.fromkeys(map(str, range(MOST_FILES + 1)), bytes(2**20))
        with pytest.raises(tympan.InvalidRequest, match=f"{MOST_FILES:,} files"):
            await client.reconcile(many, ORDERS)
        assert not await client.jobs()
        with pytest.raises(tympan.DocumentRefused) as refused:
            await client.reconcile(PARTS, b"Alpha,Beta\none,two\n")
        assert refused.value.problem["source"] == "orders"


def test_a_submitted_run_is_made_once(client):
    job = client.submit_reconcile(PARTS, ORDERS, idempotency_key="march")
    assert client.reconcile(PARTS, ORDERS, idempotency_key="march") == client.reconciliation(job.id)


async def test_a_caller_that_is_cancelled_cancels_the_run(ada):
    many = dict.fromkeys(map(str, range(MOST_FILES)), b"text")
    async with tympan.AsyncClient(ada.server.url, ada.token) as client:
        with trio.CancelScope() as scope:
            await client.reconcile(many, ORDERS, on_progress=lambda job: scope.cancel())
        assert [job.state for job in await client.jobs()] == ["cancelled"]
