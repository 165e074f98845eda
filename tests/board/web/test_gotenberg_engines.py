"""Gotenberg's routes for uploaded PDFs, and its finishing fields, through a real server."""

import io
import json
import random
import uuid
from datetime import datetime, timedelta, timezone

import pikepdf
import pytest
from gotenberg_client import GotenbergClient
from gotenberg_client.options import (
    PdfAFormat,
    RotateAngle,
    WatermarkStampOptions,
    WatermarkStampSource,
)
from PIL import Image

from tests.gotenberg import XML, engine, lettered, parts_of, use_engine, words_by_name
from tests.pdfs import picture_of, text_of
from tests.verapdf import failed_rules

RED, WHITE = (255, 0, 0), (255, 255, 255)


@pytest.fixture
def client(ada):
    with GotenbergClient(ada.server.url, auth=("anyone", ada.token)) as theirs:
        yield theirs


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


def opened(pdf, **options):
    return pikepdf.open(io.BytesIO(pdf), **options)


def encoded(picture, kind="PNG"):
    picture.save(file := io.BytesIO(), kind)
    return file.getvalue()


def offered_name(reply):
    kind, name, _ = reply.headers["Content-Disposition"].split('"')
    assert kind == "attachment; filename="
    return name


def bookmarks_in(user, pdf):
    return engine(user, "bookmarks/read", {"a.pdf": pdf}).json()["a.pdf"]


def test_their_client_merges_splits_and_rotates(client, saved):
    files = [saved("b.pdf", lettered("one", "two")), saved("a.pdf", lettered("three"))]
    with client.merge.merge() as route:
        merged = route.merge(files).output_filename("all").trace_id("trace-7").run()
    assert text_of(merged.content).split() == ["one", "two", "three"]
    assert (offered_name(merged), merged.headers["Gotenberg-Trace"]) == ("all.pdf", "trace-7")

    with client.split.split() as route:
        route.split(saved("all.pdf", merged.content)).split_mode("intervals").split_span("2")
        parts = route.run()
    assert parts.is_zip
    assert words_by_name(parts.content) == {"all_0.pdf": ["one", "two"], "all_1.pdf": ["three"]}
    assert uuid.UUID(offered_name(parts).removesuffix(".zip"))

    with client.rotate.rotate() as route:
        turned = route.add_file(files[0]).rotate(RotateAngle("90"), "l").run()
    with opened(turned.content) as pdf:
        assert [page.get("/Rotate", 0) for page in pdf.pages] == [0, 90]
    assert offered_name(turned) == "b.pdf"


def test_their_client_writes_and_reads_metadata_and_bookmarks(client, saved):
    moment = datetime(2024, 2, 29, 13, 5, tzinfo=timezone(timedelta(hours=5, minutes=30)))
    with client.metadata.write() as route:
        route.write(saved("a.pdf", lettered("one", "two")))
        route.metadata("Åse", creation_date=moment, keywords=["tax", "2024"], trapped=False)
        described = route.metadata(title="<Årsrapport>", pdf_version=1.6, marked=True).run()
    contents = [{"title": "Første", "page": 1, "children": [{"title": "第二", "page": 2}]}]
    with client.bookmarks.write() as route:
        route.add_file(saved("a.pdf", described.content))
        file = saved("ø.pdf", route.bookmarks(contents).run().content)

    with client.bookmarks.read() as route:
        route.read_files([file, saved("none.pdf", lettered("one"))])
        assert route.run() == {"ø.pdf": contents, "none.pdf": []}
    with client.metadata.read() as route:
        tags = route.read(file).run()["ø.pdf"]
    expected = {
        "Author": "Åse",
        "Title": "<Årsrapport>",
        "CreateDate": "2024:02:29 13:05:00+05:30",
        "Keywords": ["tax", "2024"],
        "Trapped": "False",
        "Marked": True,
        "PDFVersion": 1.6,
        "PageCount": 2,
    }
    assert {tag: tags.get(tag) for tag in expected} == expected


