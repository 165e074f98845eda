"""A webhook's address on the export page, its delivery in the cockpit, and its secret."""

import pytest
from playwright.sync_api import expect

from tests.app.exporting import paste, saved, stored_by, submit
from tests.app.visitors import barriers, requests_to
from tests.hosts import hosting

pytestmark = pytest.mark.slow


def test_the_drawer_follows_a_delivery(visit, connected, site):
    site.pages["/hook/bl%C3%A5"] = (503, {}, b"")
    page = visit(connected, "export", connected.user("caller"))
    paste(page, "Hello")
    page.locator(".export-more summary").click()
    address = page.get_by_label("Address to notify")
    with hosting() as other:
        for wrong, said in [
            ("two words", "Write the address to notify"),
            (other.url, "to the setting webhook_allow_hosts"),
        ]:
            address.fill(wrong)
            submit(page)
            expect(page.get_by_role("alert")).to_contain_text(said)
            expect(address).to_be_focused()
    address.fill(f"{site.url}/hook/blå")
    submit(page)
    saved(page, "Hello.pdf")
    assert "hook" not in stored_by(page)

    page.goto(page.url.replace("/export?", "/?"))
    delivery = page.locator(".jobs-delivery")
    for part in ("Not delivered yet", "The receiver answered 503.", "Next attempt"):
        expect(delivery).to_contain_text(part)
    assert barriers(page) == []
    site.pages["/hook/bl%C3%A5"] = b""
    expect(delivery.locator(".badge")).to_have_text("Delivered")

    operators = visit(connected, page.url.rpartition("/")[2], connected.operator())
    expect(operators.locator(".jobs-facts")).to_contain_text("caller")
    expect(operators.locator(".jobs-delivery")).to_have_count(0)


def test_the_secret_is_shown_copied_and_replaced(visit, connected):
    def secret():
        return user.get("/api/webhook-secret").raise_for_status().json()["secret"]

    user, clipboard = connected.user("keeper"), ["clipboard-read", "clipboard-write"]
    page = visit(connected, "account", user, width=320, permissions=clipboard)
    shown, first = page.get_by_label("Your webhook secret"), secret()
    page.get_by_role("button", name="Show the secret").click()
    expect(shown).to_have_value(first)
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == first
    assert barriers(page) == []

    sent = requests_to(page, "POST", "/api/webhook-secret")
    for answer in ("Cancel", "Replace"):
        page.get_by_role("button", name="Replace").click()
        page.get_by_role("dialog").get_by_role("button", name=answer).click()
    expect(page.get_by_text("The secret is replaced.")).to_be_visible()
    assert (len(sent), shown.input_value()) == (1, secret())
    assert secret() != first

    for name in ("Export", "Account"):
        page.get_by_role("link", name=name).click()
        expect(page).to_have_title(f"{name} · Tympan")
    expect(page.get_by_role("button", name="Show the secret")).to_be_visible()
    expect(shown).to_have_count(0)
