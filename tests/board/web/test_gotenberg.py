import base64
import uuid

import httpx
import pypdfium2
import pytest
from gotenberg_client import GotenbergClient
from gotenberg_client.options import (
    Measurement,
    MeasurementUnitType,
    PageMarginsType,
    PageOrientation,
    PageSize,
)
from PIL import Image

from tests import standin
from tests.in_process import until
from tests.pdfs import page_sizes, text_of

HTML, MARKDOWN = "/forms/chromium/convert/html", "/forms/chromium/convert/markdown"
WHITE, RED, BLUE = (255, 255, 255), (255, 0, 0), (0, 0, 255)


@pytest.fixture
def client(ada):
    with GotenbergClient(ada.server.url, auth=("anyone", ada.token)) as theirs:
        yield theirs


def convert(user, page="<p>hello</p>", files=(), route=HTML, headers=None, **fields):
    parts = [("files", file) for file in [("index.html", page), *files]]
    return user.post(route, files=parts, data=fields, headers=headers)


def picture(pdf):
    """The first page, a pixel to a point."""
    with pypdfium2.PdfDocument(pdf) as document:
        return document[0].render().to_pil().convert("RGB")


def mm(length):
    return Measurement(length, MeasurementUnitType.Millimeters)


def test_their_client_converts_html_with_assets_header_footer_and_page_settings(client, tmp_path):
    Image.new("RGB", (80, 80), RED).save(tmp_path / "logo.png")
    page = (
        '<link rel="stylesheet" href="style.css"><img src="logo.png"><h1>Blåbær</h1>'
        '<h1 style="break-before: page">Second</h1><h1 style="break-before: page">Third</h1>'
    )
    with client.chromium.html_to_pdf() as route:
        route.string_index(page).resource(tmp_path / "logo.png")
        route.string_resource("body { margin: 0 } h1::after { content: '!' }", "css/style.css")
        route.string_header('<p style="font-size: 12px; margin: auto">Årsrapport</p>')
        route.string_footer(
            '<p style="font-size: 12px; margin: auto">Page <span class="pageNumber"></span></p>'
        )
        route.size(PageSize(mm(148), mm(210))).orient(PageOrientation.Landscape)
        route.margins(PageMarginsType(*[mm(25.4)] * 4)).page_ranges("1-2").render_wait(0.05)
        answer = route.output_filename("out/report").trace_id("trace-1").run()
    (tmp_path / "html.pdf").write_bytes(pdf := answer.content)

    assert page_sizes(pdf) == [(210, 148)] * 2
    for expected in ("Blåbær!", "Second!", "Årsrapport", "Page 1", "Page 2"):
        assert expected in text_of(pdf)
    assert [picture(pdf).getpixel((at, at)) for at in (69, 75)] == [WHITE, RED]
    assert answer.headers["Content-Disposition"] == 'attachment; filename="report.pdf"'
    assert answer.headers["Gotenberg-Trace"] == "trace-1"


def test_their_client_converts_markdown(client, tmp_path):
    sources = {
        "a.md": "\ufeff# Smørbrød\r\n\r\n| Item | Price |\r\n|---|--:|\r\n| Pen | 1.50 |\r\n",
        "b.md": '<script>document.write("ran")</script>\n\n- [x] `{{ kept }}` <b>bold</b>',
        "unused.md": "unused",
    }
    for name, text in sources.items():
        (tmp_path / name).write_bytes(text.encode())
    wrapper = '<meta charset="latin1">{{- toHTML `b.md` -}}{{/* note */}}{{ toHTML "a.md" }}'
    with client.chromium.markdown_to_pdf() as route:
        pdf = route.string_index(wrapper).markdown_files([tmp_path / n for n in sources]).run()
    pdf.to_file(tmp_path / "markdown.pdf")
    words = ["{{", "kept", "}}", "bold", "Smørbrød", "Item", "Price", "Pen", "1.50"]
    assert text_of(pdf.content).split() == words


def test_their_client_reads_health(client):
    with client.health as api:
        health = api.health()
    assert (health.overall, health.chromium.status) == ("up", "up")


def test_the_token_comes_in_any_of_three_ways(ada):
    def version(headers):
        return httpx.get(f"{ada.server.url}/version", headers=headers, verify=False)

    def ways(token):
        basic = base64.b64encode(f"x:{token}".encode()).decode()
        pairs = [("Authorization", f"Basic {basic}"), ("Authorization", f"Bearer {token}")]
        return [dict([pair]) for pair in [*pairs, ("X-Api-Key", token)]]

    assert {version(headers).text for headers in ways(ada.token)} == {"8.36.0-tympan"}
    for headers in [
        *ways("wrong"),
        {},
        {"Authorization": "Basic !"},
        {"Authorization": b"Basic \xe9"},
    ]:
        assert version(headers).status_code == 401
    assert convert(ada, headers={"Authorization": ""}).status_code == 401
    from_another_site = ways(ada.token)[0] | {"Origin": "http://other.example"}
    assert convert(ada, headers=from_another_site).status_code == 403


