"""`tympan pdf`. Most tests use the shared server, as a private one takes seconds to start."""

import io
import json
import os
import pty
import shlex
import subprocess
import zipfile
from pathlib import Path

import pikepdf
import pytest
from click.testing import CliRunner
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from tests.pdfs import picture_of, text_of
from tests.servers import ENVIRONMENT, TYMPAN, tympan
from tympan.board import cli
from tympan.board.cli import connect


def pdf_of(*texts):
    canvas = Canvas(file := io.BytesIO())
    for text in texts:
        canvas.drawString(100, 500, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def words(pdf):
    return text_of(pdf if isinstance(pdf, bytes) else Path(pdf).read_bytes()).split()


def in_zip(archive):
    with zipfile.ZipFile(archive) as zipped:
        return {name: words(zipped.read(name)) for name in zipped.namelist()}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.pdf").write_bytes(pdf_of("a1", "a2", "a3"))
    Path("b.pdf").write_bytes(pdf_of("b1"))


def invoke(line, status=0, stdin=None, env=None):
    done = CliRunner().invoke(cli.tympan, shlex.split(line), stdin, env, catch_exceptions=False)
    assert done.exit_code == status, done.stderr
    return done


@pytest.fixture
def pdf(ada, monkeypatch):
    monkeypatch.setenv("TYMPAN_SERVER", ada.server.url)
    monkeypatch.setenv("TYMPAN_TOKEN", ada.token)
    return lambda line, **options: invoke(f"pdf {line}", **options)


@pytest.mark.slow
def test_files_merge_in_the_order_given_with_no_server():
    Path("old").mkdir()
    Path("old/a.pdf").write_bytes(pdf_of("old"))
    done = tympan("pdf", "merge", "b.pdf", "old/a.pdf", "a.pdf", "b.pdf")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "Wrote merged.pdf\n")
    assert words("merged.pdf") == ["b1", "old", "a1", "a2", "a3", "b1"]


def test_several_results_go_into_a_zip_or_a_folder(pdf):
    parts = {"a-1.pdf": ["a1", "a2"], "a-2.pdf": ["a3"]}
    assert pdf("split a.pdf --every 2").stderr == "Wrote a-split.zip (2 PDFs)\n"
    assert in_zip("a-split.zip") == parts
    pdf("split a.pdf --part 1-2 --part last -o parts")
    assert {path.name: words(path) for path in Path("parts").iterdir()} == parts
    # A script gets what it asked for, however few pages there are.
    assert in_zip(io.BytesIO(pdf("split b.pdf -o -").stdout_bytes)) == {"b-1.pdf": ["b1"]}
    pdf("select a.pdf b.pdf --pages 1 --out-dir first")
    assert [words(f"first/{name}.pdf") for name in "ab"] == [["a1"], ["b1"]]


def test_commands_can_be_piped(pdf):
    selected = pdf("select - --pages 3,1", stdin=Path("a.pdf").read_bytes()).stdout_bytes
    turned = pdf("rotate - --pages 2 --angle -90", stdin=selected).stdout_bytes
    assert words(turned) == ["a3", "a1"]
    with pikepdf.open(io.BytesIO(turned)) as opened:
        assert [page.get("/Rotate", 0) for page in opened.pages] == [0, 270]


