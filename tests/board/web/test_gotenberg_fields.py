"""No field of either Gotenberg is dropped silently, on any route. These need no server."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.gotenberg import ENGINE_FORMS, SEAL, STAGE_FORMS, XML, form_of
from tympan.board.exports.gotenberg.chromium import ChromiumRoute, content_of
from tympan.board.exports.gotenberg.engines import pdfs_and_steps
from tympan.board.exports.gotenberg.form import GotenbergForm
from tympan.board.exports.gotenberg.known_fields import known_fields
from tympan.board.exports.gotenberg.renamed_fields import rename_fields
from tympan.board.exports.gotenberg.stages import LACKING, OPERATIONS, read_stages
from tympan.board.exports.gotenberg.stages.forms import pdfs_and_stages
from tympan.board.office.gotenberg import request_of
from tympan.board.problems import InvalidRequest
from tympan.board.web.routes import gotenberg  # noqa: F401  # Importing it declares its routes.
from tympan.board.web.routing import FORM, ROUTES

HTML, OFFICE = "chromium/convert/html", "libreoffice/convert"
PDF, PAGE = ("a.pdf", b"%PDF-"), ("index.html", b"<p>")
SOURCES = {
    "url": {"url": "https://pages.example/"},
    "html": {"files": PAGE},
    "markdown": {"files": [PAGE, ("a.md", b"a")]},
}
FORMS = {
    **{f"chromium/{to}/{of}": SOURCES[of] for to in ("convert", "screenshot") for of in SOURCES},
    OFFICE: {"files": ("a.docx", b"PK")},
    **{f"pdfengines/{name}": {"files": PDF} | more for name, more in ENGINE_FORMS.items()},
    **{f"pdf/{name}": {"files": PDF} | more for name, more in STAGE_FORMS.items()},
}
OFF_SWITCHES = """skipNetworkIdleEvent skipNetworkAlmostIdleEvent updateIndexes exportFormFields
    exportBookmarks useTransitionEffects displayPDFDocumentTitle allowPrinting allowCopying
    allowModifying allowAnnotating allowFillingForms allowAssembling"""
# A value that is not the default, for each field that is not a switch which is off by default.
SAMPLES = {
    **dict.fromkeys(OFF_SWITCHES.split(), "false"),
    **dict.fromkeys(("paperWidth", "paperHeight", "scale", "deviceScaleFactor"), "1.5"),
    **dict.fromkeys(("marginTop", "marginBottom", "marginLeft", "marginRight"), "1"),
    **dict.fromkeys(("nativePageRanges", "nativePages", "stampPages", "watermarkPages"), "2"),
    **dict.fromkeys(("initialView", "initialPage", "magnification", "pageLayout"), "2"),
    **dict.fromkeys(("rotatePages", "splitSpan", "openBookmarkLevels", "facturxVersion"), "2"),
    **dict.fromkeys(("quality", "nativeQuality", "imageQuality", "zoom"), "50"),
    **dict.fromkeys(("width", "height", "maxImageResolution", "nativeMaxImageResolution"), "150"),
    **dict.fromkeys(("nativeWatermarkFontHeight", "nativeWatermarkFontSize"), "30"),
    **dict.fromkeys(("nativeWatermarkRotateAngle", "nativeWatermarkRotation"), "30"),
    **dict.fromkeys(("failOnHttpStatusCodes", "failOnResourceHttpStatusCodes"), "[404]"),
    **dict.fromkeys(("pdfa", "nativePdfa"), "PDF/A-3b"),
    **dict.fromkeys(("stampOptions", "watermarkOptions"), '{"opacity": "0.5"}'),
    **dict.fromkeys(("stampSource", "watermarkSource"), "text"),
    **dict.fromkeys(("embeds", "stamp", "watermark", "facturxXml"), ("other.xml", b"<other/>")),
    "url": "https://pages.example/other",
    "stages": '[{"op": "select", "pages": "2"}]',
    "paperSize": "a5",
    "waitDelay": "1s",
    "format": "webp",
    "nativePdfua": "PDF/UA-1",
    "nativeWatermarkColor": "#ff0000",
    "splitMode": "pages",
    "rotateAngle": "180",
    "metadata": '{"Author": "Ada"}',
    "bookmarks": '[{"title": "End", "page": 2}]',
    "embedsMetadata": '{"invoice.xml": {"relationship": "Data"}}',
    "facturxConformanceLevel": "MINIMUM",
    "facturxDocumentType": "ORDER",
    "cookies": '[{"name": "a", "value": "b", "domain": "pages.example"}]',
    "extraHttpHeaders": '{"X-A": "b"}',
    "emulatedMediaType": "screen",
    "emulatedMediaFeatures": '{"prefers-color-scheme": "dark"}',
    "ignoreResourceHttpStatusDomains": '["pages.example"]',
    "failOnConsoleMessageTypes": '["error"]',
}
MARKED = {"nativeWatermarkText": "DRAFT"}
# What a field only qualifies, by the start of its name.
COMPANIONS = {
    "allow": {"ownerPassword": "secret"},
    "split": {"splitMode": "intervals", "splitSpan": "1"},
    "splitUnify": {"splitMode": "pages"},
    "rotatePages": {"rotateAngle": "90"},
    "imageQuality": {"optimizeImages": "true"},
    "embedsMetadata": {"embeds": XML},
    "facturx": ENGINE_FORMS["factur-x"],
    **{kind: {f"{kind}Source": "pdf", kind: SEAL} for kind in ("stamp", "watermark")},
    **{
        f"{kind}Expression": {f"{kind}Source": "text", f"{kind}Expression": "A", kind: []}
        for kind in ("stamp", "watermark")
    },
    **{f"{kind}Source": {f"{kind}Expression": "A", kind: []} for kind in ("stamp", "watermark")},
    **{f"nativeWatermark{part}": MARKED for part in ("Color", "Font", "Rotat")},
    "maxImage": {"reduceImageResolution": "true"},
    "nativeMaxImage": {"reduceImageResolution": "true"},
    "exportOnlyNotesPages": {"exportNotesPages": "true"},
    "zoom": {"magnification": "4"},
    "omitBackground": {"printBackground": "true"},
    "autoIndexBookmarks": {"bookmarks": '{"a.pdf": [{"title": "A", "page": 1}]}'},
}
# Reading the request fetches and unpacks these, before any route sees the form.
EVERY_FIELD = sorted(set().union(*map(known_fields, FORMS)) - {"downloadFrom", "archives"})


def outcome(route, **fields):
    """What the job would be, and the names that the reply would give as ignored."""
    form = form_of(FORMS[route] | fields, GotenbergForm(route))
    rename_fields(form)
    read_stages(form)
    family, _, rest = route.partition("/")
    if family == "chromium":
        job = content_of(form, ChromiumRoute(*rest.split("/")), None, needs_code=True).identity()
    elif family == "libreoffice":
        job = request_of(form, None)
    else:
        job = pdfs_and_stages(form) if family == "pdf" else pdfs_and_steps(rest, form)
    return [job, form.assets], form.ignored()


def refusal(route, **fields):
    with pytest.raises(InvalidRequest) as raised:
        outcome(route, **fields)
    return raised.value.detail


def job_without(route, name, others):
    """None if the other fields are refused without it."""
    with suppress(InvalidRequest):
        return outcome(route, **others | {name: []})[0]


def sample(route, name):
    if name == "emulatedMediaType" and "/screenshot/" in route:
        return "print"
    return "false" if (route, name) == (OFFICE, "nativeBookmarks") else SAMPLES.get(name, "true")


def test_these_are_all_the_routes_that_take_a_form():
    assert {it.path for it in ROUTES if it.path.startswith("/forms/")} == {
        f"/forms/{route}" for route in FORMS
    }


@pytest.mark.parametrize("route", FORMS)
def test_each_field_changes_the_job_or_is_refused_or_is_named_as_ignored(route):
    [declared] = (it.body[FORM] for it in ROUTES if it.path == f"/forms/{route}")
    described = {*declared.files, *declared.fields}
    stands_for = {"pdfengines/flatten": "flatten", "pdfengines/optimize": "optimizeImages"}
    refusals = {}
    for name in [*EVERY_FIELD, "colourOfMagic"]:
        is_known, others = name in known_fields(route), {}
        for start, companions in COMPANIONS.items():
            others |= companions if is_known and name.startswith(start) else {}
        try:
            job, ignored = outcome(route, **others | {name: sample(route, name)})
        except InvalidRequest as problem:
            refusals[name] = problem.detail
            continue
        if name not in ignored and name != stands_for.get(route):
            assert job != job_without(route, name, others), name
            assert name in described or not is_known or route.endswith("/read"), name
        # Gotenberg takes no quality for a PNG.
        assert not (is_known and name in ignored) or name == "quality", name
    if not route.endswith("/read"):  # These name the change, and not the field that asks for it.
        unnamed = {text for name, text in refusals.items() if name not in text}
        assert not {text for text in unnamed if "PDF/A" not in text}  # What a PDF/A rules out.
    # Only Gotenberg 9's own routes refuse what means nothing to them.
    assert ("colourOfMagic" in refusals) == route.startswith("pdf/")


def test_a_known_field_that_a_route_forgets_is_refused_unless_it_has_its_default():
    def checked(**fields):
        (form := form_of(fields, GotenbergForm(OFFICE))).check()
        return form.ignored()

    for fields in ({"exportNotes": "true"}, {"updateIndexes": "0"}, {"embeds": XML}):
        with pytest.raises(InvalidRequest, match=f"^{min(fields)}: Tympan does not support"):
            checked(**fields)
    assert checked(exportNotes="false", updateIndexes="true", metadata="{}", zoom="") == [
        "exportNotes",
        "updateIndexes",
    ]


def test_a_second_value_and_a_text_that_came_as_a_file_are_named():
    assert outcome(HTML, scale=["1", "2"], landscape=["true", "true"])[1] == ["scale"]
    assert outcome(HTML, scale=("scale", b"2"))[1] == ["scale"]
    assert outcome(HTML, files=[PAGE, ("a/b.css", b"1"), ("c/b.css", b"2")])[1] == ["b.css"]
    assert "more than once" in refusal(HTML, stages=['[{"op": "merge"}]', '[{"op": "optimize"}]'])


@pytest.mark.parametrize(
    ("route", "new", "old"),
    [
        (HTML, {"nativePages": "1-2, 4"}, {"nativePageRanges": "1-2, 4"}),
        (HTML, {"nativeBookmarks": "1"}, {"generateDocumentOutline": "true"}),
        (HTML, {"nativeTaggedPdf": "true"}, {"generateTaggedPdf": "true"}),
        (HTML, {"paperSize": "a4"}, {"paperWidth": "210mm", "paperHeight": "297mm"}),
        (HTML, {"paperSize": "Legal", "paperWidth": "5"}, {"paperWidth": "5", "paperHeight": "14"}),
        (OFFICE, {"nativeBookmarks": "false"}, {"exportBookmarks": "false"}),
        (OFFICE, {"singlePage": "true"}, {"singlePageSheets": "true"}),
        (OFFICE, {"nativePdfua": "PDF/UA-1"}, {"pdfua": "true"}),
        (OFFICE, {"nativePdfa": "PDF/A-1b"}, {"pdfa": "PDF/A-1b"}),
        (OFFICE, {"nativeWatermarkColor": "#0001ff"}, {"nativeWatermarkColor": "511"}),
        (OFFICE, {"nativeWatermarkRotation": "-45"}, {"nativeWatermarkRotateAngle": "3150"}),
        (OFFICE, {"magnification": "fitWidth"}, {"magnification": "2"}),
        (OFFICE, {"pageLayout": "twoColumnRight"}, {"pageLayout": "3"}),
        (OFFICE, {"stages": '[{"op": "merge"}]'}, {"merge": "true"}),
    ],
)
def test_a_new_name_does_what_the_old_one_does(route, new, old):
    others = MARKED if route == OFFICE else {}
    assert outcome(route, **others, **new) == outcome(route, **others, **old)


def test_names_that_contradict_each_other_are_refused():
    assert refusal(HTML, nativePages="1", nativePageRanges="2") == (
        "Invalid form data: 'nativePages' is Gotenberg 9's name for 'nativePageRanges', "
        "and the two have different values"
    )
    assert outcome(HTML, nativeTaggedPdf="1", generateTaggedPdf="True")[1] == []
    assert "'nativeBookmarks' is invalid" in refusal(HTML, nativeBookmarks="perhaps")
    mixed = outcome(OFFICE, stages='[{"op": "merge"}]', **ENGINE_FORMS["split"])[0][0]
    assert [step.op for step in mixed.options.finish] == ["merge", "split"]
    locking = '[{"op": "encrypt", "userPassword": "a"}]'
    assert "both 'stages' and" in refusal(HTML, stages=locking, userPassword="b")
    assert "PDF/A cannot be encrypted" in refusal(OFFICE, stages=locking, nativePdfa="PDF/A-2b")


@pytest.mark.parametrize(
    ("stage", "words"),
    [
        *(({"op": op}, f'does not support the stage "{op}"') for op in LACKING),
        ({"op": "shred"}, 'unknown operation "shred"'),
        ({"op": "rotate", "angle": 90, "degrees": 90}, 'rotate: unknown option "degrees"'),
        ({"op": "rotate", "angle": True}, '"angle" is invalid (got true, want an integer)'),
        ({"op": "encrypt", "userPassword": "a", "algorithm": "rc4-40"}, '"algorithm" rc4-40'),
        (
            {"op": "encrypt", "userPassword": "a", "permissions": {"printHighQuality": False}},
            "printHighQuality",
        ),
        ({"op": "remediate", "profile": "PDF/A-4"}, 'does not support the "profile" PDF/A-4'),
        ({"op": "remediate", "profile": "PDF/UA-1", "figureAltText": "A"}, "figureAltText"),
        ({"op": "stamp-image", "image": "logo.png"}, "form file 'logo.png' is required"),
    ],
)
def test_what_tympan_lacks_in_a_stage_is_refused_by_name(stage, words):
    for route in (HTML, OFFICE, "pdf/pipe", "pdfengines/merge"):
        assert words in refusal(route, stages=json.dumps([stage]))


VALUES = st.sampled_from(
    [None, True, 0, 1, -90, 1e300, 10**400, "", "1-", "!", "a.pdf", "PDF/A-2b", "Factur-X", "\0"]
) | st.sampled_from([[], ["1"], [{}], [[]], {"print": 1}, [{"title": "A", "children": 3}]])
STAGES = st.sampled_from(sorted(OPERATIONS)).flatmap(
    lambda op: st.fixed_dictionaries(
        {"op": st.just(op)}, optional=dict.fromkeys(OPERATIONS[op].options, VALUES)
    )
)


@settings(max_examples=150)
@given(st.lists(STAGES, min_size=1, max_size=2))
def test_any_stages_give_steps_or_a_refusal(stages):
    with suppress(InvalidRequest):
        [(pdfs, steps), assets], _ = outcome("pdf/pipe", stages=json.dumps(stages))
        assert (pdfs, bool(steps)) == ([PDF], True)
        assert {path for step in steps for path in step.assets} == assets.keys()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("waitWindowStatus", "ready"),
        ("titleBookmarks", "true"),
        ("splitUnify", "true"),
        ("rotatePages", "1"),
        ("stampOptions", '{"opacity": "0.5"}'),
        ("watermarkPages", "1"),
    ],
)
def test_a_field_that_the_first_release_ignored_is_named_and_not_refused(name, value):
    assert outcome(HTML, **{name: value}) == (outcome(HTML)[0], [name])


def test_only_the_new_name_waits_for_the_status_of_the_window():
    waits = outcome(HTML, waitForExpression='window.status === "ready"')
    assert outcome(HTML, waitForWindowStatus="ready") == waits


@pytest.mark.parametrize("name", ["stages", "userPassword", "ownerPassword"])
def test_a_field_that_may_encrypt_is_refused_if_it_comes_as_a_file(name):
    for route in (HTML, OFFICE):
        assert f"'{name}' must be sent as text" in refusal(route, **{name: ("blob", b"[]")})
