import re

import pytest

from tests import reference
from tympan.board.exports.options import Options

PAGES = [reference.DOCS.parent / "README.md", *sorted(reference.DOCS.glob("*.md"))]


@pytest.mark.parametrize("name", reference.PARTS)
def test_generated_parts_are_current(name):
    assert (reference.DOCS / name).read_text() == reference.refreshed(name), (
        "scripts/make-reference"
    )


def test_every_link_leads_somewhere_and_every_page_is_listed():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:])


def test_every_link_to_a_section_finds_its_heading():
    for page in PAGES:
        for target, section in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text()):
            text = (page.parent / target if target else page).read_text()
            headings = re.findall(r"^#+ (.+)", text.lower(), flags=re.M)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert section in anchors, (page.name, target, section)


def test_every_export_option_is_described():
    text = (reference.DOCS / "export.md").read_text()
    assert [name for name in Options.model_fields if f"`{name}`" not in text] == []
