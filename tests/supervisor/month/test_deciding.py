import pytest

from tests.einvoices import IBAN, OTHER_IBAN, changed, mail, page, page_rows, pdf_of
from tests.supervisor.month.runs import RunRefused, export, invoice, item, register_rows, run, sale

TEN = export(("PO-1", "A", 10, "5.00"))


def outcome(found, file="a"):
    return found[file]["decision"], found[file]["at_stake"], found.codes(file)


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([item("A", 10, "5.00")], ("pay", "0.00", [])),
        ([item("A", 4, "5.00")], ("pay", "0.00", ["part_delivery"])),
        ([item("A", 10, "4.90")], ("pay", "0.00", ["lower_price"])),
        ([item("A", 10, "5.00"), item("A", 2, "0")], ("pay", "0.00", [])),
        ([item("A", 10, "5.01")], ("dispute", "0.10", ["price_too_high"])),
        ([item("A", 11, "5.00")], ("dispute", "5.00", ["over_order"])),
        ([item("A", 6, "5.00"), item("A", 6, "5.00")], ("dispute", "10.00", ["over_order"])),
        ([item("A", 12, "6.00")], ("dispute", "22.00", ["price_too_high", "over_order"])),
        ([item("A", 10, "5.00"), item("B", 1, "7")], ("dispute", "7.00", ["unordered_item"])),
    ],
)
def test_one_invoice_against_its_order(items, expected):
    assert outcome(run({"a": invoice("1", *items)}, TEN)) == expected


def test_documents_are_taken_by_date_and_then_by_name():
    six = item("A", 6, "5.00")
    by_date = {"a": invoice("1", six, day=9), "b": invoice("2", six, day=2)}
    assert run(by_date, TEN).decisions == {"a": "dispute", "b": "pay"}
    by_name = {"z/a": invoice("1", six), "m/b": invoice("2", item("A", 5, "5.00"))}
    assert run(by_name, TEN).decisions == {"z/a": "pay", "m/b": "dispute"}


def test_an_invoice_that_does_not_pass_uses_up_nothing():
    documents = {
        "a": invoice("1", item("A", 10, "9")),
        "b": invoice("2", item("A", 10, "5"), day=4),
    }
    assert run(documents, TEN).decisions == {"a": "dispute", "b": "pay"}


def test_one_item_at_two_prices_is_used_up_price_by_price():
    orders = export(("PO-1", "A", 10, "5.00"), ("PO-1", "A", 10, "7.00"))
    dear = item("A", 10, "7.00")
    found = run({"a": invoice("1", dear), "b": invoice("2", dear, day=4)}, orders)
    assert outcome(found, "b") == ("dispute", "20.00", ["price_too_high"])


@pytest.mark.parametrize(
    ("received", "billed", "expected"),
    [
        (6, 0, ("pay", "0.00")),
        (4, 0, ("hold", "10.00")),
        (8, 4, ("hold", "10.00")),
        (10, 5, ("dispute", "5.00")),
        (20, 5, ("dispute", "5.00")),
        (7, 5, ("dispute", "20.00")),
    ],
)
def test_what_the_export_shows_as_received_and_billed(received, billed, expected):
    orders = export(("PO-1", "A", 10, "5.00", received, billed), more="Received,Billed")
    found = run({"a": invoice("1", item("A", 6, "5.00"))}, orders)
    assert outcome(found)[:2] == expected
    assert "delivery_not_checked" not in found.notes


def test_with_no_receipts_the_run_says_that_delivery_was_not_checked():
    found = run({"a": invoice("1", item("A", 6, "5.00"))}, TEN)
    assert "delivery_not_checked" in found.notes
    checks = found["a"]["checks"]
    assert (checks["received"], checks["billed_before"]) == ("not_checked", "not_checked")


