"""Repeating a comparison with another order, with named columns, or with confirmed items."""

import re

from playwright.sync_api import expect

from tests.app.comparing import ORDERED, as_file, button, choose, compare, heading
from tests.app.visitors import MARKUP, barriers
from tests.board.comparisons.test_auto import PENS, invoice, order

TWO_ORDERS = order(
    [("PO-1", MARKUP, *line) for line in ORDERED] + [("PO-2", "Nib AS", *PENS[0])],
    ("Order number", "Supplier", "SKU", "Description", "Quantity", "Unit price", "Line total"),
)


def test_an_order_is_picked_by_its_supplier_and_total_and_can_be_changed(visit, server, ada):
    page = visit(server, "compare", ada, width=390)
    compare(page, invoice(PENS[:1]), TWO_ORDERS)
    cells = page.locator(".compare-choices tbody :is(th, td)")
    expect(cells).to_have_text(["PO-1", MARKUP, "2", "54.50", "PO-2", "Nib AS", "1", "4.50"])
    assert barriers(page) == []
    button(page, "PO-1").press("Enter")
    expect(page.locator(".compare-source")).to_contain_text("Order PO-1")

    button(page, "Change order").click()
    expect(page.locator("dialog tr", has_text="Compared now")).to_contain_text("PO-1")
    assert barriers(page) == []
    button(page, "PO-2").click()
    expect(page.locator(".compare-source")).to_contain_text("Order PO-2")
    expect(page.locator("[data-headline]")).to_be_focused()
    expect(page.locator(".compare-key")).to_have_text(["PEN-01"])


def test_after_a_reload_the_files_are_asked_for_and_the_choice_is_kept(visit, server, ada):
    page = visit(server, "compare", ada)
    compare(page, invoice(PENS), TWO_ORDERS, "March.pdf")
    page.reload()
    button(page, "PO-2").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("March.pdf")
    choose(dialog, invoice(PENS), TWO_ORDERS)
    button(page, "Compare again").click()
    expect(page.locator(".compare-source")).to_contain_text("Order PO-2")
    button(page, "New comparison").click()
    expect(page.locator(".compare-name")).to_have_text(["order.csv"])


def test_columns_are_named_after_a_refusal_and_kept_for_the_next_invoice(visit, server, ada):
    page = visit(server, "compare", ada, width=390)
    compare(page, invoice(PENS), order([line[:4] for line in PENS], ("SKU", MARKUP, "Zq", "Zp")))
    expect(page.locator("[data-remedy]")).to_contain_text("Say below what the columns hold")
    page.get_by_label("Zq").select_option(label="Quantity ordered")
    page.get_by_label("Zp").select_option(label="Unit price")
    assert barriers(page) == []
    button(page, "Compare with these columns").click()
    expect(heading(page, "Matches the order")).to_be_focused()

    button(page, "New comparison").click()
    expect(button(page, "Forget them")).to_be_visible()
    page.locator("input[name=invoice]").set_input_files(as_file("next.pdf", invoice(PENS[:1])))
    button(page, "Compare").click()
    expect(heading(page, "Partly billed")).to_be_focused()


def test_a_wrongly_guessed_column_is_corrected_from_the_result(visit, server, ada):
    page = visit(server, "compare", ada)
    lines = [(sku, qty, "9.00", price) for sku, _, qty, price, _ in PENS]
    compare(page, invoice(PENS), order(lines, ("SKU", "Quantity", "Unit price", "Ours, agreed")))
    expect(heading(page, "Differs from the order")).to_be_focused()
    button(page, "Change the order's columns").click()
    guessed, right = (page.get_by_label(re.compile(f"^{letter} ")) for letter in "CD")
    expect(guessed).to_have_value("unit_price")
    right.focus()
    right.select_option("unit_price")
    right.press("Tab")
    expect(guessed).to_have_value("")
    button(page, "Compare with these columns").click()
    expect(heading(page, "Matches the order")).to_be_focused()


def test_hints_are_confirmed_one_after_another_and_can_be_taken_back(visit, server, ada):
    page = visit(server, "compare", ada)
    billed = [("0017", "Screw", 4, "2.50", "10.00"), ("0018", "Nut", 3, "1.50", "4.50")]
    compare(page, invoice(billed), order([(sku[2:], "", *rest) for sku, _, *rest in billed]))
    expect(page.locator(".compare-facts")).to_contain_text("Is “0017” on the invoice the same")
    button(page, "Yes, compare again").click()
    expect(page.locator(".compare-facts")).to_contain_text("Is “0018” on the invoice the same")
    button(page, "Yes, compare again").click()
    expect(heading(page, "Matches the order")).to_be_focused()
    expect(page.locator(".compare-verdict")).to_contain_text("You confirmed that “0017”")

    button(page, "Review similar items").click()
    page.get_by_role("checkbox", name="0017").uncheck()
    assert barriers(page) == []
    button(page, "Compare again").click()
    expect(heading(page, "Differs from the order")).to_be_focused()
    result = ada.get(f"/api/jobs/{ada.jobs()[0]['id']}/outputs/result.json").json()
    assert result["confirmed"] == [{"invoice": "0018", "order": "18"}]
