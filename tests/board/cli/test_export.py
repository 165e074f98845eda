import os
import shutil
import signal
import subprocess

import psutil
import pypdf
import pytest

from tests import samples
from tests.pdfs import page_sizes, text_of
from tests.servers import ENVIRONMENT, STUCK, TYMPAN, tympan, until
from tests.supervisor.support import living

STYLED = '<link rel=stylesheet href="ré sumé/a%23.css"><p>café</p>'
STYLE = "p::after { content: ' styled' }"


def remote(client):
    return {"TYMPAN_SERVER": client.server.url, "TYMPAN_TOKEN": client.token}


def test_every_kind_of_input_in_one_run_with_no_server(tmp_path):
    (site := tmp_path / "site.v2").joinpath("ré sumé").mkdir(parents=True)
    (site / "ré sumé" / "a#.css").write_text(STYLE, "utf-8")
    (site / "index.html").write_text(STYLED)
    (site / 'a "wide" [b].html').write_text(STYLED, "utf-16")
    (site / "old.HTM").write_text(f"<meta charset=windows-1252>{STYLED}", "cp1252")
    (site / "outside.html").write_text(f"{STYLED}<img src=../private.png>")
    (tmp_path / "notes.log").write_text("no page")
    (temporary := tmp_path / "tmp").mkdir()
    archive = shutil.make_archive(tmp_path / "index", "zip", tmp_path, site.name)
    pages = sorted(path for path in site.iterdir() if path.is_file())
    inputs = ["absent.html", "notes.log", "x" * 300, *pages, site, archive]
    done = tympan("export", *inputs, "--out-dir=out", cwd=tmp_path, env={"TMPDIR": str(temporary)})
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert "absent.html: error: Cannot read absent.html: No such file" in done.stderr
    assert "notes.log: error: An input is" in done.stderr
    assert "warning: ../private.png: Files outside the page's folder" in done.stderr
    texts = {path.stem: text_of(path.read_bytes()) for path in (tmp_path / "out").iterdir()}
    names = ['a "wide" [b]', "index", "old", "outside", "site.v2", "index-2"]
    assert texts == dict.fromkeys(names, "café styled")
    assert not list(temporary.iterdir())


def test_a_folders_hidden_files_are_sent_if_the_page_uses_them(tmp_path, ada):
    files = {
        "index.html": '<link rel=stylesheet href=a.css><p>Page</p><iframe src=".env"></iframe>'
        '<img src="link.png"><img src=".gone.png">',
        "a.css": '@import ".theme/b.css";',
        ".theme/b.css": STYLE,
        ".env": "SECRET=1",
        "../private.png": "",
    }
    for name, text in files.items():
        (path := tmp_path / "site" / name).parent.mkdir(exist_ok=True)
        path.write_text(text)
    (tmp_path / "site" / "link.png").symlink_to(tmp_path / "private.png")
    done = tympan("export", "site", cwd=tmp_path, env=remote(ada))
    assert text_of((tmp_path / "site.pdf").read_bytes()) == "Page styled"
    assert ".env: It was not sent, because it is hidden." in done.stderr
    assert "link.png: It was not sent, because it is a link" in done.stderr
    assert ".gone.png: The document has no such file." in done.stderr


