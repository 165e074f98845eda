"""What an office job refuses before it needs LibreOffice, and how its options are translated."""

import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gotenberg import parts_of
from tests.offices import docx
from tests.pdfs import text_of
from tests.reference import DOCS
from tests.servers import refusal
from tympan.board.exports.gotenberg.form import GotenbergForm
from tympan.board.exports.steps.page_sets import pages_of
from tympan.board.office.filter_data import filter_data
from tympan.board.office.gotenberg import CONTENT_SWITCHES, WINDOW_SWITCHES, request_of
from tympan.board.office.options import Exporting, OfficeOptions, plain_ranges
from tympan.board.problems import InvalidRequest

REPORT = ("report.docx", docx("One"))
ATTACH = json.dumps([{"op": "attach", "file": "notes.txt"}])


def post(user, params=None, **fields):
    return user.post("/api/exports", files=parts_of({"files": REPORT, **fields}), params=params)


def translated(*names, **fields):
    form = GotenbergForm()
    for name in names or ["a.docx"]:
        form.add_file("files", name, b"content")
    for name, text in fields.items():
        form.add_field(name, text)
    return request_of(form, None)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"margin": "1cm"}, "margin: is for HTML and Markdown"),
        ({"format": "png"}, "format: is for HTML and Markdown"),
        ({"colour": "red"}, "colour: unknown name"),
        ({"page_ranges": "3-1"}, "page_ranges: give pages and rising ranges"),
        ({"paper": "80mmxauto"}, "paper: an office file needs a paper of a fixed height"),
        ({"watermark_color": "red"}, "watermark_color needs watermark"),
        ({"pdfa": "2b", "finish": '[{"op": "encrypt", "user_password": "x"}]'}, "be encrypted"),
        ({"finish": ATTACH}, "attach needs the asset notes.txt"),
        ({"assets": ("logo.png", b"x")}, "no step names logo.png"),
        ({"files": [REPORT, ("setup.exe", b"x")]}, "setup.exe needs the suffix of an office file"),
        ({"files": [REPORT, ("a.pdf", b"x")], "watermark": "COPY"}, "watermark: cannot change"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_by_name(ada, fields, words):
    reply = post(ada, **fields)
    assert refusal(reply) == (400, "invalid_request")
    assert words in reply.json()["detail"]
    assert not ada.jobs()


def test_a_password_is_refused_in_a_query_and_not_repeated(ada):
    secret = {"password": "swordfish"}
    raw = ada.post(
        "/api/exports", content=REPORT[1], params=secret, headers={"Content-Type": "text/rtf"}
    )
    for reply in (raw, post(ada, secret)):
        assert reply.json()["errors"][0]["field"] == "password"
        assert "swordfish" not in reply.text


def test_the_socket_refuses_an_option_of_pages_by_name(ada):
    files = [{"name": "a.docx", "data": base64.b64encode(REPORT[1]).decode()}]
    with ada.socket() as socket:
        error = socket.reply_to("office.submit", files=files, options={"scale": 2})["error"]
    assert error["data"]["errors"][0]["field"] == "options.scale"


def test_a_page_stays_a_page_whatever_comes_with_it(ada):
    page, notes = ("index.html", b"<p>The page"), ("notes.txt", b"Notes")
    for fields in (
        {"files": [REPORT, notes, page], "finish": ATTACH},
        {"files": notes, "assets": page},
    ):
        reply = post(ada, **fields)
        assert text_of(reply.content) == "The page"
        assert ada.job(reply.headers["Tympan-Job"])["kind"] == "export"


def test_without_libreoffice_the_refusal_says_how_to_get_it(serve):
    user = serve(libreoffice="no-such-soffice").user()
    reply = post(user)
    assert refusal(reply) == (503, "gate_closed")
    assert "scripts/install-extra office" in reply.json()["detail"]
    theirs = user.post("/forms/libreoffice/convert", files={"files": REPORT})
    assert (theirs.status_code, "scripts/install-extra office" in theirs.text) == (503, True)
    assert user.get("/health").json()["details"].keys() == {"chromium"}
    assert user.export().status_code == 200


@given(st.text("0123456789-,; ", max_size=12))
def test_ranges_that_are_taken_mean_the_same_for_a_pdf(text):
    try:
        ranges = plain_ranges(text)
    except ValueError:
        return
    wanted = set()
    for part in ranges.split(","):
        first, dash, last = part.partition("-")
        wanted |= {*range(int(first or 1), min(int(last or (30 if dash else first)), 30) + 1)}
    assert pages_of(f"among {ranges}", 30) == [page - 1 for page in sorted(wanted)]


def test_every_option_of_the_export_reaches_libreoffice():
    needed = {"notes_pages": True, "page_layout": "facing", "watermark": "A"}
    others = {
        "quality": 5,
        "max_dpi": 75,
        "watermark": "B",
        "watermark_color": "red",
        "watermark_size": 9,
        "watermark_rotation": 0,
        "watermark_font": "serif",
        "tiled_watermark": "C",
        "initial_view": "outline",
        "initial_page": 2,
        "initial_fit": "width",
        "initial_zoom": 50,
        "page_layout": "single",
        "outline_levels": 1,
    }
    usual = OfficeOptions(**needed)
    # These are set on the document, and are not options of the export filter.
    for name in Exporting.model_fields.keys() - {
        *("page_ranges", "landscape", "paper", "update_indexes")
    }:
        changed = OfficeOptions(**needed | {name: others.get(name, not getattr(usual, name))})
        assert filter_data(changed) != filter_data(usual), name


def test_gotenbergs_defaults_are_ours():
    sent = {"zoom": "100", "maxImageResolution": "300", "openBookmarkLevels": "-1"}
    sent |= {"nativeWatermarkColor": "8388223", "nativeWatermarkFontName": "Helvetica"}
    assert translated(**sent).options == translated().options == OfficeOptions()


@pytest.mark.parametrize("name", [*CONTENT_SWITCHES, *WINDOW_SWITCHES])
def test_each_of_gotenbergs_switches_changes_one_option(name):
    needed = {"exportNotesPages": "true", "pageLayout": "3"}
    off, on = (translated(**needed | {name: text}).options.model_dump() for text in "01")
    assert [(off[key], on[key]) for key in on if on[key] != off[key]] == [(False, True)]


def test_gotenbergs_numbers_reach_libreoffice_as_they_were_sent():
    sent = {
        "initialView": ("InitialView", 2),
        "initialPage": ("InitialPage", 3),
        "magnification": ("Magnification", 4),
        "zoom": ("Zoom", 150),
        "pageLayout": ("PageLayout", 2),
        "openBookmarkLevels": ("OpenBookmarkLevels", 2),
        "quality": ("Quality", 40),
        "maxImageResolution": ("MaxImageResolution", 150),
        "nativeWatermarkColor": ("WatermarkColor", 255),
        "nativeWatermarkFontHeight": ("WatermarkFontHeight", 48),
        "nativeWatermarkRotateAngle": ("WatermarkRotateAngle", 455),
    }
    fields = {name: str(number) for name, (_, number) in sent.items()}
    options = translated(**fields, nativeWatermarkText="A", reduceImageResolution="1").options
    assert dict(sent.values()).items() <= filter_data(options).items()


def test_gotenbergs_files_are_in_the_order_of_their_names():
    wanted = translated("10_c.odt", "2_b.xlsx", "1_a.DOCX", merge="true")
    assert [file.name for file in wanted.files] == ["1_a.DOCX", "2_b.xlsx", "10_c.odt"]
    assert [step.op for step in wanted.options.finish] == ["merge"]


@pytest.mark.parametrize(
    ("names", "fields", "words"),
    [
        (["a.exe"], {}, "no form file found for extensions: [.123 .602 .abw "),
        (["a.docx", "b.exe"], {}, "the form file 'b.exe' has no extension that is converted"),
        ([], {"initialView": "5"}, "(got '5', resulting to value is not 0, 1 or 2)"),
        ([], {"zoom": "-1"}, "(got '-1', resulting to value is inferior to 1)"),
        ([], {"openBookmarkLevels": "15"}, "value is not -1 or between 1 and 10"),
        ([], {"maxImageResolution": "10"}, "value is not 75, 150, 300, 600 or 1200"),
        ([], {"merge": "maybe"}, "form field 'merge' is invalid"),
        ([], {"pdfa": "PDF/A-9"}, "The PDF format 'PDF/A-9' is not supported."),
        ([], {"nativePageRanges": "{x}"}, "the page ranges '{x}' to the document 'a.docx'"),
        ([], {"paperWidth": "8in"}, "both 'paperWidth' and 'paperHeight'"),
    ],
)
def test_a_wrong_form_is_refused_in_gotenbergs_words(names, fields, words):
    with pytest.raises(InvalidRequest) as refused:
        translated(*names, **fields)
    assert words in refused.value.detail


def test_every_option_is_in_the_manual():
    text = (DOCS / "office.md").read_text()
    assert [name for name in OfficeOptions.model_fields if f"`{name}`" not in text] == []
