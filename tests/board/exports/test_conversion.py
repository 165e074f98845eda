"""Conversions happen in a confined child, in the job's slot, and never in the server."""

import base64
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests import standin
from tests.board.exports.templates.support import export, pages_of
from tests.board.exports.templates.test_folder import write
from tests.board.exports.test_forms import ZIP, zipped
from tests.board.exports.test_links import CV, Link
from tests.pdfs import text_of
from tests.servers import ASYNC, Server, refusal, until
from tests.stepping import Stepper
from tympan.board.exports import converter
from tympan.board.exports.conversion.highlighting import LANGUAGES
from tympan.board.exports.converter import SMALL_JSON
from tympan.board.problems import RenderFailed
from tympan.supervisor.tasks.messages import Refused

MARKDOWN = {"Content-Type": "text/markdown"}
WRAPPED = [("files", ("index.html", '{{ toHTML "a.md" }}')), ("files", ("a.md", "# a"))]
LARGE = {"assets": {"large.bin": base64.b64encode(bytes(SMALL_JSON)).decode()}}
CONVERTED = {
    "markdown": ("/api/exports", {"content": "# a", "headers": MARKDOWN}),
    "template": ("/api/exports", {"json": CV}),
    "archive": ("/api/exports", {"content": zipped({"index.html": "a"}), "headers": ZIP}),
    "charset": (
        "/api/exports",
        {"content": "a", "headers": {"Content-Type": "text/html; charset=cp437"}},
    ),
    "wrapper": ("/forms/chromium/convert/markdown", {"files": WRAPPED}),
}


@pytest.fixture(scope="module")
def stepped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conversion")
    server = Server(folder, chromium=standin.write_launcher(folder))
    server.stepper = Stepper(folder)
    yield server.start(server.stepper.command)
    server.stepper.release()
    server.close()


def tasks_run(server):
    query = "SELECT record FROM trees WHERE gate = 'export' AND record NOT LIKE '%export-0%'"
    return [json.loads(record) for (record,) in server.sql(f"{query} ORDER BY rowid")]


def test_plain_html_starts_no_task_and_no_fork_server_for_one(serve):
    server = serve()
    ada = server.user()
    for response in (
        ada.export(),
        ada.export("é", {"Content-Type": "text/html; charset=UTF-8"}),
        ada.post("/api/exports", json={"html": "a", "assets": {"a.css": ""}}),
        ada.post("/api/exports", files={"files": ("index.html", "a")}),
        Link(ada, html="a").visit(),
    ):
        assert response.status_code == 200
    assert tasks_run(server) == []
    assert not [each for each in server.descendants() if "conversion" in each.cmdline()[-1]]


@pytest.mark.parametrize("form", CONVERTED)
def test_each_form_is_converted_by_one_task_and_only_behind_an_open_gate(stepped, form):
    ada, olga, (path, request) = stepped.user(), stepped.operator(), CONVERTED[form]
    before = len(tasks_run(stepped))
    olga.post("/api/gates/export/pause").raise_for_status()
    refused = ada.post(path, **request)
    olga.post("/api/gates/export/resume").raise_for_status()
    assert (refused.status_code, "gate_closed" in refused.text) == (503, True)
    job_id = ada.post(path, **request).raise_for_status().headers["Tympan-Job"]
    assert [task["binding"]["subject"] for task in tasks_run(stepped)[before:]] == [job_id]


def test_a_large_source_is_validated_by_a_check_before_the_gate(stepped):
    ada, olga = stepped.user(), stepped.operator()
    before = len(tasks_run(stepped))
    jobs = [
        ada.post("/api/exports", json=source | LARGE).raise_for_status().headers["Tympan-Job"]
        for source in ({"html": "a"}, {"markdown": "a"})
    ]
    subjects = [task["binding"]["subject"] for task in tasks_run(stepped)[before:]]
    assert subjects == ["check", "check", jobs[1]]
    olga.post("/api/gates/export/pause").raise_for_status()
    sources = ({"html": "a", "typo": 1}, {"template": "none", "data": {}}, {"html": "a"})
    statuses = [ada.post("/api/exports", json=source | LARGE).status_code for source in sources]
    olga.post("/api/gates/export/resume").raise_for_status()
    assert statuses == [400, 400, 503]


