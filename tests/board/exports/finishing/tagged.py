"""Small PDFs with tags, and a way to read tags that shares nothing with the product's."""

import io

import pdfplumber
import pikepdf
from pikepdf import Array, Dictionary, Name
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from tests import samples
from tests.board.exports.finishing.books import edited

pdfmetrics.registerFont(TTFont("Embedded", samples.FONT))


def drawn(*pages, font="Embedded"):
    """Without tags. A page is a function that draws on a canvas, or one line of text."""
    canvas = Canvas(file := io.BytesIO(), initialFontName=font)
    canvas.setTitle("")
    for page in pages:
        page(canvas) if callable(page) else canvas.drawString(72, 700, page)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def tagged(*tree, language="en", **of_root):
    """An element is a tuple of its role, perhaps its entries, and its kids.

    A text is a kid too, and is drawn on the page that its last character numbers.
    """
    texts = list(_texts(tree))

    def page(number):
        def draw(canvas):
            for mcid, text in enumerate(texts):
                if text.endswith(str(number)):
                    canvas.addLiteral(f"/P <</MCID {mcid}>> BDC")
                    canvas.drawString(72, 800 - 12 * mcid, text)
                    canvas.addLiteral("EMC")

        return draw

    def add_tags(pdf):
        def made(node):
            if isinstance(node, str):
                on = pdf.pages[int(node[-1]) - 1].obj
                return Dictionary(Type=Name.MCR, Pg=on, MCID=texts.index(node))
            entries = next((kid for kid in node if isinstance(kid, dict)), {})
            kids = [made(kid) for kid in node[1:] if not isinstance(kid, dict)]
            return pdf.make_indirect(Dictionary(S=Name(f"/{node[0]}"), K=Array(kids), **entries))

        top = made(("Document", *tree))
        pdf.Root.StructTreeRoot = pdf.make_indirect(Dictionary(K=top, **of_root))
        pdf.Root.Lang = language

    return edited(drawn(*map(page, range(1, int(max(t[-1] for t in texts)) + 1))), add_tags)


def _texts(nodes):
    for node in nodes:
        if isinstance(node, tuple):
            yield from _texts(node[1:])
        elif isinstance(node, str):
            yield node


def listed(value):
    return list(value) if isinstance(value, Array) else [] if value is None else [value]


def elements(pdf, role):
    """In reading order."""

    def below(element):
        for kid in listed(element.get("/K")):
            if isinstance(kid, Dictionary) and "/S" in kid:
                yield from [kid] * (f"/{role}" == kid.S)
                yield from below(kid)

    return list(below(pdf.Root.StructTreeRoot))


def read_aloud(content):
    """Such as `P(one Link(two @))`, where @ is an annotation. It checks the indexes on the way.

    Elements that have no role are left out, and so is the outermost.
    """
    texts = {}
    with pdfplumber.open(io.BytesIO(content)) as plumbed:
        for number, page in enumerate(plumbed.pages):
            for sign in page.chars:
                texts[number, sign["mcid"]] = texts.get((number, sign["mcid"]), "") + sign["text"]
    pdf = pikepdf.open(io.BytesIO(content))
    root, numbers = pdf.Root.StructTreeRoot, {p.obj.objgen: n for n, p in enumerate(pdf.pages)}
    parents = pikepdf.NumberTree(root.ParentTree)

    def leaf(kid, element):
        kid = Dictionary(MCID=kid) if isinstance(kid, int) else kid
        page = kid.get("/Pg", element.get("/Pg"))
        if "/Obj" in kid:
            assert parents[kid.Obj.StructParent].objgen == element.objgen
            assert kid.Obj.objgen in [annotation.objgen for annotation in page.Annots]
            return "@"
        assert parents[kid.get("/Stm", page).StructParents][kid.MCID].objgen == element.objgen
        if "/Stm" in kid:
            assert kid.Stm.objgen in _forms(page)
            return "<form>"
        return texts.get((numbers[page.objgen], kid.MCID), "").strip()

    def inside(element):
        parts = []
        for kid in listed(element.get("/K")):
            if isinstance(kid, int) or "/S" not in kid:
                parts.append(leaf(kid, element))
                continue
            assert kid.P.objgen == element.objgen
            role = str(kid.S)[1:]
            parts.append(inside(kid) if role == "NonStruct" else f"{role}({inside(kid)})")
        return " ".join(filter(None, parts))

    [top] = listed(root.K)
    return inside(top)


def _forms(holder):
    forms = holder.get("/Resources", {}).get("/XObject", {}).values()
    return [key for form in forms for key in (form.objgen, *_forms(form))]


def artifacts(content, page=0):
    with pdfplumber.open(io.BytesIO(content)) as plumbed:
        return "".join(it["text"] for it in plumbed.pages[page].chars if it["tag"] == "Artifact")
