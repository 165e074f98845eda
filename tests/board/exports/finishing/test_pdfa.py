"""PDF/A from uploads: what is repaired, what is refused, and that veraPDF agrees."""

import io
import random

import pikepdf
import pytest
from PIL import Image, ImageChops, ImageCms

from tests import samples
from tests.board.exports.finishing import flawed
from tests.board.exports.finishing.drawings import opened, saved
from tests.board.exports.finishing.flawed import (
    HOPELESS,
    NOT_IN_1B,
    REPAIRABLE,
    Draft,
    is_same_picture,
)
from tests.board.exports.finishing.steps_here import run_steps
from tests.pdfs import text_of
from tests.verapdf import failed_rules
from tympan.board.exports.finishing import metadata, pdfa
from tympan.board.exports.finishing.batch import Batch, NamedPdf
from tympan.board.exports.finishing.pdfa import profiles
from tympan.board.problems import PdfNonconforming, PdfUnsupported


def as_pdfa(pdf, level="2b", *steps):
    return run_steps(bytes(pdf), *steps, {"op": "pdfa", "level": level})


def label_of(content):
    return metadata.read(opened(content))["pdfa"]


def repaired(name, level="2b"):
    return opened(as_pdfa(REPAIRABLE[name](), level).content)


@pytest.mark.parametrize("name", REPAIRABLE)
def test_a_repair_leaves_the_page_as_it_looked(name):
    before = bytes(REPAIRABLE[name]())
    after = as_pdfa(before, "1b").content
    assert (label_of(after), after[:8]) == ("1b", b"%PDF-1.4")
    assert is_same_picture(before, after)


@pytest.mark.parametrize("name", NOT_IN_1B)
def test_what_only_part_1_forbids_points_to_2b(name):
    make, words = NOT_IN_1B[name]
    with pytest.raises(PdfNonconforming, match=f"{words}.*2b allows"):
        as_pdfa(make(), "1b")
    assert is_same_picture(bytes(make()), as_pdfa(make()).content)


@pytest.mark.parametrize("name", HOPELESS)
def test_what_cannot_be_repaired_is_named(name):
    make, words = HOPELESS[name]
    with pytest.raises(PdfNonconforming) as refused:
        as_pdfa(make())
    assert refused.value.detail.startswith("a.pdf cannot be made a PDF/A-2b. ")
    assert [words in cause for cause in refused.value.members["causes"]] == [True]


def test_a_cause_names_each_page_that_draws_it():
    draft = Draft(b"/X Do", f"/Font << /F {flawed.HELVETICA} >>").with_form(flawed.HELLO)
    draft.pdf.add_blank_page()
    draft.pdf.pages.extend([draft.pdf.pages[0]] * 6)
    with pytest.raises(PdfNonconforming, match="On pages 1, 3, 4, 5, 6 and 2 more, the font"):
        as_pdfa(draft)


@pytest.mark.parametrize("name", ["scripts", "hidden comment", "CMYK"])
def test_a_repair_that_takes_something_away_warns(name):
    assert as_pdfa(REPAIRABLE[name]()).codes == ["pdfa_changed"]


def test_a_link_outlives_the_script_that_followed_it():
    assert as_pdfa(REPAIRABLE["wrong widths"]()).codes == []
    pdf = repaired("scripts")
    action = pdf.pages[0].Annots[0].A
    assert (action.URI, list(action.Next), "/OpenAction" in pdf.Root) == ("a", [], False)


def test_a_hidden_field_keeps_its_value():
    pdf = repaired("hidden field")
    assert pdf.Root.AcroForm.Fields[0].V == "kept"


def test_a_field_is_drawn_with_the_forms_own_font():
    members = f"{flawed.FIELD} /FT /Tx /V (Ada) /DA (/F 12 Tf)"
    draft = Draft(b"").with_font().with_annotation(members, b"", form="/NeedAppearances true")
    draft.page.Resources.Font.F.BaseFont = pikepdf.Name.Vera  # Whole, so it has every letter.
    pdf = opened(as_pdfa(draft).content)
    assert "/NeedAppearances" not in pdf.Root.AcroForm
    pdf.flatten_annotations()
    assert text_of(saved(pdf)) == "Ada"


def test_text_can_still_be_copied_from_a_font_that_is_encoded_anew():
    assert text_of(as_pdfa(REPAIRABLE["renamed glyphs"]()).content) == "Zello all more"


def test_the_press_that_a_pdf_was_made_for_stays_its_output_intent():
    pdf = repaired("for a press")
    [intent] = pdf.Root.OutputIntents
    assert (intent.OutputConditionIdentifier, intent.DestOutputProfile.N) == ("Press", 4)


