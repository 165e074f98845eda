"""What the tests of the month-end page share."""

from playwright.sync_api import expect

from tests.app.comparing import as_file
from tests.servers import ASYNC, ROOT

MONTH = ROOT / "tests" / "documents" / "month"
INBOX, ORDERS = MONTH / "inbox", MONTH / "orders.csv"


def from_month(*names):
    return {name: (INBOX / name).read_bytes() for name in names}


def submit(user, documents, **choices):
    """Starts a run without the page, and gives its job's id."""
    files = [("documents", each) for each in documents.items()]
    files.append(("orders", ("orders.csv", ORDERS.read_bytes())))
    reply = user.post("/api/reconciliations", files=files, headers=ASYNC, params=choices)
    return reply.raise_for_status().json()["id"]


def choose(page, role, files):
    chosen = [as_file(*each) for each in files.items()]
    page.locator(f"input[name={role}]").set_input_files(chosen)


def held(page, role):
    """The names that stand under a box."""
    return page.locator(f"[data-role={role}] .compare-name")


def start(page):
    page.locator(".month-form button.primary").click()


def expect_done(page):
    expect(page.locator("[data-run=done] [data-headline]")).to_be_focused()


def row(page, name):
    return page.locator("[data-document]", has_text=name)


def open_row(page, name):
    row(page, name).get_by_role("button").click()
    return page.get_by_role("dialog")
