import pytest

from tests.einvoices import page, page_rows, pdf_of
from tests.supervisor.month.runs import credit_note, export, invoice, item, register_rows, run, sale

TEN = export(("PO-1", "A", 10, "5.00"), ("PO-1", "B", 10, "2.00"))
TOO_DEAR, TOO_MANY = invoice("F-100", item("A", 10, "6")), invoice("F-100", item("A", 12, "5"))


@pytest.mark.parametrize("corrects", ["F-100", None])
@pytest.mark.parametrize(
    ("bill", "credited", "expected"),
    [
        (TOO_DEAR, item("A", 10, "1"), ("pay", "0.00")),
        (TOO_DEAR, item("X", 1, "10", "Price correction"), ("pay", "0.00")),
        (TOO_DEAR, item("A", 10, "0.40"), ("dispute", "6.00")),
        (TOO_DEAR, item("B", 5, "2"), ("dispute", "10.00")),
        (TOO_MANY, item("A", 2, "5"), ("pay", "0.00")),
        (TOO_MANY, item("A", 1, "5"), ("dispute", "5.00")),
        (TOO_MANY, item("X", 1, "10", "Goodwill"), ("pay", "0.00")),
    ],
)
def test_an_invoice_is_decided_on_what_its_credit_note_leaves(bill, credited, expected, corrects):
    found = run({"a": bill, "c": credit_note("C-1", credited, corrects=corrects)}, TEN)
    assert (found["a"]["decision"], found["a"]["at_stake"]) == expected
    assert found["c"]["decision"] == "credit"


def test_a_credit_note_is_deducted_only_with_its_invoice():
    def totals(price):
        note = credit_note("C-1", item("A", 10, price), corrects="F-100")
        found = run({"a": TOO_DEAR, "c": note}, TEN)
        assert found["c"]["netted_in"] == found["a"]["id"]
        return [found.result["totals"]["EUR"][name] for name in ("billed", "payable", "withheld")]

    assert totals("1") == ["60.00", "60.00", "0.00"]
    assert totals("0.50") == ["66.00", "0.00", "66.00"]


@pytest.mark.parametrize(
    "line", [item("A", -2, "5.00"), item("A", 2, "-5.00"), item("A", 2, "5.00")]
)
def test_a_printed_credit_note_may_have_either_sign_and_name_only_its_invoice(line):
    rows = page_rows(sale("C-1", line), title="Credit note")
    rows = [row.replace("Your order: PO-1", "This corrects our bill F-100") for row in rows]
    rows = [row.replace("Invoice no.", "Credit note no.") for row in rows]
    found = run({"a": page(sale("F-100", item("A", 12, "5.00"))), "c": pdf_of(rows)}, TEN)
    assert found.decisions == {"a": "pay", "c": "credit"}
    assert (found["c"]["amount_due"], found["c"]["orders"]) == ("-12.00", ["PO-1"])


def test_a_credit_note_corrects_only_the_invoice_that_it_names():
    documents = {
        "a": invoice("F-100", item("A", 5, "6"), day=1),
        "b": invoice("F-101", item("A", 5, "6"), day=2),
        "c": credit_note("C-1", item("A", 5, "1"), corrects="F-101"),
    }
    assert run(documents, TEN).decisions == {"a": "dispute", "b": "pay", "c": "credit"}


def test_a_credit_note_counts_once():
    note = credit_note("C-1", item("A", 10, "0.50"), corrects="F-100")
    found = run({"a": TOO_DEAR, "c": note, "d": note}, TEN)
    assert found.decisions == {"a": "dispute", "c": "credit", "d": "duplicate"}


def test_another_suppliers_credit_note_corrects_nothing():
    note = credit_note("C-1", item("A", 10, "1"), corrects="F-100", supplier="Zenith Trading LLC")
    assert run({"a": TOO_DEAR, "c": note}, TEN).decisions == {"a": "dispute", "c": "check"}


def test_an_invoice_that_is_cancelled_and_issued_again_is_paid_once():
    ten = item("A", 10, "5")
    documents = {
        "a": invoice("F-100", ten),
        "b": invoice("F-101", ten),
        "c": credit_note("C-1", ten, corrects="F-100"),
    }
    found = run(documents, TEN)
    assert found.decisions == {"a": "pay", "b": "pay", "c": "credit"}
    assert found.result["totals"]["EUR"]["payable"] == "60.00"


def test_a_credit_note_can_take_back_freight_or_goods_that_never_came():
    orders = export(("PO-1", "A", 10, "5.00", 6), more="Received")
    bill = invoice("F-100", item("A", 10, "5"), changes=(("Freight", "18.50"),))
    note = credit_note("C-1", item("A", 4, "5"), item("F", 1, "18.50", "Freight"), corrects="F-100")
    found = run({"a": bill, "c": note}, orders)
    assert found["a"]["decision"] == "pay"
    assert register_rows(found.register)[0]["quantity"] == "6"


def test_a_credit_note_waits_in_the_register_for_its_held_invoice():
    def orders(received):
        return export(("PO-1", "A", 10, "5.00", received), more="Received")

    note = credit_note("C-1", item("A", 10, "1"), corrects="F-100")
    first = run({"a": TOO_DEAR, "c": note}, orders(0))
    assert (first["a"]["decision"], first["c"]["payable"]) == ("hold", "0.00")
    second = run({"a": TOO_DEAR}, orders(10), register=first.register)
    assert [second["a"][name] for name in ("decision", "payable")] == ["pay", "60.00"]
    assert [row["status"] for row in register_rows(second.register)] == ["netted", "passed"]


@pytest.mark.parametrize(("credited", "decision"), [("5", "pay"), ("0.50", "dispute")])
def test_goods_that_are_credited_later_can_be_billed_again_but_a_rebate_frees_none(
    credited, decision
):
    first = run({"a": invoice("F-100", item("A", 10, "5"))}, TEN)
    note = credit_note("C-1", item("A", 2, credited), corrects="F-100")
    second = run({"c": note}, TEN, register=first.register)
    assert second["c"]["payable"] == second["c"]["amount_due"]
    third = run({"b": invoice("F-200", item("A", 2, "5"))}, TEN, register=second.register)
    assert third["b"]["decision"] == decision