def test_no_file_is_lost_by_accident(pdf):
    before = {name: Path(name).read_bytes() for name in ("a.pdf", "b.pdf")}
    Path("link.pdf").symlink_to("a.pdf")
    for line in (
        "merge a.pdf b.pdf -o ./b.pdf",
        "rotate a.pdf -o link.pdf",
        "rotate a.pdf b.pdf -o .",
        "stamp a.pdf --file b.pdf -o b.pdf",
    ):
        assert "Will not write over the input" in pdf(f"{line} --force", status=2).stderr
    assert {name: Path(name).read_bytes() for name in before} == before

    Path("parts").mkdir()
    for name in ("b-rotated.pdf", "parts/a-3.pdf", "named.pdf"):
        Path(name).write_text("mine")
    assert "b-rotated.pdf exists" in pdf("rotate b.pdf", status=2).stderr
    assert "parts/a-3.pdf exists" in pdf("split a.pdf -o parts", status=2).stderr
    assert [path.read_text() for path in Path("parts").iterdir()] == ["mine"]
    pdf("split a.pdf -o parts --force")
    pdf("rotate b.pdf -o named.pdf")
    assert (words("parts/a-3.pdf"), words("named.pdf")) == (["a3"], ["b1"])


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("merge a.pdf gone.pdf", "Cannot read gone.pdf"),
        ("merge - -", "Only one thing"),
        ("split a.pdf -o one.pdf", "must name a .zip or a folder"),
        ("split a.pdf --part 3-1", "--part: give pages"),
        ("rotate a.pdf --angle 45", "--angle: "),
        ("rotate a.pdf -o b.pdf/c.pdf", "b.pdf is not a folder"),
        ("stamp a.pdf", "either text or file"),
        ("stamp a.pdf --text x --font-size big", "--font-size: "),
        ("watermark a.pdf --file gone.png", "Cannot read gone.png"),
        ("metadata a.pdf", "Say what to set"),
        ("bookmarks a.pdf --add Summary", "PAGE=TITLE"),
        ("attach a.pdf --file b.pdf --file ./b.pdf", "one name"),
        ("pdfa a.pdf --level 4", "--level: "),
        ("encrypt a.pdf --password secret", "No such option"),
        ("encrypt a.pdf", "no password"),
        ("encrypt a.pdf --password-env UNSET_NAME", "empty or not set"),
        ("encrypt a.pdf --no-password", "needs an owner's password"),
        ("run a.pdf --finish gone.json", "Cannot read gone.json"),
        ("run a.pdf --finish [{", "not JSON"),
        ("run a.pdf --finish []", "finish: "),
        ("""run a.pdf --finish '[7, {"op": "attach", "file": 7}]'""", "finish.1.attach.file"),
        ("""run a.pdf --finish '{"op": "factur_x"}'""", "needs `file`"),
        ("""run a.pdf --finish '[{"op":"pdfa"},{"op":"encrypt","user_password":"x"}]'""", "PDF/A"),
    ],
)
def test_a_mistake_is_refused_before_a_server_is_started(monkeypatch, line, complaint):
    monkeypatch.setattr(connect, "run", lambda *_: pytest.fail("A server was started."))
    assert complaint in invoke(f"pdf {line}", status=2, env={"TYMPAN_SERVER": None}).stderr
    assert sorted(os.listdir()) == ["a.pdf", "b.pdf"]


def test_what_was_set_is_shown(pdf):
    Path("notes.html").write_text("<p>notes")
    Path("marks.json").write_text('[{"title": "Start", "page": 1}]', "utf-16")
    pdf("metadata a.pdf --title 'Års\x1b[2J' --custom Case=17 -o 1.pdf")
    pdf("bookmarks 1.pdf --from marks.json --add 3=a=b -o 2.pdf")
    pdf(f"attach 2.pdf --file {Path('notes.html').resolve()} -o 'ré \"1\".pdf'")
    Path('ré "1".pdf').rename("ré.pdf")
    [about] = json.loads(pdf("info ré.pdf --json").stdout)["pdfs"]
    assert (about["name"], about["pages"], about["attachments"]) == ("ré.pdf", 3, ["notes.html"])
    shown = " ".join(pdf("info ré.pdf b.pdf").stdout.split())
    for part in ("Pages 3", "Title Års", "Case 17", "Start (page 1) a=b (page 3)", "b.pdf Pages 1"):
        assert part in shown
    assert "\x1b" not in shown
    assert json.loads(pdf("info notes.html --json", status=2).stdout)["code"] == "pdf_unsupported"


