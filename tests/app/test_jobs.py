import signal
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests import standin
from tests.app.visitors import MARKUP, barriers, requests_to
from tests.servers import ASYNC, Server, until

HANG = standin.marker("hang")
PAGE = 25


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    shared = Server(folder, chromium=standin.write_launcher(folder)).start()
    yield shared
    shared.close()


@pytest.fixture(autouse=True)
def free_slot(server):
    """Cancels what a failed test left running, which would take the next test's only slot."""
    yield
    operator = server.operator()
    for job in operator.jobs(state="running"):
        operator.post(f"/api/jobs/{job['id']}/cancel")


def export(client, **options):
    return client.export(**options).raise_for_status().headers["Tympan-Job"]


def rows(page):
    return page.locator(".jobs [data-job-id]")


def row(page, job_id):
    return page.locator(f'.jobs [data-job-id="{job_id}"]')


def expect_rows(page, job_ids):
    page.wait_for_function(
        """ids => [...document.querySelectorAll(".jobs [data-job-id]")]
            .map(row => row.dataset.jobId).join() === ids.join()""",
        arg=job_ids,
    )


@contextmanager
def answer_held(page, address):
    """The server gets the page's request at once, and the page gets the answer after the block."""
    held = []
    page.route(address, lambda route: held.append((route, route.fetch())), times=1)
    yield
    route, answer = until(lambda: page.evaluate("true") and held)[0]
    route.fulfill(response=answer)


def multiply(server, job_id, copies):
    """Fill the ledger with copies of a job. Their details are sealed to the original's id."""
    names = [name for _, name, *_ in server.sql("PRAGMA table_info(jobs)") if name != "seq"]
    values = ["lower(hex(randomblob(12)))" if name == "id" else name for name in names]
    server.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
        f"INSERT INTO jobs ({', '.join(names)}) "
        f"SELECT {', '.join(values)} FROM jobs, n WHERE id = ?",
        copies,
        job_id,
    )


def test_an_operator_watches_and_cancels_anothers_job(server, visit, ada):
    page = visit(server, user=server.operator())
    expect(page.locator("#connection")).to_have_text("Live")
    job_id = ada.export(HANG, ASYNC, filename="salary").json()["id"]
    expect(row(page, job_id)).to_have_attribute("data-state", "running")

    cancels = requests_to(page, "POST", "/cancel")
    row(page, job_id).get_by_role("button", name="Cancel").press("Enter")
    page.keyboard.press("Escape")
    row(page, job_id).get_by_role("button", name="Cancel").press("Enter")
    page.get_by_role("button", name="Stop the job").press("Enter")
    expect(row(page, job_id)).to_have_attribute("data-state", "cancelled")
    expect(row(page, job_id).get_by_role("link")).to_be_focused()
    assert len(cancels) == 1

    page.keyboard.press("Enter")
    drawer = page.get_by_role("dialog")
    expect(drawer.locator(".jobs-timeline .badge")).to_have_text(["Running", "Cancelled"])
    expect(drawer).to_contain_text("Its processes are confirmed gone")
    expect(drawer.get_by_role("button", name="Delete")).to_be_hidden()
    assert page.url.endswith(f"?job={job_id}")
    assert "salary" not in page.content()
    assert barriers(page) == []
    page.keyboard.press("Escape")
    expect(row(page, job_id).get_by_role("link")).to_be_focused()
    expect(page).to_have_url(f"{server.url}/")


@pytest.mark.parametrize("key", ["Escape", "Enter"])
def test_a_question_that_was_turned_down_can_be_asked_again_at_once(server, visit, ada, key):
    job_id = export(ada)
    page = visit(server, f"?job={job_id}", ada)
    # A question's `close` event waits for the next frame, which a busy machine draws late. Here it
    # never comes. The drawer is a dialog too, and needs its own to bring the list up to date.
    page.evaluate(
        """addEventListener("close", event => {
            if (!event.target.matches(".jobs-drawer")) event.stopPropagation();
        }, {capture: true})"""
    )
    delete = page.get_by_role("button", name="Delete", exact=True)

    delete.press("Enter")
    page.keyboard.press(key)
    expect(delete).to_be_focused()
    assert len(ada.jobs()) == 1
    page.keyboard.press("Enter")
    with answer_held(page, f"**/api/jobs/{job_id}"):
        page.get_by_role("button", name="Delete the job").press("Enter")
        # The news comes before the answer, so the row stays until the drawer has closed.
        expect(row(page, job_id)).to_contain_text("Deleted")
    expect_rows(page, [])
    assert ada.jobs() == []


