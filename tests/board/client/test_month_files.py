"""Which files the client finds for a run, and what the server's own parser makes of its form."""

import os
import tracemalloc
from pathlib import Path

import psutil
import pytest

from tympan.board.client import InvalidRequest, _folders, _month_form
from tympan.board.client._month_form import FILE_BYTES, to_reconcile
from tympan.board.reconciliations.choices import RunChoices
from tympan.board.web.multipart import Form
from tympan.supervisor.month import messages


@pytest.fixture(autouse=True)
def inbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("inbox/b.pdf", "inbox/a/deep/c.pdf", "other/d.pdf"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(name.encode())


async def received(request):
    pieces, parts = request.pieces(), []

    async def source():
        return next(pieces, b"")

    form = Form(source, request.headers["Content-Type"].partition("=")[2])
    while names := await form.next_part():
        parts.append((*names, await form.read_all()))
    return parts


async def documents(given, **options):
    """By name, the bytes that were sent, or the reason that they were not."""
    parts = await received(to_reconcile(given, options.pop("orders", b"orders"), options))
    return {
        name: content if field == "documents" else content.decode()
        for field, name, content in parts
        if field not in messages.SHEET_NAMES
    }


async def test_each_file_is_sent_once_under_its_plainest_name_in_any_order(tmp_path):
    Path("inbox/a/up").symlink_to("..")
    Path("inbox/out").symlink_to(tmp_path)
    Path("inbox/0").symlink_to("a")
    Path("inbox/0.pdf").symlink_to("b.pdf")
    Path("inbox/linked").symlink_to("../other")
    Path("other/back").symlink_to("../inbox")
    Path("beside.pdf").touch()
    given = ["./inbox/", "inbox/b.pdf", tmp_path / "inbox" / "b.pdf", "inbox/a"]
    expected = {
        "inbox/a/deep/c.pdf": b"inbox/a/deep/c.pdf",
        "inbox/b.pdf": b"inbox/b.pdf",
        "inbox/linked/d.pdf": b"other/d.pdf",
    }
    for order in (given, given[::-1], "inbox"):
        assert [*(await documents(order)).items()] == [*expected.items()]


async def test_the_sheets_are_no_documents():
    found = await documents(
        ["inbox", "other"], orders="./inbox/b.pdf", register=Path("other/d.pdf")
    )
    assert [*found] == ["inbox/a/deep/c.pdf"]


async def test_any_name_arrives():
    names = ['März "1".pdf', "two\r\nlines", "a%22b;c=d", "back\\slash", " 發票 ", "x'y*"]
    assert await documents(dict.fromkeys(names, b"--\r\n")) == dict.fromkeys(names, b"--\r\n")
    latin = {os.fsdecode(b"m\xe4rz.pdf"): b"1", os.fsdecode(b"m\xf6rz.pdf"): b"2"}
    assert await documents(latin) == {"m\ufffdrz.pdf": b"1", "m\ufffdrz (2).pdf": b"2"}


async def test_what_cannot_be_sent_is_accounted_for():
    os.mkfifo("other/pipe")
    Path("other/dangling").symlink_to("gone")
    Path("other/circle").symlink_to("circle")
    Path("other/large.pdf").write_bytes(bytes(FILE_BYTES + 1))
    Path("other/largest.pdf").write_bytes(bytes(FILE_BYTES))
    Path("other/large.zip").write_bytes(archive := b"PK\x03\x04" + os.urandom(FILE_BYTES + 500_000))
    found = await documents("other")
    assert "a pipe" in found["other/pipe"]
    assert "No such file" in found["other/dangling"]
    assert "symbolic links" in found["other/circle"]
    assert "larger than the 8 MiB" in found["other/large.pdf"]
    assert (len(found["other/largest.pdf"]), found["other/large.zip"]) == (FILE_BYTES, archive)


def test_a_mistake_is_named_before_anything_is_sent(monkeypatch):
    Path("empty").mkdir()
    monkeypatch.setattr(_folders, "MOST_FOUND", 1)
    for mistake, words, given, orders in [
        (FileNotFoundError, "absent", ["other", "absent"], b""),
        (FileNotFoundError, "''", "", b""),
        (FileNotFoundError, "absent.csv", "other", "absent.csv"),
        (ValueError, "no documents", "empty", b""),
        (ValueError, "smaller folder", "inbox", b""),
        (TypeError, "mapping of names", b"%PDF", b""),
        (TypeError, "as a Path", {"a.pdf": "inbox/b.pdf"}, b""),
    ]:
        with pytest.raises(mistake, match=words):
            to_reconcile(given, orders, {})


def test_only_what_would_be_sent_counts_towards_the_limit_of_bytes():
    with Path("other/large").open("wb", buffering=0) as file:
        file.truncate(messages.MOST_BYTES)
        to_reconcile("other", b"", {})
        file.write(b"PK\x03\x04")
    with pytest.raises(InvalidRequest, match="1,024 MiB"):
        to_reconcile("other", b"", {})


def test_one_file_at_a_time_is_open_and_in_memory():
    for number in range(100):
        with Path(f"other/{number}.pdf").open("wb") as file:
            file.truncate(2**20)
    process, pieces = psutil.Process(), to_reconcile("other", b"", {}).pieces()
    before, sent = process.num_fds(), 0
    tracemalloc.start()
    try:
        for piece in pieces:
            sent += len(piece)
            assert process.num_fds() <= before + 1
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert sent > 100 * 2**20
    assert peak < 2 * FILE_BYTES


def test_the_limits_and_the_options_are_the_servers():
    for name in ("MOST_FILES", "MOST_BYTES", "FILE_BYTES", "SHEET_BYTES", "SHEET_NAMES"):
        assert getattr(_month_form, name) == getattr(messages, name)
    options = {*_month_form.ReconcileOptions.__annotations__, "orders"}
    assert options == {*RunChoices.model_fields, *messages.SHEET_NAMES}
    for name in (
        *("a/.DS_Store", "Thumbs.db", "a\\desktop.ini", "a/._b.pdf", "~$b.xlsx", ".~lock.b#"),
        *("__MACOSX/a/b.pdf", "a/__MACOSX", "._a/b.pdf", "a._b", "thumbs.db.pdf", "b.pdf"),
    ):
        announced = to_reconcile({name: b""}, b"", {}).arguments["params"]["files"]
        assert announced == (not messages.is_system_file(name)), name
