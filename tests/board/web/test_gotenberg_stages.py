"""Gotenberg 9's stages, renamed fields and archives, through a real server."""

import io
import json
import zipfile

import pikepdf
import pytest
from PIL import Image, ImageChops

from tests.gotenberg import XML, coloured, lettered, parts_of, stage, words_by_name
from tests.offices import docx
from tests.pdfs import page_sizes, picture_of, text_of

FIVE = {"a.pdf": lettered(*"12345")}
BLANK = {"a.pdf": lettered("")}
LOGO = ("logo.png", coloured("red", (20, 10)))
THREE_PAGES = b"<h1>one</h1><h1 style='break-before: page'>two</h1><p style='break-before: page'>3"


def pipe(user, pdfs, *stages, **fields):
    reply = stage(user, "pipe", pdfs, stages=json.dumps(stages), **fields)
    assert reply.status_code == 200, reply.text
    return reply


def printed(user, **fields):
    return user.post("/forms/chromium/convert/html", files=parts_of(fields))


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return ("files.zip", file.getvalue())


def inked(pdf):
    """The left, bottom, right and top of what is drawn, in points from the lower left corner."""
    picture = picture_of(pdf, scale=2).convert("RGB").transpose(Image.FLIP_TOP_BOTTOM)
    box = ImageChops.invert(picture).getbbox()
    return [side / 2 for side in box]


def test_a_print_obeys_the_new_names_and_its_stages(ada):
    late = b"<script>setTimeout(() => { document.body.prepend('late'); status = 'ready' }, 200)"
    reply = printed(
        ada,
        files=("index.html", THREE_PAGES + late + b"</script>"),
        stages='[{"op": "encrypt", "userPassword": "secret"}, {"op": "optimize"}]',
        nativePages="1",
        nativeBookmarks="true",
        paperSize="A5",
        waitForWindowStatus="ready",
        colourOfMagic="octarine",
        größe="1",
    )
    assert reply.headers["Tympan-Ignored-Fields"] == "colourOfMagic, gr%C3%B6%C3%9Fe"
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(io.BytesIO(reply.content))
    with pikepdf.open(io.BytesIO(reply.content), password="secret") as pdf:
        assert pdf.open_outline().root[0].title == "one"
        pdf.save(plain := io.BytesIO())
    assert text_of(plain.getvalue()).split() == ["late", "one"]
    assert [*page_sizes(plain.getvalue())[0]] == [148, 210]


def test_stages_run_in_their_order(ada):
    pdfs = {"b10.pdf": lettered("c", "d"), "b9.pdf": lettered("a", "b")}
    merge, last = {"op": "merge"}, {"op": "select", "pages": "last"}
    assert text_of(pipe(ada, pdfs, merge, last).content).split() == ["d"]
    reply = pipe(ada, pdfs, last, merge, {"op": "rotate", "angle": -450, "pages": "2"})
    assert text_of(reply.content).split() == ["b", "d"]
    assert 'filename="b9.pdf"' in reply.headers["Content-Disposition"]
    assert "Tympan-Ignored-Fields" not in reply.headers
    with pikepdf.open(io.BytesIO(reply.content)) as pdf:
        assert [page.get("/Rotate", 0) for page in pdf.pages] == [0, 270]
    parts = words_by_name(stage(ada, "split", FIVE, ranges='["4-", "3,1"]').content)
    assert parts == {"a_0.pdf": ["4", "5"], "a_1.pdf": ["3", "1"]}


def test_delete_keeps_the_other_pages(ada):
    for pages, kept in {"odd": "24", "last, 1-2": "34", "!2,!4": "24", "2-,!3": "13"}.items():
        assert text_of(stage(ada, "delete", FIVE, pages=pages).content).split() == [*kept]
    assert "has no page 6" in stage(ada, "delete", FIVE, pages="6").text
    assert stage(ada, "delete", FIVE, pages="all").status_code == 400


@pytest.mark.parametrize(
    ("options", "box"),
    [
        ({}, [100, 50, 120, 60]),
        ({"height": 40}, [100, 50, 180, 90]),
        ({"width": 30, "height": 60, "rotation": 90}, [40, 50, 100, 80]),
    ],
)
def test_a_picture_is_stamped_at_its_point_and_turns_around_it(ada, options, box):
    stamp = {"op": "stamp-image", "image": "logo.png", "x": 100, "y": 50} | options
    assert inked(pipe(ada, BLANK, stamp, logo=LOGO).content) == pytest.approx(box, abs=0.6)


