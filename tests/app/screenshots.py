"""The manual's pictures: three people use a real server, and an operator looks on."""

import random
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.app.closing import expect_done
from tests.app.comparing import compare
from tests.app.exporting import choose, save_as, submit, use_source
from tests.app.visitors import PATIENCE_MS, Visitor, launch
from tests.einvoices import SALE, Item, order_csv, ubl
from tests.engines.postgres import Postgres
from tests.hosts import hosting
from tests.nodes.cluster import Cluster
from tests.servers import ASYNC, ROOT, STUCK, Server

SAMPLES = ROOT / "static" / "samples"
PAGE, INVOICE, ORDER = (SAMPLES / name for name in ("page.html", "invoice.pdf", "order.csv"))
PEOPLE = ("ada", "ingrid", "mateo")
ROUNDS, ROUND_SECONDS = 10, 10  # A round for each bar of the charts.


def work(people):
    chance = random.Random(1)
    for turn in range(ROUNDS):
        next_round = time.monotonic() + ROUND_SECONDS
        for person in chance.choices(people, k=chance.randint(1, 4)):
            person.export(PAGE.read_bytes()).raise_for_status()
        for person in chance.choices(people, k=chance.randint(1, 2)):
            order = b"Not an order" if turn % 5 == 3 else ORDER.read_bytes()
            person.compare(INVOICE.read_bytes(), order)
        time.sleep(max(0, next_round - time.monotonic()))


def save(page, last, file):
    """The page down to the element `last`."""
    box = last.bounding_box()
    clip = {
        "x": 0,
        "y": 0,
        "width": page.viewport_size["width"],
        "height": box["y"] + box["height"] + 8,
    }
    page.screenshot(path=file, clip=clip, full_page=True)


def take_cockpit(visitor, people, file):
    page = visitor.open()
    page.locator(".activity select").select_option("minutes")
    for person in people[:2]:
        person.export(STUCK, ASYNC).raise_for_status()
        people[2].compare(INVOICE.read_bytes(), ORDER.read_bytes()).raise_for_status()
    people[2].export()  # Both slots are taken, so this one is refused.
    expect(page.locator("[data-activity=export] [data-figure=refused] dd")).to_have_text("1")
    expect(page.locator("[data-gate=export] .slot", has_text="% CPU")).to_have_count(2)
    save(page, page.locator("[data-job-id]").nth(4), file)
    for job in visitor.server.operator().jobs(state="running"):
        visitor.server.operator().post(f"/api/jobs/{job['id']}/cancel").raise_for_status()


def take_comparison(visitor, file):
    page = visitor.open("compare")
    page.locator("input[name=invoice]").set_input_files([INVOICE, ORDER])
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.locator(".compare-mark")).to_be_visible()
    page.locator(".compare-paper img").evaluate("picture => picture.decode()")
    page.mouse.move(0, 0)
    save(page, page.locator(".compare-desk"), file)


def take_xml_invoice(visitor, file):
    page = visitor.open("compare")
    billed = SALE.but(items=(*SALE.items, Item("AS-1", "Assembly", "1.5", "60.00", unit="HUR")))
    compare(page, ubl(billed), order_csv(), "invoice.xml")
    page.locator(".compare-frame").evaluate("frame => frame.style.height = 'auto'")
    page.locator(".compare-frame").screenshot(path=file)


def take_month_end(visitor, file):
    page = visitor.open("reconcile")
    page.get_by_role("button", name="Try a sample month").click()
    expect_done(page)
    page.mouse.move(0, 0)
    save(page, page.locator("section", has=page.locator(".month-rows")), file)


def take_export(visitor, site, file):
    site.pages["/report"] = (200, {"Content-Type": "text/html"}, PAGE.read_bytes())
    page = visitor.open("export")
    use_source(page, "url")
    page.get_by_label("Web address").fill(f"{site.url}/report")
    save_as(page, "png")
    page.get_by_label("What to capture").select_option("viewport")
    submit(page)
    expect(page.locator(".pdf-title")).to_contain_text("pixels")
    page.mouse.move(0, 0)
    save(page, page.locator(".export-layout"), file)


def take_pdf_tools(visitor, file):
    page = visitor.open("pdf")
    for count, name in enumerate(("Cover.pdf", "Report.pdf", "Terms.pdf"), 1):
        choose(page, name, INVOICE.read_bytes())
        expect(page.locator(".pdf-list li")).to_have_count(count)
    page.locator("[name=merge]").check()
    submit(page)
    expect(page.locator(".pdf h2")).to_be_visible()
    page.evaluate("scrollTo(0, 0)")
    page.mouse.move(0, 0)
    page.screenshot(path=file)


def take_nodes(chromium, scratch, file):
    (store := scratch / "store").mkdir()
    with closing(Postgres()) as postgres:
        engines = {"database_url": postgres.new_database(), "storage_url": store.as_uri()}
        with closing(Cluster(scratch, "real", export_slots=2, **engines)) as cluster:
            one, two, three = cluster.start(["oslo-1", "oslo-2", "oslo-3"])
            for node, person in zip(cluster, PEOPLE, strict=True):
                node.user(person).export(STUCK, ASYNC).raise_for_status()
            three.kill()
            two.operator().post("/api/gates/compare/pause?node=oslo-2").raise_for_status()
            page = visitor(chromium, one.operator()).open()
            expect(page.locator("[data-node-state=silent]")).to_be_visible()
            expect(page.locator("[data-gate=export] .slot", has_text="% CPU")).to_have_count(2)
            save(page, page.locator(".cockpit-gates"), file)


def visitor(chromium, user):
    made = Visitor(chromium, user.server, width=1280, locale="en-GB")
    made.sign_in(user)
    return made


def main(folder):
    expect.set_options(timeout=PATIENCE_MS)
    folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        hosting() as site,
        closing(Server(Path(scratch), export_slots=2)) as server,
        sync_playwright() as playwright,
    ):
        server.start(export_allow_hosts=f"127.0.0.1:{site.port}")
        people = [server.user(name) for name in PEOPLE]
        work(people)
        chromium = launch(playwright)
        take_cockpit(visitor(chromium, server.operator()), people, folder / "cockpit.png")
        take_comparison(visitor(chromium, people[0]), folder / "compare.png")
        take_xml_invoice(visitor(chromium, people[0]), folder / "compare-xml.png")
        take_month_end(visitor(chromium, people[0]), folder / "month-end.png")
        take_export(visitor(chromium, server.user("noor")), site, folder / "export.png")
        take_pdf_tools(visitor(chromium, people[0]), folder / "pdf-tools.png")
        take_nodes(chromium, Path(scratch), folder / "nodes.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
