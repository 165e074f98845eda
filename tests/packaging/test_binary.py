"""The one-file binary, with no Python on PATH."""

import json
import shutil
import signal
from contextlib import suppress

import psutil
import pytest

from tests.board.care.support import SAMPLE
from tests.engines.postgres import sql
from tests.packaging.installations import (
    SAMPLES,
    attempt,
    check_comparisons,
    check_everything,
    run,
)
from tests.pdfs import text_of
from tests.servers import ASYNC, STUCK, refusal, until
from tests.supervisor.support import living
from tympan.board.cli import COMMANDS

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@pytest.fixture(autouse=True)
def installed(home, binary):
    home.install_binary(binary)


def unpacked(server):
    return set(server.temporary.glob("_MEI*"))


def libraries(server, program):
    """What the processes of that name have loaded."""
    found = set()
    for process in server.descendants():
        with suppress(psutil.Error):
            if process.name().startswith(program):
                found.update(each.path for each in process.memory_maps() if ".so" in each.path)
    assert found
    return found


def test_it_does_everything_and_leaves_nothing(home):
    home.add_browser()
    with home.serving() as (server, ada):
        check_everything(server, ada)

        [folder] = map(str, unpacked(server))  # The children have not unpacked it again.
        pythons = [path for path in libraries(server, "tympan") if "python" in path]
        assert pythons
        assert all(path.startswith(folder) for path in pythons)
        assert not [path for path in libraries(server, "chromium") if path.startswith(folder)]

        processes = server.descendants()
        assert server.stop() == 0
        assert not living(processes)
        assert list(server.temporary.iterdir()) == []


def test_it_holds_the_driver_for_postgresql(home, postgres):
    url = postgres.new_database()
    run(*home.tympan, "user", "add", "ada", "--database-url", url)
    assert sql(url, "SELECT name FROM users") == [("ada",)]


def test_it_migrates_the_ledger_of_a_release(home):
    shutil.copytree(SAMPLE / "data", home.folder / "data")
    with home.serving() as (server, _):
        assert (server.data / "ledger.sqlite3.format-0001").exists()
        assert server.sql("SELECT version_num FROM alembic_version") != [("0001",)]


def test_its_commands_need_no_server(home):
    home.add_browser()
    shutil.copytree(SAMPLES, home.folder / "prøver")
    listing = run(*home.tympan, "--help")  # This imports every command.
    assert [name for name in COMMANDS if f"\n  {name} " not in listing] == []

    run(*home.tympan, "export", "prøver/page.html", "-o", "blåbær.pdf")
    assert text_of((home.folder / "blåbær.pdf").read_bytes())
    compared = attempt(*home.tympan, "compare", "prøver/invoice.pdf", "prøver/order.csv")
    assert (compared.returncode, compared.stderr) == (1, "")


def test_it_loads_what_only_some_settings_need(home):
    home.add_browser()
    letter = home.folder / "templates" / "letter"
    letter.mkdir(parents=True)
    (letter / "index.html").write_text("Dear {{ name }}")
    (letter / "schema.json").write_text(json.dumps({"type": "object", "required": ["name"]}))
    settings = {"templates_dir": letter.parent, "export_allow_hosts": "assets.invalid"}
    with home.serving(**settings) as (_, ada):
        printed = ada.post("/api/exports", json={"template": "letter", "data": {"name": "Ada"}})
        assert text_of(printed.content) == "Dear Ada"
        refused = ada.post("/api/exports", json={"template": "letter", "data": {}})
        assert refusal(refused) == (400, "invalid_request")


def test_without_a_browser_it_compares_and_says_how_to_get_one(home):
    with home.serving() as (_, ada):
        check_comparisons(ada)
        refused = ada.export()
        assert refusal(refused) == (503, "gate_closed")
        assert "apt install chromium-headless-shell" in refused.json()["detail"]


def test_kill_9_leaves_no_process_and_the_next_start_clears_up(home):
    home.add_browser()
    with home.serving() as (server, ada):
        job = ada.export(STUCK, headers=ASYNC).json()
        processes, [abandoned] = server.descendants(), unpacked(server)
        assert any(process.name().startswith("chromium") for process in processes)
        server.kill()
        until(lambda: not living(processes))

        another_programs = server.temporary / "_MEIother"
        another_programs.mkdir()
        server.start(home.tympan)
        assert ada.job(job["id"])["error"]["code"] == "interrupted"
        assert not abandoned.exists()
        assert another_programs.exists()

        # A command beside the server must leave the server's folder alone.
        before = unpacked(server)
        run("env", f"TMPDIR={server.temporary}", *home.tympan, "--version")
        assert unpacked(server) == before
        assert text_of(ada.export("next").content) == "next"


def test_ctrl_c_stops_it_in_order_though_the_signal_comes_twice(home):
    with home.serving() as (server, _):
        # A terminal signals both the program and its loader, which passes its signal on.
        [program] = psutil.Process(server.process.pid).children()
        program.send_signal(signal.SIGINT)
        until(lambda: "stopping" in server.log)
        assert server.stop(signal.SIGINT) == 0