def test_a_text_stands_on_its_point_and_a_named_pdf_is_not_processed(ada):
    text = {"op": "stamp-text", "text": "HELL", "x": 100, "y": 50, "fontSize": 50}
    left, bottom, *_ = inked(pipe(ada, BLANK, text).content)
    assert (left, bottom) == pytest.approx((104, 50), abs=2)
    pdfs = BLANK | {"seal.pdf": lettered("first", "second")}
    reply = stage(ada, "stamp-pdf", pdfs, source="seal.pdf", sourcePage="2", scale="0.5", x="10")
    assert text_of(reply.content).split() == ["second"]
    assert inked(reply.content)[:2] == pytest.approx([85, 190], abs=1)


def test_what_stages_write_is_read_back(ada):
    about = {"title": "Q3", "keywords": "a, b", "creationDate": "D:20260102030405+01'00'"}
    marks = [{"title": "A", "pageNumber": 1, "children": [{"title": "B", "pageNumber": 1}]}]
    attach = {"op": "attach", "file": XML[0], "name": "a.xml", "mimeType": "text/xml"}
    reply = pipe(
        ada,
        BLANK,
        {"op": "set-metadata"} | about,
        {"op": "set-bookmarks", "bookmarks": marks},
        attach | {"relationship": "Data"},
        {"op": "autotag"},
        {"op": "remediate", "profile": ["PDF/A-3b", "PDF/UA-1"], "language": "nb"},
        invoice=XML,
    )
    assert reply.headers["Gotenberg-Remediation-Residual"] == "0"

    def read(what):
        return stage(ada, what, {"b.pdf": reply.content}).json()["b.pdf"]

    assert read("metadata").items() >= about.items()
    assert read("bookmarks") == marks
    assert read("attachments") == [
        {"name": "a.xml", "mimeType": "text/xml", "relationship": "Data"}
    ]
    unset = dict.fromkeys(("encrypted", "linearized", "formFields"), False)
    assert read("info").items() >= {"pages": 1, "tagged": True, **unset}.items()


def test_optimize_changes_no_picture(ada):
    Image.effect_noise((200, 200), 60).convert("RGB").save(file := io.BytesIO(), "PDF", quality=100)
    smaller = stage(ada, "optimize", {"a.pdf": file.getvalue()}).content
    assert picture_of(smaller).tobytes() == picture_of(file.getvalue()).tobytes()


def test_what_tympan_lacks_is_refused_by_name_in_plain_text(ada):
    for route, fields, status, words in (
        ("sign", {}, 404, "Tympan does not support the route /forms/pdf/sign"),
        ("merge", {"userPassword": "a"}, 400, "'userPassword' is unknown to this route"),
        ("merge", {"embeds": XML}, 400, "'embeds' is unknown to this route"),
        ("pipe", {"stages": '[{"op": "redact"}]'}, 400, 'does not support the stage "redact"'),
    ):
        reply = stage(ada, route, BLANK, **fields)
        assert reply.headers["Content-Type"] == "text/plain; charset=UTF-8"
        assert (reply.status_code, words in reply.text) == (status, True), reply.text
    assert ada.jobs() == []


def test_the_entries_of_an_archive_count_as_uploads(ada):
    archive = zipped({"in/3.pdf": lettered("c"), "1.pdf": lettered("a"), "in/.DS_Store": b"?"})
    merged = stage(ada, "merge", {"2.pdf": lettered("b")}, archives=archive)
    assert text_of(merged.content).split() == ["a", "b", "c"]
    page = b"<script src=js/a.js></script> <script src=b.js></script>"
    scripts = {f"site/js/{name}.js": f"document.write('{name}')" for name in "ab"}
    reply = printed(ada, archives=zipped({"site/index.html": page, **scripts}))
    assert text_of(reply.content).split() == ["a", "b"]


def test_a_bad_archive_is_refused(ada):
    for archive, words in (
        (("a.pdf", lettered("a")), "'a.pdf' is not a zip archive"),
        (zipped({"a.pdf": bytes(10**6)}), "'files.zip' unpacks to more than 100 times its size"),
        (zipped({"../a.pdf": b"a"}), "'files.zip': The file name '../a.pdf' is not a path"),
    ):
        text = stage(ada, "merge", {}, archives=archive).text
        assert text.startswith(f"Invalid form data: form field 'archives' is invalid: {words}")
    assert stage(ada, "merge", {}, archives=zipped({"a": bytes(33 * 2**20)})).status_code == 413


@pytest.mark.slow
def test_office_files_that_a_stage_merges_go_by_the_name_of_the_first(ada):
    files = [("b.docx", docx("two")), ("a.docx", docx("one"))]
    parts = parts_of({"files": files, "stages": '[{"op": "merge"}]'})
    reply = ada.post("/forms/libreoffice/convert", files=parts)
    assert text_of(reply.content).split() == ["one", "two"]
    assert reply.headers["Content-Disposition"] == 'attachment; filename="a.docx.pdf"'