def test_tags_that_were_read_can_be_written_to_another_pdf(ada):
    def tags_after(tags):
        pdf = engine(ada, "metadata/write", {"a.pdf": lettered("x")}, metadata=json.dumps(tags))
        return engine(ada, "metadata/read", {"a.pdf": pdf.content}).json()["a.pdf"]

    given = {"XMP-dc:title": "Plan", "Project": 42, "ModDate": "2020:01:02 03:04:05+01:00"}
    tags = tags_after(given | {"System:FileName": "b.pdf"})
    assert (tags["Title"], tags["Project"], tags["ModDate"]) == ("Plan", "42", given["ModDate"])
    assert "FileName" not in tags
    assert tags_after(tags) == tags


def test_their_client_stamps_and_watermarks(client, saved):
    file = saved("a.pdf", lettered("one", "two"))
    with client.stamp.stamp() as route:
        route.add_file(file).stamp_source(WatermarkStampSource("text")).stamp_expression("PAID")
        route.stamp_pages("2-9").stamp_options(WatermarkStampOptions(points=30, rotation=0))
        assert text_of(route.run().content).split() == ["one", "two", "PAID"]
    with client.watermark.watermark() as route:
        route.add_file(file).watermark_source(WatermarkStampSource("image"))
        route.watermark_file(saved("red.png", encoded(Image.new("RGB", (50, 50), RED))))
        page = picture_of(route.run().content)
    assert page.getpixel((200, 200)) == pytest.approx(RED, abs=5)
    assert page.getpixel((20, 380)) == WHITE


def test_repeated_stamp_fields_are_several_stamps(ada):
    dot = encoded(Image.new("RGB", (40, 40), RED))
    options = [{"pos": "bl", "rot": "0", "scale": "1 abs", "off": "10 0"}, {"rotation": "0"}]
    fields = {
        "stampSource": ["image", "text", "pdf"],
        "stampExpression": ["", "%p/%P"],
        "stampPages": ["1", "even", "!1"],
        "stampOptions": [*map(json.dumps, options)],
        "stamp": [("a.png", dot), ("a.pdf", lettered("seal"))],
    }
    pdf = engine(ada, "stamp", {"a.pdf": lettered("", "")}, **fields).content
    assert [picture_of(pdf).getpixel((x, 395)) for x in (5, 15, 45, 55)] == [WHITE, RED, RED, WHITE]
    assert picture_of(pdf, 1).getpixel((15, 395)) == WHITE
    assert "".join(text_of(pdf).split()) == "2/2seal"


def test_their_client_embeds_encrypts_flattens_and_converts(client, saved):
    with opened(lettered("")) as pdf:
        looks = pdf.make_stream(
            b"1 0 0 rg 0 0 9 9 re f", Subtype=pikepdf.Name.Form, BBox=[0, 0, 9, 9]
        )
        square = {"/Subtype": pikepdf.Name.Square, "/F": 4, "/Rect": [0, 0, 400, 400]}
        pdf.pages[0].Annots = [pdf.make_indirect(square | {"/AP": {"/N": looks}})]
        pdf.save(file := saved("a.pdf", b""))
    with client.flatten.flatten() as route:
        flat = route.flatten(file).run().content
    with opened(flat) as pdf:
        assert (pdf.pages[0].get("/Annots", []), picture_of(flat).getpixel((9, 9))) == ([], RED)

    with client.pdf_convert.to_pdfa() as route:
        archived = route.convert(saved("a.pdf", flat)).pdf_format(PdfAFormat.A3b).run().content
    with client.metadata.read() as route:
        tags = route.read(saved("a.pdf", archived)).run()["a.pdf"]
    assert (tags["Part"], tags["Conformance"]) == (3, "B")

    with client.embed.embed() as route:
        saved("a.pdf", route.add_pdf(file).embed(saved("data.csv", b"1,2")).run().content)
    with client.encrypt.encrypt() as route:
        locked = route.add_file(file).user_password("åpne").owner_password("eier").run().content
    with pytest.raises(pikepdf.PasswordError):
        opened(locked)
    with opened(locked, password="åpne") as pdf:
        assert pdf.attachments["data.csv"].get_file().read_bytes() == b"1,2"


