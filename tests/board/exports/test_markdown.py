import base64
import io
import re
from html import unescape

import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.board.exports.test_forms import ZIP, zipped
from tests.pdfs import page_sizes, text_of
from tests.servers import refusal
from tympan.board.exports.conversion.highlighting import highlight
from tympan.board.exports.conversion.markdown import (
    MAX_CHARACTERS,
    decode_markdown,
    markdown_fragment,
    markdown_page,
)
from tympan.board.exports.conversion.tasks import convert
from tympan.board.exports.sources import Source
from tympan.board.problems import TooLarge
from tympan.board.validation import validate
from tympan.supervisor.tasks.messages import Payload

MARKDOWN = {"Content-Type": "text/markdown"}
NOTES = "---\ntitle: Blåbær\nauthor: Ada\n---\nSome *notes*\n\n![](<img/a b.svg>)\n"
PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg"><text y="20">drawn</text></svg>'
FILES = {"docs/notes.md": NOTES.encode(), "docs/img/a b.svg": PICTURE}
FORMS = {
    "multipart": {"files": [("files", item) for item in FILES.items()]},
    "zip": {"content": zipped(FILES), "headers": ZIP},
    "json": {
        "json": {"markdown": NOTES, "assets": {"img/a b.svg": base64.b64encode(PICTURE).decode()}}
    },
}


def pages_of(response):
    return [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(response.content)).pages]


@pytest.mark.parametrize(
    "opening", ["---\ntoc: true\n---\n# Title", "# Title\n\n[TOC]", "# Title\n\n[[_TOC_]]"]
)
def test_a_table_of_contents_gives_the_page_of_each_heading(ada, opening):
    gap = "\n\n<div style='break-after: page'></div>\n\n"
    headings = [
        "## Blåbær <b> & co",
        "### References",
        "## References",
        "## References 1",
        "## `[TOC]`",
        "##### Deep",
    ]
    text = gap.join([opening, *headings])
    response = ada.post("/api/exports?strict=true", content=text.encode(), headers=MARKDOWN)
    first = re.sub(r"[.\s]+", " ", pages_of(response)[0]).strip()
    assert first == "Title Blåbær & co 2 References 3 References 4 References 1 5 [TOC] 6"


@pytest.mark.parametrize(
    "front",
    [
        "---\nauthor: [Ada, 'Bo']\ndescription: >\n  Two\n  lines\n"
        "keywords:\n- a\n- b\nlang: nb\n---",
        '+++\nauthor = "Ada, Bo"\ndescription = "Two lines"\n'
        'keywords = ["a", "b"]\nlang = "nb"\n+++',
    ],
)
def test_the_front_matter_becomes_the_metadata(ada, front):
    response = ada.post("/api/exports", content=f"{front}\ntext".encode(), headers=MARKDOWN)
    pdf = pypdf.PdfReader(io.BytesIO(response.content))
    facts = pdf.metadata.author, pdf.metadata.subject, pdf.metadata["/Keywords"]
    assert (*facts, pdf.root_object["/Lang"]) == ("Ada, Bo", "Two lines", "a, b", "nb")


@pytest.mark.parametrize("columns", [3, 12, 40])
def test_no_table_is_too_wide(ada, columns):
    cells = [f"Value{number}" + "x" * (number % 4 * 6) for number in range(columns)]
    rows = ["|".join(cells), "|".join("-" * columns), "|".join(cells)]
    raw = f"<table><tr><td nowrap>{'<td nowrap>'.join(cells)}</table>"
    text = "\n".join([*rows, "", "- item", "", *(f"  > {row}" for row in rows), "", raw])
    response = ada.post("/api/exports?strict=true", content=text.encode(), headers=MARKDOWN)
    assert "".join(text_of(response.content).split()).count("".join(cells)) == 5


@pytest.mark.parametrize("form", FORMS)
def test_each_form_prints_with_its_pictures_and_title(ada, form):
    response = ada.post("/api/exports", **FORMS[form])
    assert text_of(response.content).split() == ["Blåbær", "Some", "notes", "drawn"]
    assert pypdf.PdfReader(io.BytesIO(response.content)).metadata.title == "Blåbær"


