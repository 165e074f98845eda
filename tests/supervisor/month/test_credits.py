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


def payable(found):
    return found.result["totals"]["EUR"]["payable"]


def test_a_credit_note_for_an_invoice_that_was_never_paid_is_not_deducted():
    first = run({"a": TOO_DEAR}, TEN)
    documents = {
        "c": credit_note("C-1", item("A", 10, "6"), corrects="F-100"),
        "b": invoice("F-101", item("A", 10, "5")),
    }
    second = run(documents, TEN, register=first.register)
    assert (second.decisions, payable(second)) == ({"b": "pay", "c": "credit"}, "60.00")
    again = run({"d": invoice("F-102", item("A", 10, "5"), day=9)}, TEN, register=second.register)
    assert again["d"]["decision"] == "dispute"


@pytest.mark.parametrize("corrects", ["F-100", None])
def test_a_credit_note_that_comes_a_month_before_its_invoice_waits_for_it(corrects):
    note = credit_note("C-1", item("A", 2, "5"), corrects=corrects)
    first = run({"c": note}, TEN, register="supplier,number")
    second = run({"a": TOO_MANY}, TEN, register=first.register)
    assert (payable(first), second["a"]["decision"], payable(second)) == ("0.00", "pay", "60.00")


def test_a_credit_note_for_an_invoice_that_was_paid_before_the_register_began_is_deducted():
    orders = export(("PO-1", "A", 10, "5.00", 10), more="Billed")
    note = credit_note("C-1", item("A", 2, "5"), corrects="F-100")
    assert payable(run({"c": note}, orders, register="supplier,number")) == "-12.00"


def test_a_credit_note_for_an_order_waits_while_that_orders_only_invoice_is_checked():
    bill = invoice("F-100", item("A", 10, "6"), currency="USD")
    assert payable(run({"a": bill, "c": credit_note("C-1", item("A", 10, "1"))}, TEN)) == "0.00"


def test_cancelling_a_passed_invoice_in_one_line_frees_its_order():
    first = run({"a": invoice("F-100", item("A", 10, "4"))}, TEN)
    documents = {
        "c": credit_note("C-1", item("X", 1, "40", "Cancellation"), corrects="F-100"),
        "b": invoice("F-101", item("A", 10, "5")),
    }
    assert payable(run(documents, TEN, register=first.register)) == "12.00"


def test_one_credit_note_may_correct_two_invoices():
    rows = page_rows(sale("C-1", item("A", 10, "1.00")), title="Credit note")
    documents = {
        "a": invoice("F-100", item("A", 4, "6"), day=1),
        "b": invoice("F-101", item("A", 6, "6"), day=2),
        "c": pdf_of([*rows, "This corrects F-100 and F-101."]),
    }
    found = run(documents, TEN)
    assert (found.decisions, payable(found)) == ({"a": "pay", "b": "pay", "c": "credit"}, "60.00")


def test_a_credit_note_may_be_one_sum_with_no_quantity_and_no_price():
    rows = page_rows(sale("C-1", item("", 1, "10.00", "Rebate on F-100")), title="Credit note")
    note = pdf_of([row.replace("|1|10.00|", "|||") for row in rows])
    assert run({"a": TOO_DEAR, "c": note}, TEN).decisions == {"a": "pay", "c": "credit"}


def test_a_credit_note_that_equals_what_a_deposit_leaves_cancels_nothing():
    documents = {
        "a": invoice("F-100", item("A", 10, "5"), prepaid="30"),
        "c": credit_note("C-1", item("A", 5, "5"), corrects="F-100"),
        "b": invoice("F-101", item("A", 10, "5"), day=9),
    }
    assert run(documents, TEN)["b"]["at_stake"] == "25.00"


def test_a_return_takes_its_share_of_the_invoices_discount_back():
    documents = {
        "a": invoice("F-100", item("A", 10, "5"), changes=(("Discount", "-5.00"),)),
        "c": credit_note(
            "C-1", item("A", 2, "5"), corrects="F-100", changes=(("Discount", "-1.00"),)
        ),
    }
    assert run(documents, TEN)["a"]["decision"] == "pay"
