"""Small invoices with their orders, each of which shows one kind of fault or must still pass.

The names and figures are made up. `verdicts/expected.json` is model-labelled: `right` gives the
reason for each answer, and the verdict `stop` means anything but `match` and `partial`.
"""

import json
from pathlib import Path

import pytest

from tympan.supervisor.parser.comparison import compare
from tympan.supervisor.parser.messages import Compared, Request

PAIRS = Path(__file__).with_name("verdicts")
EXPECTED = json.loads((PAIRS / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_the_pair_gets_its_verdict(name):
    expected = EXPECTED[name]
    sources = ((PAIRS / name / file).read_bytes() for file in ("invoice.pdf", "order.csv"))
    reply = compare(Request("job", "auto"), *sources)
    if expected["verdict"] == "stop":
        assert not isinstance(reply, Compared) or reply.verdict == "discrepancies"
        return
    assert isinstance(reply, Compared), reply.message
    result = json.loads(reply.outputs["result.json"])
    codes = [finding["code"] for finding in result["findings"]]
    found = result["summary"] | {
        "verdict": result["verdict"],
        "amount_due": result["invoice"]["amount_due"],
        "finding": expected["finding"] if expected.get("finding") in codes else codes,
    }
    wanted = {member: value for member, value in expected.items() if member in found}
    assert {member: found[member] for member in wanted} == wanted, expected["right"]