def test_the_defaults_are_gotenbergs(ada):
    harmless = {"scale": "", "unknown": "x", "pdfua": "F", "cookies": "[]", "rotateAngle": "0"}
    page = "<style>body { background: red } p { background: blue; height: 2in }</style><p>"
    plain, coloured = convert(ada, page, **harmless), convert(ada, page, printBackground="1")
    assert page_sizes(plain.content) == [(216, 279)]
    assert [picture(plain.content).getpixel((300, y)) for y in (100, 500)] == [BLUE, WHITE]
    assert picture(coloured.content).getpixel((300, 500)) == RED
    assert uuid.UUID(plain.headers["Gotenberg-Trace"])
    assert uuid.UUID(plain.headers["Content-Disposition"].split('"')[1].removesuffix(".pdf"))


def test_the_background_of_the_body_is_left_out_however_it_is_set(ada):
    for body in (
        "<style>.a { background: red }</style><body class=a>",
        "<body style=background:red>",
    ):
        assert picture(convert(ada, f"{body}text").content).getpixel((300, 500)) == WHITE


def test_an_omitted_background_lets_what_is_behind_the_page_show(ada):
    pdf = convert(ada, printBackground="true", omitBackground="true").content
    with pypdfium2.PdfDocument(pdf) as document:
        page = document[0].render(fill_color=(*BLUE, 255)).to_pil().convert("RGB")
    assert page.getpixel((300, 500)) == BLUE


def test_an_element_that_only_a_screen_shows_can_be_waited_for(ada):
    page = "<style>@media print { #ready { display: none } }</style>text<p id=ready>ready"
    assert text_of(convert(ada, page, waitForSelector="#ready").content) == "text"


def test_an_error_keeps_its_code_unless_only_a_later_program_can_meet_it(ada):
    theirs, ours = convert(ada, stampSource="pdf"), convert(ada, scale="foo", cookies="[]")
    assert theirs.text == "Invalid form data: a stamp file is required for image or pdf source"
    assert ours.text.startswith("Invalid form data: form field 'scale' is invalid")
    assert ours.text.endswith(" (invalid_request)\n")
    assert theirs.headers["Tympan-Problem"] == ours.headers["Tympan-Problem"] == "invalid_request"
    assert ada.get("/health", headers={"Gotenberg-Trace": "t"}).headers["Gotenberg-Trace"] == "t"


def test_a_pages_own_margins_always_win_and_its_size_only_when_preferred(ada):
    page = "<style>@page { size: A5; margin: 0 } body { margin: 0; border: 9px solid red }</style>"
    assert page_sizes(convert(ada, page, paperWidth=["5", "6"]).content) == [(127, 279)]
    own = convert(ada, page, preferCssPageSize="true", marginTop="1").content
    assert (page_sizes(own), picture(own).getpixel((2, 2))) == ([(148, 210)], RED)


def test_waits_and_emulation_are_honoured_and_do_not_outlast_their_job(ada):
    page = """<style>@media screen and (prefers-reduced-motion) { p::after { content: ' calm' } }
        </style><p hidden>shown</p><script>
        setTimeout(() => document.querySelector('p').hidden = false, 300)</script>"""
    fields = {"waitForSelector": "p", "waitForExpression": "true;", "emulatedMediaType": "screen"}
    for features, expected in (
        ('[{"name": "prefers-reduced-motion", "value": "reduce"}]', "shown calm"),
        ('{"prefers-reduced-motion": "reduce"}', "shown calm"),
        ("", "shown"),
    ):
        pdf = convert(ada, page, emulatedMediaFeatures=features, **fields).content
        assert text_of(pdf) == expected


def test_a_single_page_is_as_tall_as_its_content(ada):
    page = "<p style='break-after: page'>one<p style='height: 2000px'>two<p>three"
    pdf = convert(ada, page, singlePage="true", paperWidth="5", nativePageRanges="2").content
    [(width, height)] = page_sizes(pdf)
    assert (width, 560 < height < 600, text_of(pdf).split()) == (127, True, ["one", "two", "three"])
    row = "<p style='white-space: nowrap'>" + "column " * 40 + "last"
    wide = convert(ada, row, singlePage="true", landscape="true")
    assert (text_of(wide.content).split()[-1], wide.headers["Tympan-Warnings"]) == ("last", "0")


