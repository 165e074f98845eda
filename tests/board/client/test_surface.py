"""The client as its users meet it: its names, its types, its guide and the examples."""

import os
import re
import subprocess
import sys

import pytest

from tests.pdfs import text_of
from tests.servers import ENVIRONMENT, ROOT
from tympan.board import client as tympan
from tympan.board.comparisons.one_step import OneStepChoices
from tympan.board.exports.options import Options
from tympan.board.problems import Problem

GUIDE = (ROOT / "docs" / "integrating.md").read_text()
SNIPPETS = "\n".join(re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL))
[COMMANDS] = re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL)

TYPED = """
from decimal import Decimal
from typing import assert_type

from tympan.board.client import AsyncClient, Client, Export, Html, Job, Page

def blocking(client: Client) -> None:
    assert_type(client.export(Html(""), paper="A4", wait=1), Export)
    assert_type(client.jobs(), Page[Job])
    assert_type(client.compare(b"", "order.csv").rows[0].delta, Decimal | None)
    assert_type(client.reconcile(["inbox"], b"", register="r.csv").totals["EUR"].payable, Decimal)
    client.export(Html(""), papr="A4")  # type: ignore[call-arg]
    client.export(Html(""), landscape="yes")  # type: ignore[arg-type]
    client.export("<p>")  # type: ignore[arg-type]

async def on_trio(client: AsyncClient) -> None:
    assert_type(await client.wait("id", timeout=1), Job)
"""


def public(kind):
    return {name for name in dir(kind) if not name.startswith("_")}


@pytest.fixture
def shell(ada, tmp_path):
    """Runs a command in what looks like a checkout, and returns what it printed."""
    for name in ("examples", "static"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / ".venv").symlink_to(sys.prefix)

    def run(command, token=ada.token):
        env = ENVIRONMENT | {"TYMPAN_SERVER": ada.server.url, "TYMPAN_TOKEN": token}
        options = {"capture_output": True, "text": True, "timeout": 100}
        return subprocess.run(command, shell=True, cwd=tmp_path, env=env, **options)

    return run


def test_importing_it_loads_no_server():
    script = "import sys, tympan.board.client; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"quart", "sqlalchemy", "hypercorn", "asyncio", "tympan.supervisor"}
    assert all(".client" in name for name in loaded if name.startswith("tympan.board."))


def test_both_clients_have_every_call_and_the_guide_names_it():
    calls = public(tympan.Client) - {"close"}
    assert calls == public(tympan.AsyncClient) - {"aclose"}
    assert [name for name in calls if f"`{name}(" not in GUIDE] == []
    assert public(tympan) == set(tympan.__all__)


def test_options_and_codes_are_the_servers():
    assert set(tympan.ExportOptions.__annotations__) == set(Options.model_fields)
    assert set(tympan.CompareOptions.__annotations__) == {"label", *OneStepChoices.model_fields}
    own = {"connection_failed", "unexpected_reply", "still_running"}
    for kind in tympan.TympanError.__subclasses__():
        assert set(kind._codes) <= Problem.by_code.keys() ^ own
        assert f"| `{kind.__name__}` | `{'`, `'.join(kind._codes)}`" in GUIDE


def test_the_guides_python_runs(shell, tmp_path):
    (tmp_path / "guide.py").write_text(SNIPPETS)
    done = shell(".venv/bin/python -W error guide.py")
    assert (done.returncode, done.stderr) == (0, "")
    for part in ("asset_missing chart.png", "/p/", "discrepancies", "invoice_uns", "JobRemoved"):
        assert part in done.stdout
    assert text_of((tmp_path / "hello.pdf").read_bytes()) == "Hello"


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS.splitlines())
def test_an_example_works_and_fails_aloud(shell, tmp_path, command):
    refused = shell(command, token="wrong")
    assert refused.returncode != 0
    assert re.search("401|unauthenticated", refused.stderr)
    assert not list(tmp_path.glob("*.pdf"))

    done = shell(command)
    assert done.returncode == 0, done.stderr
    texts = sorted(text_of(path.read_bytes()) for path in tmp_path.glob("*.pdf"))
    if "trio" in command:
        assert texts == ["Dear Ada", "Dear Bob", "Dear Cy"]
        assert done.stdout.split()[1::2] == ["running", "succeeded"] * 3
    else:
        assert [text[:10] for text in texts] == ["Hello from"]
        assert "discrepancies" in done.stdout
        assert "INK-BLACK-1KG" in done.stdout


@pytest.mark.slow
def test_a_users_code_passes_strict_mypy_and_their_mistakes_do_not(tmp_path):
    (tmp_path / "guide.py").write_text(SNIPPETS)
    (tmp_path / "typed.py").write_text(TYPED)
    files = ["guide.py", "typed.py", *(ROOT / "examples").glob("*.py")]
    command = [sys.executable, "-m", "mypy", "--strict", f"--cache-dir={os.devnull}", *files]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