def test_a_user_sees_opens_and_deletes_only_their_own(server, visit, ada, bob):
    theirs = export(bob)
    page = visit(server, f"?job={theirs}", ada, locale="nb-NO", width=390)
    expect(page.get_by_role("dialog")).to_contain_text("Det finnes ikke")
    page.get_by_role("button", name="Lukk").click()
    expect(page.locator(".jobs")).to_contain_text("Ingen jobber ennå")

    export(bob)
    mine = export(ada, filename=MARKUP)
    expect_rows(page, [mine])
    expect(row(page, mine)).to_contain_text(ada.job(mine)["details"]["label"])
    assert barriers(page) == []
    row(page, mine).click()
    drawer = page.get_by_role("dialog")
    expect(drawer).to_contain_text("Nettleseren ble beholdt til neste eksport")
    expect(drawer.get_by_role("link")).to_have_attribute("href", f"export?job={mine}")
    drawer.get_by_role("button", name="Slett").click()
    page.get_by_role("button", name="Slett jobben").click()
    expect_rows(page, [])
    expect(page.get_by_role("heading", name="Jobber", exact=True)).to_be_focused()
    assert ada.jobs() == []


def test_filters_live_in_the_address_and_apply_to_events(server, visit, ada, bob):
    exported, compared = export(ada), ada.compare().headers["Tympan-Job"]
    name = ada.job(exported)["owner"]
    page = visit(server, f"?owner={name}&state=nonsense", server.operator())
    expect_rows(page, [compared, exported])
    page.locator(".jobs").get_by_label("Kind").select_option("compare")
    expect_rows(page, [compared])
    page.reload()
    expect_rows(page, [compared])
    page.go_back()
    expect_rows(page, [compared, exported])

    page.locator(".jobs").get_by_label("State").select_option("cancelled")
    expect(page.get_by_text("No job matches")).to_be_visible()
    stopped = []
    for user in (bob, ada):
        stopped.append(user.export(HANG, ASYNC).json()["id"])
        user.post(f"/api/jobs/{stopped[-1]}/cancel").raise_for_status()
    expect_rows(page, stopped[1:])


def test_rows_in_use_stay_where_they_are(server, visit, ada):
    first = ada.export(HANG, ASYNC).json()["id"]
    page = visit(server, user=ada)
    expect(page.locator("#connection")).to_have_text("Live")
    expect(page.locator(".jobs[aria-busy]")).to_have_attribute("aria-busy", "false")
    row(page, first).hover()
    place = row(page, first).bounding_box()["y"]
    page.locator("h1").evaluate("title => title.style.setProperty('padding-top', '60px')")
    ada.post(f"/api/jobs/{first}/cancel")
    second = export(ada)
    expect(page.get_by_role("button", name="1 new")).to_be_visible()
    expect(row(page, first)).to_have_attribute("data-state", "cancelled")
    assert row(page, first).bounding_box()["y"] == pytest.approx(place, abs=2)
    page.mouse.move(0, 0)
    expect_rows(page, [second, first])

    row(page, second).get_by_role("link").focus()
    ada.delete(f"/api/jobs/{second}")
    later = [export(ada), export(ada)]
    expect(page.get_by_role("button", name="2 new")).to_be_visible()
    expect(row(page, second)).to_contain_text("Deleted")
    expect(row(page, second).get_by_role("link")).to_be_focused()
    page.get_by_role("button", name="2 new").press("Enter")
    expect_rows(page, [*later[::-1], first])


@pytest.mark.slow
def test_an_open_page_resumes_from_its_cursor_after_a_restart(serve, visit):
    server = serve()
    ada = server.user()
    job_id = ada.export(HANG, ASYNC).json()["id"]
    page = visit(server, user=ada)
    expect(page.locator("#connection")).to_have_text("Live")
    expect(row(page, job_id)).to_have_attribute("data-state", "running")
    expect(page.locator(".jobs[aria-busy]")).to_have_attribute("aria-busy", "false")
    listings = requests_to(page, "GET", "/api/jobs")

    server.stop(signal.SIGKILL)
    expect(page.locator(".jobs .jobs-stale")).to_be_visible()
    expect(page.locator(".jobs-table")).to_have_css("filter", "grayscale(1)")
    server.start(port=server.port)
    expect(row(page, job_id)).to_have_attribute("data-state", "failed")
    expect_rows(page, [export(ada), job_id])
    expect(page.locator(".jobs .jobs-stale")).to_be_hidden()
    assert listings == []


@pytest.mark.slow
def test_the_page_stays_small_with_thousands_of_jobs_and_a_stream_of_events(server, visit, ada):
    multiply(server, export(ada), 5000)
    olga = server.operator()
    page = visit(server, user=olga)
    expect(page.locator("#connection")).to_have_text("Live")
    expect(rows(page)).to_have_count(PAGE)
    elements = page.locator(".jobs *").count()

    made = [export(ada) for _ in range(110)][::-1]
    expect_rows(page, made[:PAGE])
    assert page.locator(".jobs *").count() < elements * 1.1

    page.get_by_role("button", name="Older jobs").click()
    expect_rows(page, made[PAGE : 2 * PAGE])
    page.reload()
    expect_rows(page, made[PAGE : 2 * PAGE])
    page.get_by_role("button", name="Back to the newest").click()
    expect_rows(page, made[:PAGE])

    page.mouse.move(0, 0)
    page.evaluate("scrollTo(0, 0)")
    for job_id in made[:100]:
        ada.delete(f"/api/jobs/{job_id}")
    expect_rows(page, [job["id"] for job in olga.jobs(limit=PAGE)])
