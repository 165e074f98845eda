"""Records to merge, and ways to compare what comes of them."""

import io
import random
import zipfile

import pikepdf
import pypdfium2
from PIL import Image, ImageChops

from tests.board.exports.templates.support import export, sample

ROUNDING = 8  # Of 255 shades. A later page is drawn with larger numbers, which round otherwise.
WORDS = ("ink", "linen thread", "Ærlig <b>papir</b>", "counter(pages)", "</style>", "束", "brayer")


def invoice(number, lines=2, **more):
    chance = random.Random(number)
    items = [
        {
            "sku": f"S-{number}-{at}",
            "description": " ".join(chance.choices(WORDS, k=chance.randint(1, 9))),
            "quantity": chance.randint(1, 40),
            "unit_price": f"{chance.randint(50, 20_000) / 100:.2f}",
        }
        for at in range(lines)
    ]
    return sample("invoice-data.json") | {"number": number, "lines": items, **more}


def picture(kind="PNG", size=(300, 100)):
    noise = random.Random(1).randbytes(3 * size[0] * size[1])
    Image.frombytes("RGB", size, noise).save(file := io.BytesIO(), kind)
    return file.getvalue()


def made(client, template, data, **source):
    response = export(client, template, data, **source)
    assert response.status_code == 200, response.text
    return response


def unzipped(response):
    assert response.headers["Content-Type"] == "application/zip", response.content[:500]
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def looks(*pdfs):
    """The text and the picture of each page."""
    pages = []
    for pdf in pdfs:
        with pypdfium2.PdfDocument(pdf) as document:
            pages += [
                (page.get_textpage().get_text_range(), page.render(scale=1.5).to_pil())
                for page in document
            ]
    return pages


def assert_alike(pages, expected):
    assert [text for text, _ in pages] == [text for text, _ in expected]
    for number, ((_, one), (_, other)) in enumerate(zip(pages, expected, strict=True)):
        assert one.size == other.size
        _, most = ImageChops.difference(one, other).convert("L").getextrema()
        assert most <= ROUNDING, f"page {number + 1} differs by {most}"


def title_and_language(pdf):
    with pikepdf.open(io.BytesIO(pdf)) as opened:
        return str(opened.docinfo["/Title"]), str(opened.Root.get("/Lang"))


def assert_as_alone(client, template, records, options=(), **source):
    """In the print file and in the ZIP. Gives the print file."""
    options = dict(options)
    alone = [made(client, template, each, options=options, **source).content for each in records]
    joined = made(client, template, records, options=options, **source).content
    apart = made(client, template, records, options=options, separate=True, **source)
    expected, parts = looks(*alone), unzipped(apart).values()
    assert_alike(looks(joined), expected)
    assert_alike(looks(*parts), expected)
    assert [len(pypdfium2.PdfDocument(pdf)) for pdf in parts] == [
        len(pypdfium2.PdfDocument(pdf)) for pdf in alone
    ]
    assert [*map(title_and_language, parts)] == [*map(title_and_language, alone)]
    return joined