def test_an_exception_fails_the_conversion_only_if_asked(ada):
    page = "<p>text<script>console.error('noise'); throw new Error('no total')</script>"
    assert convert(ada, page).status_code == 200
    failed = convert(ada, page, failOnConsoleExceptions="true")
    assert (failed.status_code, "Error: no total" in failed.text) == (409, True)
    assert convert(ada, "<img src=gone.png>", failOnConsoleExceptions="true").status_code == 200


def test_what_cannot_be_honoured_is_refused_by_name_before_any_job(ada):
    for name, value in {
        "extraHttpHeaders": '{"X-Tenant": "7;scope=*.example"}',
        "failOnResourceHttpStatusCodes": '["499"]',
        "omitBackground": "true",
        "cookies": "{",
        "landscape": "yes",
        "paperWidth": "wide",
        "paperHeight": "0",
        "marginTop": "-1",
        "scale": "3",
        "waitDelay": "5",
        "nativePageRanges": "3-1",
        "marginLeft": "0" * 100_000,
        "emulatedMediaType": "tv",
        "emulatedMediaFeatures": "[1]",
    }.items():
        refused = convert(ada, **{name: value})
        assert (refused.status_code, name in refused.text) == (400, True), refused.text
        assert refused.headers["Content-Type"].startswith("text/plain")
    notes = [("a.md", "x")]
    for refused, cause in (
        (convert(ada, headers={"Gotenberg-Output-Filename": "x" * 200}), "Output-Filename"),
        (ada.post(HTML, files={"files": ("Index.html", "x")}), "index.html"),
        (convert(ada, route=MARKDOWN), ".md"),
        (convert(ada, '{{toHTML "b.md"}}{{toHTML "c.md"}}', notes, MARKDOWN), "'b.md'\n'c.md'"),
        (convert(ada, "{{ if true }}x{{ end }}", notes, MARKDOWN), "action"),
    ):
        assert (refused.status_code, cause in refused.text) == (400, True), refused.text
    for broken in ('{{ toHTML "a.md"', "{{ name }}", "{{ }}"):
        refused = convert(ada, broken, notes, MARKDOWN)
        assert (refused.status_code, "broken template" in refused.text) == (500, True)
    many = convert(ada, '{{ toHTML "a.md" }}' * 2000, [("a.md", "x" * 1000)], MARKDOWN)
    assert many.status_code == 413
    assert ada.post(HTML, json={}).status_code == 415
    assert ada.jobs() == []


def test_a_page_that_lacks_its_style_or_script_is_no_success(ada):
    images = "".join(f'<img src="{number}.png">' for number in range(60))
    for tag in ('<link rel="stylesheet" href="{}">', '<script src="{}"></script>'):
        page = images + tag.format("https://cdn.example/x")
        refused = convert(ada, page, waitForExpression="window.ready")
        assert refused.status_code == 409
        assert "cdn.example" in refused.text
        assert "export_allow_hosts" in refused.text
    strict = {"failOnResourceLoadingFailed": "true"}
    for image in ('<img src="https://cdn.example/x.css">', '<img src="gone.png">'):
        printed, failed = convert(ada, image), convert(ada, image, **strict)
        assert (printed.status_code, printed.headers["Tympan-Warnings"]) == (200, "1")
        assert failed.status_code == 409
        assert failed.text.startswith("Chromium failed to load resources: resource Image: net::")
    beyond = convert(ada, nativePageRanges="5")
    assert (beyond.status_code, "'5' (nativePageRanges)" in beyond.text) == (400, True)


def test_an_expression_or_a_selector_that_is_at_fault_is_named(ada):
    for name, value in (
        ("waitForExpression", "nothing.ready"),
        ("waitForExpression", "'yes'"),
        ("waitForExpression", "1 +"),
        ("waitForSelector", "p["),
    ):
        refused = convert(ada, **{name: value})
        assert (refused.status_code, f"'{value}' ({name})" in refused.text) == (400, True)
    assert convert(ada, waitForExpression="Promise.resolve(true)").status_code == 200


async def test_a_timeout_a_busy_gate_and_a_closed_one_are_503(serve_here, clock):
    server = await serve_here("export")
    ada, olga = await server.user(), await server.operator()
    stuck = server.begin(lambda: convert(ada, standin.marker("hang")))
    (job,) = await until(ada.jobs)
    busy = await convert(ada)
    assert (busy.status_code, busy.headers["Retry-After"]) == (503, "3")
    assert "pdf_capacity_exceeded" in busy.text
    assert (await ada.head("/health")).status_code == 200

    await clock.jump_to(job["deadline_at"])
    late = await stuck.result()
    assert (late.status_code, "pdf_render_timeout" in late.text) == (503, True)
    (await olga.post("/api/gates/export/pause")).raise_for_status()
    health = await ada.get("/health")
    assert (health.status_code, health.json()["status"]) == (503, "down")
