"""Several nodes, as an operator sees and steers them in the cockpit."""

import psutil
import pytest
from playwright.sync_api import expect

from tests.app.visitors import barriers
from tests.nodes.cluster import hang, nodes_seen_by
from tests.nodes.conftest import cluster as cluster
from tests.servers import tympan, until
from tests.supervisor.support import living

pytestmark = pytest.mark.slow


def gate_on(page, node, gate="Export"):
    return page.get_by_role("group", name=f"{gate} on {node}")


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def pause_and_resume(page, a):
    here, there, both = (
        gate_on(page, "a"),
        gate_on(page, "b"),
        page.locator("[data-all-gates=export]"),
    )
    press(there, "Pause")
    expect(there).to_contain_text("Paused")
    assert a.operator().gate("export")["state"] == "open"

    badge, heard = there.locator(".badge").element_handle(), page.locator("[data-node=b] p").first
    for _ in range(2):
        expect(heard).not_to_have_text(heard.inner_text())
    assert badge.evaluate("badge => badge.isConnected")
    expect(there.get_by_role("button", name="Resume")).to_be_focused()

    press(both, "Pause all")
    expect(here).to_contain_text("Paused")
    press(there, "Resume")
    expect(there.get_by_role("alert")).to_contain_text("paused on all nodes")
    press(both, "Resume all")
    expect(page.locator("[data-node-gate][data-gate-state=open]")).to_have_count(4)


def recover(page, a, b):
    job_id = hang(b.user())
    processes = until(lambda: b.user().job(job_id)["attempts"][0]["processes"])
    warden = psutil.Process(processes["warden_pid"])
    tree = warden.children(recursive=True)
    warden.kill()
    until(lambda: not living(tree))
    expect(gate_on(page, "b")).to_contain_text("Disabled")
    on_a = {"TYMPAN_SERVER": a.url, "TYMPAN_TOKEN": a.operator().token}
    assert "recover export --node b" in tympan("gate", "recover", "export", env=on_a).stdout
    press(gate_on(page, "b"), "Recover")
    press(page.get_by_role("dialog", name="Is the process on b gone?"), "Recover")
    expect(gate_on(page, "b")).to_have_attribute("data-gate-state", "open")
    assert b.user().job(job_id)["proof"] == "operator"


def outlast_the_database(page, postgres):
    with postgres.stopped():
        expect(page.get_by_role("banner")).to_contain_text("has lost its database")
        page.get_by_label("Kind").select_option("export")
        expect(page.locator(".jobs [role=alert]")).to_contain_text("cannot reach its database")
        expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("#connection")).to_have_text("Live")
    expect(page.locator("[data-job-id]")).to_have_count(1)
    expect(page.locator("[data-node-gate][data-gate-state=open]")).to_have_count(4)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_operator_steers_two_nodes_through_their_troubles(cluster, postgres, visit):
    a, b = cluster()
    page = visit(a, user=a.operator())
    expect(page.get_by_role("heading", name="Slots on a")).to_be_visible()
    expect(page.get_by_text("2 of 2 serving")).to_be_visible()
    pause_and_resume(page, a)
    recover(page, a, b)
    outlast_the_database(page, postgres)
    until(lambda: b.user().get("/readyz").is_success)

    job_id = hang(b.user())
    expect(gate_on(page, "b")).to_contain_text("1 of 1 in use")
    story = visit(a, f"?job={job_id}", a.operator(), locale="nb").locator(".jobs-proof")
    b.kill()
    row = page.locator("[data-node=b]")
    expect(row).to_have_attribute("data-node-state", "silent")
    expect(gate_on(page, "b")).to_contain_text("Was open")
    expect(row.get_by_role("button")).to_have_text(["Retire"])
    expect(page.locator("[data-all-gates=export]")).to_contain_text("0 of 1 in use")
    expect(page.locator(f"[data-job-id='{job_id}'] .jobs-node")).to_have_text("b")
    expect(story).to_contain_text("Noden b svarer ikke")
    owners = visit(a, f"?job={job_id}", a.user())
    expect(owners.locator(".jobs-proof")).to_contain_text("Its node has not reported")
    expect(owners.locator(".nodes")).to_have_count(0)
    for width in (1400, 360):
        page.set_viewport_size({"width": width, "height": 900})
        assert barriers(page) == []

    press(row, "Retire")
    press(page.get_by_role("dialog"), "Cancel")
    assert "b" in nodes_seen_by(a)
    press(row, "Retire")
    expect(page.get_by_role("dialog")).to_contain_text("every process on it")
    press(page.get_by_role("dialog"), "Retire the node")
    expect(row).to_have_count(0)
    expect(page.get_by_role("heading", name="Nodes")).to_be_focused()
    expect(story).to_contain_text("Noden b er avviklet")
