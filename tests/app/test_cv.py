import io
import itertools
import json
import re
from pathlib import Path

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests import samples
from tests.app.visitors import MARKUP, barriers, requests_to
from tests.pdfs import text_of
from tests.servers import ASYNC, ROOT, STUCK
from tests.standin import marker
from tympan.board.exports.conversion.templates import cv

SAMPLE = json.loads((ROOT / "static/samples/cv.json").read_text())
ODD = """{"$schema": "x", "id": 12345678901234567891, "meta": {"theme": "flat", "lang": "nb-NO"},
 "basics": {"name": "Åse", "location": "Bodø", "picture": "", "pronouns": {"short": null}},
 "work": [{"company": "Nord", "endDate": null, "team": [1, {"size": 2.5}], "summary": ["a", "b"]}],
 "education": [{"gpa": 4.0}, {}], "skills": ["Python"], "awards": null,
 "talks": [{"title": "On type", "date": "2020"}]}"""


def exactly(text):
    return json.loads(text, parse_float=str)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def box(scope, name):
    return scope.get_by_role("textbox", name=name, exact=True)


def save(page):
    press(page, "Save")
    expect(page.locator(".cv-title .badge")).to_have_text("Saved")


def upload(page, content):
    file = {"name": "resume.json", "mimeType": "application/json", "buffer": content}
    page.locator("input[name=resume]").set_input_files(file)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return Path(download.value.path()).read_bytes()


def as_json(page):
    return exactly(downloaded(page, page.get_by_role("button", name="Download as JSON")))


def store(user, name="General", data=SAMPLE):
    document = {"name": name, "template": "cv", "data": data}
    return user.post("/api/documents", json=document).json()["id"]


def stored(user, document_id):
    return user.get(f"/api/documents/{document_id}").json()


def test_from_an_empty_form_to_a_public_link(visit, server, ada):
    page = visit(server, "cv", ada)
    expect(page.get_by_text("No saved CVs yet")).to_be_visible()
    page.get_by_role("button", name="Start a new CV").click()
    box(page, "Full name").fill("Åse Lovelace")
    page.get_by_label("Language of the headings").select_option("nb")
    for position in ("Printer", "Mistake", "Binder"):
        press(page, "Add a job")
        page.keyboard.type(position)
    press(page, "Remove: Mistake")
    press(page.get_by_role("dialog"), "Remove")
    press(page, "Move up: Binder")
    expect(page.get_by_role("button", name="Move up: Binder")).to_be_focused()
    box(page, "Highlights").first.fill("Sewed spines\n\nGilded edges")

    press(page, "Preview PDF")
    assert "Gilded edges" in text_of(downloaded(page, page.get_by_role("link", name="Download")))
    press(page, "Save and publish")
    url = box(page, "Public link").input_value()
    expect(page.get_by_text("will not work for anyone else")).to_be_visible()
    box(page, "Professional title").fill("Unsaved title")
    expect(page.get_by_text("not in the link until you save")).to_be_visible()
    expect(page.get_by_text("made changes since this PDF")).to_be_visible()
    assert barriers(page) == []

    text = text_of(httpx.get(url, timeout=70).content)
    assert text.startswith("Åse Lovelace")
    assert text.lower().index("arbeidserfaring") < text.index("Binder") < text.index("Printer")
    assert "Mistake" not in text
    assert "Unsaved title" not in text

    press(page, "Unpublish")
    press(page.get_by_role("dialog"), "Unpublish")
    expect(box(page, "Public link")).to_be_hidden()
    assert httpx.get(url).status_code == 404


def round_trip(page, content):
    upload(page, content)
    save(page)
    page.reload()
    return as_json(page)


def test_an_import_loses_nothing_and_an_edit_changes_only_its_field(visit, server, ada):
    page = visit(server, "cv", ada)
    for content, reason in [
        (b"%PDF-1.7", "not a JSON file"),
        (b'{"basics": {},\n}', "line 2"),
        (b'{"lines": []}', "none of JSON Resume's sections"),
        (b'{"work": {"name": "Nord"}}', "“work”"),
        (ODD.encode("cp1252"), "UTF-8"),
    ]:
        upload(page, content)
        expect(page.get_by_role("alert")).to_contain_text(reason)

    wanted = exactly(ODD)
    assert round_trip(page, ODD.replace("\n", "\r\n").encode("utf-16")) == wanted
    expect(page.get_by_label("Language of the headings")).to_have_value("nb")
    box(page, "Town or city").fill("Bodø sentrum")
    page.locator("summary", has_text="Nord").click()
    box(page, "Employer").fill("Sør")
    wanted["basics"]["location"] = {"address": "Bodø", "city": "Bodø sentrum"}
    wanted["work"][0]["company"] = "Sør"
    assert as_json(page) == wanted


