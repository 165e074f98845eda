"""The header is read in a process that can open no file, so all its data must be loaded first."""

import io
import json
from contextlib import closing

from reportlab.pdfgen.canvas import Canvas

from tests.supervisor.tasks.bench import Bench
from tympan.supervisor.parser.messages import Request

HEAD = ["Kissa Oy", "Laskun numero 17", "Päivämäärä 3. huhtikuuta 2026", "Tilauksenne 7701"]
TABLE = [
    ("SKU", "Qty", "Unit price", "Amount"),
    ("A-1", "3", "1.50", "4.50"),
    ("B-2", "2", "12.00", "24.00"),
    ("", "", "Total", "28.50"),
]
# Neither has a label, so only its country's rules tell what it is.
FOOT = ["FI20774740", "BE68 5390 0754 7034"]
ORDER = b"SKU,Qty,Unit price\nA-1,3,1.50\nB-2,2,12.00\n"


def stamped_form():
    canvas = Canvas(file := io.BytesIO())
    for at, line in enumerate(HEAD):
        canvas.drawString(50, 800 - 20 * at, line)
    for at, row in enumerate(TABLE):
        for column, cell in enumerate(row):
            canvas.drawRightString(100 + 120 * column, 650 - 20 * at, cell)
    for at, line in enumerate(FOOT):
        canvas.drawString(50, 100 - 20 * at, line)
    canvas.acroForm.textfield(value="Eräpäivä 3.5.2026", x=300, y=770, width=200, height=20)
    canvas.rotate(30)
    canvas.setFontSize(50)
    canvas.drawString(300, 100, "LUONNOS")
    canvas.save()
    return file.getvalue()


async def test_the_real_parser_reads_a_whole_header_without_a_file(tmp_path):
    with closing(Bench(tmp_path / "witnesses")) as bench:
        async with bench.hosting(real=True):
            probes = {probe.name: probe.reason for probe in await bench.probe()}
            async with bench.launch() as parser:
                reply = await bench.compare(parser, Request("job", "auto"), stamped_form(), ORDER)
    assert probes["parser_no_files"] is None
    invoice = json.loads(reply.files["result.json"])["invoice"]
    assert [invoice[name] for name in ("type", "number", "date", "due_date", "order_numbers")] == [
        *("other", "17", "2026-04-03", "2026-05-03", ["7701"])
    ]
    supplier = {"name": "Kissa Oy", "tax_id": "FI20774740", "iban": "BE68539007547034"}
    assert invoice["supplier"] == supplier
