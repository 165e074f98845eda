"""Office files through a real server and a real LibreOffice."""

import base64
import io
import json
import random

import pikepdf
import pytest
from PIL import Image

from tests import offices
from tests.gotenberg import lettered, parts_of, words_by_name
from tests.pdfs import page_sizes, picture_of, text_of
from tests.servers import refusal
from tests.verapdf import failed_rules

pytestmark = [pytest.mark.slow, offices.needs_libreoffice]

REPORT = ("report.docx", offices.docx("One", "Two", "Three"))
MERGE = json.dumps([{"op": "merge"}])
FORM = (
    "form.doc",
    b"<html><body><form><p>Name <input name=who value=Ada></p></form></body></html>",
)


def convert(user, *files, headers=None, **fields):
    return user.post("/api/exports", files=parts_of({"files": [*files], **fields}), headers=headers)


def warnings_of(user, reply):
    warnings = user.job(reply.headers["Tympan-Job"])["details"]["warnings"]
    return [(each["code"], each["url"]) for each in warnings]


def illustrated(description):
    Image.new("RGBA", (40, 40), (255, 0, 0, 128)).save(png := io.BytesIO(), "PNG")
    picture = (
        '<draw:frame text:anchor-type="as-char" svg:width="3cm" svg:height="3cm"><draw:image>'
        f"<office:binary-data>{base64.b64encode(png.getvalue()).decode()}</office:binary-data>"
        f"</draw:image><svg:desc>{description}</svg:desc></draw:frame>"
    )
    body = f'<text:h text:outline-level="1">Colours</text:h><text:p>Look {picture}</text:p>'
    return "colours.fodt", offices.flat_odf(body)


def test_a_file_is_converted_with_its_options_and_keeps_its_name(ada):
    reply = convert(ada, REPORT, page_ranges="2 - 3", paper="A5", landscape="true")
    assert text_of(reply.content).split() == ["Two", "Three"]
    assert page_sizes(reply.content) == [(210, 148)] * 2
    assert reply.headers["Content-Disposition"] == 'inline; filename="report.pdf"'
    assert ada.job(reply.headers["Tympan-Job"])["kind"] == "office"


def test_a_raw_body_is_read_in_its_declared_charset(ada):
    headers = {"Content-Type": "text/csv; charset=koi8-r"}
    reply = ada.post("/api/exports", content="да;007\n".encode("koi8-r"), headers=headers)
    assert {"да", "007"} <= {*text_of(reply.content).split()}


def test_several_files_give_a_zip_or_are_merged_in_their_order(ada):
    files = [("b.pptx", offices.pptx("Slide")), ("b.pdf", lettered("Kept", "Cut")), REPORT]
    assert words_by_name(convert(ada, *files).content) == {
        "b.pdf": ["Slide"],
        "b (2).pdf": ["Kept", "Cut"],
        "report.pdf": ["One", "Two", "Three"],
    }
    merged = convert(ada, *files, finish=MERGE, page_ranges="1", initial_zoom="50")
    assert text_of(merged.content).split() == ["Slide", "Kept", "One"]
    assert warnings_of(ada, merged) == [("option_unused", "initial_zoom")]


def test_a_step_takes_its_asset_which_is_not_converted(ada):
    attach = json.dumps([{"op": "attach", "file": "notes.md"}])
    reply = convert(ada, REPORT, assets=("notes.md", b"# Notes"), finish=attach)
    with pikepdf.open(io.BytesIO(reply.content)) as pdf:
        assert len(pdf.pages) == 3
        assert pdf.attachments["notes.md"].get_file().read_bytes() == b"# Notes"


def test_the_socket_submits_and_a_key_knows_its_request(ada):
    files = [{"name": REPORT[0], "data": base64.b64encode(REPORT[1]).decode()}]
    request = {"files": files, "options": {"page_ranges": "2"}, "idempotency_key": "k"}
    with ada.socket() as socket:
        job = ada.ended(socket.call("office.submit", **request)["id"])
        assert socket.call("office.submit", **request)["id"] == job["id"]
        other = socket.reply_to("office.submit", **request | {"options": {"page_ranges": "3"}})
    assert other["error"]["data"]["code"] == "idempotency_mismatch"
    assert text_of(ada.get(f"/api/jobs/{job['id']}/outputs/document.pdf").content) == "Two"