@pytest.mark.slow
@pytest.mark.parametrize("file", samples.files("resumes", "*.json"), ids=lambda file: file.stem)
def test_real_files_survive_saving(visit, server, ada, file):
    assert round_trip(visit(server, "cv", ada), file.read_bytes()) == exactly(file.read_bytes())


def test_a_refused_field_is_marked_and_focused(visit, server, ada):
    page = visit(server, "cv", ada)
    upload(page, b'\xef\xbb\xbf{"work": [{"name": "A"}, {"name": "B", "type": ["part time"]}]}')
    press(page, "Save")
    faulty = box(page, "Type")
    expect(faulty).to_be_focused()
    expect(faulty).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_role("alert")).to_have_text(
        "Something that you entered is not valid.Look at: Type."
    )
    faulty.fill("Part time")
    expect(page.locator("[aria-invalid]")).to_have_count(0)
    save(page)


def test_all_that_is_printed_can_be_seen_and_removed(visit, server, ada):
    def filled(*models):
        """Under each name that the template reads, a text that is found nowhere else."""
        fields = [field for model in models for field in model.model_fields.values()]
        aliases = [field.validation_alias for field in fields]
        names = [name for alias in aliases for name in getattr(alias, "choices", [alias])]
        return {name: f"Q{next(numbers)}Z" for name in names}

    numbers = itertools.count()
    lists = [name for name, field in cv.Resume.model_fields.items() if field.default == ()]
    topics = ("skills", "languages", "interests")
    data = {
        name: [filled(cv.Topic if name in topics else cv.Entry)]
        for name in (*lists, "certifications", "talks")
    }
    places = {"location": filled(cv.Location), "profiles": [filled(cv.Profile)]}
    data["basics"] = filled(cv.Basics) | places
    document = store(ada, data=data)
    printed = set(re.findall(r"Q\d+Z", json.dumps(cv.view(data), default=str)))
    page = visit(server, f"cv?document={document}", ada)
    expect(page.locator(".cv-photo")).to_have_text(data["basics"]["image"])
    press(page, "Remove the photo")
    shown = page.locator(".cv-fields [data-field^=data]:is(input, textarea)").evaluate_all(
        """(boxes) => boxes.map((box) => {
          const was = box.value;
          Object.assign(box, {value: ""}).dispatchEvent(new Event("input", {bubbles: true}));
          return was;
        })"""
    )
    assert printed - set(shown) == {data["basics"]["image"]}
    save(page)
    assert "Q" not in json.dumps(stored(ada, document)["data"])


def test_a_list_of_languages_is_saved_and_a_photo_is_shown(visit, server, ada):
    page = visit(server, "cv", ada)
    upload(page, b'{"basics": {"picture": "old.png"}, "language": ["nb", "en"], "awards": {}}')
    expect(page.get_by_label("Language of the headings")).to_have_value("nb")
    Image.new("RGB", (900, 300), "teal").save(picture := io.BytesIO(), "PNG")
    file = {"name": "me.png", "mimeType": "image/png", "buffer": picture.getvalue()}
    page.locator("input[accept^=image]").set_input_files(file)
    thumbnail = page.get_by_role("img", name="Your photo")
    middle = Image.open(io.BytesIO(thumbnail.screenshot())).getpixel((30, 30))
    assert middle[:3] == pytest.approx((0, 128, 128), abs=5)
    save(page)
    press(page, "Remove the photo")
    expect(thumbnail).to_be_hidden()


def test_a_section_of_ones_own_outlasts_its_dated_entries(visit, server, ada):
    def own(name):
        return [{"name": f"Dated {name}", "date": "2020"}, {"name": f"Undated {name}"}]

    document = store(ada, data={"talks": own("talk"), "clubs": own("club")})
    page = visit(server, f"cv?document={document}", ada)
    press(page, "Remove: Dated club")
    press(page.get_by_role("dialog"), "Remove")
    save(page)
    press(page, "Tailor a copy")
    page.get_by_role("checkbox", name="Dated talk 2020").uncheck()
    press(page.get_by_role("dialog"), "Make the copy")
    expect(page.locator(".cv-entries summary")).to_have_text(["Undated talk", "Undated club"])
    pdf = ada.post(f"/api/documents/{page.url.split('=')[1]}/export").content
    assert " ".join(text_of(pdf).split()) == "Talks Undated talk Clubs Undated club"


