import base64
import io
import tracemalloc
import zipfile

import pytest

from tests.pdfs import page_sizes, text_of
from tests.servers import ASYNC, STUCK, refusal
from tympan.board.exports.bundles import MAX_BYTES, MAX_FILES
from tympan.board.exports.conversion.archives import unzip
from tympan.board.exports.options import Options
from tympan.board.exports.sources import Source
from tympan.board.problems import InvalidRequest, TooLarge
from tympan.board.validation import validate

SITE = {
    "index.html": b'<link rel="stylesheet" href="css/main.css"><p>Page</p>',
    "css/main.css": '@import "../dele/blå.css";'.encode(),
    "dele/blå.css": b'p::after { content: " styled" }',
}
ZIP = {"Content-Type": "application/zip"}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def as_source(files):
    assets = {name: base64.b64encode(data).decode() for name, data in files.items()}
    return {"html": base64.b64decode(assets.pop("index.html")).decode(), "assets": assets}


FORMS = {
    "multipart": {"files": [("any", item) for item in SITE.items()], "data": {"paper": "A5"}},
    "json": {"json": {**as_source(SITE), "options": {"paper": "A5"}}},
    "zip": {"content": zipped(SITE), "headers": ZIP, "params": {"paper": "A5"}},
    "zipped folder": {
        "content": zipped(
            {"__MACOSX/site/._index.html": b"x", "site/": b""}
            | {f"site/{name}": data for name, data in SITE.items()}
        ),
        "headers": ZIP,
        "params": {"paper": "A5"},
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_keeps_its_folders_and_options(ada, form):
    response = ada.post("/api/exports", **FORMS[form])
    assert response.headers["Content-Type"] == "application/pdf"
    assert response.headers["Tympan-Warnings"] == "0"
    assert text_of(response.content) == "Page styled"
    assert page_sizes(response.content) == [(148, 210)]
    stored = ada.get(f"/api/jobs/{response.headers['Tympan-Job']}/outputs/document.pdf")
    assert stored.content == response.content


def test_a_path_from_the_root_starts_in_the_folder_around_the_page(ada):
    def sheets(*paths):
        return "".join(f'<link rel="stylesheet" href="{path}">' for path in paths).encode()

    files = {
        "site/docs/index.html": sheets("/a.css", "/site/b.css", "/c.css") + b"<p><b>Page</b>",
        "site/a.css": b'p::before { content: "a " }',
        "site/b.css": b'b::before { content: "b " }',
        "site/docs/c.css": b'p::after { content: " c" }',
    }
    form = {"files": [("files", item) for item in files.items()]}
    for request in (form, {"content": zipped(files), "headers": ZIP}):
        response = ada.post("/api/exports", **request)
        assert text_of(response.content).split() == ["a", "b", "Page", "c"]
        assert response.headers["Tympan-Warnings"] == "0"


def test_a_form_can_name_the_page_to_print(ada):
    pages = {"index.html": b"Front", "a/b.html": b"Inner", "c.md": b"*Notes*", "c.md.html": b"Old"}
    files = [("files", item) for item in pages.items()]
    for entry, text in (("a/b.html", "Inner"), ("c.md", "Notes")):
        assert text_of(ada.post("/api/exports", files=files, data={"entry": entry}).content) == text
    refused = ada.post("/api/exports", files=files, data={"entry": "d.html"})
    assert [error["field"] for error in refused.json()["errors"]] == ["entry"]


def test_an_async_export_is_fetched_later_with_its_warnings(ada):
    response = ada.export('<p>later</p><img src="gone.png">', ASYNC)
    assert (response.status_code, response.json()["state"]) == (202, "running")
    job = ada.ended(response.json()["id"])
    assert [warning["url"] for warning in job["details"]["warnings"]] == ["gone.png"]
    assert (
        text_of(ada.get(f"{response.headers['Location']}/outputs/document.pdf").content) == "later"
    )


def test_text_keeps_its_letters_however_the_charset_is_told(ada):
    page = '<meta charset="iso-8859-1"><p>Blåbær</p>'
    responses = [
        ada.export("<p>Blåbær</p>".encode()),
        ada.export(page.encode("latin-1")),
        ada.export(page.encode(), {"Content-Type": "text/html; charset=utf-8"}),
        ada.post("/api/exports", json={"html": page}),
    ]
    assert {text_of(response.content) for response in responses} == {"Blåbær"}


@pytest.mark.parametrize("charset", ["undefined", "locale", "hex", "utf-9"])
def test_what_is_no_charset_is_refused(ada, charset):
    response = ada.export("x", {"Content-Type": f"text/html; charset={charset}"})
    assert refusal(response) == (400, "invalid_request")


def test_a_file_name_stays_text_in_its_header(ada):
    header = ada.export(filename='../blå"; x=1').headers["Content-Disposition"]
    assert header == (
        "inline; filename=\".._bl___ x_1.pdf\"; filename*=UTF-8''.._bl%C3%A5%22%3B%20x%3D1.pdf"
    )


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"content": b"<p>x</p>"}, 400, "Content-Type"),
        (
            {"content": b"x", "headers": {"Content-Type": "text/html; charset=punycode"}},
            400,
            "puny",
        ),
        ({"json": {"html": " "}}, 400, "empty"),
        ({"json": {"html": "x", "options": {"papr": "A4"}}}, 400, "options.papr"),
        ({"json": {"html": "x", "assets": {"a.png": "*"}}}, 400, "base64"),
        ({"json": {"html": "x", "assets": {"../a.png": ""}}}, 400, "inside"),
        ({"files": {"a": ("a.html", b"x"), "b": ("b.html", b"x")}}, 400, "index.html"),
        ({"content": b"PK", "headers": ZIP}, 400, "ZIP"),
        ({"content": zipped({"../index.html": b"x"}), "headers": ZIP}, 400, "inside"),
        ({"content": zipped({"index.html": bytes(MAX_BYTES + 1)}), "headers": ZIP}, 413, "32 MiB"),
        ({"files": [("f", (f"{n}.html", b"x")) for n in range(MAX_FILES + 1)]}, 413, "1,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_makes_no_job(ada, request_, status, cause):
    response = ada.post("/api/exports", **request_)
    assert refusal(response)[0] == status
    assert cause in response.json()["detail"]
    assert ada.jobs() == []


def test_a_zip_is_opened_only_in_a_slot_and_a_bad_one_makes_no_job(ada):
    answers = [
        ({"index.html": b"x", "big.bin": bytes(MAX_BYTES)}, (413, "too_large")),
        ({"index.html": b"x", "a/../../b.css": b""}, (400, "invalid_request")),
        ({"index.md": b"x", "/b.css": b""}, (400, "invalid_request")),
        ({"index.html": b"x", "..\\b.css": b""}, (400, "invalid_request")),
    ]
    refused = ada.gate("export")["refused"]
    for files, expected in answers:
        assert refusal(ada.export(zipped(files), ZIP)) == expected
    assert (ada.jobs(), ada.gate("export")["refused"]) == ([], refused)

    holder = ada.export(STUCK, ASYNC).json()["id"]
    try:
        for files in (answers[1][0], {"index.html": b"x"}):
            assert refusal(ada.export(zipped(files), ZIP)) == (503, "pdf_capacity_exceeded")
        assert ada.gate("export")["refused"] == refused + 2
    finally:
        ada.post(f"/api/jobs/{holder}/cancel")


def test_a_zip_that_lies_about_its_sizes_is_not_expanded():
    archive = bytearray(zipped({"index.html": bytes(2 * MAX_BYTES)}))
    size_at = archive.rindex(b"PK\x01\x02") + 24
    archive[size_at : size_at + 4] = (10).to_bytes(4, "little")
    with pytest.raises(InvalidRequest, match="damaged"):
        unzip(bytes(archive))


def test_the_limit_is_on_all_files_together():
    halves = {"index.html": bytes(MAX_BYTES // 2), "more.bin": bytes(MAX_BYTES // 2)}
    assert unzip(zipped(halves)).room == 0
    with pytest.raises(TooLarge):
        unzip(zipped(halves | {"one.bin": b"1"}))


@pytest.mark.parametrize(
    ("name", "written", "meant"),
    [
        ("paper", "letter", (8.5, 11)),
        ("paper", "254 x 127mm", (10, 5)),
        ("paper", "4in 144pt", (4, 2)),
        ("margin", "0", (0, 0, 0, 0)),
        ("margin", "1in 2.54 cm 0 48px", (1, 1, 0, 0.5)),
        ("margin", {"top": "1in", "left": "6pc"}, (1, 0, 0, 1)),
        ("delay", "250ms", 0.25),
        ("landscape", "true", True),
    ],
)
def test_options_as_people_write_them(name, written, meant):
    assert getattr(validate(Options, {name: written}).for_printing(), name) == pytest.approx(meant)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("paper", "A11"),
        ("paper", "1x1mm"),
        ("margin", "10"),
        ("margin", "-1in"),
        ("scale", "nan"),
        ("page_ranges", "3-1"),
        ("page_ranges", "0"),
        ("filename", "a\r\nb"),
    ],
)
def test_a_wrong_option_is_named(name, written):
    with pytest.raises(InvalidRequest, match=f"^{name}: "):
        validate(Options, {name: written})


def test_a_long_margin_is_refused_for_its_length_before_it_is_read():
    with pytest.raises(InvalidRequest, match=r"^margin: .* at most 200 characters"):
        validate(Options, {"margin": "," * 2**20})


def test_blanks_in_an_asset_cost_no_memory_of_their_own():
    asset = "AA " * 2**20
    tracemalloc.start()
    try:
        source = validate(Source, {"html": "x", "assets": {"a.bin": asset}})
        assert tracemalloc.get_traced_memory()[1] < 4 * len(asset)
    finally:
        tracemalloc.stop()
    assert source.assets == {"a.bin": bytes(3 * 2**19)}
