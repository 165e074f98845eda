"""Metrics, readiness and logs."""

import json
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests import standin
from tests.servers import ASYNC, ENVIRONMENT, ROOT, refusal, tympan, until


def scrape(operator):
    """Values by name and labels, the latter in the order of their names."""
    families = text_string_to_metric_families(operator.get("/metrics").raise_for_status().text)
    return {
        (sample.name, *dict(sorted(sample.labels.items())).values()): sample.value
        for family in families
        for sample in family.samples
    }


def lines(log):
    return [json.loads(line) for line in log.splitlines()]


def test_metrics_and_json_logs_follow_the_work_and_name_nobody(serve):
    server = serve(export_timeout=2, log_format="json")
    ada, olga = server.user(), server.operator()
    assert refusal(ada.get("/metrics")) == (403, "forbidden")
    assert refusal(ada.get("/metrics", headers={"Authorization": ""})) == (401, "unauthenticated")
    first = scrape(olga)
    assert not any(value for key, value in first.items() if re.match("tympan_(job|ref)", key[0]))

    done = ada.compare().headers["Tympan-Job"]
    ada.compare(b"not a PDF")
    stuck = ada.export(standin.marker("hang"), ASYNC).json()["id"]
    assert scrape(olga)["tympan_gate_active", "export"] == 1
    assert refusal(ada.export()) == (503, "pdf_capacity_exceeded")
    ada.ended(stuck)
    olga.post("/api/gates/compare/pause")
    assert refusal(ada.compare()) == (503, "gate_closed")

    last = scrape(olga)
    assert last.keys() == first.keys()
    counted = {
        key: n for key, n in last.items() if re.match("tympan_.*(total|count)", key[0]) and n
    }
    assert counted == {
        ("tympan_refusals_total", "export", "slots"): 1,
        ("tympan_refusals_total", "compare", "paused"): 1,
        ("tympan_jobs_total", "export", "failed"): 1,
        ("tympan_jobs_total", "compare", "succeeded"): 1,
        ("tympan_jobs_total", "compare", "blocked"): 1,
        ("tympan_job_timeouts_total", "export"): 1,
        ("tympan_job_duration_seconds_count", "compare"): 1,
    }
    states = {key[1:] for key, value in last.items() if key[0] == "tympan_gate_state" and value}
    assert states == {("export", "open"), ("compare", "paused")}
    free = shutil.disk_usage(server.data).free
    assert last["tympan_disk_free_bytes",] == pytest.approx(free, rel=0.2)
    assert not re.search(r"\b(ada|olga)\b", olga.get("/metrics").text + server.log)

    server.stop()
    ended = {line["job"]: line for line in lines(server.log) if line["message"] == "job ended"}
    assert (ended[done]["error"], ended[stuck]["error"]) == (None, "pdf_render_timeout")
    seconds = last["tympan_job_duration_seconds_sum", "compare"]
    assert ended[done]["seconds"] == pytest.approx(seconds, abs=0.001)
    for bound in ("0.05", "0.25", "60.0"):
        inside = last["tympan_job_duration_seconds_bucket", "compare", bound]
        assert inside == (seconds <= float(bound))


def test_the_alerts_and_the_manual_use_the_real_series(server):
    series = scrape(server.operator())
    rules = (ROOT / "deploy/alerts.yml").read_text()
    assert re.findall(r"alert: (\w+)", rules)[0] == "TympanGateDisabled"
    for name, value in re.findall(r'(tympan_\w+)(?:\{\w+="(\w+)"\})?', rules):
        assert any(key[0] == name and (not value or value in key) for key in series), name
    names = {re.sub("_(bucket|sum|count)$", "", key[0]) for key in series}
    listed = re.findall(r"`(tympan_\w+)`", (ROOT / "docs/monitoring.md").read_text())
    assert set(listed) == {name for name in names if name.startswith("tympan_")}


STRAYS = """
import logging, threading, warnings
from tympan.board.logs import log, logging_to_stderr

class Doomed:
    def __del__(self):
        raise KeyError("private")

with logging_to_stderr("WARNING", "json"):
    log.info("too quiet")
    log.warning("%s failed reason=%s count=%d", "a chore", 'a "b"\\nlevel=c %s', 3)
    logging.getLogger("library").error("private")
    warnings.warn("private")
    Doomed()
    thread = threading.Thread(target=int, args=["private"])
    thread.start()
    thread.join()
"""


def test_whatever_would_reach_stderr_is_a_json_line_that_quotes_nothing():
    command = [sys.executable, "-c", STRAYS]
    log = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True).stderr
    ours, library, warning, finalizer, thread = lines(log)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", ours.pop("time"))
    reason = 'a "b"\nlevel=c %s'
    assert ours == {"level": "warning", "message": "a chore failed", "reason": reason, "count": 3}
    assert (library["library"], warning["category"]) == ("library", "UserWarning")
    assert (finalizer["error"], thread["error"]) == ("KeyError", "ValueError")
    assert "private" not in log


@pytest.mark.parametrize(
    ("flag", "reason"),
    [
        ("--export-slots=9", "export_slots"),
        pytest.param("--tls-key=k", "tls_cert", marks=pytest.mark.slow),
    ],
)
def test_a_refusal_to_start_is_json_too(tmp_path, flag, reason):
    done = tympan("serve", "--port=0", "--log-format=json", "--data-dir", tmp_path, flag)
    (line,) = lines(done.stderr)
    assert (done.returncode, line["level"], line["message"]) == (2, "critical", "cannot start")
    assert reason in line["reason"]


def test_one_open_gate_is_ready_and_the_log_level_holds(serve):
    server = serve(browser=None, log_level="warning")
    olga = server.operator()
    assert olga.get("/readyz").status_code == 200
    olga.post("/api/gates/compare/pause")
    assert refusal(olga.get("/readyz")) == (503, "gate_closed")
    assert olga.get("/healthz").status_code == 200
    olga.post("/api/gates/compare/resume")
    assert olga.get("/readyz").status_code == 200
    until(lambda: "gate resumed" in server.log)
    assert {line.split()[1] for line in server.log.splitlines()} == {"WARNING"}


@pytest.mark.slow
def test_a_server_is_never_ready_while_it_stops_or_before_it_has_started(serve):
    server = serve()
    olga = server.operator()
    olga.export(standin.marker("hang"), ASYNC)
    query = "SELECT record FROM trees JOIN jobs ON nonce = tree"
    warden = psutil.Process(json.loads(until(lambda: server.sql(query))[0][0])["warden"]["pid"])
    olga.post("/api/gates/compare/pause")
    warden.suspend()  # Draws out the stop, and leaves the export gate disabled.
    try:
        server.process.send_signal(signal.SIGTERM)
        until(lambda: "stopping" in server.log)
        assert refusal(olga.get("/readyz")) == (503, "interrupted")
        assert server.process.wait(30) == 0
        server.stop()

        def first_answer():
            with suppress(httpx.ConnectError):
                return [olga.get("/readyz")]

        with ThreadPoolExecutor() as pool:
            starting = pool.submit(server.start, port=server.port)
            assert refusal(*until(first_answer)) == (503, "gate_closed")
            starting.result()
        assert scrape(olga)["tympan_gate_state", "export", "disabled"] == 1
    finally:
        with suppress(psutil.NoSuchProcess):
            warden.resume()
    olga.post("/api/gates/compare/resume")
    assert olga.get("/readyz").status_code == 200
