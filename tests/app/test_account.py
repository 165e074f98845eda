"""Tokens and users, managed in a browser."""

import shlex
import subprocess

import pytest
from playwright.sync_api import expect

from tests.app.proxy import behind_a_prefix
from tests.app.visitors import MARKUP, barriers, requests_to
from tests.servers import Client, tympan


def button(within, name):
    return within.get_by_role("button", name=name)


def add_user(page, name):
    page.get_by_label("Name of a new user").fill(name)
    page.keyboard.press("Enter")


def test_a_token_is_shown_once_works_as_shown_and_is_revoked(server, ada, visit, tmp_path):
    page = visit(server, "account", ada, permissions=["clipboard-read", "clipboard-write"])
    made = requests_to(page, "POST", "/api/tokens")
    page.get_by_label("What is it for?").fill(MARKUP)
    button(page, "Create token").evaluate("button => { button.click(); button.click(); }")
    secret = page.get_by_role("group", name=f"The token “{MARKUP}” is ready")
    expect(secret).to_be_focused()
    expect(page.get_by_role("heading", name="Users")).to_have_count(0)
    assert len(made) == 1
    assert barriers(page) == []

    def copied(number):
        secret.get_by_role("button").nth(number).click()
        expect(secret.get_by_role("button").nth(number)).to_have_text("Copied")
        return page.evaluate("navigator.clipboard.readText()")

    token = copied(0)
    subprocess.run(["sh", "-c", copied(1)], cwd=tmp_path, check=True, timeout=70)
    assert (tmp_path / "hello.pdf").read_bytes().startswith(b"%PDF")
    button(secret, "Done").click()
    assert token not in page.content()

    with Client(server, token) as program:
        button(page, f"Revoke {MARKUP}").click()
        page.keyboard.press("Escape")
        assert program.get("/api/jobs").status_code == 200
        button(page, f"Revoke {MARKUP}").click()
        button(page.get_by_role("dialog"), "Revoke").click()
        expect(page.get_by_role("listitem")).to_have_count(1)
        expect(page.get_by_role("group", name="Your tokens")).to_be_focused()
        assert program.get("/api/jobs").status_code == 401


def test_an_operator_invites_and_removes_a_user(server, ada, visit):
    name = f"-Åse's/{MARKUP}?"
    page = visit(server, "account", server.operator())
    expect(page.get_by_role("group", name="Your tokens").get_by_role("listitem")).to_have_count(1)
    add_user(page, name)
    link = page.get_by_label("One-time link").input_value()
    expect(page.get_by_text("This link works only on this computer.")).to_be_visible()
    add_user(page, name)
    expect(page.get_by_role("alert")).to_have_text("There is already a user with that name.")
    expect(page.get_by_label("Name of a new user")).to_have_value(name)
    assert barriers(page) == []

    guest = visit(server, link.removeprefix(f"{server.url}/"))
    guest.get_by_label("Choose a password").fill("correct horse")
    guest.keyboard.press("Enter")
    expect(guest.locator(".who")).to_have_text(name)

    button(page, f"New link {name}").click()
    words = shlex.split(page.get_by_role("dialog").locator("code").inner_text())
    assert "/welcome#" in tympan(*words[1:], env={"TYMPAN_DATA_DIR": str(server.data)}).stdout
    button(page, "Close").click()

    expect(button(page, "Remove olga")).to_have_count(0)
    button(page, f"Remove {name}").click()
    button(page.get_by_role("dialog"), "Remove").click()
    expect(page.get_by_role("listitem").filter(has_text=name)).to_have_count(0)
    expect(page.get_by_label("One-time link")).to_have_count(0)
    expect(guest.get_by_role("dialog", name="You are signed out")).to_be_visible()


@pytest.mark.slow
def test_behind_a_proxy_a_link_goes_through_it(server, visit):
    with behind_a_prefix(server) as proxy:
        page = visit(proxy, "account", server.operator())
        add_user(page, "newcomer")
        link = page.get_by_label("One-time link").input_value()
        assert link.startswith(f"{proxy.url}/welcome#")
        guest = visit(proxy, link.removeprefix(f"{proxy.url}/"))
        guest.get_by_label("Choose a password").fill("correct horse")
        guest.keyboard.press("Enter")
        expect(guest.locator("#connection")).to_have_text("Live")
        assert guest.url == f"{proxy.url}/"


@pytest.mark.slow
def test_a_link_to_the_public_address_is_kept(serve, visit):
    server = serve(browser=None, public_url="https://example.org/pdf")
    page = visit(server, "account", server.operator())
    add_user(page, "bob")
    link = page.get_by_label("One-time link").input_value()
    assert link.startswith("https://example.org/pdf/welcome#")
    expect(page.get_by_text("only on this computer")).to_have_count(0)
