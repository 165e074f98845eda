"""Running a strict comparison, for tests that expect one of its two outcomes."""

import json

from tests.pairs import HEADING, content, strict_csv, strict_pdf
from tympan.supervisor.parser.comparison import compare
from tympan.supervisor.parser.messages import Compared, Refused, Request

REQUEST = Request(job="job-1", profile="strict")
ITEMS = [("PEN-01", 3, "1.50"), ("INK", 2, "12.00")]
INVOICE, ORDER = strict_pdf(ITEMS), strict_csv(ITEMS)
TEXT = [*HEADING, "PEN-01 3 1.50", "INK 2 12.00"]
CONTENT = content(TEXT)


def outputs(invoice=INVOICE, order=ORDER):
    outcome = compare(REQUEST, invoice, order)
    assert isinstance(outcome, Compared), outcome
    return outcome.outputs


def result(invoice=INVOICE, order=ORDER):
    return json.loads(outputs(invoice, order)["result.json"])


def refusal(invoice=INVOICE, order=ORDER):
    outcome = compare(REQUEST, invoice, order)
    assert isinstance(outcome, Refused), outcome
    return outcome


def cause(invoice=INVOICE, order=ORDER):
    refused = refusal(invoice, order)
    return refused.code, refused.extra["reason"]
