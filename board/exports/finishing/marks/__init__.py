"""The steps stamp and watermark.

A watermark is drawn over the content, faint or multiplied into it, since a scan or a background
would hide one that lay below. Where there must be no transparency, it goes between the background
and the content, or is drawn as fine stripes that leave the content visible between them.
"""

import math
from collections.abc import Callable, Sequence

import pikepdf
from pikepdf import Dictionary, Name, Rectangle

from ....basics import KIB
from ...steps import AnyStep
from ...steps.marks import Mark, Watermark, svg_key
from ...steps.standards import PdfA
from .. import metadata
from ..batch import Batch, NamedPdf
from ..damage import blaming
from ..page_content import add_resource, draw_over, matrix_of, new_form, numbers, placed, written
from ..pillow import load_pillow
from .pdf_pages import PdfPage
from .pictures import picture_drawing
from .placement import Drawing, View, place, shared_area
from .printed import Texts, svg_drawing
from .underlay import draw_under

_FAINT = 0.3
_STRIPE_PITCH = 1.7  # In points.
_MAX_STRIPES = 2000
_STRIPED = (
    "A picture or a box would hide the watermark, and PDF/A-1 allows no transparency. "
    "The watermark is drawn over it in fine stripes. PDF/A-2b avoids that."
)


def load() -> None:
    load_pillow()


def draw_on_all(step: Mark, batch: Batch, steps: Sequence[AnyStep]) -> None:
    levels = {each.level for each in steps if isinstance(each, PdfA)}
    sources: dict[bool, _Source] = {}
    for named in batch.pdfs:
        with blaming(named.name):
            may_blend = not ("1b" in levels if levels else _is_pdfa_1(named))
            if may_blend not in sources:
                sources[may_blend] = _Source(step, batch, may_blend)
            source, marking = sources[may_blend], _Marking(step, named, batch, may_blend)
            count = len(named.pdf.pages)
            for index in sorted(set(named.page_indexes(step.pages))):
                marking.draw(named.pdf.pages[index], source.on_page(index + 1, count))
            if source.upload:
                source.upload.add_layers(named.pdf)
                named.is_printed = False


def _is_pdfa_1(named: NamedPdf) -> bool:
    return not named.is_printed and str(metadata.read(named.pdf)["pdfa"]).startswith("1")


class _Source:
    """What a step draws, read once for all the PDFs. A file's content decides what it is."""

    on_page: Callable[[int, int], Drawing]
    upload: PdfPage | None = None

    def __init__(self, step: Mark, batch: Batch, may_blend: bool) -> None:
        if lettering := step.lettering:
            self.on_page = Texts(step, lettering, batch).on_page
            return
        [path] = step.assets
        if printed := batch.marks.get(svg_key(path)):
            drawing = svg_drawing(path, printed, batch)
        elif b"%PDF-" in batch.assets[path][:KIB]:
            self.upload = PdfPage(path, step.file_page, batch)
            drawing = self.upload.drawing
        else:
            drawing = picture_drawing(path, batch, may_blend=may_blend)
        self.on_page = lambda number, count: drawing


class _Marking:
    """Draws a step's mark on the pages of one PDF, which all share its objects."""

    def __init__(self, step: Mark, named: NamedPdf, batch: Batch, may_blend: bool) -> None:
        self._step, self._named, self._batch, self._may_blend = step, named, batch, may_blend
        self._pdf = named.pdf
        self._forms: dict[tuple[tuple[int, int], float, bool], pikepdf.Object] = {}

    def draw(self, page: pikepdf.Page, drawing: Drawing) -> None:
        step, view = self._step, View.of(page)
        in_view = place(step, drawing, view)
        matrix = in_view @ view.to_page
        if not shared_area(in_view.transform(drawing.box), view.box):
            self._warn("The offset puts the mark outside a page, where it is not seen.")
        is_watermark = isinstance(step, Watermark)
        opacity = step.opacity
        if opacity is None:
            opacity = _FAINT if is_watermark and drawing.kind != "page" else 1

        def content(form: pikepdf.Object) -> str:
            drawn = placed(add_resource(page, "/XObject", form), matrix)
            return self._as_artifact(drawn)

        if is_watermark and opacity == 1 and (step.opacity == 1 or not self._may_blend):
            paper, area = view.to_page.transform(view.box), matrix.transform(drawing.box)
            plain = content(self._pdf.copy_foreign(drawing.form))
            if draw_under(self._pdf, page, paper, area, plain):
                return
            if not self._may_blend:
                opacity = _FAINT
                self._warn(_STRIPED)
        # Multiplied, white vanishes and black stays. A faint text must also show on a dark page.
        multiplies = is_watermark and self._may_blend and (drawing.kind != "text" or opacity > 0.5)
        key = (drawing.form.objgen, opacity, multiplies)
        if key not in self._forms:
            form = self._pdf.copy_foreign(drawing.form)
            if opacity < 1 and not self._may_blend:
                form = self._striped(form, opacity, math.hypot(in_view.a, in_view.b))
            elif opacity < 1 or multiplies:
                form = self._blended(form, opacity, multiplies)
            self._forms[key] = form
        draw_over(self._pdf, page, content(self._forms[key]))

    def _blended(self, form: pikepdf.Object, opacity: float, multiplies: bool) -> pikepdf.Object:
        """As a group, so that its parts do not show through each other, or reset the opacity."""
        box = _reach(form)
        group = new_form(self._pdf, "/Mark Do", box, {"/XObject": {"/Mark": form}})
        group.Group = Dictionary(S=Name.Transparency, I=True, CS=Name.DeviceRGB)
        state = Dictionary(ca=opacity, CA=opacity, BM=Name.Multiply if multiplies else Name.Normal)
        resources = {"/XObject": {"/Group": group}, "/ExtGState": {"/Blend": state}}
        self._named.least_version = max(self._named.least_version, "1.4")
        return new_form(self._pdf, "/Blend gs /Group Do", box, resources)

    def _striped(self, form: pikepdf.Object, opacity: float, factor: float) -> pikepdf.Object:
        box = _reach(form)
        pitch = max(_STRIPE_PITCH / factor, box.height / _MAX_STRIPES)
        stripes = (
            f"{written(box.llx, box.lly + pitch * number, box.width, pitch * opacity)} re\n"
            for number in range(math.ceil(box.height / pitch))
        )
        content = f"{''.join(stripes)}W n /Mark Do" if opacity else ""
        return new_form(self._pdf, content, box, {"/XObject": {"/Mark": form}})

    def _as_artifact(self, content: str) -> str:
        """An artifact is no part of the document's text, so it needs no tag in a PDF/UA."""
        subtype = "/Subtype /Watermark" if isinstance(self._step, Watermark) else ""
        return f"/Artifact <</Type /Pagination {subtype}>> BDC\n{content}EMC\n"

    def _warn(self, message: str) -> None:
        self._batch.warn("mark_differs", self._named.name, f"{self._named.name}: {message}")


def _reach(form: pikepdf.Object) -> Rectangle:
    """All that the form may draw on."""
    return matrix_of(form.get("/Matrix")).transform(Rectangle(*numbers(form.BBox)))
