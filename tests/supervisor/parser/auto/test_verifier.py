"""The verifier rejects what a reader proposes wrongly. These bills come from no page."""

from decimal import Decimal

import pytest

from tympan.supervisor.parser.auto.bill import Bill, BillLine, RatedTax, Step
from tympan.supervisor.parser.auto.bill.arithmetic import PLAIN, Working
from tympan.supervisor.parser.auto.bill.totals import totals_of
from tympan.supervisor.parser.auto.bill.verifier import verify
from tympan.supervisor.parser.model import PageCite

CITE = PageCite(1, 1)
ROUNDED = Working(rounded_price=True)


def line(qty, price, amount, working=PLAIN):
    return BillLine(Decimal(qty), Decimal(price), Decimal(amount), working, CITE)


def step(role, amount, **more):
    return Step(role, Decimal(amount), role, CITE, **more)


def total(amount):
    return step("checkpoint", amount, is_total=True)


def vat(rate, base, amount):
    return RatedTax("vat", Decimal(rate), Decimal(base), Decimal(amount), CITE)


def bill(*steps, lines=None, taxes=()):
    lamps = (line("4", "150.00", "600.00"), line("2", "200.00", "400.00"))
    return Bill(tuple(lines or lamps), steps, tuple(taxes))


def faults(proposed):
    """The codes of the flaws, and those of the findings."""
    verified = verify(proposed)
    return [flaw.code for flaw in verified.flaws], [each.code for each in verified.findings]


def test_a_sound_account_leads_to_the_amount_due():
    proposed = bill(
        *(total("1000.00"), step("charge", "150.00"), step("tax", "230.00")),
        *(step("checkpoint", "1380.00"), step("payment", "-380.00"), step("earlier", "75.00")),
        step("checkpoint", "1075.00"),
        taxes=[vat("20", "1150.00", "230.00")],
    )
    totals = totals_of(proposed, verify(proposed))
    assert faults(proposed) == ([], [])
    assert (totals.explained, totals.tax_check) == ("passed", "passed")
    sums = (totals.tax, totals.gross, totals.amount_due, totals.earlier_balance)
    assert [each.value for each in sums] == [230, 1380, 1000, 75]


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ([], "total_missing"),
        ([step("checkpoint", "1000.00")], "total_missing"),
        ([total("1000.01")], "total_mismatch"),
        ([total("600.00"), total("1000.00")], "total_mismatch"),
        ([step("left_over", "50.00"), total("1000.00")], "adjustment_unused"),
        ([step("restatement", "7", parts=(Decimal(7),)), total("1000.00")], "subtotal_mismatch"),
    ],
)
def test_a_fault_before_the_total_leaves_the_lines_unproved(steps, code):
    assert faults(bill(*steps)) == ([code], [])


@pytest.mark.parametrize(
    "steps",
    [
        [step("checkpoint", "9200.00")],
        [step("checkpoint", "1000.01")],
        [step("left_over", "500.00")],
        [step("rounding", "1.00")],
        [step("restatement", "1200.00", parts=(Decimal(1000), Decimal(200)))],
        [step("restatement", "1200.00", parts=(Decimal(600), Decimal(400)))],
        [step("charge", "51.00", unrounded=Decimal("50.004"))],
        [step("tax", "200.00")],
    ],
)
def test_a_fault_after_the_total_is_a_finding_and_hides_the_amount_due(steps):
    proposed = bill(total("1000.00"), *steps)
    totals = totals_of(proposed, verify(proposed))
    assert faults(proposed) == ([], ["unexplained_amount"])
    assert (totals.explained, totals.amount_due) == ("failed", None)


def test_one_wrong_sum_is_told_once_with_its_excess():
    steps = (step("checkpoint", "1100.00"), step("payment", "-50"), step("checkpoint", "1050.00"))
    [finding] = verify(bill(total("1000.00"), *steps)).findings
    assert finding.overbilled == 100


@pytest.mark.parametrize(
    ("taxes", "amount", "check"),
    [
        ([vat("20", "1000.00", "200.01")], "200.01", "passed"),
        ([vat("20", "1000.00", "200.02")], "200.02", "failed"),
        ([vat("20", "4500.00", "900.00")], "900.00", "failed"),
        ([vat("20", "1000.00", "200.00"), vat("10", "400.00", "40.00")], "240.00", "failed"),
        ([vat("20", "600.00", "120.00")], "200.00", "not_checked"),
        ([], "200.00", "not_checked"),
    ],
)
def test_a_tax_is_its_rate_of_money_that_the_bill_has(taxes, amount, check):
    gross = step("checkpoint", 1000 + Decimal(amount))
    verified = verify(bill(total("1000.00"), step("tax", amount), gross, taxes=taxes))
    assert verified.tax_check == check
    assert {each.code for each in verified.findings} <= {"tax_mismatch"}
    assert bool(verified.findings) == (check == "failed")


@pytest.mark.parametrize(
    ("figures", "holds"),
    [
        (("300", "0.03", "10.00", ROUNDED), True),
        (("300", "0.03", "10.00", PLAIN), False),
        (("300", "0.03", "10.60", ROUNDED), False),
        (("1201", "0.50", "600.00", ROUNDED), False),  # 1200 would give it exactly.
    ],
)
def test_a_price_may_be_rounded_only_as_far_as_its_last_decimal(figures, holds):
    proposed = bill(total(figures[2]), lines=[line(*figures)])
    assert faults(proposed) == ([] if holds else ["line_arithmetic"], [])


def test_a_total_may_be_that_of_the_unrounded_lines_and_says_so():
    thirds = [line("1", "0.333", "0.33")] * 3
    assert verify(bill(total("1.00"), lines=thirds)).of_unrounded_lines
    assert not verify(bill(total("0.99"), lines=thirds)).of_unrounded_lines
    assert faults(bill(total("1.01"), lines=thirds)) == (["total_mismatch"], [])
