"""`tympan reconcile`. Most tests use the shared server, as a private one takes seconds to start."""

import json
import os
import pty
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.board.cli.test_commands import run
from tests.servers import ENVIRONMENT, ROOT, TYMPAN, tympan, until
from tympan.supervisor.month.messages import MOST_FILES, OUTPUTS

MONTH = ROOT / "tests" / "documents" / "month"
ORDERS = ("--orders", MONTH / "orders.csv")


@pytest.fixture
def inbox(tmp_path, monkeypatch):
    """Holds one invoice that is to be paid."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    (folder := Path("inbox")).mkdir()
    shutil.copy(MONTH / "inbox" / "03-part1.pdf", folder)
    return folder


def fill(inbox, count):
    for number in range(count):
        (inbox / f"{number}.txt").write_text("no invoice")


def decisions(done):
    return {each["file"]: each["decision"] for each in json.loads(done.stdout)["documents"]}


@pytest.mark.parametrize(
    ("path", "orders"),
    [
        ("inbox", "orders.csv"),
        pytest.param("inbox", "orders.xlsx", marks=pytest.mark.slow),
        pytest.param("inbox.zip", "orders.csv", marks=pytest.mark.slow),
    ],
)
def test_the_month_comes_out_as_expected_with_no_server(tmp_path, path, orders):
    month = shutil.copytree(MONTH, tmp_path / "month")
    shutil.make_archive(month / "inbox", "zip", month / "inbox")
    flags = ("--orders", orders, "--price-tolerance", "2%", "--json", "--out-dir", "out")
    done = tympan("reconcile", path, *flags, cwd=month)
    assert done.returncode == 1, done.stderr
    result, expected = json.loads(done.stdout), json.loads((MONTH / "expected.json").read_text())
    wanted = [
        {"file": f"{path}/{name}", **document} for name in expected for document in expected[name]
    ]
    pairs = zip(result["documents"], wanted, strict=True)
    assert [{name: found[name] for name in members} for found, members in pairs] == wanted
    assert {each.name for each in (month / "out").iterdir()} == set(OUTPUTS)
    assert json.loads((month / "out" / "reconciliation.json").read_text()) == result


def test_the_table_puts_attention_first_and_fits_80_columns(inbox, ada):
    shutil.copy(MONTH / "inbox" / "04-part2-over.pdf", inbox)
    (inbox / os.fsdecode(b'[red]"\x1b[2J\n\xe4.txt')).write_text("no invoice")
    (inbox / ".DS_Store").touch()
    done = run("reconcile", inbox, *ORDERS, client=ada)
    assert (done.exit_code, done.stderr) == (1, "")
    table, note = done.stdout.split("--- A note for Alder Office Supplies Ltd ---")
    rows = [line.split() for line in table.splitlines()]
    assert [row for row in rows if row[1:] and row[1].startswith("inbox/")] == [
        ["check", 'inbox/[red]"\ufffd[2J\ufffd\ufffd.txt'],
        ["dispute", "inbox/04-part2-over.pdf", "1072.80", "EUR", "298.00"],
        ["pay", "inbox/03-part1.pdf", "1366.80", "EUR"],
    ]
    assert ["EUR", "2", "2439.60", "1366.80", "1072.80", "298.00"] in rows
    assert max(map(len, table.splitlines())) <= 80
    for part in ("3 documents in 3 files: 1 check, 1 dispute, 1 pay.", "inbox/.DS_Store", "  - "):
        assert part in table
    assert note.splitlines()[-1].startswith("Nothing was saved")
    assert [*Path().iterdir()] == [inbox]


def test_the_register_goes_from_run_to_run_inside_the_folder(inbox, ada):
    orders, register = shutil.copy(MONTH / "orders.csv", inbox), Path("inbox/out/register.csv")
    command = ("reconcile", inbox, "--orders", orders, "--out-dir", register.parent, "--json")
    first = run(*command, client=ada)
    assert (first.exit_code, decisions(first)) == (0, {"inbox/03-part1.pdf": "pay"})
    paid = register.read_bytes()
    again = run(*command, "--register", register, client=ada)
    assert (again.exit_code, decisions(again)) == (1, {"inbox/03-part1.pdf": "duplicate"})
    assert (register.read_bytes(), len([*register.parent.iterdir()])) == (paid, 3)

    (inbox / "03-part1.pdf").unlink()
    shutil.copy(MONTH / "inbox" / "01-clean.pdf", inbox)
    forgetful = run(*command, client=ada)
    assert decisions(forgetful) == {"inbox/01-clean.pdf": "pay"}
    assert "kept as inbox/out/register-1.csv" in forgetful.stderr
    assert register.with_name("register-1.csv").read_bytes() == paid


def test_a_run_that_cannot_be_made_is_status_2_and_a_problem(inbox, ada):
    Path("empty").mkdir()
    (taken := Path("register.csv")).write_bytes((MONTH / "orders.csv").read_bytes())
    for arguments, words in [
        (["absent", *ORDERS], "Cannot read absent"),
        (["empty", *ORDERS], "no documents"),
        ([inbox, "--orders", "absent.csv"], "Cannot read absent.csv"),
        ([inbox, *ORDERS, "--price-tolerance=much"], "percentage"),
        ([inbox, *ORDERS, "--column=colour=red"], "columns"),
        ([inbox, *ORDERS, "--out-dir", taken], "Cannot write"),
        ([inbox, "--orders", taken, "--out-dir", "."], "Will not write over"),
    ]:
        done = run("reconcile", "--json", *arguments, client=ada)
        assert done.exit_code == 2, arguments
        assert words in json.loads(done.stdout)["detail"]
    assert not ada.jobs()
    Path("odd.csv").write_text("Alpha,Beta\none,two\n")
    done = run("reconcile", inbox, "--orders", "odd.csv", "--out-dir", "out", client=ada)
    assert (done.exit_code, "csv_invalid" in done.stderr, Path("out").exists()) == (2, True, False)


@pytest.mark.slow
def test_too_many_files_are_refused_with_no_server(inbox):
    fill(inbox, MOST_FILES)
    done = tympan("reconcile", inbox, *ORDERS, "--json")
    assert (done.returncode, json.loads(done.stdout)["code"]) == (2, "too_large")


@contextmanager
def at_a_terminal(*arguments, env):
    """Gives the process, and a function that gives all that its stderr has shown."""
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    shown = bytearray()

    def screen():
        with suppress(OSError):
            shown.extend(os.read(ours, 65536))
        return shown

    env = ENVIRONMENT | {"TERM": "xterm"} | env
    command = [*TYMPAN, *arguments]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=theirs) as process:
        try:
            yield process, screen
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.parametrize("alone", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_terminal_shows_progress_and_ctrl_c_cancels_the_run(inbox, ada, tmp_path, alone):
    fill(inbox, 1999)
    (private := tmp_path / "private").mkdir()
    server = {} if alone else {"TYMPAN_SERVER": ada.server.url, "TYMPAN_TOKEN": ada.token}
    command = ("reconcile", inbox, *ORDERS, "--json", "--out-dir", "out")
    with at_a_terminal(*command, env=server | {"TMPDIR": str(private)}) as (process, screen):
        until(lambda: b"Reading" in screen() and b"/2000" in screen())
        process.send_signal(signal.SIGINT)
        until(lambda: screen() and process.poll() is not None)
        assert (process.returncode, json.load(process.stdout)["code"]) == (2, "interrupted")
    assert [job["state"] for job in ada.jobs()] == ([] if alone else ["cancelled"])
    assert not [*private.iterdir(), *Path().glob("out")]