def test_ordered_freight_needs_no_receipt_but_is_paid_only_once():
    orders = export(("PO-1", "A", 10, "5.00", 10), more="Received").replace(
        b"\nOther", b"\nFjord Fittings AS,EUR,Freight,PO-1,,1,20.00,0\nOther"
    )
    half = {"changes": (("Freight", "20.00"),)}
    documents = {
        name: invoice(name, item("A", 5, "5.00"), day=day, **half)
        for name, day in (("a", 1), ("b", 2))
    }
    found = run(documents, orders)
    assert (found["a"]["decision"], outcome(found, "b")) == (
        "pay",
        ("dispute", "20.00", ["over_order"]),
    )


@pytest.mark.parametrize(
    ("percent", "limit", "decision"),
    [
        (None, None, "dispute"),
        ("2", None, "pay"),
        ("1.9", None, "dispute"),
        ("2", "2", "pay"),
        ("2", "1.99", "dispute"),
        (None, "2", "pay"),
        ("0", "25", "dispute"),
    ],
)
def test_the_tolerance_is_for_each_price_and_its_limit_for_the_invoice(percent, limit, decision):
    orders = export(("PO-1", "A", 10, "5.00"), ("PO-1", "B", 10, "5.00"))
    documents = {"a": invoice("1", item("A", 10, "5.10"), item("B", 10, "5.10"))}
    found = run(documents, orders, price_tolerance=percent, tolerance_limit=limit)
    assert found["a"]["decision"] == decision


def test_the_tolerance_never_applies_to_a_quantity():
    orders = export(("PO-1", "A", 1000, "0.0010"))
    documents = {"a": invoice("1", item("A", 1001, "0.001"))}
    found = run(documents, orders, price_tolerance="50", tolerance_limit="100")
    assert found.codes("a") == ["over_order"]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"order": "PO-7"}, "no_order"),
        ({"supplier": "Zenith Trading LLC"}, "other_supplier"),
        ({"currency": "USD"}, "currency_conflict"),
        ({"type_code": 325}, "not_an_invoice"),
    ],
)
def test_a_person_must_look(change, code):
    found = run({"a": invoice("1", item("A", 10, "5.00"), **change)}, TEN)
    assert outcome(found) == ("check", "50.00", [code])


def test_a_file_with_one_order_does_not_take_an_invoice_for_another():
    orders = TEN.rpartition(b"\n")[0]
    documents = {"a": invoice("1", item("A", 10, "5.00"), order="PO-7")}
    assert outcome(run(documents, orders)) == ("check", "50.00", ["no_order"])


def test_a_fault_in_one_order_spoils_only_that_order():
    orders = export(("PO-1", "A", 10, "5.00"), ("PO-2", "B", "ten", "5.00"))
    documents = {
        "a": invoice("1", item("A", 10, "5.00")),
        "b": invoice("2", item("B", 10, "5.00"), order="PO-2"),
    }
    found = run(documents, orders)
    assert (found["a"]["decision"], found.codes("b")) == ("pay", ["order_unreadable"])
    assert "orders_not_read" in found.notes


def test_wrong_arithmetic_is_the_suppliers_to_correct():
    rows = page_rows(sale("A-17", item("A", 10, "5.00"), item("B", 2, "3.00")))
    wrong = [row.replace("|10|5.00|50.00", "|10|5.00|55.00") for row in rows]
    found = run({"a": pdf_of(wrong)}, TEN)
    assert outcome(found) == ("dispute", "5.00", ["line_arithmetic"])
    assert "10 x 5.00 is 50.00" in found.result["supplier_notes"][0]["text"]


def test_no_file_stops_the_run_and_each_has_a_row():
    good = page(sale("A-17", item("A", 10, "5.00")))
    documents = {
        "empty": b"",
        "noise": b"\0\1\2",
        "cut": good[:300],
        "xml": b"<a>",
        "same": b"<a>",
        "good": good,
    }
    found = run(documents, TEN)
    assert found.decisions == dict.fromkeys(documents, "check") | {"good": "pay"}
    assert (found["cut"]["at_stake"], found.codes("cut")) == (None, ["unreadable"])