def test_a_pdf_that_is_refused_is_left_as_it_was():
    draft = REPAIRABLE["scripts"]().with_font(width=900).with_form(flawed.HELLO, flawed.GROUP)
    draft.page.Contents.write(b"/X Do " + b"q " * 30)

    def state():
        pdf = draft.pdf
        parts = pdf.Root, draft.page, draft.page.Annots[0], draft.page.Resources.Font.F
        form = draft.page.Resources.XObject.X
        return [part.unparse(resolved=True) for part in parts], form.read_bytes(), "/Group" in form

    metadata.reconcile(draft.pdf)
    before, batch = state(), Batch([], {})
    with pytest.raises(PdfNonconforming):
        pdfa.conform(NamedPdf("a.pdf", draft.pdf), "1b", batch)
    assert (state()[1:], state()[0][1:]) == (before[1:], before[0][1:])
    assert "/OpenAction" in draft.pdf.Root
    assert (metadata.read(draft.pdf)["pdfa"], batch.warnings) == (None, [])


def test_a_false_label_is_not_passed_on():
    draft = HOPELESS["font"][0]().with_metadata(
        "<id:part>2</id:part><id:conformance>B</id:conformance>"
    )
    result = run_steps(bytes(draft), {"op": "rotate", "angle": 90})
    assert (label_of(result.content), result.codes) == (None, ["standard_lost"])


def as_srgb(profile, image):
    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    return ImageCms.profileToProfile(
        image, source, ImageCms.createProfile("sRGB"), outputMode="RGB"
    )


def test_the_profiles_give_the_colours_that_they_stand_for():
    colours = Image.frombytes("RGB", (50, 50), random.Random(1).randbytes(7500))
    older = profiles.as_version_2(flawed.version_4_profile())
    assert profiles.header_of(older).version == 2
    for profile in (profiles.standard_profile(3), older):
        differences = ImageChops.difference(as_srgb(profile, colours), colours).getextrema()
        assert max(most for _, most in differences) <= 1
    for inks, seen in {(0, 0, 0, 0): (255, 255, 255), (0, 255, 255, 0): (237, 28, 36)}.items():
        converted = as_srgb(profiles.standard_profile(4), Image.new("CMYK", (1, 1), inks))
        assert converted.getpixel((0, 0)) == pytest.approx(seen, abs=3)


@pytest.mark.parametrize("seed", range(10))
def test_text_stays_in_its_place_whatever_widths_were_stated(seed):
    chance = random.Random(seed)
    spacing = b"%d Tc %d Tw %d Tz" % (
        chance.randrange(4),
        chance.randrange(9),
        chance.randint(70, 130),
    )
    words = "".join(chance.choices("abc XYZ", k=8)).encode()
    draft = flawed.text(b"%s [(%s) 120 (%s)] TJ (!) Tj" % (spacing, words, words))
    before = bytes(draft.with_font(width=chance.randint(200, 900)))
    assert is_same_picture(before, as_pdfa(before).content)


def mangled(make, seed):
    """With one member of one object gone, or of another type."""
    chance, pdf = random.Random(seed), opened(bytes(make()))
    holders = [
        each for each in pdf.objects if isinstance(each, pikepdf.Dictionary | pikepdf.Stream)
    ]
    kept = {"/Length", "/Pages", "/Kids", "/Count", "/Parent"}
    holder, key = chance.choice(
        [(each, key) for each in holders for key in sorted(each.keys() - kept)]
    )
    if value := chance.choice([None, None, 7, "text", pikepdf.Name.Odd, pikepdf.Array([1, 2])]):
        holder[key] = value
    else:
        del holder[key]
    pdf.save(file := io.BytesIO(), fix_metadata_version=False)
    return file.getvalue()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:This document has .* form widget")
@pytest.mark.parametrize("level", ["1b", "2b", "3b"])
def test_verapdf_passes_whatever_is_labelled(level):
    drafts = REPAIRABLE | ({} if level == "1b" else {n: make for n, (make, _) in NOT_IN_1B.items()})
    if level == "3b":
        drafts["attachment"] = HOPELESS["attachment"][0]
    labelled = {name: as_pdfa(make(), level).content for name, make in drafts.items()}
    uploads = {
        f"{name}, mangled": mangled(make, f"{name} {level}") for name, make in drafts.items()
    }
    if level == "3b":  # Half of them are electronic invoices, which the other levels refuse.
        uploads |= {str(path): path.read_bytes() for path in samples.files("invoices", "*.pdf")}
    causes = {}
    for name, content in uploads.items():
        try:
            labelled[name] = as_pdfa(content, level).content
        except (PdfNonconforming, PdfUnsupported) as refused:
            causes[name] = refused.detail
    assert len(labelled) > len(drafts) + len(uploads) / 2
    assert all("mangled" in name or "is not embedded" in cause for name, cause in causes.items())
    assert {name: rules for name, rules in failed_rules(labelled, level).items() if rules} == {}
