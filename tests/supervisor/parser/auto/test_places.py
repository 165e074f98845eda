"""What the result gives for showing a row: its description, and its place on a page's picture."""

import io
import json

import pytest
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import RectangleObject

from tests.servers import ROOT
from tests.supervisor.parser.auto.joined import line, rows
from tympan.supervisor.parser.comparison import compare
from tympan.supervisor.parser.messages import Request

INVOICE, ORDER = ROOT / "static/samples/invoice.pdf", ROOT / "static/samples/order.csv"
CHANGES = {
    "plain": lambda page: None,
    "turned": lambda page: page.rotate(90),
    "huge": lambda page: page.scale_by(3),
    "cropped": lambda page: setattr(page, "cropbox", RectangleObject((20, 30, 580, 820))),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_box_fits_its_ink_by_its_share_of_the_page(change):
    writer, file = PdfWriter(clone_from=INVOICE), io.BytesIO()
    CHANGES[change](writer.pages[0])
    writer.write(file)
    request = Request(job="job", profile="auto", previews=True)
    outputs = compare(request, file.getvalue(), ORDER.read_bytes()).outputs
    result = json.loads(outputs["result.json"])
    invoice, picture = result["invoice"], Image.open(io.BytesIO(outputs["page-1.png"]))
    ink = picture.convert("L").point(lambda level: 255 * (level < 160))
    [page], [charge], [finding] = invoice["pages"], invoice["charges"], result["findings"]
    scales = [picture.width / page["width"], picture.height / page["height"]] * 2
    for each in [*invoice["lines"], charge]:
        part = ink.crop([edge * scale for edge, scale in zip(each["box"], scales, strict=True)])
        assert part.getbbox() == pytest.approx((0, 0, *part.size), abs=7)
    assert (finding["page"], finding["ordinal"]) == (charge["page"], charge["ordinal"])


def test_a_row_says_what_its_sku_stands_for():
    billed = [line("A", name="Billed a"), line("B", name="Billed b"), line("C")]
    found = rows(billed, [line("A", name="Ordered a"), line("B"), line("C")])
    assert [row.get("description") for row in found] == ["Ordered a", "Billed b", None]


def test_descriptions_give_way_when_the_result_would_not_fit():
    billed = [line(f"A{at}") for at in range(3)]
    found = rows(billed, [line(each.sku, name="long " * 400_000) for each in billed])
    assert [(row["key"], "description" in row) for row in found] == [
        (each.sku, False) for each in billed
    ]