def test_a_body_is_read_however_it_was_saved(ada):
    text = "+++\ndraft = true\n+++\n# Blåbær\n".replace("\n", "\r\n")
    latin = {"Content-Type": "text/markdown; charset=iso-8859-1"}
    responses = [
        ada.export(text.encode("utf-8-sig"), MARKDOWN, paper="A5"),
        ada.export(text.encode("utf-16"), MARKDOWN, paper="A5"),
        ada.export(text.encode("latin-1"), latin, paper="A5"),
        ada.export(text.replace("å", "å\0\x1b").encode("cp1252"), MARKDOWN),
    ]
    assert {text_of(response.content) for response in responses} == {"Blåbær"}
    assert page_sizes(responses[0].content) == [(148, 210)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_and_noisy_texts_are_decoded_as_they_were_saved(encoding):
    for text in (
        "blå",
        "Größe",
        "It\u2019s 5 €",
        "|£|½|\n|-|-|",
        "x" * 5000 + "é",
        "# coding: koi8-r é",
    ):
        assert decode_markdown(text.encode(encoding)) == text


def test_nothing_runs_off_the_paper_and_headers_repeat(ada):
    rows = f"| {'q' * 400} | z |\n" + "| a | b |\n" * 70
    text = f"```\n{'w' * 400}\n```\n\n| Item | Cost |\n|---|--:|\n{rows}"
    response = ada.export(text, MARKDOWN)
    printed = text_of(response.content)
    assert (printed.count("w"), printed.count("q"), printed.count("z")) == (400, 400, 1)
    assert "".join(printed.split()).count("ItemCost") == len(page_sizes(response.content)) > 1


def test_no_page_ends_with_a_heading(ada):
    text = "".join(f"## Heading\n\n{'Text. ' * (1 + n * 7 % 40)}\n\n" for n in range(90))
    pages = pages_of(ada.export(text, MARKDOWN))
    assert len(pages) > 5
    assert {page.split()[-1][-1] for page in pages} == {"."}


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("~~old~~", "<s>old</s>"),
        ("- [x] done", 'type="checkbox" checked'),
        ("a[^1]\n\n[^1]: why", 'class="footnote-item"><p>why'),
        ("see https://example.org", '<a href="https://example.org">'),
        ("see README.md", "<p>see README.md</p>"),
        ("# Så, `x`!\n# Så, `x`!", '<h1 id="så-x-1">'),
        ("---\nA paragraph.\n\n---\n", "<p>A paragraph.</p>"),
        ("```py\nif '#': # <b>\n```", '<span class="comment"># &lt;b&gt;</span>'),
    ],
)
def test_the_dialect(text, html):
    assert html in markdown_fragment(text)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Intro\n\n## A *b* `c`\n# Later", "A b c"),
        ("---\nlast seen: now\ntitle: '</title>' \n---\n# Heading", "&lt;/title&gt;"),
        ("No heading", "notes"),
    ],
)
def test_the_title(text, title):
    assert f"<title>{title}</title>" in markdown_page(text, "notes")


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"\"'`\\#<>&=\n 1a-", "/*", "*/", "if", "<!--"])).map("".join),
    st.sampled_from(["py", "sh", "js", "c", "yaml", "sql", "html", "diff", "unknown"]),
)
def test_highlighting_changes_no_character(code, language):
    assert unescape(re.sub("<[^>]*>", "", highlight(code, language, ""))) == code


def test_code_is_left_plain_once_the_time_for_colouring_is_up():
    assert "<span" in highlight("if a < 1", "py")
    assert highlight("if a < 1", "py", until=0) == "if a &lt; 1"


@pytest.mark.parametrize(
    "text",
    [
        "x" * (MAX_CHARACTERS + 1),
        f"[a]: /{'x' * 20_000}\n\n{'[a] ' * 1000}",
        ("|a" * 250 + "\n" + "|-" * 250 + "\n" + "x\n" * 250 + "\n") * 100,
        "|a|b|\n|-|-|\n" + "|||\n" * 40_000,
    ],
    ids=["long", "one address used often", "rows that are filled up", "a last table"],
)
def test_markdown_that_would_grow_too_large_is_refused(text):
    with pytest.raises(TooLarge):
        markdown_page(text)


@pytest.mark.parametrize(
    ("names", "page"),
    [
        (["README.md", "site/index.html"], "site/index.html"),
        (["index.md", "page.html"], "page.html"),
        (["index.md", "charts/index.html"], "index.md.html"),
        (["CHANGES.md", "README.md", "docs/a.md"], "README.md.html"),
    ],
)
def test_which_file_is_the_page(names, page):
    assert convert(Payload({}, dict.fromkeys(names, b"text"))).values["entry"] == page


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"content": b"\x81\x8d\xff", "headers": MARKDOWN}, "UTF-8"),
        ({"content": "---\ntitle: x\n---\n", "headers": MARKDOWN}, "empty"),
        ({"files": {"a": ("a.md", b"x"), "b": ("b.md", b"x")}}, "a.md, b.md"),
        ({"json": {"markdown": "x", "html": "x"}}, "exactly one"),
        ({"json": {}}, "exactly one"),
        ({"json": {"template": "cv"}}, "data"),
    ],
)
def test_bad_input_is_named_and_makes_no_job(ada, request_, cause):
    response = ada.post("/api/exports", **request_)
    assert refusal(response) == (400, "invalid_request")
    assert cause in response.json()["detail"]
    assert ada.jobs() == []


def test_a_source_survives_being_stored_as_json():
    given = {"markdown": "x", "assets": {"a": "/wA="}, "options": {"margin": {"top": "1in"}}}
    source = validate(Source, given)
    assert validate(Source, source.model_dump(mode="json")) == source