def test_steps_find_their_files_beside_the_list_and_errors_name_them_so(pdf):
    Path("job").mkdir()
    Image.new("RGB", (40, 40), "blue").save("job/logo.png")
    stamp = {"op": "stamp", "file": "logo.png", "position": "center"}
    steps = [{"op": "merge", "before": ["../b.pdf"]}, stamp]
    Path("job/steps.json").write_text(json.dumps(steps), "utf-8-sig")
    pdf("run a.pdf --finish job/steps.json")
    assert words("a-finished.pdf") == ["b1", "a1", "a2", "a3"]
    assert picture_of(Path("a-finished.pdf").read_bytes()).getpixel((297, 421)) == (0, 0, 255)
    Path("job/logo.png").write_text("no picture")
    complaint = pdf("run a.pdf --finish job/steps.json --force", status=2).stderr
    assert ("job/logo.png" in complaint, ".finish" in complaint) == (True, False)


@pytest.mark.slow
def test_the_other_steps_and_a_warning(pdf):
    Path("page.html").write_text("<html lang=en><title>Page</title><h1>Page</h1>")
    invoke("export page.html --tagged")
    for line in ("stamp --text Stamped --no-border", "watermark --text Draft", "flatten", "shrink"):
        pdf(f"{line} page.pdf -o next.pdf")
        Path("next.pdf").replace("page.pdf")
    pdf("pdfua page.pdf")
    pdf("pdfa page-pdfua.pdf --level 3b -o archived.pdf")
    assert sorted(words("archived.pdf")) == ["Draft", "Page", "Stamped"]
    with pikepdf.open("archived.pdf") as opened:
        about = opened.open_metadata()
        assert (about["pdfaid:part"], about["pdfuaid:part"]) == ("3", "1")
    assert "warning: archived.pdf was a PDF/A" in pdf("encrypt archived.pdf", stdin="x").stderr
    pdf("encrypt archived.pdf --strict -o strict.pdf", stdin="x", status=2)
    assert not Path("strict.pdf").exists()


@pytest.mark.parametrize(
    "flags", ["", "--password-file -", "--password-file secret.txt", "--password-env TYMPAN_WORD"]
)
def test_a_password_comes_from_anywhere_but_an_argument(pdf, flags):
    Path("secret.txt").write_text(" blå bær\r\n", "utf-16")
    env = {"TYMPAN_WORD": " blå bær"} if "env" in flags else {}
    pdf(f"encrypt b.pdf --deny copying {flags}", stdin=" blå bær\n", env=env)
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open("b-encrypted.pdf")
    with pikepdf.open("b-encrypted.pdf", password=" blå bær") as opened:
        assert (opened.allow.extract, opened.allow.print_highres) == (False, True)


def test_an_owners_password_alone_restricts_and_an_inline_one_earns_a_remark(pdf):
    pdf(
        "encrypt b.pdf --no-password --owner-password-env OWNER --deny printing", env={"OWNER": "o"}
    )
    with pikepdf.open("b-encrypted.pdf") as opened:
        assert not opened.allow.print_highres
    steps = '[{"op": "encrypt", "user_password": "hunter2"}]'
    remark = pdf(f"run b.pdf --finish '{steps}'").stderr
    assert ("can be seen" in remark, "hunter2" in remark) == (True, False)
    assert pdf("run b.pdf --finish - --force", stdin=steps).stderr == "Wrote b-finished.pdf\n"


@pytest.mark.slow
def test_a_terminal_is_asked_twice_and_does_not_show_the_password(pdf):
    ours, theirs = pty.openpty()
    env = ENVIRONMENT | {name: os.environ[name] for name in ("TYMPAN_SERVER", "TYMPAN_TOKEN")}
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
    with subprocess.Popen([*TYMPAN, "pdf", "encrypt", "b.pdf"], env=env, **terminal) as process:
        shown = b""
        try:
            for awaited in (b"Password:", b"confirmation:", b"Wrote"):
                while awaited not in shown:
                    shown += os.read(ours, 1000)
                os.write(ours, b"hunter2\n")
            assert process.wait(30) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert b"hunter2" not in shown
    pikepdf.open("b-encrypted.pdf", password="hunter2").close()