def test_an_asynchronous_submit_holds_the_slot_and_answers_after_its_conversion(stepped):
    ada, stepper = stepped.user("async"), stepped.stepper
    empty = ada.export("---\ntitle: x\n---\n", MARKDOWN | ASYNC | {"Idempotency-Key": "k"})
    assert (refusal(empty), "job" in empty.json()) == ((400, "invalid_request"), False)

    stepper.arm("limit proved", "wait")
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(ada.export, "# a", MARKDOWN | ASYNC | {"Idempotency-Key": "k"})
        until(stepper.reached.exists)
        child = psutil.Process(tasks_run(stepped)[-1]["child"]["pid"])
        assert child.rlimit(psutil.RLIMIT_AS)[0] == 2**30
        assert child.rlimit(psutil.RLIMIT_CPU)[0] == 12
        assert refusal(stepped.user("bob").export()) == (503, "pdf_capacity_exceeded")
        assert (ada.jobs(), asked.done()) == ([], False)
        stepper.release()
        job = ada.ended(asked.result().json()["id"])
    assert (job["state"], job["details"]["label"]) == ("succeeded", "Document.md.html")
    assert ada.export("# a", MARKDOWN | {"Idempotency-Key": "k"}).headers["Tympan-Job"] == job["id"]
    other = ada.export("# b", MARKDOWN | {"Idempotency-Key": "k"})
    assert refusal(other) == (422, "idempotency_mismatch")


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (signal.SIGXCPU, (413, "too_large")),
        (signal.SIGSEGV, (422, "pdf_render_failed")),
        (signal.SIGALRM, (504, "pdf_render_timeout")),
        (signal.SIGKILL, (503, "interrupted")),
    ],
)
def test_a_conversion_that_dies_costs_only_its_own_request(stepped, number, expected):
    ada = stepped.user("dying")
    stepped.stepper.arm("limit proved", "wait")
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(ada.export, "# a", MARKDOWN)
        until(stepped.stepper.reached.exists)
        os.kill(tasks_run(stepped)[-1]["child"]["pid"], number)
        stepped.stepper.release()
        assert refusal(asked.result()) == expected
    assert ada.jobs() == []
    until(lambda: f"refused in a slot kind=export error={expected[1]}" in stepped.log)
    assert stepped.user().export("# a", MARKDOWN).status_code == 200


def test_a_finishing_task_that_dies_costs_only_its_own_job(stepped):
    ada, options = stepped.user("finishing"), {"footer_html": "<p>foot", "header_from": 2}
    stepped.stepper.arm("limit proved", "wait")
    job = ada.export(headers=ASYNC, **options).json()["id"]
    until(stepped.stepper.reached.exists)
    os.kill(tasks_run(stepped)[-1]["child"]["pid"], signal.SIGSEGV)
    stepped.stepper.release()
    assert ada.ended(job)["error"]["code"] == "pdf_render_failed"
    assert text_of(ada.export(**options).content) == "STAND-IN"


def test_a_document_is_checked_and_its_kept_pdf_served_whatever_the_gate_does(stepped):
    ada, olga = stepped.user("storing"), stepped.operator()
    link = Link(ada, **CV)
    pdf, before = link.visit().raise_for_status().content, len(tasks_run(stepped))
    holder = ada.export(standin.marker("hang"), ASYNC).json()["id"]
    olga.post("/api/gates/export/pause").raise_for_status()
    try:
        assert [link.visit().content for _ in range(3)] == [pdf] * 3
        assert len(tasks_run(stepped)) == before
        assert ada.post("/api/documents", json={"name": "a", "markdown": "a"}).status_code == 201
        wrong = ada.put(link.document, json={"template": "cv", "data": {"work": 3}})
        assert wrong.json()["errors"][0]["field"] == "data.work"
        assert len(tasks_run(stepped)) == before + 2
    finally:
        olga.post("/api/gates/export/resume").raise_for_status()
        ada.post(f"/api/jobs/{holder}/cancel")


def test_a_slow_check_keeps_no_large_request_waiting(stepped):
    stepped.stepper.arm("limit proved", "wait")
    with ThreadPoolExecutor() as pool:
        storing = stepped.user("slow").post
        slow = pool.submit(storing, "/api/documents", json={"name": "a", "markdown": "a"})
        until(stepped.stepper.reached.exists)
        for path, more in [("/api/exports", {}), ("/api/documents", {"name": "a"})]:
            assert stepped.user().post(path, json={"html": "a", **LARGE, **more}).is_success
        assert not slow.done()
        stepped.stepper.release()
    assert slow.result().status_code == 201


@pytest.mark.parametrize("assets", [{}, LARGE], ids=["small", "large"])
def test_a_repeat_may_write_its_json_otherwise_and_a_mismatch_converts_nothing(stepped, assets):
    ada, key = stepped.user(), {"Idempotency-Key": f"repeat {len(assets)}"}
    basics = {"name": "Ada", "label": "Poet"}

    def send(**basics):
        return ada.post(
            "/api/exports", json=CV | {"data": {"basics": basics}} | assets, headers=key
        )

    first, again = send(**basics), send(**dict(reversed(basics.items())))
    assert again.raise_for_status().headers["Tympan-Job"] == first.headers["Tympan-Job"]
    before = len(tasks_run(stepped))
    assert refusal(send(name="Bob")) == (422, "idempotency_mismatch")
    assert len(tasks_run(stepped)) - before == len(assets)  # Only the validation of a large one.