def test_two_tabs_lose_nothing_and_know_what_is_public(visit, server, ada):
    def basics(document_id):
        return stored(ada, document_id)["data"]["basics"]

    document = store(ada)
    first = visit(server, f"cv?document={document}", ada)
    second = first.context.new_page()
    second.goto(first.url)
    box(second, "Phone").fill("222")
    box(first, "Professional title").fill("First")
    press(first, "Save and publish")
    expect(second.get_by_text("Anyone with the link can download")).to_be_visible()

    press(second, "Save")
    conflict = second.get_by_role("dialog", name="changed somewhere else")
    expect(conflict).to_contain_text("It is published.")
    assert barriers(second) == []
    press(conflict, "Cancel")
    expect(box(second, "Phone")).to_have_value("222")
    assert basics(document) == SAMPLE["basics"] | {"label": "First"}
    press(second, "Save")
    press(conflict, "Replace the other version with mine")
    expect(box(first, "Phone")).to_have_value("222")  # It had nothing unsaved, so it follows.

    for name, choice in [
        ("A", "Discard my changes and open the other"),
        ("B", "Save mine as a new CV"),
    ]:
        box(second, "Phone").fill("333")
        ada.put(f"/api/documents/{document}", json={"name": name}).raise_for_status()
        press(second, "Save")
        press(conflict, choice)
        expect(second.locator(".cv-title .badge")).to_have_text("Saved")
    expect(box(second, "Name of this CV")).to_have_value("A (my version)")
    expect(second.get_by_text("Only you can see")).to_be_visible()
    assert [basics(each)["phone"] for each in (document, second.url.split("=")[1])] == [
        "222",
        "333",
    ]


def test_a_tailored_copy_leaves_the_original_as_it_was(visit, server, ada):
    original = store(ada, MARKUP)
    page = visit(server, "cv", ada, width=390, color_scheme="dark")
    page.get_by_role("link", name=MARKUP).click()
    press(page, "Tailor a copy")
    dialog = page.get_by_role("dialog")
    box(dialog, "Professional title").fill("Book designer")
    dialog.get_by_label("Nordkant Trykk").uncheck()
    assert barriers(page) == []
    press(dialog, "Make the copy")
    expect(box(page, "Name of this CV")).to_have_value(f"{MARKUP} (tailored)")
    box(page, "Name of this CV").fill("For Folio")
    save(page)

    copy = stored(ada, page.url.split("=")[1])
    basics = SAMPLE["basics"] | {"label": "Book designer"}
    assert copy["name"] == "For Folio"
    assert copy["data"] == SAMPLE | {"basics": basics, "work": SAMPLE["work"][:2]}
    assert stored(ada, original)["data"] == SAMPLE

    press(page, "Delete")
    press(dialog, "Delete")
    expect(page.locator(".cv-saved a")).to_have_text([MARKUP])


@pytest.mark.slow
def test_unsaved_work_is_not_replaced_without_a_question(visit, server, ada):
    first = store(ada)
    page = visit(server, f"cv?document={first}", ada)
    box(page, "Phone").fill("12345")
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    page.get_by_role("link", name="All CVs").click()
    page.get_by_role("button", name="Try a sample").click()
    press(page.get_by_role("dialog"), "Cancel")
    page.get_by_role("link", name="Continue editing").click()
    expect(box(page, "Phone")).to_have_value("12345")

    page.go_back()
    page.get_by_role("button", name="Try a sample").click()
    press(page.get_by_role("dialog"), "Save")
    expect(box(page, "Phone")).to_have_value(SAMPLE["basics"]["phone"])
    assert stored(ada, first)["data"]["basics"]["phone"] == "12345"


def test_busy_is_a_sentence_in_bokmal_after_one_request(visit, server, ada, bob):
    page = visit(server, "cv?document=new", ada, locale="nb-NO")
    box(page, "Fullt navn").fill("Åse")
    sent = requests_to(page, "POST", "/api/exports")
    holder = bob.export(STUCK, headers=ASYNC).json()["id"]
    try:
        page.get_by_role("button", name="Forhåndsvis PDF").evaluate("b => (b.click(), b.click())")
        expect(page.get_by_role("alert")).to_contain_text("Serveren er opptatt")
    finally:
        bob.post(f"/api/jobs/{holder}/cancel").raise_for_status()
    expect(box(page, "Fullt navn")).to_have_value("Åse")
    assert len(sent) == 1


@pytest.mark.slow
def test_a_timeout_is_a_sentence_after_one_request(visit, serve):
    server = serve(export_timeout=1)
    page = visit(server, "cv?document=new", server.user())
    box(page, "Full name").fill(marker("hang"))
    sent = requests_to(page, "POST", "/api/exports")
    press(page, "Preview PDF")
    expect(page.get_by_role("alert")).to_contain_text("took too long")
    expect(box(page, "Full name")).to_have_value(marker("hang"))
    assert len(sent) == 1