def test_a_password_opens_the_files_that_have_it_and_is_kept_nowhere(ada):
    password = "zebra-quartz-71"
    locked = ("locked.docx", offices.encrypted_docx(password, "Secret"))
    for file, fields, reason in (
        (locked, {}, "password_needed"),
        (locked, {"password": "other"}, "password_wrong"),
        (REPORT, {"password": password}, "password_not_needed"),
    ):
        problem = convert(ada, file, **fields).json()
        assert (problem["status"], problem["reason"], problem["file"]) == (422, reason, file[0])
    keyed = {"Idempotency-Key": "k"}
    reply = convert(ada, locked, REPORT, password=password, finish=MERGE, headers=keyed)
    assert text_of(reply.content).split() == ["Secret", "One", "Two", "Three"]
    assert password not in json.dumps([ada.job(job["id"]) for job in ada.jobs()])
    stored = [path for path in ada.server.data.rglob("*") if path.is_file()]
    assert stored
    assert password not in ada.server.log
    assert not [path for path in stored if password.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    "content",
    [b"", REPORT[1][:700], b"Plain words", random.Random(1).randbytes(2000)],
    ids=range(4),
)
def test_a_broken_file_is_named_and_gives_no_pdf(ada, content):
    reply = convert(ada, REPORT, ("broken.docx", content))
    assert refusal(reply) == (422, "pdf_render_failed")
    assert (reply.json()["reason"], reply.json()["file"]) == ("unreadable", "broken.docx")


def test_the_file_that_needs_too_much_memory_is_named_with_the_setting(serve):
    spaces = offices.flat_odf('<text:p><text:s text:c="60000"/></text:p>' * 3000)
    problem = convert(serve(office_memory_mb=256).user(), REPORT, ("vast.fodt", spaces)).json()
    assert (problem["reason"], problem["file"]) == ("memory", "vast.fodt")
    assert "office_memory_mb" in problem["detail"]


def test_an_option_without_effect_is_warned_of_and_fails_a_strict_job(ada):
    slides = ("talk.pptx", offices.pptx("Slide"))
    assert warnings_of(ada, convert(ada, slides, paper="A5")) == [("option_unused", "paper")]
    assert convert(ada, slides, paper="A5", strict="true").json()["reason"] == "warnings"
    opaque = convert(ada, slides, pdfa="1b", watermark="COPY", tiled_watermark="COPY")
    assert dict(warnings_of(ada, opaque)) == {
        "option_unused": "tiled_watermark",
        "print_differs": "watermark",
    }


def test_a_watermark_has_its_colour_and_a_viewer_its_settings(ada):
    viewer = {"initial_view": "thumbnails", "page_layout": "facing", "hide_toolbar": "true"}
    made = convert(ada, REPORT, watermark="COPY", watermark_color="red", **viewer).content
    _, (red, green, blue) = sorted(picture_of(made).getcolors(2**16))[-2]
    assert red > max(green, blue) + 80
    with pikepdf.open(io.BytesIO(made)) as pdf:
        assert (pdf.Root.PageMode, pdf.Root.PageLayout) == ("/UseThumbs", "/TwoColumnRight")
        assert pdf.Root.ViewerPreferences.HideToolbar


def test_an_archive_shows_what_the_form_fields_held(ada):
    assert text_of(convert(ada, FORM, pdfa="2b").content).split() == ["Name", "Ada"]
    with pikepdf.open(io.BytesIO(convert(ada, FORM).content)) as pdf:
        assert len(pdf.acroform.fields) == 1


def test_a_picture_keeps_its_description_in_pdfua_and_is_refused_without_one(ada):
    with pikepdf.open(io.BytesIO(convert(ada, illustrated("Red"), pdfua="true").content)) as pdf:
        tags = (each for each in pdf.objects if isinstance(each, pikepdf.Dictionary))
        assert [(tag.Alt, "/K" in tag) for tag in tags if tag.get("/S") == "/Figure"] == [
            ("Red", True)
        ]
    assert refusal(convert(ada, illustrated(""), pdfua="true")) == (422, "pdf_nonconforming")


@pytest.mark.parametrize(
    ("flavour", "fields"), [("1b", {"pdfa": "1b"}), ("ua1", {"pdfa": "2b", "pdfua": "true"})]
)
def test_verapdf_passes_what_is_labelled(ada, flavour, fields):
    files = [
        illustrated("Red"),
        FORM,
        ("a.xlsx", offices.xlsx([["a", 1]])),
        ("a.pptx", offices.pptx("A")),
    ]
    pdfs = {"merged": convert(ada, *files, finish=MERGE, **fields).content}
    assert failed_rules(pdfs, flavour) == {"merged": []}