@pytest.mark.parametrize("where", ["alone", "on a server"])
def test_markdown_and_data_go_on_past_a_failure(tmp_path, ada, where):
    files = {
        "broken.json": "{",
        "wrong.json": '{"work": 7}',
        "huge.json": '{"meta": 1e999}',
        "a.md": "# Café\n\n![](img/mark.svg)",
        "a.json": '{"basics": {"name": "Åse", "image": "./img/mark.svg"}}',
        "book/README.md": "Chapter",
        "img/mark.svg": '<svg xmlns="http://www.w3.org/2000/svg"><text y="20">drawn</text></svg>',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8-sig")
    inputs = ["broken.json", "wrong.json", "huge.json", "a.md", "a.json", "book"]
    env = remote(ada) if where == "on a server" else None
    done = tympan("export", *inputs, "--template=cv", "--strict-assets", cwd=tmp_path, env=env)
    assert done.returncode == 2
    assert "broken.json: error: That is not JSON" in done.stderr
    assert "wrong.json: error: data.work" in done.stderr
    assert done.stderr.endswith("3 of 6 inputs failed.\n"), done.stderr
    texts = {path.stem: text_of(path.read_bytes()).split() for path in tmp_path.glob("*.pdf")}
    assert (texts["a"], texts["book"]) == (["Café", "drawn"], ["Chapter"])
    assert "Åse" in texts["a-2"]


def test_a_template_of_ones_own(tmp_path):
    (tmp_path / "mine" / "badge").mkdir(parents=True)
    (tmp_path / "mine" / "badge" / "index.html").write_text("<p>Hello {{ name }}")
    (tmp_path / "ada.json").write_text('{"name": "<Ada>"}')
    done = tympan("export", "ada.json", "--template=badge", "--templates-dir=mine", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert text_of((tmp_path / "ada.pdf").read_bytes()) == "Hello <Ada>"


def test_options_reach_a_server_and_the_pdf_can_go_to_stdout(tmp_path, ada):
    (page := tmp_path / "page.html").write_text("<p>hello</p>")
    command = [*TYMPAN, "export", page, "-o", "-", "--paper=A5", "--landscape"]
    pdf = subprocess.check_output(command, env=ENVIRONMENT | remote(ada), timeout=60)
    assert page_sizes(pdf) == [(210, 148)]
    assert [job["state"] for job in ada.jobs()] == ["succeeded"]


def test_an_input_is_never_written_over(tmp_path, ada):
    (page := tmp_path / "page.html").write_text("<p>hello</p>")
    assert tympan("export", page, "-o", page, env=remote(ada)).returncode == 2
    assert page.read_text() == "<p>hello</p>"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_in_the_middle_leaves_no_process_and_no_folder(tmp_path, number):
    (tmp_path / "first.html").write_text("<p>first</p>")
    (tmp_path / "stuck.html").write_text(STUCK)
    (temporary := tmp_path / "tmp").mkdir()
    with subprocess.Popen(
        [*TYMPAN, "export", "first.html", "stuck.html"],
        cwd=tmp_path,
        env=ENVIRONMENT | {"TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        process_group=0,
    ) as command:
        try:
            until((tmp_path / "first.pdf").exists)
            tree = psutil.Process(command.pid).children(recursive=True)
            os.killpg(command.pid, number)  # As a terminal does.
            _, complaint = command.communicate(timeout=20)
        finally:
            command.kill()
    assert command.returncode == 2
    assert b"[interrupted]" in complaint
    assert tree
    assert not living(tree)
    assert not list(temporary.iterdir())
    assert not (tmp_path / "stuck.pdf").exists()


def export_all(folder, out, client):
    """The warnings, and for each HTML file in the folder the pages of its PDF."""
    sources = sorted(folder.rglob("*.html"))
    done = tympan("export", *sources, "--out-dir", out, env=remote(client))
    assert done.returncode == 0, done.stderr
    lines, printed = done.stderr.splitlines(), {}
    for source, target in (line.split(" -> ") for line in lines if " -> " in line):
        printed[source.rpartition("/pages/")[2]] = pypdf.PdfReader(target).pages
    assert len(printed) == len(sources)
    return [line for line in lines if ": warning: " in line], printed


def font_names(pages):
    fonts = [font for page in pages for font in page["/Resources"].get("/Font", {}).values()]
    return " ".join(font.get_object().get("/BaseFont", "") for font in fonts)


def test_whole_documents_keep_their_fonts_images_and_pages(tmp_path, ada):
    (warning,), printed = export_all(samples.pages_of("own", tmp_path), tmp_path / "out", ada)
    assert "handbook.css" in warning
    report, handbook = printed["report/report.html"], printed["handbook/handbook.html"]
    (receipt,), (newsletter,) = (
        printed["receipt/receipt.html"],
        printed["newsletter/newsletter.html"],
    )
    assert (len(report), len(handbook)) == (4, 5)
    assert samples.FONT_NAME in font_names(report)
    assert report[0].images
    assert "Q3" in report[2].extract_text()
    assert "René Møller" in handbook[4].extract_text()
    assert receipt.mediabox.width > receipt.mediabox.height
    assert newsletter.images
    assert "Frøene er her" not in newsletter.extract_text()


@pytest.mark.skipif(not (samples.SHARED / "pages").is_dir(), reason="the real pages are not here")
def test_real_pages_keep_their_fonts_and_images(tmp_path, ada):
    warnings, printed = export_all(samples.SHARED / "pages", tmp_path, ada)
    assert all("bzip2" in line for line in warnings)
    assert "Pacifico" in font_names(printed["weasyprint/invoice/invoice.html"])
    assert "FiraSans" in font_names(printed["weasyprint/report/report.html"])
    assert printed["weasyprint/report/report.html"][0].images
    assert printed["sparksuite-invoice/invoice.html"][0].images
