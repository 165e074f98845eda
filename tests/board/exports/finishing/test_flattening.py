import io

import pikepdf
import pypdfium2
import pytest
from pikepdf import Dictionary, Name
from PIL import ImageChops, ImageStat
from reportlab.pdfgen.canvas import Canvas

from tests.board.exports.finishing.drawings import BLUE, RED, box_of, ink_of, opened, saved, sheets
from tests.board.exports.finishing.forms import form
from tests.board.exports.finishing.steps_here import run_steps
from tests.pdfs import picture_of, text_of
from tympan.board.problems import PdfUnsupported

MULTILINE, PASSWORD, RADIO, COMBO, COMB = 1 << 12, 1 << 13, 1 << 15, 1 << 17, 1 << 24
OPTIONS = [["no", "Norway"], ["se", "Sweden"], ["fi", "Finland"]]


def flattened(pdf):
    return run_steps(saved(pdf), {"op": "flatten"})


def appearance(pdf, content, **members):
    return pdf.make_stream(content, BBox=[0, 0, 200, 20], **members)


def annotated(kind, **members):
    annotation = Dictionary(Subtype=Name(f"/{kind}"), Rect=[100, 400, 200, 500], **members)
    pdf = sheets()
    pdf.pages[0].Annots = [pdf.make_indirect(annotation)]
    return pdf


def test_a_filled_form_looks_as_in_a_viewer_and_keeps_only_its_link():
    canvas = Canvas(file := io.BytesIO(), pagesize=(200, 200))
    canvas.acroForm.textfield(name="a", value="Ada", x=10, y=150, width=150, height=20)
    canvas.acroForm.checkbox(name="b", checked=True, x=10, y=100)
    canvas.acroForm.radio(name="c", value="1", x=10, y=50)
    canvas.acroForm.radio(name="c", value="2", selected=True, x=50, y=50)
    canvas.linkURL("https://example.org/", (0, 0, 9, 9))
    canvas.showPage()
    canvas.save()
    result = run_steps(file.getvalue(), {"op": "flatten"})
    with pypdfium2.PdfDocument(file.getvalue()) as viewer:
        viewer.init_forms()
        pypdfium2.raw.FPDF_SetFormFieldHighlightAlpha(viewer.formenv, 0)
        shown = viewer[0].render().to_pil().convert("RGB")
    assert max(ImageStat.Stat(ImageChops.difference(shown, picture_of(result.content))).mean) < 0.3
    assert (text_of(result.content), result.codes) == ("Ada", [])
    with opened(result.content) as pdf:
        assert [each.A.URI for each in pdf.pages[0].Annots] == ["https://example.org/"]
    assert b"/Widget" not in result.content
    assert b"/AcroForm" not in result.content


@pytest.mark.parametrize(
    ("members", "text"),
    [
        ({"V": "Bjørn (€5) \\ Łódź Příliš İş"}, "Bjørn (€5) \\ Łódź Příliš İş"),
        ({"V": "secret", "Ff": PASSWORD}, "******"),
        ({"V": "123", "Ff": COMB, "MaxLen": 5}, "1 2 3"),
        ({"V": "se", "FT": Name.Ch, "Ff": COMBO, "Opt": OPTIONS}, "Sweden"),
        ({"V": "fi", "FT": Name.Ch, "Opt": OPTIONS}, "Finland"),
        ({"V": "hidden", "F": 2}, ""),
        ({"V": "for print only", "F": 36}, ""),
    ],
)
def test_a_value_without_an_appearance_is_drawn(members, text):
    result = flattened(form(**members))
    assert (text_of(result.content), result.codes) == (text, [])


@pytest.mark.parametrize("is_parent_listed", [True, False])
def test_a_value_and_its_style_are_inherited(is_parent_listed):
    pdf = form()
    [widget] = pdf.Root.AcroForm.Fields
    widget.Parent = pdf.make_indirect(Dictionary(V="Ada", DA="/TiRo 0 Tf 1 0 0 rg", Kids=[widget]))
    if is_parent_listed:
        pdf.Root.AcroForm.Fields = [widget.Parent]
    result = flattened(pdf).content
    assert text_of(result) == "Ada"
    assert box_of(result, RED, scale=2)


def test_a_value_is_aligned_wrapped_and_turned_as_the_field_asks():
    assert ink_of(flattened(form(V="right", Q=2)).content)[2] == pytest.approx(298, abs=2)
    long = flattened(form(V="word " * 20, Ff=MULTILINE, Rect=[100, 400, 200, 520]))
    assert text_of(long.content).splitlines() == ["word word word"] * 6 + ["word word"]
    upright = form(V="upright", Rect=[100, 300, 120, 500], MK=Dictionary(R=90))
    upright.pages[0].Rotate = 90
    assert ink_of(flattened(upright).content) == pytest.approx((302, 105, 340, 117), abs=2)


def test_need_appearances_replaces_the_stored_one():
    pdf = form(V="new")
    pdf.pages[0].Annots[0].AP = Dictionary(N=appearance(pdf, b"BT /Helv 9 Tf 2 5 Td (old) Tj ET"))
    assert text_of(flattened(pdf).content) == "old"
    pdf.Root.AcroForm.NeedAppearances = True
    assert text_of(flattened(pdf).content) == "new"
    pdf.pages[0].Annots[0].V = "Привет"
    result = flattened(pdf)
    assert (text_of(result.content), result.codes) == ("old", ["flatten_differs"])