def test_an_attachment_that_cannot_be_opened_gets_a_row_of_its_own():
    good = page(sale("A-17", item("A", 10, "5.00")))
    found = run({"a": mail({"one.pdf": good, "two.pdf": good[:300]})}, TEN).result["documents"]
    assert [(x["attachment"], x["decision"]) for x in found] == [
        ("one.pdf", "pay"),
        ("two.pdf", "check"),
    ]


@pytest.mark.parametrize("again", ["A-0017", "a 17", "A17"])
def test_a_number_is_a_duplicate_however_it_is_written(again):
    four = item("A", 4, "5.00")
    found = run({"a": page(sale("A-17", four)), "b": invoice(again, four, day=9)}, TEN)
    assert outcome(found, "b") == ("duplicate", "20.00", ["duplicate"])


def test_with_an_equal_sum_the_digits_of_a_number_are_enough():
    def decision(qty):
        documents = {
            "a": invoice("RE-2026-0101", item("A", 4, "5")),
            "b": invoice("20260101", item("A", qty, "5"), day=9),
        }
        return run(documents, TEN)["b"]["decision"]

    assert (decision(4), decision(5)) == ("duplicate", "pay")


def test_a_new_account_beside_the_known_one_is_never_the_one_to_pay_into():
    def bill(number, qty, *more):
        return pdf_of([*page_rows(sale(number, item("A", qty, "5.00"))), *more])

    both = bill("A-20", 6, f"Our new account is IBAN {OTHER_IBAN}")
    found = run({"a": bill("A-10", 4), "b": both}, TEN)
    assert (found.codes("b"), found["b"]["iban"]) == (["other_iban"], IBAN)
    found = run({"b": both}, TEN, suppliers=f"Supplier,IBAN\nFjord Fittings,{IBAN}")
    assert (found["b"]["decision"], found["b"]["iban"]) == ("pay", IBAN)
    assert "further_iban" in found.codes("b")


def test_a_line_is_booked_to_the_order_that_it_stands_under():
    orders = export(("PO-1001", "A", 10, "5.00"), ("PO-1002", "A", 10, "5.00"))
    rows = page_rows(
        sale("A-10", item("A", 3, "5.00"), item("A", 5, "5.00"), order="PO-1001, PO-1002")
    )
    rows[7:9] = ["|Order PO-1001", rows[7], "|Order PO-1002", rows[8]]
    booked = register_rows(run({"a": pdf_of(rows)}, orders).register)
    assert [(row["order"], row["quantity"]) for row in booked] == [
        ("PO-1001", "3"),
        ("PO-1002", "5"),
    ]
    closed = run({"a": pdf_of(rows)}, orders.replace(b"PO-1002", b"PO-1003"))
    assert closed.codes("a") == ["unknown_order"]


def test_prices_with_tax_are_not_disputed_against_an_export_that_states_no_basis():
    documents = {"a": page(sale("A-10", item("A", 10, "5.00")), gross=True)}
    assert run(documents, TEN).codes("a")[0] == "tax_basis_conflict"


def test_two_suppliers_may_use_one_number():
    other = invoice(
        "1001", item("Z", 1, "1"), order="PO-999", supplier="Other Ltd", iban=OTHER_IBAN
    )
    found = run({"a": invoice("1001", item("A", 10, "5.00")), "b": other}, TEN)
    assert found.decisions == {"a": "pay", "b": "pay"}


def test_a_pro_forma_does_not_keep_its_invoice_from_payment():
    ten = item("A", 10, "5.00")
    documents = {"a": invoice("1", ten, day=1, type_code=325), "b": invoice("1", ten)}
    assert run(documents, TEN).decisions == {"a": "check", "b": "pay"}


