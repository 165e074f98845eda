"""Programs that were written against a release work unchanged with today's server.

They run twice: with the release's own Python client, and with today's.
"""

import re
import sys

import pytest

from tests.pdfs import text_of
from tests.releases import KEPT, SOURCE, VERSIONS, Release
from tests.servers import ROOT

pytestmark = pytest.mark.slow

PAIR = ("static/samples/invoice.pdf", "static/samples/order.csv")
# The calls that the examples and the guide leave out.
OTHER_CALLS = """
import io, sys, zipfile
from tympan.board import client as tympan

def refusal(call, *arguments):
    try:
        call(*arguments)
    except tympan.TympanError as error:
        return error.code

with tympan.Client() as client, tympan.Client(token=sys.argv[1]) as operator:
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        files.writestr("index.md", "# Zipped")
    for source in (tympan.Zip(archive.getvalue()), tympan.Files({"index.html": b"<p>Sent"})):
        assert client.export(source).pdf.startswith(b"%PDF")
    assert refusal(client.export, tympan.Zip(b"no archive")) == "invalid_request"
    assert refusal(client.export, tympan.Template("cv", {"work": 1})) == "invalid_request"

    notes = client.create_document("Notes", tympan.Markdown("# One"))
    client.update_document(notes.id, tympan.Markdown("# Two"))
    assert client.document(notes.id).raw["markdown"] == "# Two"
    slug = client.publish(notes.id).slug
    assert [document.publication.slug for document in client.documents()] == [slug]
    client.unpublish(notes.id)
    client.delete_document(notes.id)
    assert refusal(client.document, notes.id) == "not_found"

    job = client.submit_compare(*sys.argv[2:], priority=9, idempotency_key="once")
    assert client.wait(job.id).state == "succeeded"
    assert client.compare_result(job.id).verdict == "discrepancies"
    assert [each.id for each in client.jobs(kind="compare")] == [job.id]
    assert refusal(client.retry_job, job.id) == "conflict"
    stuck = client.submit_export(tympan.Html("<script>for (;;);</script>"))
    assert refusal(client.export, tympan.Markdown("# Busy")) == "pdf_capacity_exceeded"
    assert client.cancel_job(stuck.id).state == client.job(stuck.id).state == "cancelled"

    assert operator.pause_gate("export").state == "paused"
    assert refusal(client.export, tympan.Markdown("# Paused")) == "gate_closed"
    assert operator.resume_gate("export").state == "open"
    assert [node.name for node in operator.nodes()] == [client.status().node]
    assert refusal(operator.retire_node, "nobody") == "not_found"
print("done")
"""


@pytest.fixture(params=VERSIONS)
def release(request, tmp_path):
    return Release(KEPT / request.param / SOURCE, tmp_path)


@pytest.fixture(params=["its client", "today's client"])
def python(request, release, ada):
    """Runs Python in the release's folder, signed in at today's server."""
    packages = (release.folder if request.param == "its client" else ROOT) / ".dev"
    env = signed_in(ada) | {"PYTHONPATH": str(packages)}

    def run(*arguments):
        return release.run(sys.executable, "-W", "error", *arguments, env=env)

    assert run("-c", "import tympan; print(*tympan.__path__)") == str(packages / "tympan")
    return run


def signed_in(user):
    return {"TYMPAN_SERVER": user.server.url, "TYMPAN_TOKEN": user.token}


def printed(release):
    return sorted(text_of(path.read_bytes()) for path in release.folder.glob("*.pdf"))


@pytest.mark.parametrize("command", ["examples/curl.sh", "node examples/node.mjs"])
def test_its_examples_in_other_languages(release, ada, command):
    output = release.run(*command.split(), *PAIR, env=signed_in(ada))
    assert ("discrepancies" in output, "INK-BLACK-1KG" in output) == (True, True)
    assert [text[:10] for text in printed(release)] == ["Hello from"]


def test_its_examples_in_python(release, python):
    output = python("examples/blocking.py", *PAIR)
    assert output.startswith("discrepancies, overbilled by 112.00")
    assert "INK-BLACK-1KG different" in output
    assert python("examples/with_trio.py").split()[1::2] == ["running", "succeeded"] * 3
    assert printed(release) == ["Dear Ada", "Dear Bob", "Dear Cy", "Hello from Python"]


def test_the_python_of_its_guide(release, python):
    guide = (release.folder / "docs" / "integrating.md").read_text()
    output = python("-c", "\n".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)))
    for part in ("asset_missing chart.png", "/p/", "discrepancies", "invoice_uns", "JobRemoved"):
        assert part in output
    assert printed(release) == ["Hello"]


def test_the_other_calls_of_its_client(python, server):
    try:
        assert python("-c", OTHER_CALLS, server.operator().token, *PAIR) == "done"
    finally:
        server.operator().post("/api/gates/export/resume")
