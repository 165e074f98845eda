"""What the tests of the compare page share."""

from playwright.sync_api import expect

ORDERED = [("PEN-01", "Fountain pen", 3, "1.50", "4.50"), ("INK-02", "Ink", 20, "2.50", "50.00")]


def as_file(name, content):
    kind = "text/csv" if name.endswith(".csv") else "application/pdf"
    return {"name": name, "mimeType": kind, "buffer": content}


def choose(page, pdf, csv, name="invoice.pdf"):
    """Both at once, on the order's zone, so that they must be sorted."""
    files = [as_file("order.csv", csv), as_file(name, pdf)]
    page.locator("input[name=order]").set_input_files(files)


def compare(page, pdf, csv, name="invoice.pdf"):
    """In either language, until the outcome is on show."""
    choose(page, pdf, csv, name)
    page.locator(".compare-page > .card button.primary").click()
    expect(page.locator("[data-headline]")).to_be_focused()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def marked_top(within, mark=".compare-mark"):
    """In points from the top of an A4 page, as it is drawn."""
    mark = within.locator(mark).bounding_box()
    picture = within.locator(".compare-paper img").bounding_box()
    return (mark["y"] - picture["y"]) / picture["height"] * 841.9