def test_two_invoices_that_differ_only_in_their_number_are_both_checked():
    four = item("A", 4, "5.00")
    found = run({"a": invoice("1", four), "b": invoice("2", four)}, TEN)
    assert [found.codes(name) for name in "ab"] == [["twin"], ["twin"]]


def test_an_account_is_known_from_an_earlier_payment_and_from_nothing_less():
    def codes(first_price):
        documents = {
            "a": invoice("1", item("A", 5, first_price), day=1),
            "b": invoice("2", item("A", 5, "5.00"), iban=OTHER_IBAN),
        }
        return run(documents, TEN).codes("b")

    assert (codes("5.00"), codes("9.00")) == (["other_iban"], ["part_delivery"])


def test_an_account_with_wrong_check_digits_is_not_offered_but_its_change_is_seen():
    documents = {
        name: page(
            sale(f"A-{qty}0", item("A", qty, "5.00"), iban=f"GB00 TEST 0000 0000 0000 {end}")
        )
        for name, qty, end in (("a", 4, "00"), ("b", 6, "11"))
    }
    found = run(documents, TEN)
    assert (found["a"]["decision"], found["a"]["iban"]) == ("pay", None)
    assert (found.codes("b"), "invalid_iban" in found.notes) == (["other_iban"], True)


def test_all_reasons_are_listed_and_the_gravest_decides():
    orders = export(("PO-1", "A", 10, "5.00", 2), more="Received")
    documents = {
        "a": invoice("1", item("A", 1, "5.00"), day=1),
        "b": invoice("1", item("A", 5, "6.00"), iban=OTHER_IBAN),
    }
    codes = ["duplicate", "other_iban", "price_too_high", "not_received"]
    assert outcome(run(documents, orders), "b") == ("duplicate", "30.00", codes)


def test_totals_are_kept_apart_by_currency():
    orders = changed(TEN, "Other Ltd,EUR", "Other Ltd,JPY")
    yen = invoice("2", item("Z", 1, "1", rate=0), order="PO-999", supplier="Other", currency="JPY")
    totals = run({"a": invoice("1", item("A", 11, "5.00")), "b": yen}, orders).result["totals"]
    assert (totals["EUR"]["withheld"], totals["EUR"]["payable"]) == ("66.00", "0.00")
    assert float(totals["JPY"]["payable"]) == 1


def overrule(document, decision):
    return {
        "document": document,
        "decision": decision,
        "reason": "Agreed",
        "by": "ada",
        "at": "now",
    }


def test_an_overruled_invoice_uses_up_its_order_and_enters_the_register():
    documents = {
        "a": invoice("1", item("A", 10, "9")),
        "b": invoice("2", item("A", 10, "5"), day=4),
    }
    found = run(documents, TEN, overrules=[overrule(1, "pay")])
    assert found.decisions == {"a": "pay", "b": "dispute"}
    assert found["a"]["overruled"] == {
        "was": "dispute",
        "by": "ada",
        "reason": "Agreed",
        "at": "now",
    }
    assert (found["a"]["payable"], found["a"]["iban"]) == ("108.00", IBAN)
    assert b"Overruled by ada: Agreed" in found.register


def test_an_invoice_that_is_overruled_to_wait_is_withheld_whole():
    found = run({"a": invoice("1", item("A", 10, "5"))}, TEN, overrules=[overrule(1, "hold")])
    assert (found["a"]["withheld"], found["a"]["at_stake"]) == ("60.00", "50.00")
    assert b"Fjord" not in found.register


@pytest.mark.parametrize("wrong", [overrule(2, "pay"), overrule(1, "credit")])
def test_an_overrule_that_cannot_be_followed_is_refused(wrong):
    with pytest.raises(RunRefused) as caught:
        run({"a": invoice("1", item("A", 10, "5"))}, TEN, overrules=[wrong])
    assert caught.value.refused.code == "invalid_request"
