import re
import signal

import pytest
from playwright.sync_api import expect

from tests.app.visitors import MARKUP, barriers, requests_to
from tests.board.jobs.test_fail_closed import rig  # noqa: F401
from tests.servers import ASYNC, STUCK, until

WRONG_CLOCK = "const now = Date.now; Date.now = () => now() + 3 * 3600e3"


def gate(page, name):
    return page.locator(f"[data-gate={name}]")


def figure(page, kind, name):
    return page.locator(f"[data-activity={kind}] [data-figure={name}] dd")


@pytest.mark.slow
def test_a_stuck_job_is_watched_until_its_gate_is_disabled_and_recovered(rig, visit):  # noqa: F811
    page = visit(rig.server, user=rig.olga)
    page.evaluate(WRONG_CLOCK)
    other = visit(rig.server, user=rig.server.user("bob"), locale="nb-NO", width=390)
    expect(gate(page, "export")).to_contain_text("Free")
    rig.start_job("export")
    slot = gate(page, "export").locator(".slot")
    expect(slot).to_contain_text(re.compile(r"[1-5]\d s left.*ada.*Loading.*processes.*MB.*% CPU"))
    expect(slot.locator(".slot-left")).not_to_have_text(slot.locator(".slot-left").inner_text())
    expect(gate(other, "export").locator(".slot")).to_have_text("Plass 1I bruk")
    expect(gate(other, "export").get_by_role("button")).to_have_count(0)
    assert barriers(page) == []

    rig.warden.send_signal(signal.SIGKILL)
    alarm = page.get_by_role("alert").filter(has_text="Export is disabled")
    expect(alarm).to_contain_text("Check on the server that it is gone")
    expect(slot).to_contain_text("End not confirmed")
    expect(other.get_by_role("alert")).to_contain_text(re.compile("Eksport er sperret.*Si fra"))
    assert barriers(other) == []

    rig.end_the_tree()
    sent = requests_to(page, "POST", "/recover")
    for answer in ("Cancel", "Recover"):
        assert not sent
        alarm.get_by_role("button", name="Recover").click()
        page.get_by_role("dialog").get_by_role("button", name=answer).click()
    expect(gate(page, "export").get_by_role("status")).to_have_text("Open")
    expect(gate(page, "export").get_by_role("heading")).to_be_focused()
    expect(other.get_by_role("alert")).to_have_count(0)


def test_charts_open_filled_and_follow_a_pause(serve, visit):
    server = serve(browser=None)
    ada = server.user()
    for _ in range(2):
        ada.compare().raise_for_status()
    page = visit(server, user=server.operator())
    expect(figure(page, "compare", "finished")).to_have_text("2")
    expect(page.get_by_role("img", name=re.compile("The longest was"))).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("unavailable.*Install one"))
    page.get_by_text("layers active").click()
    expect(page.locator("[data-layer=browser]")).to_contain_text(re.compile("Not active.*Chromium"))

    compare, sent = gate(page, "compare"), requests_to(page, "POST", "/resume")
    compare.get_by_role("button", name="Pause").dblclick()
    expect(compare.get_by_role("status")).to_have_text("Paused")
    assert ada.compare().status_code == 503
    expect(figure(page, "compare", "refused")).to_have_text("1")
    assert not sent
    page.keyboard.press("Enter")
    expect(compare.get_by_role("status")).to_have_text("Open")
    ada.compare().raise_for_status()
    expect(figure(page, "compare", "finished")).to_have_text("3")


def test_telemetry_flows_only_to_the_cockpit_and_an_owners_markup_stays_text(server, visit):
    page, owner = visit(server, "account", server.operator()), server.user(f"{MARKUP}owner")
    frames = []
    page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame))
    )
    page.reload()
    expect(page.locator("#connection")).to_have_text("Live")
    job_id = owner.export(STUCK, ASYNC).json()["id"]
    try:
        until(lambda: page.title() and job_id in "".join(frames))  # A call lets events in.
        assert not any('"telemetry"' in frame for frame in frames)
        page.get_by_role("link", name="Cockpit").click()
        expect(gate(page, "export").locator(".slot-holder")).to_have_text(f"{MARKUP}owner")
        expect(page.locator("main img, main b")).to_have_count(0)
    finally:
        owner.post(f"/api/jobs/{job_id}/cancel").raise_for_status()


@pytest.mark.slow
def test_a_lost_connection_dims_the_gates_and_stops_the_countdown(serve, visit):
    server = serve(browser="real")
    page = visit(server, user=server.user())
    page.clock.install()
    page.reload()
    server.user().export(STUCK, ASYNC)
    left = gate(page, "export").locator(".slot-left")
    expect(left).to_contain_text("s left")
    server.kill()
    expect(page.locator(".cockpit-gates")).to_have_css("filter", "grayscale(1)")
    frozen = left.inner_text()
    page.clock.run_for(5000)
    assert left.inner_text() == frozen
    assert barriers(page) == []

    server.start(port=server.port)
    expect(gate(page, "export").locator(".slot")).to_contain_text("Free")
    expect(page.locator(".cockpit-gates")).to_have_css("filter", "none")
    expect(figure(page, "export", "failed")).to_have_text("1")
