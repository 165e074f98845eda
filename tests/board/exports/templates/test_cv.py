import io
import json
import re

import pytest
from pypdf import PdfReader

from tests import samples
from tests.board.exports.templates.support import export, pages_of, sample, squeezed
from tests.servers import refusal
from tympan.board.exports.conversion.templates.markup import as_line, as_prose


def test_the_text_is_in_reading_order(ada):
    (page,) = pages_of(export(ada, "cv", sample("cv.json")))
    parts = [
        "Ingrid Solheim", "I take books", "Experience", "Mar 2021 – Present", "Little Owl Press",
        "Cut the time", "Aug 2016 – Feb 2021", "Fjord & Folio", "Education", "Skills", "Dutch",
    ]  # fmt: skip
    assert re.search(".*".join(re.escape(squeezed(part)) for part in parts), squeezed(page))


@pytest.mark.parametrize("language", ["nb", "no", "nb-NO"])
def test_headings_and_dates_in_bokmal(ada, language):
    (page,) = pages_of(export(ada, "cv", sample("cv.json") | {"meta": {"language": language}}))
    assert "Arbeidserfaring" in page
    assert "aug.2016" in squeezed(page)


def test_old_names_and_free_dates_are_kept(ada):
    work = [
        {"name": "", "company": "Oldco", "startDate": "2017-19-39", "endDate": "until spring"},
        {"name": "Team", "company": "Bothco", "startDate": 2011, "endDate": None, "odd": [{}]},
    ]
    talks = [{"title": "Keynote", "date": "2009-05", "authors": [{"id": 1}]}]
    (page,) = pages_of(export(ada, "cv", {"work": work, "talks": talks, "unknown": [1]}))
    assert squeezed("Talks Keynote May 2009") in squeezed(page)
    for part in ("Oldco", "2017-19-39", "until spring", "Team", "Bothco", "2011"):
        assert squeezed(part) in squeezed(page)


def test_a_form_that_is_nearly_empty_prints_no_headings(ada):
    data = {
        "basics": {"name": "Ada", "image": "", "location": {"city": ""}, "profiles": [{}]},
        "work": [{"name": " ", "highlights": [""]}],
        "skills": [],
        "awards": None,
    }
    (page,) = pages_of(export(ada, "cv", data))
    assert page.strip() == "Ada"


def test_no_heading_ends_a_page(ada):
    work = [
        {"position": f"Role{n}", "name": f"Firm{n}", "highlights": ["Done"] * (n % 4) + [f"End{n}"]}
        for n in range(70)
    ]
    pages = pages_of(export(ada, "cv", {"work": work}))
    assert len(pages) > 4
    assert f"2/{len(pages)}" in squeezed(pages[1])
    for page in pages:
        assert re.search(r"Done|End", page.rpartition("Role")[2])


def test_data_stays_text(ada):
    name = '</style><b>Ada</b>"} *{display:none} {{ 7*7 }}'
    basics = {"name": name, "url": "javascript:alert(1)", "profiles": [{"url": "ada.example/me"}]}
    response = export(ada, "cv", {"basics": basics | {"summary": "line\n" * 60}})
    assert [squeezed(page).count(squeezed(name)) for page in pages_of(response)] == [1, 1]
    links = PdfReader(io.BytesIO(response.content)).pages[0].annotations
    assert [link.get_object()["/A"]["/URI"] for link in links] == ["https://ada.example/me"]


def test_an_empty_list_hides_no_older_name(ada):
    data = {
        "projects": [{"name": "Loom", "keywords": [], "technologies": ["Punched cards"]}],
        "certificates": [],
        "certifications": [{"name": "Weaver"}],
    }
    (page,) = pages_of(export(ada, "cv", data))
    assert squeezed(page) == squeezed("Projects Loom Punched cards Certificates Weaver")


def test_no_shape_of_the_language_is_a_mistake(ada):
    work = {"work": [{"name": "Nord"}]}
    for given, heading in [
        ({"language": ["nb", "en"]}, "Arbeidserfaring"),
        ({"language": [{"name": "Norsk"}], "meta": {"lang": {"code": 7}}}, "Experience"),
    ]:
        assert pages_of(export(ada, "cv", work | given))[0].startswith(heading)


def test_a_section_of_ones_own_loses_no_entry(ada):
    data = {
        "talks": [{"title": "Dated", "date": "2020", "type": {"odd": 1}}, "Bare", None],
        "clubs": [{"name": "Chess"}],
        "notes": [{"name": "Private"}],
        "meta": {"extraSections": ["clubs"]},
    }
    (page,) = pages_of(export(ada, "cv", data))
    assert squeezed(page) == squeezed("Talks Dated 2020 Bare Clubs Chess")


def test_html_is_printed_as_formatting(ada):
    summary = (
        "<p>I <strong>bind</strong></p><ul><li>books</li></ul><script>document.write(1)</script>"
    )
    work = [{"position": "R&amp;D <i>lead</i>", "name": "A&B", "keywords": ["<b>C</b>", "Vec<T>"]}]
    (page,) = pages_of(export(ada, "cv", {"basics": {"summary": summary}, "work": work}))
    assert squeezed(page) == squeezed("I bind books Experience R&D lead A&B C · Vec<T>")


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        (
            "a < b, List<String> and the <b> tag",
            "a &lt; b, List&lt;String&gt; and the &lt;b&gt; tag",
        ),
        ("one </br>\n two<BR/>three", "one<br>two<br>three"),
        ("<li>a\n<li><em>b", "<ul><li>a</li><li>&lt;em&gt;b</li></ul>"),
        ("</div><b onclick='x()'><i>a</b></i>", "<b><i>a</i></b>"),
        ('<a href="javascript:x()">a</a>', "<a>a</a>"),
        ("<a href=a.example/?b&amp;c>a</a>", '<a href="https://a.example/?b&amp;c">a</a>'),
        ('<x-y>a<tag key="b">c<img src=d>', "&lt;x-y&gt;ac"),
        ("&lt;b&gt;a&lt;/b&gt; &copy=1", "&lt;b&gt;a&lt;/b&gt; &amp;copy=1"),
        ("<p> </p><!-- note -->", ""),
    ],
)
def test_only_formatting_is_kept_of_html(text, printed):
    assert as_prose(text) == printed


def test_a_heading_with_html_stays_on_one_line():
    assert as_line("<p>Lead<br><b>binder</b></p>") == "Lead <b>binder</b>"


def test_a_mistake_names_its_field(ada):
    response = export(ada, "cv", {"work": [{}, {}, {"startDate": {"year": 2020}}]})
    assert refusal(response) == (400, "invalid_request")
    assert response.json()["detail"] == "data.work.2.startDate: expected text"
    assert export(ada, "cv", {"work": {}}).json()["detail"] == "data.work: expected a list"


@pytest.mark.parametrize("path", samples.files("resumes", "*.json"), ids=lambda path: path.stem)
def test_real_files_lose_no_employer_or_year(ada, path):
    data = json.loads(path.read_bytes())
    text = squeezed("".join(pages_of(export(ada, "cv", data))))
    assert not re.search(r"</\w+>|<br>", text)
    for entry in data["work"] + data["education"]:
        for field in ("name", "company", "institution"):
            assert squeezed(entry.get(field, "")) in text
        for field in ("startDate", "endDate"):
            assert squeezed((entry.get(field) or "")[:4]) in text
