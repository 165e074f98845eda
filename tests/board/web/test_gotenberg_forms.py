"""How Gotenberg's forms become steps. No PDF is read, so these need no server."""

import json
import random
from contextlib import suppress

import pytest

from tests.gotenberg import ENGINE_FORMS, XML, form_of
from tympan.board.exports.gotenberg.descriptions import by_file_name
from tympan.board.exports.gotenberg.engines import pdfs_and_steps
from tympan.board.exports.gotenberg.files import Upload, in_merge_order
from tympan.board.exports.gotenberg.metadata import tags_of
from tympan.board.exports.gotenberg.pages import page_set
from tympan.board.exports.steps import check_order
from tympan.board.exports.steps.page_sets import pages_of
from tympan.board.problems import InvalidRequest, PdfUnsupported
from tympan.board.web.routes.gotenberg import fields as described

PDF, PAGE = ("a.pdf", b""), ("index.html", b"<p>")
TEXT = {"stampSource": "text", "stampExpression": "PAID"}
INVOICE = ENGINE_FORMS["factur-x"]


def steps_of(route="flatten", **fields):
    return pdfs_and_steps(route, form_of({"files": PDF} | fields))[1]


def refusal_of(route="flatten", **fields):
    with pytest.raises(InvalidRequest) as raised:
        steps_of(route, **fields)
    return raised.value.detail


def test_the_steps_come_in_gotenbergs_order():
    names = ("split", "watermark", "stamp", "rotate", "bookmarks/write", "metadata/write", "embed")
    fields = {name: value for route in names for name, value in ENGINE_FORMS[route].items()}
    fields |= dict.fromkeys(("flatten", "optimizeImages", "pdfua"), "true")
    ops = "merge split watermark stamp rotate flatten shrink bookmarks metadata attach pdfua"
    for last, more in (("encrypt", {"ownerPassword": "x"}), ("factur_x", INVOICE)):
        assert " ".join(step.op for step in steps_of("merge", **fields, **more)) == f"{ops} {last}"


def test_files_are_merged_by_the_numbers_in_their_names():
    names = ["Scan1.pdf", "2_z.pdf", "10_a.pdf", "a9.pdf", "a010.pdf", "b1.pdf", "B.pdf", "a1b.pdf"]
    for seed in range(20):
        shuffled = [Upload(name, b"") for name in random.Random(seed).sample(names, len(names))]
        assert [pdf.name for pdf in in_merge_order(shuffled)] == names
    twins = [Upload("a.pdf", b"2"), Upload("a.pdf", b"1")]
    assert in_merge_order(twins) == twins


@pytest.mark.parametrize(
    ("selection", "pages"),
    {
        "5, 1-2,2": "125",
        "-2,6-": "126",
        "4-9,12": "456",
        "even,!4": "26",
        "1-,n2-5": "16",
        "!l": "12345",
        "l-1": "5",
        "l-2-": "456",
        "-l-3": "123",
        "2-l-1": "2345",
        "5-z,r6": "156",
        "5-end": "56",
    }.items(),
)
def test_a_page_selection_of_any_engine_is_understood(selection, pages):
    assert "".join(str(index + 1) for index in pages_of(page_set(selection), 6)) == pages


