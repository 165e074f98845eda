import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import pytest

from tests import standin
from tests.pdfs import text_of
from tests.servers import ASYNC, STUCK, Server, at_once, refusal, until
from tests.stepping import Stepper
from tympan.board.exports.documents.prints import REST_SECONDS, SharedPrints
from tympan.board.jobs.run import Run
from tympan.board.problems import RenderTimeout

HANG = standin.marker("hang")
CV = {"template": "cv", "data": {"basics": {"name": "Ada Lovelace"}}}


class Link:
    """A document that `owner` has published."""

    def __init__(self, owner, **source):
        self.owner = owner
        stored = owner.post("/api/documents", json={"name": "Private", **source})
        self.id, self.document = stored.raise_for_status().json()["id"], stored.headers["Location"]
        self.publication = owner.put(f"{self.document}/publication").json()
        self.path = f"/p/{self.publication['slug']}.pdf"

    def visit(self, method="GET"):
        return httpx.request(method, self.owner.server.url + self.path, timeout=30, verify=False)

    def connect(self):
        connection = socket.create_connection(("127.0.0.1", self.owner.server.port))
        connection.sendall(f"GET {self.path} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        return connection

    def change(self, **source):
        self.owner.put(self.document, json=source).raise_for_status()

    def unpublish(self):
        self.owner.delete(f"{self.document}/publication").raise_for_status()


def test_only_the_first_download_after_a_change_prints(server, ada):
    link = Link(ada, html="<p>first</p>")
    assert link.publication["url"] == server.url + link.path
    assert ada.put(f"{link.document}/publication").json() == link.publication
    assert link.visit("HEAD").headers["Content-Type"] == "application/pdf"
    assert ada.jobs() == []

    first = link.visit()
    assert text_of(first.content) == "first"
    assert "Private" not in str(first.headers)
    assert not [name for name in first.headers if name.startswith("tympan")]
    (job,) = ada.jobs()
    ada.delete(f"/api/jobs/{job['id']}").raise_for_status()
    link.change(name="Renamed", html="<p>first</p>")
    assert (link.visit().content, ada.jobs()) == (first.content, [])

    link.change(html="<p>second</p>")
    assert [text_of(link.visit().content) for _ in range(2)] == ["second", "second"]
    assert len(ada.jobs()) == 1

    link.unpublish()
    assert ada.put(f"{link.document}/publication").json()["slug"] != link.publication["slug"]
    assert (refusal(link.visit()), link.visit("HEAD").status_code) == ((404, "not_found"), 404)
    assert server.sql("SELECT name FROM files WHERE holder = ?", link.id) == [("source.json",)]


def test_visitors_share_a_print_that_outlasts_the_one_who_began_it(ada):
    link = Link(ada, **CV, options={"delay": 1.5})
    with link.connect() as first, link.connect():
        until(ada.jobs)
        link.visit("HEAD")
        first.close()
        downloads = at_once([link.visit] * 5)
    assert (
        len({download.raise_for_status().content for download in [*downloads, link.visit()]}) == 1
    )
    assert [job["state"] for job in ada.jobs()] == ["succeeded"]


def test_the_last_visitor_to_leave_cancels_the_print(ada):
    with Link(ada, html=STUCK).connect():
        (job,) = until(ada.jobs)
    assert ada.ended(job["id"])["state"] == "cancelled"


def test_a_change_or_an_unpublishing_reaches_visitors_who_wait(ada):
    with ThreadPoolExecutor() as pool:
        link = Link(ada, html=STUCK)
        visit = pool.submit(link.visit)
        until(ada.jobs)
        link.change(html="<p>mended</p>")
        assert text_of(visit.result().content) == "mended"

        link.change(html=STUCK)
        visit = pool.submit(link.visit)
        until(partial(ada.jobs, state="running"))
        link.unpublish()
        assert ada.gate("export")["active"] == 0
        assert refusal(visit.result()) == (404, "not_found")


def test_a_pdf_that_is_outdated_as_it_is_kept_is_never_served(request, tmp_path):
    server, stepper = Server(tmp_path), Stepper(tmp_path)
    request.addfinalizer(server.close)
    link = Link(server.start(stepper.command).user(), html="<p>old</p>")
    stepper.arm("document file published", "wait")
    with ThreadPoolExecutor() as pool:
        visit = pool.submit(link.visit)
        until(stepper.reached.exists)
        link.change(html="<p>new</p>")
        stepper.release()
        assert [text_of(got.content) for got in (visit.result(), link.visit())] == ["new", "new"]
    assert server.sql("SELECT DISTINCT state FROM files") == [("stored",)]


def test_a_visitor_learns_only_the_kind_of_a_failure(ada):
    link = Link(ada, html='<img src="salaries.png">', options={"strict_assets": True})
    failed = link.visit()
    assert refusal(failed) == (422, "pdf_render_failed")
    details = ada.job(job_id := ada.jobs()[0]["id"])["details"]
    assert "salaries" in str(details)
    assert "salaries" not in failed.text
    assert job_id not in f"{failed.text} {failed.headers}"


def test_a_print_that_failed_is_not_repeated_for_each_visitor(ada):
    link = Link(ada, html='<img src="gone.png">', options={"strict_assets": True})
    answers = [link.visit() for _ in range(3)]
    assert {(refusal(got), got.text) for got in answers} == {
        ((422, "pdf_render_failed"), answers[0].text)
    }
    assert len(ada.jobs()) == 1
    link.change(html="<p>mended</p>")
    assert text_of(link.visit().content) == "mended"


async def test_a_print_that_failed_is_tried_again_after_a_rest(mock_clock):
    prints = SharedPrints()
    with prints.join("source") as shared:
        shared.run = Run(None, None, None)
        shared.run.problem = RenderTimeout()
    mock_clock.jump(REST_SECONDS - 1)
    with pytest.raises(RenderTimeout), prints.join("source"):
        pass
    mock_clock.jump(1)
    with prints.join("source") as shared:
        assert shared.run is None


def test_a_damaged_copy_is_printed_again(server, ada):
    link = Link(ada, html="<p>whole</p>")
    link.visit().raise_for_status()
    query = "SELECT id FROM files WHERE holder = ? AND name = 'document.pdf'"
    (server.data / "vault" / server.sql(query, link.id)[0][0]).write_bytes(b"rot")
    assert [text_of(link.visit().content) for _ in range(2)] == ["whole", "whole"]
    assert len(ada.jobs()) == 2


@pytest.mark.slow
def test_a_link_follows_the_operators_template_across_restarts(serve, tmp_path):
    page = tmp_path / "templates" / "note" / "index.html"
    page.parent.mkdir(parents=True)
    page.write_text("<p>Dear {{ name }}</p>")
    server = serve(templates_dir=tmp_path / "templates")
    ada = server.user()
    note, cv = Link(ada, template="note", data={"name": "Bob"}), Link(ada, **CV)
    assert [link.visit().status_code for link in (note, cv)] == [200, 200]

    page.write_text("<p>Hello {{ name }}</p>")
    server.stop()
    server.start()
    for link, jobs in [(cv, 2), (note, 3), (note, 3)]:
        assert (link.visit().status_code, len(ada.jobs())) == (200, jobs)


def test_every_way_to_print_meets_the_one_gate(serve):
    server = serve(export_slots=2)
    ada, bob, cy = (server.user(name) for name in ("ada", "bob", "cy"))
    kept, unprinted, link = Link(ada, **CV), Link(ada, **CV), Link(cy, **CV)
    kept.visit().raise_for_status()

    ada.export(HANG, ASYNC).raise_for_status()
    refused = unprinted.visit()
    assert (refusal(refused), refused.json()["limit"]) == ((503, "pdf_capacity_exceeded"), "owner")

    bob.export(HANG, ASYNC).raise_for_status()
    tailor = {"basics": {"label": "Analyst"}}
    for refused in (
        cy.export(),
        cy.post("/api/exports", json=CV),
        cy.post(f"{link.document}/export"),
        cy.post(f"{link.document}/export", json={"tailor": tailor}),
        link.visit(),
        cy.post("/forms/chromium/convert/html", files={"files": ("index.html", "<p>x</p>")}),
    ):
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "3")
    with cy.socket() as rpc:
        for params in (CV, {"document": link.id}, {"document": link.id, "tailor": tailor}):
            assert rpc.reply_to("export.submit", **params)["error"]["data"]["limit"] == "slots"
    assert kept.visit().status_code == 200
    assert (cy.gate("export")["refused"], cy.jobs()) == (10, [])


def test_links_and_origins_follow_the_public_url_and_visitors_are_throttled(serve):
    proxied = serve(public_url="https://Print.example:443/tympan/", link_downloads_per_minute=3)
    site = "https://print.example/tympan"
    assert f"admin: {site}/welcome#" in proxied.read_line()
    link = Link(ada := proxied.user(), html="<p>x</p>")
    assert link.publication["url"] == site + link.path
    for origin, status in [("https://print.example", 200), ("http://print.example", 403)]:
        asked = ada.post("/api/session", json={"token": ada.token}, headers={"Origin": origin})
        assert asked.status_code == status

    answers = [ada.get("/p/guess.pdf"), link.visit("HEAD"), link.visit(), link.visit()]
    assert [answer.status_code for answer in answers] == [404, 200, 200, 429]
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 60
    assert ada.get(link.document).status_code == 200
