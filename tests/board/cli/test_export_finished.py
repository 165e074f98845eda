"""`tympan export` with standards, steps and records."""

import json
import shutil
import signal
from pathlib import Path

import pikepdf
import pytest

from tests.board.cli.test_pdf import in_zip, invoke, pdf_of, words
from tests.board.cli.test_reconcile import at_a_terminal
from tests.servers import ROOT, until

LINES = """Number;Date;Currency;Buyer.name;Lines.description;Lines.quantity;Lines.unit price
007;12.03.2026;EUR;Åse;Paper;1.000;6,25

008;13.03.2026;EUR;Bob;Roller;2;64
007;12.03.2026;EUR;Åse;Ink;10;28,50
"""
MERGE = "lines.csv --template invoice --group-by Number --date-format %d.%m.%Y"


@pytest.fixture
def export(ada, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TYMPAN_SERVER", ada.server.url)
    monkeypatch.setenv("TYMPAN_TOKEN", ada.token)
    Path("lines.csv").write_text(LINES, "cp1252")
    return lambda line, **options: invoke(f"export {line}", **options)


def test_rows_become_invoices_in_one_file_or_in_files_named_from_them(export):
    assert export(MERGE).stderr == "lines.csv -> lines.pdf\n"
    text = " ".join(words("lines.pdf"))
    assert text.index("007") < text.index("6,535.00") < text.index("008") < text.index("128.00")
    export(f"{MERGE} --separate --record-name '{{number}} {{buyer.name}}' -o out")
    assert sorted(path.name for path in Path("out").iterdir()) == ["007 Åse.pdf", "008 Bob.pdf"]
    assert "Roller" in words("out/008 Bob.pdf")


def test_a_bad_record_is_named_by_its_row_and_nothing_is_written(export):
    Path("lines.csv").write_text(LINES.replace("EUR;Bob", "Euro;Bob"))
    complaint = export(MERGE, status=2).stderr
    assert complaint.startswith("lines.csv: error: row 4, column C (currency): give a currency")
    assert "--group-by" in export("lines.csv --template invoice", status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["lines.csv"]


def test_the_records_of_two_inputs_do_not_overwrite_each_other(export):
    for name in "ab":
        Path(f"{name}.json").write_text(json.dumps([{"basics": {"name": name, "label": "CV"}}]))
    export("a.json b.json --template cv --separate --record-name {basics.label} --out-dir out")
    assert [words(f"out/{name}/CV.pdf")[0][0] for name in "ab"] == ["a", "b"]


def test_the_files_of_steps_are_sent_with_every_kind_of_input(export):
    Path("work/site").mkdir(parents=True)
    Path("work/site/page.md").write_text("Page")
    Path("work/data.json").write_text('{"basics": {"name": "Page"}}')
    shutil.make_archive("work/packed", "zip", "work/site")
    Path("terms.pdf").write_bytes(pdf_of("Terms"))
    Path("index.html").write_text("<p>Not the page")
    steps = [{"op": "merge", "after": ["../terms.pdf"]}, {"op": "attach", "file": "../index.html"}]
    Path("work/steps.json").write_text(json.dumps(steps))
    inputs = "work/site/page.md work/site work/packed.zip work/data.json --template cv"
    export(f"{inputs} --finish work/steps.json --out-dir out")
    for name in ("page", "site", "packed", "data"):
        assert words(f"out/{name}.pdf") == ["Page", "Terms"]
        with pikepdf.open(f"out/{name}.pdf") as opened:
            assert list(opened.attachments) == ["index.html"]
    refused = export("work/site --finish work/steps.json -o terms.pdf", status=2)
    assert "Will not write over the input terms.pdf" in refused.stderr


def test_a_split_gives_a_zip_and_a_description_is_printed(export):
    Path("two.html").write_text("<p>one<p style='break-before: page'>two")
    export("""two.html --finish '{"op": "split"}'""")
    assert in_zip("two.zip") == {"two-1.pdf": ["one"], "two-2.pdf": ["two"]}
    described = export("""two.html --finish '{"op": "describe"}'""").stdout
    assert json.loads(described)["pdfs"][0]["pages"] == 2


@pytest.mark.slow
def test_an_electronic_invoice(export):
    export(
        f"{ROOT}/static/samples/invoice-data.json --template invoice --factur-x --pdfua -o a.pdf"
    )
    with pikepdf.open("a.pdf") as opened:
        assert list(opened.attachments) == ["factur-x.xml"]
        assert opened.open_metadata()["pdfuaid:part"] == "1"


@pytest.mark.slow
def test_a_terminal_shows_the_records_and_ctrl_c_cancels_the_job(export, ada):
    Path("many.csv").write_text("\n".join(["basics.name", *map(str, range(1000))]))
    server = {"TYMPAN_SERVER": ada.server.url, "TYMPAN_TOKEN": ada.token}
    command = ("export", "many.csv", "--template=cv", "--separate")
    with at_a_terminal(*command, env=server) as (process, screen):
        until(lambda: b"Printing" in screen() and b"/1000" in screen())
        process.send_signal(signal.SIGINT)
        until(lambda: screen() and process.poll() is not None)
        assert process.returncode == 2
    assert [job["state"] for job in ada.jobs()] == ["cancelled"]
    assert not Path("many.zip").exists()
