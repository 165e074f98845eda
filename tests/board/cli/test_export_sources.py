"""`tympan export` with web addresses, pictures, office files and webhooks."""

import io
import json
import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests import offices
from tests.hosts import hosting
from tests.pdfs import text_of
from tests.servers import ROOT, tympan, until
from tympan.board.cli.export_urls import Address

HTML, SCRIPT = {"Content-Type": "text/html"}, {"Content-Type": "text/javascript"}


def remote(client):
    return {"TYMPAN_SERVER": client.server.url, "TYMPAN_TOKEN": client.token}


def test_an_address_allows_its_own_host_and_the_advice_allows_the_others(tmp_path):
    (tmp_path / "headers").write_text("X-Key: secret\r\n", "utf-16")
    with hosting() as own, hosting() as other:
        page = f"<p>Report</p><script src={other.url}/a.js></script>"
        own.pages["/q1.html?token=secret"] = (200, HTML, page.encode())
        other.pages["/a.js"] = (200, SCRIPT, b"document.write('scripted')")
        address = f"http://localhost:{own.port}/q1.html?token=secret"
        command = ["export", address, "--header=@headers", "--cookie=a=1; b=2", "--user-agent=Me"]

        done = tympan(*command, cwd=tmp_path, check=True)
        assert text_of((tmp_path / "q1.pdf").read_bytes()) == "Report"
        assert "secret" not in done.stderr
        assert other.connections == 0
        [sent] = own.asked("/q1.html?token=secret")
        assert (sent["X-Key"], sent["Cookie"], sent["User-Agent"]) == ("secret", "a=1; b=2", "Me")

        advice = shlex.split(re.search(r"add (--allow-host \S+)\. ", done.stderr)[1])
        done = tympan(*command, *advice, cwd=tmp_path, check=True)
        assert text_of((tmp_path / "q1.pdf").read_bytes()).split() == ["Report", "scripted"]
        assert "warning" not in done.stderr
        assert [(sent["X-Key"], sent["Cookie"]) for sent in other.asked("/a.js")] == [(None, None)]


@pytest.mark.slow
def test_a_redirect_to_another_host_says_how_to_allow_it(tmp_path):
    with hosting() as own, hosting() as other:
        own.pages["/"] = (302, {"Location": f"{other.url}/"}, b"")
        done = tympan("export", own.url, cwd=tmp_path)
        assert (done.returncode, other.connections) == (2, 0)
        assert f"--allow-host 127.0.0.1:{other.port}" in done.stderr
        assert not list(tmp_path.iterdir())


def test_the_outputs_suffix_or_the_flag_asks_for_a_picture(tmp_path, ada):
    (tmp_path / "a.html").write_text("<p>Hello")
    for flags in (["-o", "b.JPG"], ["--format=webp", "--out-dir=out"]):
        tympan("export", "a.html", "--viewport=300x200", *flags, cwd=tmp_path, env=remote(ada))
    for name, kind in (("b.JPG", "JPEG"), ("out/a.webp", "WEBP")):
        picture = Image.open(io.BytesIO((tmp_path / name).read_bytes()))
        assert (picture.format, picture.size) == (kind, (300, 200))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a.html --format png -o a.pdf", "--format is png, but -o names a .pdf"),
        ("a.html --paper A5 -o a.png", "paper: does not apply"),
        ("a.html --cookie a=1", "no input is one"),
        ("http://127.0.0.1:1 http://127.0.0.1:2 --cookie a=1", "for one host"),
        ("http://127.0.0.1:1 --header secret", "Name: value"),
        ("http://127.0.0.1:1 --allow-host a/b", "'a/b' is not a name"),
        ("http://127.0.0.1:99999", "not a valid web address"),
        ("a.html --webhook http://127.0.0.1:1", "needs a running server"),
        ("a.html --office comments=true", "--office is for office files"),
        ("a.docx --margin 1cm", "--margin is for pages"),
        ("a.docx -o a.png", "cannot be made a picture"),
        ("a.docx --office password=secret", "--ask-password"),
        ("a.docx --office colour=red", "colour"),
    ],
)
def test_flags_that_do_not_fit_are_refused_before_any_work(tmp_path, arguments, words):
    done = tympan("export", *arguments.split(), cwd=tmp_path)
    assert done.returncode == 2
    assert words in done.stderr
    assert "secret" not in done.stderr


@given(st.text())
def test_an_addresss_file_is_named_safely(path):
    assert re.fullmatch(r"\w[\w.-]{0,99}", Address(f"https://example.com/{path}").stem)


@pytest.mark.slow
@offices.needs_libreoffice
def test_office_files_need_neither_a_server_nor_a_browser(tmp_path):
    (tmp_path / "minutes.docx").write_bytes(offices.docx("One", "Two"))
    (tmp_path / "slides.pptx").write_bytes(offices.pptx("First", "Second"))
    (tmp_path / "locked.docx").write_bytes(offices.encrypted_docx("sésame", "Hidden"))
    inputs = ["minutes.docx", "locked.docx", "slides.pptx"]
    done = tympan("export", *inputs, "--page-ranges=2", "--chromium=absent", cwd=tmp_path)
    assert done.returncode == 2
    assert "locked.docx: note: Give it with --ask-password" in done.stderr
    tympan("export", "locked.docx", "--password-env=P", cwd=tmp_path, env={"P": "sésame"})
    texts = {path.stem: text_of(path.read_bytes()) for path in tmp_path.glob("*.pdf")}
    assert texts == {"minutes": "Two", "slides": "Second", "locked": "Hidden"}


@pytest.mark.slow
def test_each_command_that_starts_a_job_takes_a_webhook(tmp_path, serve):
    samples = ROOT / "static" / "samples"
    commands = [
        ["export", samples / "page.html"],
        ["pdf", "split", samples / "invoice.pdf"],
        ["compare", samples / "e-invoice.xml", samples / "order.csv"],
        ["reconcile", samples / "e-invoice.xml", "--orders", samples / "order.csv"],
    ]
    kinds = []

    def receive(handler):
        body = handler.rfile.read(int(handler.headers["Content-Length"]))
        kinds.append(json.loads(body)["data"]["kind"])
        return b""

    with hosting() as receiver:
        receiver.pages["/"] = receive
        ada = serve(webhook_allow_hosts=f"127.0.0.1:{receiver.port}").user()
        for command in commands:
            done = tympan(*command, "--webhook", receiver.url, cwd=tmp_path, env=remote(ada))
            assert done.returncode < 2, done.stderr
        until(lambda: len(kinds) == len(commands))
    assert sorted(kinds) == ["compare", "export", "pdf", "reconcile"]

    first, again, new = (
        tympan("webhook", "secret", *flags, env=remote(ada)).stdout.strip()
        for flags in ([], [], ["--replace"])
    )
    assert first == again != new == ada.get("/api/webhook-secret").json()["secret"]