def test_a_childs_refusal_cannot_write_to_the_log_or_pose_as_another_problem(caplog):
    forged = Refused("unauthenticated", "No.", {"fault": "a/b/c\nsecret", "job": "another"})
    with pytest.raises(RenderFailed) as refused:
        converter._outputs(forged)
    assert (refused.value.members, caplog.text) == ({}, "")


def test_a_stop_ends_a_check_and_a_conversion_with_their_children(tmp_path):
    template = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
    folder = write(tmp_path / "templates", {"endless.html": template})
    server = Server(tmp_path, chromium=standin.write_launcher(tmp_path), templates_dir=folder)
    ada, source = server.start().user(), {"template": "endless", "data": {}}
    with ThreadPoolExecutor() as pool:
        asked = [
            pool.submit(ada.post, "/api/exports", json=source),
            pool.submit(ada.post, "/api/documents", json={"name": "a", **source}),
        ]
        until(lambda: len(tasks_run(server)) == 2)
        assert server.stop() == 0
        assert [refusal(each.result()) for each in asked] == [(503, "interrupted")] * 2
    assert server.sql("SELECT 1 FROM trees WHERE proof IS NULL") == []


def test_a_large_document_is_stored_copied_tailored_and_read_back(ada):
    stored = ada.post("/api/documents", json={"name": "Large", **CV, **LARGE})
    path, tailor = stored.headers["Location"], {"basics": {"label": "Analyst"}}
    whole = ada.get(path)
    assert whole.json() == stored.json() | CV | LARGE
    assert whole.text.count('"template"') == 2  # Once as the kind, and once as a member's name.
    copy = {"name": "Copy", "from": stored.json()["id"], "tailor": tailor}
    copied = ada.post("/api/documents", json=copy).headers["Location"]
    for printed in (
        ada.post(f"{copied}/export"),
        ada.post(f"{path}/export", json={"tailor": tailor}),
    ):
        assert "analyst" in text_of(printed.content).lower()
    assert printed.headers["Content-Disposition"] == 'inline; filename="Large.pdf"'
    for wrong in (
        ada.post(f"{path}/export", json={"options": {"scale": 9}}),
        ada.post("/api/exports", json={"html": "a", **LARGE, "options": {"scale": 9}}),
        ada.put(path, json={"html": "a", **LARGE, "options": {"scale": 9}}),
    ):
        assert (wrong.status_code, wrong.json()["errors"][0]["field"]) == (400, "options.scale")


def test_the_child_needs_no_file_for_any_language_or_charset(ada):
    text = "".join(
        f"```{language}\nword{n} = 'a' # 1\n```\n" for n, language in enumerate(LANGUAGES)
    )
    html = "```html\n<script>let a</script><style>p {}</style>\n```\n```nonsense\nlast\n```"
    printed = text_of(ada.export(text + html, MARKDOWN).raise_for_status().content)
    assert (printed.count("word"), printed.split()[-1]) == (len(LANGUAGES), "last")
    for charset, word in [("koi8-u", "Київ"), ("iso-2022-kr", "Київ"[:2]), ("utf-32", "blå")]:
        response = ada.export(
            word.encode(charset), {"Content-Type": f"text/html;charset={charset}"}
        )
        assert text_of(response.raise_for_status().content) == word


def test_the_child_needs_no_file_for_any_locale_or_filter(serve, tmp_path):
    page = (
        "{% for each in languages %}{{ day | date(each) }} {{ 1.5 | money('EUR', each) }} "
        "{% endfor %}{{ lipsum(1) | striptags | wordwrap(9) and '' }}{{ [1] | pprint }} "
        "{{ 'a.org' | urlize }} {{ day | tojson }} {{ 'a b' | urlencode }} "
        "{{ 2048 | filesizeformat }}"
    )
    members = {"day": {"format": "date"}, "languages": {"$ref": "#/$defs/list"}}
    schema = json.dumps({"properties": members, "$defs": {"list": {"type": "array"}}})
    folder = write(tmp_path / "templates", {"all.html": page, "all.schema.json": schema})
    ada = serve("real", templates_dir=folder).user()
    write(folder, {"all.html": "edited after the start"})
    data = {"day": "2026-03-01", "languages": ["fi", "pt-BR", "de_CH", "sr-Latn"]}
    printed = " ".join(pages_of(export(ada, "all", data))[0].split())
    for expected in ("maaliskuuta", "março", "März", "mart", "[1] a.org", "a%20b 2.0 kB"):
        assert expected in printed
    assert export(ada, "all", data | {"day": "soon"}).json()["errors"][0]["field"] == "data.day"