@pytest.mark.parametrize(
    ("options", "members"),
    [
        ({}, {"position": "center", "rotation": "diagonal", "opacity": 1, "color": "#808080"}),
        ({"rot": "-30", "scale": "0.8"}, {"rotation": -30, "scale": 0.8, "font_size": None}),
        ({"scale": "0.5 abs"}, {"font_size": 12, "scale": None, "zoom": None}),
        ({"points": "10", "scalefactor": "2 abs"}, {"font_size": 20}),
        ({"points": 48, "op": 0.2}, {"font_size": 48, "scale": None, "opacity": 0.2}),
        ({"font": "Times-BoldItalic"}, {"font": "serif", "bold": True, "italic": True}),
        ({"fillc": "1 0 .2", "bgcol": "#00FF00"}, {"color": "#ff0033", "background": "#00ff00"}),
        ({"pos": "bc", "off": "3 -4"}, {"position": "bottom", "offset_x": 3, "offset_y": -4}),
        ({"d": "2", "align": "r", "mode": "0"}, {"rotation": "antidiagonal", "align": "right"}),
    ],
)
def test_pdfcpus_options_become_those_of_the_step(options, members):
    [stamp] = steps_of("stamp", **TEXT, stampOptions=json.dumps(options))
    assert stamp.model_dump(include={*members}) == members


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"files": [PDF, ("b.docx", b"")]}, "b.docx"),
        ({"splitSpan": "2"}, "'splitMode' is required"),
        ({"splitMode": "intervals", "splitSpan": "0"}, "inferior to 1"),
        ({"splitMode": "intervals", "splitSpan": "1", "splitUnify": "1"}, "unify is not available"),
        ({"splitMode": "pages", "splitSpan": "3-1"}, "split mode"),
        ({"rotateAngle": "90", "rotatePages": "first"}, "rotatePages"),
        ({"stampExpression": "PAID"}, "'stampSource' is required"),
        ({"stampSource": "text"}, "'stampExpression' is required"),
        ({"watermarkSource": "pdf"}, "a watermark file is required"),
        (TEXT | {"stamp": ("seal.png", b"")}, "seal.png"),
        (TEXT | {"stampExpression": "on %t"}, "%t"),
        (TEXT | {"stampOptions": '{"url": "example.com"}'}, "'url'"),
        (TEXT | {"stampOptions": '{"mode": "1"}'}, "mode"),
        (TEXT | {"stampOptions": '{"po": "1"}'}, "points, position"),
        (TEXT | {"stampOptions": '{"opacity": "2"}'}, "opacity"),
        ({"metadata": '{"Title": "a\\nb"}'}, "control characters"),
        ({"metadata": '{"CreateDate": "soon"}'}, "metadata"),
        ({"bookmarks": '{"b.pdf": []}'}, "b.pdf"),
        ({"bookmarks": '[{"title": "x", "page": 0}]'}, "bookmarks"),
        ({"embeds": [XML, XML]}, "two files"),
        ({"embeds": [(f"{n}.txt", b"") for n in range(101)]}, "embeds"),
        ({"embeds": XML, "embedsMetadata": '{"other.xml": {}}'}, "other.xml"),
        ({"embeds": XML, "embedsMetadata": '{"invoice.xml": {"size": "1"}}'}, "size"),
        ({"embeds": XML, "pdfa": "PDF/A-2b"}, "does not support embedded files"),
        ({"pdfa": "PDF/A-3u"}, "PDF format is not supported"),
        ({"pdfa": "PDF/A-2b", "ownerPassword": "x"}, "incompatible with encryption"),
        ({"allowCopying": "false"}, "require a 'userPassword'"),
        ({"facturxXml": XML}, "'facturxConformanceLevel' is required"),
        (INVOICE | {"pdfa": "PDF/A-1b"}, "requires a PDF/A-3"),
        (INVOICE | {"userPassword": "x"}, "incompatible with encryption"),
        ({"imageQuality": "101"}, "imageQuality"),
    ],
)
def test_what_would_be_dropped_or_cannot_be_done_is_refused_by_name(fields, named):
    assert named in refusal_of(**fields)


def test_a_reading_route_takes_no_changes_and_no_name_twice():
    assert [step.op for step in steps_of("metadata/read", flatten="false")] == ["describe"]
    assert "flatten" in refusal_of("metadata/read", flatten="true")
    assert "a.pdf" in refusal_of("bookmarks/read", files=[PDF, PDF])


def test_all_faults_are_listed_in_gos_words():
    assert refusal_of("split", files=[], splitSpan="2", pdfua="yes").splitlines() == [
        "Invalid form data: form field 'splitMode' is required",
        "form field 'pdfua' is invalid (got 'yes', resulting to "
        'strconv.ParseBool: parsing "yes": invalid syntax)',
        "no form file found for extensions: [.pdf]",
    ]
    for text, fault in {
        "nil": "invalid character 'i' in literal null (expecting 'u')",
        "Title": "invalid character 'T' looking for beginning of value",
        '{"a": ': "unexpected end of JSON input",
    }.items():
        assert refusal_of(metadata=text).endswith(f"unmarshal metadata: {fault})")


def test_a_password_is_not_repeated_in_a_refusal():
    text = refusal_of("encrypt", userPassword="hunter2" * 30)
    assert ("userPassword" in text, "hunter2" in text) == (True, False)


def test_any_form_gives_steps_that_can_run_or_is_refused():
    values = ["", "1", "true", "90", "text", "pdf", "pages", "intervals", "PDF/A-3b", "BASIC", "l-"]
    values += ["null", "[]", "[[]]", '{"a.pdf": 1}', '{"scale": "1e99 abs"}', '{"Title": [1]}']
    values += ['[{"children": 1}]', '{"Marked": null}', "[" * 5000, "9" * 5000, "\0", '"\\ud800"']
    chance, accepted = random.Random(17), 0
    for _ in range(1500):
        route = chance.choice([*ENGINE_FORMS])
        names = chance.sample([*described.FINISHING_FIELDS], chance.randrange(4))
        fields = ENGINE_FORMS[route] | {name: chance.choice(values) for name in names}
        with suppress(InvalidRequest):
            check_order(tuple(steps_of(route, **fields)))
            accepted += 1
    assert 300 < accepted < 1200


@pytest.mark.parametrize("reply", [b"{", b"[]", b'{"pdfs": [{"name": "a", "metadata": 1}]}'])
def test_a_description_that_makes_no_sense_is_the_pdfs_fault(reply):
    with pytest.raises(PdfUnsupported):
        by_file_name(reply, tags_of)
