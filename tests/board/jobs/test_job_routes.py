from tests.servers import ASYNC, STUCK, refusal


def test_another_owners_job_is_answered_exactly_like_an_unknown_one(ada, bob):
    job = ada.export().headers["Tympan-Job"]
    for method, path in [
        ("GET", ""),
        ("DELETE", ""),
        ("POST", "/cancel"),
        ("POST", "/retry"),
        ("GET", "/outputs/document.pdf"),
    ]:
        theirs = bob.request(method, f"/api/jobs/{job}{path}")
        unknown = bob.request(method, f"/api/jobs/{'0' * 24}{path}")
        assert refusal(theirs) == (404, "not_found")
        assert theirs.content == unknown.content
    assert bob.jobs() == []


def test_an_operator_sees_and_cancels_but_reads_nothing(server, ada):
    olga = server.operator()
    done = ada.export(filename="salary").headers["Tympan-Job"]
    assert ada.job(done)["details"]["label"] == "salary"
    assert "details" not in olga.job(done)
    assert refusal(olga.get(f"/api/jobs/{done}/outputs/document.pdf")) == (404, "not_found")
    assert refusal(olga.delete(f"/api/jobs/{done}")) == (404, "not_found")

    stuck = ada.export(STUCK, ASYNC).json()
    assert olga.jobs(owner=stuck["owner"], state="running") == [stuck]
    assert refusal(ada.delete(f"/api/jobs/{stuck['id']}")) == (409, "conflict")
    assert olga.post(f"/api/jobs/{stuck['id']}/cancel").json()["state"] == "cancelled"
    assert ada.export().status_code == 200


def test_jobs_are_listed_newest_first_a_page_at_a_time(ada):
    made = [ada.export().headers["Tympan-Job"] for _ in range(3)]
    made.append(ada.compare().headers["Tympan-Job"])
    first = ada.get("/api/jobs", params={"limit": 3}).json()
    second = ada.get("/api/jobs", params={"limit": 3, "after": first["next"]}).json()
    assert [job["id"] for job in first["jobs"] + second["jobs"]] == made[::-1]
    assert second["next"] is None
    assert [job["id"] for job in ada.jobs(kind="compare")] == made[3:]
    assert refusal(ada.get("/api/jobs?state=done")) == (400, "invalid_request")


def test_a_deleted_job_takes_its_files_with_it(server, ada):
    before = server.vault_files()
    made = [ada.export().headers["Tympan-Job"], ada.compare().headers["Tympan-Job"]]
    assert len(server.vault_files() - before) == 1 + 2 + 4
    for job in made:
        assert ada.delete(f"/api/jobs/{job}").status_code == 204
        assert refusal(ada.get(f"/api/jobs/{job}")) == (404, "not_found")
    assert server.vault_files() <= before


def test_an_ended_export_is_neither_cancelled_nor_retried(ada):
    job = ada.export().headers["Tympan-Job"]
    assert refusal(ada.post(f"/api/jobs/{job}/cancel")) == (409, "conflict")
    assert refusal(ada.post(f"/api/jobs/{job}/retry")) == (409, "conflict")


def test_status_shows_the_gates_and_what_was_probed(ada):
    status = ada.get("/api/status").json()
    assert {gate["state"] for gate in status["gates"].values()} == {"open"}
    for layer in ("browser", "browser_network_cut", "parser_memory_limit"):
        assert status["confinement"][layer] == {"active": True, "reason": None}
    assert ada.get("/healthz", headers={"Authorization": ""}).status_code == 200


def test_without_a_browser_export_says_why_and_compare_still_works(serve):
    ada = serve(browser=None).user()
    assert ada.gate("export")["state"] == "unavailable"
    refused = ada.export()
    assert refusal(refused) == (503, "gate_closed")
    assert "chromium" in refused.json()["detail"]
    assert ada.compare().json()["verdict"] == "match"


def test_a_listing_gives_details_only_of_ones_own_jobs(server, ada):
    name = ada.job(ada.export(filename="salary").headers["Tympan-Job"])["owner"]
    assert ada.jobs(details=True)[0]["details"]["label"] == "salary"
    assert "details" not in ada.jobs()[0]
    assert "details" not in server.operator().jobs(owner=name, details=True)[0]


def test_a_job_has_a_timeline_and_the_facts_of_its_witness(server, ada):
    job = server.operator().job(ada.compare().headers["Tympan-Job"])
    assert [step["state"] for step in job["timeline"]] == ["queued", "running", "succeeded"]
    [attempt] = job["attempts"]
    assert attempt["processes"].keys() == {
        "warden_pid",
        "child_pid",
        "proof",
        "returncode",
        "cause",
    }
    assert (attempt["processes"]["returncode"], attempt["processes"]["cause"]) == (0, "exit")