def test_an_owners_password_alone_restricts_a_pdf_that_anyone_can_open(ada):
    fields = {"ownerPassword": "x", "allowPrinting": "false", "allowFillingForms": "0"}
    with opened(engine(ada, "encrypt", {"a.pdf": lettered("a")}, **fields).content) as pdf:
        allowed = pdf.allow
    assert (allowed.print_lowres, allowed.modify_form, allowed.extract) == (False, False, True)


def test_optimizing_keeps_a_pictures_pixels_and_follows_the_quality(ada):
    noise = random.Random(1).randbytes(3 * 300 * 300)
    with opened(lettered("")) as pdf:
        size = {"Width": 300, "Height": 300, "BitsPerComponent": 8}
        kind = {"Subtype": pikepdf.Name.Image, "ColorSpace": pikepdf.Name.DeviceRGB}
        picture = pdf.make_stream(noise, **size, **kind)
        pdf.pages[0].Resources = pikepdf.Dictionary(XObject={"/P": picture})
        pdf.pages[0].Contents = pdf.make_stream(b"50 0 0 50 0 0 cm /P Do")
        pdf.save(file := io.BytesIO())
    usual, poor = (
        engine(ada, "optimize", {"a.pdf": file.getvalue()}, imageQuality=quality).content
        for quality in ("", "10")
    )
    assert len(poor) < len(usual) < len(noise)
    with opened(usual) as pdf:
        assert pdf.pages[0].Resources.XObject.P.Width == 300


def test_a_merge_orders_by_name_and_takes_bookmarks_from_where_it_is_told(ada):
    pdfs = {
        "part10.pdf": lettered("c", bookmark="Own C"),
        "part9.pdf": lettered("a", "b", title="First", bookmark="Own B"),
    }
    own_b, own_c = {"title": "Own B", "page": 2}, {"title": "Own C", "page": 3}
    new = [{"title": "New", "page": 1, "children": None}]
    by_file, new_c = json.dumps({"part10.pdf": new}), {"title": "New", "page": 3}
    titled = [
        {"title": "First", "page": 1, "children": [own_b]},
        {"title": "part10", "page": 3, "children": [own_c]},
    ]
    for fields, expected in (
        ({}, [own_b, own_c]),
        ({"bookmarks": json.dumps(new)}, [{"title": "New", "page": 1}]),
        ({"bookmarks": by_file}, [new_c]),
        ({"bookmarks": by_file, "autoIndexBookmarks": "true"}, [own_b, new_c]),
        ({"titleBookmarks": "true"}, titled),
    ):
        merged = engine(ada, "merge", pdfs, **fields)
        assert bookmarks_in(ada, merged.content) == expected
    assert text_of(merged.content).split() == ["a", "b", "c"]
    assert uuid.UUID(offered_name(merged).removesuffix(".pdf"))


def test_splitting_by_pages_gives_a_file_for_each_or_one_for_all(ada):
    pdfs, span = {"x.pdf": lettered("a", "b", "c")}, {"splitMode": "pages", "splitSpan": "3, 1"}
    apart = engine(ada, "split", pdfs, {"Gotenberg-Output-Filename": "C:\\out\\y.zip"}, **span)
    assert words_by_name(apart.content) == {"x_0.pdf": ["a"], "x_1.pdf": ["c"]}
    assert offered_name(apart) == "y.zip.zip"
    together = engine(ada, "split", pdfs, splitUnify="true", **span)
    assert (offered_name(together), text_of(together.content).split()) == ("x.pdf", ["a", "c"])


