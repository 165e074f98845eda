import json

import pytest

from tests.board.exports.templates.support import export, pages_of
from tests.servers import refusal
from tympan.board.exports.conversion.templates import Templates
from tympan.board.exports.template_folder import read_templates
from tympan.board.problems import CannotStart, InvalidRequest, RenderFailed, TooLarge


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def load(folder, files):
    return Templates(read_templates(write(folder, files)))


def page_of(folder, template, data):
    files = load(folder, {"t.html": template}).render("t", data)
    return files["index.html"].decode("utf-8-sig")


def test_an_operators_templates_print_and_fail_without_a_trace(serve, tmp_path):
    files = {
        "letter/index.html": '<link rel=stylesheet href="css/a.css">{% include "body.html" %}',
        "letter/body.html": "<p>Dear {{ name }}",
        "letter/css/a.css": "p::after { content: '!' }",
        "price.html": "\n{{ cost | money('EUR') }}",
    }
    server = serve("real", templates_dir=write(tmp_path / "templates", files))
    ada = server.user()
    assert ada.get("/api/templates").json() == {"templates": ["cv", "invoice", "letter", "price"]}
    assert pages_of(export(ada, "letter", {"name": "<i>Bo"})) == ["Dear <i>Bo!"]

    response = export(ada, "price", {"cost": "secret"})
    assert refusal(response) == (422, "pdf_render_failed")
    assert "index.html:2: 'secret' is not a number" in response.json()["detail"]
    assert refusal(export(ada, "../price", {})) == (400, "invalid_request")
    server.stop()
    assert "template failed name=price" in server.log
    assert "secret" not in server.log


def test_members_filters_and_gaps(tmp_path):
    template = (
        "\ufeff{{ order.items[0] | money('NOK', 'nb-NO') }}|{{ day | date('de') }}|{{ empty }}"
        "{{ note if note }}{% for x in absent %}?{% endfor %}{{ other | default('-') }}"
    )
    data = {"order": {"items": [1234.565]}, "day": "2026-03-01", "empty": None}
    assert page_of(tmp_path, template, data) == "1\xa0234,57\xa0kr|1. März 2026|-"


@pytest.mark.parametrize(
    ("template", "field"),
    [
        ("{{ name }}", "data.name"),
        ("{{ buyer.name }}", "data.buyer"),
        ("{% for row in rows %}{{ row.cost | money('EUR') }}{% endfor %}", "data.rows.1.cost"),
    ],
)
def test_printing_what_is_missing_names_the_field(tmp_path, template, field):
    with pytest.raises(InvalidRequest, match=f"^{field}: Field required"):
        page_of(tmp_path, template, {"rows": [{"cost": 1}, {}]})


def test_a_schema_checks_the_data(tmp_path):
    schema = {"required": ["to"], "properties": {"to": {"items": {"type": "string"}}}}
    templates = load(tmp_path, {"t.html": "x", "t.schema.json": json.dumps(schema)})
    with pytest.raises(InvalidRequest, match=r"^data\.to: Field required"):
        templates.render("t", {})
    with pytest.raises(InvalidRequest, match=r"^data\.to\.1: "):
        templates.render("t", {"to": ["a", 2]})


@pytest.mark.parametrize("template", ["{{ ''.__class__.__mro__ }}", "{% include '../t.html' %}"])
def test_a_template_stays_in_its_sandbox(tmp_path, template):
    with pytest.raises(RenderFailed):
        page_of(tmp_path, template, {})


def test_a_page_cannot_grow_without_end(tmp_path):
    with pytest.raises(TooLarge):
        page_of(tmp_path, "{% for _ in range(99999) %}{{ x }}{% endfor %}", {"x": "x" * 10**6})


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "No such file"),
        ({"a.html": "\n{% if %}"}, "a.html.*line 2"),
        ({"a.html": "x", "a/index.html": "y"}, "two templates named a"),
        ({"a/index.html": "x", "a/schema.json": '{"type": 3}'}, "schema is not valid"),
    ],
)
def test_a_broken_folder_stops_the_start(tmp_path, files, cause):
    with pytest.raises(CannotStart, match=f"templates_dir.*{cause}"):
        load(tmp_path / "templates", files)