@pytest.mark.parametrize("value", ["Привет", "山田", "שלום"])
def test_letters_that_no_font_has_are_refused(value):
    with pytest.raises(PdfUnsupported, match=r"page 1 of a\.pdf, the field “name” has letters"):
        flattened(form(V=value))


def test_an_embedded_font_draws_the_letters_that_it_has(ada):
    printed = opened(ada.export("<p>Привет мир").content)
    pdf = form(V="мир тир", DA="/Own 12 Tf")
    [font] = printed.pages[0].Resources.Font.values()
    pdf.Root.AcroForm.DR = Dictionary(Font=Dictionary(Own=pdf.copy_foreign(font)))
    assert text_of(flattened(pdf).content) == "мир тир"
    pdf.pages[0].Annots[0].V = "дом"
    with pytest.raises(PdfUnsupported, match="has letters"):
        flattened(pdf)


@pytest.mark.parametrize(
    "members", [{"V": "long " * 30}, {"V": "1", "AA": Dictionary(F=Dictionary(JS="format()"))}]
)
def test_a_value_that_is_not_drawn_as_meant_is_warned_of(members):
    assert flattened(form(**members)).codes == ["flatten_differs"]


@pytest.mark.parametrize(
    ("members", "is_on"),
    [
        ({"V": Name.Yes}, True),
        ({"V": Name.Off}, False),
        ({}, False),
        ({"Ff": RADIO, "V": Name.A, "AS": Name.A}, True),
        ({"Ff": RADIO, "V": Name.A, "AS": Name.Off}, False),
    ],
)
def test_a_button_without_an_appearance_shows_its_state(members, is_on):
    assert bool(ink_of(flattened(form(FT=Name.Btn, **members)).content)) == is_on


@pytest.mark.parametrize(("value", "colour"), [(Name.A, RED), (Name.B, BLUE)])
def test_with_need_appearances_a_buttons_value_decides(value, colour):
    pdf = form(FT=Name.Btn, Ff=RADIO, V=value, AS=Name.Off)
    on, off = (appearance(pdf, rgb + b" rg 0 0 200 20 re f") for rgb in (b"1 0 0", b"0 0 1"))
    pdf.pages[0].Annots[0].AP = Dictionary(N=Dictionary(A=on, Off=off))
    pdf.Root.AcroForm.NeedAppearances = True
    assert box_of(flattened(pdf).content, colour) == (100, 80, 300, 100)


def test_a_stored_appearance_is_turned_and_stretched_into_its_rectangle():
    pdf = annotated("Stamp")
    pdf.pages[0].Contents.write(b"q 3 0 0 3 0 0 cm q")
    left_half = appearance(pdf, b"1 0 0 rg 0 0 100 20 re f", Matrix=[0, 1, -1, 0, 7, 7])
    pdf.pages[0].Annots[0].AP = Dictionary(N=left_half)
    assert box_of(flattened(pdf).content, RED) == (100, 150, 200, 200)


@pytest.mark.parametrize(
    ("kind", "members", "box"),
    [
        ("Highlight", {"QuadPoints": [100, 450, 200, 450, 100, 400, 200, 400]}, (150, 200)),
        ("Underline", {"QuadPoints": [100, 400, 200, 400, 200, 500, 100, 500]}, (189, 196)),
        ("Circle", {}, (100, 200)),
        ("Ink", {"InkList": [[100, 420, 200, 480]]}, (119, 181)),
        ("Line", {"L": [100, 450, 200, 450]}, (148, 152)),
        ("FreeText", {"Contents": "Note"}, (104, 196)),
    ],
)
def test_a_comment_without_an_appearance_is_drawn(kind, members, box):
    result = flattened(annotated(kind, C=[1, 0, 0], Border=[0, 0, 4], **members)).content
    assert b"/Annots" not in result
    assert box_of(result, RED)[1::2] == pytest.approx(box, abs=2)


@pytest.mark.parametrize("kind", ["Redact", "Stamp"])
def test_what_cannot_be_drawn_stays_and_is_warned_of(kind):
    result = flattened(annotated(kind))
    assert result.codes == ["flatten_differs"]
    assert f"/{kind}".encode() in result.content


def test_a_tagged_fields_value_takes_its_place_among_the_tags():
    pdf = form(V="Ada", StructParent=0)
    reference = Dictionary(Type=Name.OBJR, Obj=pdf.pages[0].Annots[0])
    element = pdf.make_indirect(Dictionary(S=Name.Form, K=reference))
    pdf.Root.StructTreeRoot = Dictionary(K=element, ParentTree=Dictionary(Nums=[0, element]))
    with opened(flattened(pdf).content) as result:
        root, page = result.Root.StructTreeRoot, result.pages[0]
        [tag] = pikepdf.parse_content_stream(page, "BDC")
        [kid] = root.K.K
        assert (Name.Span, tag.operands[1].MCID) == (root.K.S, kid.MCID)
        assert pikepdf.NumberTree(root.ParentTree)[page.StructParents][kid.MCID] == root.K


def test_an_xfa_form_is_refused_unless_it_has_ordinary_fields_too():
    pdf = form(V="Ada")
    pdf.Root.AcroForm.XFA = pdf.make_stream(b"<xdp/>")
    assert text_of(flattened(pdf).content) == "Ada"
    pdf.Root.NeedsRendering = True
    with pytest.raises(PdfUnsupported, match="XFA"):
        flattened(pdf)
