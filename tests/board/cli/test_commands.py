"""The commands other than export. Most run in this process, as a start takes a second."""

import json
import signal
import socket
import subprocess

import pytest
from click.testing import CliRunner

from tests.pairs import strict_csv
from tests.servers import ASYNC, ENVIRONMENT, INVOICE, ORDER, STUCK, TYMPAN, tympan
from tympan.board import cli


def run(*arguments, client=None):
    env = client and {"TYMPAN_SERVER": client.server.url, "TYMPAN_TOKEN": client.token}
    return CliRunner().invoke(
        cli.tympan, list(map(str, arguments)), env=env, catch_exceptions=False
    )


@pytest.fixture
def pair(tmp_path):
    invoice, order = tmp_path / 'März "1".pdf', tmp_path / "order.csv"
    invoice.write_bytes(INVOICE)
    order.write_bytes(ORDER)
    return invoice, order


@pytest.fixture
def port():
    """A socket of the test's own, on which nobody answers."""
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        silent.settimeout(30)
        yield silent


def test_compare_needs_no_server_and_writes_every_output(pair, tmp_path):
    done = tympan("compare", *pair, "--json", "--out-dir", tmp_path / "out")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (0, "match")
    outputs = {path.name for path in (tmp_path / "out").iterdir()}
    assert outputs == {"result.json", "report.md", "comparison.csv", "manifest.json"}


def test_a_difference_is_status_1_and_a_cited_table(pair, ada):
    pair[1].write_bytes(strict_csv([("PEN-01", 2, "1.50"), ("INK.2", 10, "0.25")]))
    done = run("compare", *pair, client=ada)
    assert done.exit_code == 1
    for part in ("Overbilled: 1.50", "3 * 1.50 = 4.50", "page 1, item 1", "row 2"):
        assert part in done.stdout


def test_every_failure_is_status_2_and_a_problem(pair, ada, port):
    invoice, order = pair
    for arguments, code in [
        ([invoice, "absent.csv"], "invalid_request"),
        ([invoice, invoice], "csv_invalid"),
        ([*pair, "--profile=lenient"], "invalid_request"),
        ([*pair, "--order-number=\udcff"], "invalid_request"),
        ([*pair, "--out-dir", order], "invalid_request"),
        ([*pair, "--server=127.0.0.1:99999"], "invalid_request"),
        ([*pair, f"--server=127.0.0.1:{port.getsockname()[1]}"], "internal_error"),
    ]:
        done = run("compare", "--json", *arguments, client=ada)
        assert (done.exit_code, json.loads(done.stdout)["code"]) == (2, code), arguments


def test_ctrl_c_is_not_mistaken_for_a_verdict(pair, port):
    port.listen()
    command = [*TYMPAN, "compare", *pair, f"--server=127.0.0.1:{port.getsockname()[1]}"]
    with subprocess.Popen(command, env=ENVIRONMENT | {"TYMPAN_TOKEN": "any"}) as comparing:
        try:
            with port.accept()[0]:
                comparing.send_signal(signal.SIGINT)
                assert comparing.wait(20) == 2
        finally:
            comparing.kill()


def test_jobs_are_watched_listed_and_cancelled(server, ada):
    with subprocess.Popen(
        [*TYMPAN, "jobs", "watch", "--json", "--server", server.url],
        env=ENVIRONMENT | {"TYMPAN_TOKEN": ada.token},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as watching:
        try:
            assert b"Watching" in watching.stderr.readline()
            job = ada.export(STUCK, headers=ASYNC).json()["id"]
            listed = run("jobs", "list", "--state=running", client=ada).stdout
            assert "cancelled" in run("jobs", "cancel", job, client=ada).stdout
            assert job in listed
            states = [json.loads(watching.stdout.readline())["state"] for _ in range(2)]
            assert states == ["running", "cancelled"]
            watching.send_signal(signal.SIGINT)
            assert watching.wait(20) == 0
        finally:
            watching.kill()
    assert "[not_found]" in run("jobs", "cancel", "absent", client=ada).stderr


def test_users_and_tokens_before_the_first_start(tmp_path):
    def manage(*arguments, status=0):
        done = run(*arguments, "--data-dir", tmp_path / "new" / "data")
        assert done.exit_code == status, done.output
        assert str(tmp_path / "new" / "data") in done.stderr
        return done.stdout

    assert "/welcome#" in manage("user", "add", "[b]ada", "--operator")
    assert "/welcome#" in manage("user", "link", "[b]ada")
    assert manage("user", "list").splitlines()[-1].split()[:2] == ["[b]ada", "operator"]
    [token] = manage("token", "create", "[b]ada", "--label=nightly").split()
    assert "nightly" in manage("token", "list")
    assert token not in manage("token", "list")
    manage("token", "revoke", token)
    manage("token", "revoke", token, status=2)
    for name in ("[b]ada", "", "two\nlines", "\udcff"):
        manage("user", "add", name, status=2)
    manage("user", "remove", "[b]ada")
    for name in ("[b]ada", "\udcff"):
        manage("token", "create", name, status=2)


def test_serve_prints_the_admin_link_and_what_it_acknowledged_survives_a_kill(serve):
    server = serve(browser=None)
    assert f"admin: {server.url}/welcome#" in server.read_line()
    olga = server.operator()
    olga.post("/api/users", json={"name": "ada"}).raise_for_status()
    server.kill()
    server.start()
    assert "ada" in [user["name"] for user in olga.get("/api/users").json()["users"]]
    server.process.terminate()
    assert server.read_line() == ""