def test_a_printed_pages_files_and_those_of_the_steps_may_have_the_same_names(ada):
    fields = {
        "files": [
            ("index.html", '<link rel=stylesheet href=a.css>{{ toHTML "a.md" }}<h2>two</h2>'),
            ("a.css", "h2 { break-before: page }"),
            ("a.md", "one"),
        ],
        "embeds": [("a.md", "attached"), ("a.css", "h2 { display: none }"), ("index.html", "x")],
        "embedsMetadata": '{"a.md": {"mimeType": "text/plain", "relationship": "Source"}}',
        "stampSource": "pdf",
        "stamp": ("a.md", lettered("seal")),
        "splitMode": "pages",
        "splitSpan": "1-",
    }
    route, named = "/forms/chromium/convert/markdown", {"Gotenberg-Output-Filename": "out"}
    apart = ada.post(route, files=parts_of(fields), headers=named)
    pages = {"out_0.pdf": ["one", "seal"], "out_1.pdf": ["two", "seal"]}
    assert (offered_name(apart), words_by_name(apart.content)) == ("out.zip", pages)
    with opened(ada.post(route, files=parts_of(fields | {"splitUnify": "1"})).content) as pdf:
        notes = pdf.attachments["a.md"]
        assert sorted(pdf.attachments) == ["a.css", "a.md", "index.html"]
        assert (notes.get_file().read_bytes(), notes.get_file().mime_type) == (
            b"attached",
            "text/plain",
        )
        assert notes.obj.AFRelationship == "/Source"


def test_an_invoice_carries_the_xml_that_was_sent(ada):
    with opened(use_engine(ada, "factur-x").content) as pdf:
        assert pdf.attachments["factur-x.xml"].get_file().read_bytes() == XML[1]
        assert b">BASIC</fx:ConformanceLevel>" in pdf.Root.Metadata.read_bytes()


def test_a_pdf_that_cannot_be_worked_on_is_a_400_that_names_it(ada):
    locked = use_engine(ada, "encrypt").content
    for route, content, fields, cause in (
        ("merge", b"%PDF-1.7 and no more", {}, "damaged"),
        ("metadata/read", locked, {}, "encrypted"),
        ("convert", lettered("a font that is not embedded"), {"pdfa": "PDF/A-2b"}, "font"),
        ("bookmarks/write", lettered("a"), {"bookmarks": '[{"title":"x","page":2}]'}, "page 2"),
    ):
        refused = engine(ada, route, {"mine.pdf": content}, **fields)
        assert (refused.status_code, "mine.pdf" in refused.text) == (400, True), refused.text
        assert cause in refused.text


def test_a_refused_form_gets_its_text_alone_and_makes_no_job(ada):
    refused = engine(ada, "rotate", {"a.pdf": b""}, {"Gotenberg-Trace": "t"})
    assert refused.text == "Invalid form data: form field 'rotateAngle' is required"
    assert (refused.status_code, refused.headers["Gotenberg-Trace"]) == (400, "t")
    assert refused.headers["Content-Type"] == "text/plain; charset=UTF-8"
    assert ada.jobs() == []


@pytest.mark.slow
def test_everything_at_once_still_meets_both_standards(ada):
    page = {"files": ("index.html", "<html lang=en><title>Plan</title><h1>Plan</h1>")}
    fields = {
        "pdfa": "PDF/A-3b",
        "pdfua": "true",
        "metadata": '{"Author": "Ada", "Keywords": ["a", "b"], "Project": "7"}',
        "bookmarks": '[{"title": "Start", "page": 1}]',
        "watermarkSource": "text",
        "watermarkExpression": "DRAFT",
        "rotateAngle": "90",
        "flatten": "true",
        "embeds": XML,
    }
    plain, printed = (
        ada.post("/forms/chromium/convert/html", files=parts_of(page | more)).content
        for more in ({}, fields)
    )
    merged = engine(ada, "merge", {"a.pdf": plain, "b.pdf": plain}, **fields).content
    for flavour in ("3b", "ua1"):
        failed = failed_rules({"printed": printed, "merged": merged}, flavour)
        assert failed == {"printed": [], "merged": []}
