"""Steps, standards and records through the client."""

import io
import zipfile

import httpx
import pikepdf
import pytest

from tests.board.cli.test_pdf import pdf_of, words
from tympan.board import client as tympan
from tympan.board.pdfs.kind import PdfOptions

PEOPLE = tympan.Template("cv", [{"basics": {"name": name}} for name in ("Åse", "Bob")])


def test_the_options_are_the_servers():
    assert {*tympan.FinishOptions.__annotations__, "finish"} == {*PdfOptions.model_fields, "assets"}


async def test_a_result_is_a_pdf_a_zip_or_a_description(connect, ada, tmp_path):
    (first := tmp_path / "første; 100%.pdf").write_bytes(pdf_of("one"))
    async with connect(ada.server.url, ada.token) as client:
        steps = [{"op": "merge", "after": ["end.pdf"]}]
        merged = await client.finish([first, pdf_of("two")], steps, assets={"end.pdf": first})
        assert words(merged.pdf) == ["one", "two", "one"]
        assert (merged.files, merged.zip) == ({"merged.pdf": merged.pdf}, None)

        turned = await client.finish(str(first), [{"op": "rotate", "angle": 90}])
        assert list(turned.files) == [first.name]

        split = await client.finish({"a.pdf": merged.pdf}, [{"op": "split", "every": 2}])
        parts = {name: words(pdf) for name, pdf in split.files.items()}
        assert (parts, split.pdf) == ({"a-1.pdf": ["one", "two"], "a-2.pdf": ["one"]}, b"")
        assert await client.export_result(split.job) == split

        job = await client.submit_finish(merged.pdf, [{"op": "describe"}])
        described = await client.export_result(job.id)
        assert (described.description["pdfs"][0]["pages"], described.files) == (3, {})


async def test_records_are_counted_while_they_are_printed(connect, ada):
    seen = []
    async with connect(ada.server.url, ada.token) as client:
        options = {"separate": True, "record_name": "{basics.name}", "on_progress": seen.append}
        export = await client.export(PEOPLE, **options)
    texts = {name: words(pdf) for name, pdf in export.files.items()}
    assert texts == {"Åse.pdf": ["Åse"], "Bob.pdf": ["Bob"]}
    assert (seen[-1].state, seen[-1].progress) == ("succeeded", tympan.Progress(done=2, total=2))


def test_a_password_is_in_no_url_whatever_the_source(client, monkeypatch):
    urls, send = [], httpx.Client.send

    def watched(self, request, **options):
        urls.append(str(request.url))
        return send(self, request, **options)

    monkeypatch.setattr(httpx.Client, "send", watched)
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("index.html", "<p>secret")
    steps = [{"op": "encrypt", "user_password": "hunter2"}]
    page = tympan.Html("<p>secret")
    stored = tympan.Stored(client.create_document("Page", page).id)
    files, zipped = tympan.Files({"index.html": b"<p>secret"}), tympan.Zip(archive.getvalue())
    results = [client.export(source, finish=steps) for source in (page, stored, files, zipped)]
    for result in (*results, client.finish(pdf_of("secret"), steps)):
        with pikepdf.open(io.BytesIO(result.pdf), password="hunter2") as opened:
            assert opened.is_encrypted
    assert len(urls) >= 6
    assert not [url for url in urls if "hunter2" in url]


def test_refusals(client):
    with pytest.raises(ValueError, match="no PDFs"):
        client.finish([], [{"op": "merge"}])
    with pytest.raises(tympan.DocumentRefused) as damaged:
        client.finish(b"no PDF", [{"op": "flatten"}])
    assert (damaged.value.code, damaged.value.causes) == ("pdf_unsupported", ())
    with pytest.raises(tympan.DocumentRefused) as unfit:
        client.finish(pdf_of("in a font that is not embedded"), [{"op": "pdfa"}])
    assert unfit.value.code == "pdf_nonconforming"
    assert "Helvetica" in unfit.value.causes[0]
