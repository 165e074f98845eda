"""Makes drawings of what the browser has printed: texts and SVG pictures."""

import io
import re

import pikepdf
from pikepdf import Matrix, Name, Rectangle

from ....problems import mistake
from ...steps.marks import PAGE, PAGES, PRINTED_SIZE, Lettering, Mark, Stamp
from ..batch import Batch
from ..page_content import (
    bare,
    box_outline,
    grown,
    instructions_of,
    items,
    new_form,
    placed,
    rectangle,
    written,
)
from .placement import Drawing, is_slanted

_ALIGNMENTS = {"left": 0, "center": 0.5, "right": 1}
_FRAME_WIDTH = 0.09 * PRINTED_SIZE
_PADDING = (0.4 * PRINTED_SIZE, 0.15 * PRINTED_SIZE)
# Glyph 0 of every font is the box that stands for a character which the font lacks.
_MISSING_GLYPH = re.compile(rb"<(?:[0-9A-F]{4})*?0000(?:[0-9A-F]{4})*> Tj")


def svg_drawing(path: str, printed: bytes, batch: Batch) -> Drawing:
    batch.sources.append(pdf := pikepdf.open(io.BytesIO(printed)))
    content, box = _printed(page := pdf.pages[0], path)
    form = new_form(pdf, content, box, page.obj.Resources)
    form.Matrix = Matrix().translated(-box.llx, -box.lly).as_array()
    return Drawing("picture", form, box.width, box.height)


class Texts:
    """The drawings of one text. They differ only if it has page numbers."""

    def __init__(self, step: Mark, lettering: Lettering, batch: Batch) -> None:
        self._step, self._lettering = step, lettering
        self._pdf = pikepdf.open(io.BytesIO(batch.marks[lettering.key]))
        batch.sources.append(self._pdf)
        if len(self._pdf.pages) != len(lettering.pieces):
            raise mistake("finish", "the text of the mark is too long for a page")
        self._pieces = {
            text: _piece(self._pdf, page)
            for text, page in zip(lettering.pieces, self._pdf.pages, strict=True)
        }
        if any(_MISSING_GLYPH.search(piece.form.read_bytes()) for piece in self._pieces.values()):
            message = "No font on the server has all the characters of a mark, so it shows boxes."
            batch.warn("glyph_missing", "finish", message)
        if is_slanted(step) and not lettering.is_right_to_left:
            for text, piece in self._pieces.items():
                _spell_out(piece.form, text)
        self._drawings: dict[str, Drawing] = {}

    def on_page(self, number: int, count: int) -> Drawing:
        values = {PAGE: str(number), PAGES: str(count)}
        text = self._lettering.text.replace(PAGE, values[PAGE]).replace(PAGES, values[PAGES])
        if text not in self._drawings:
            order = -1 if self._lettering.is_right_to_left else 1
            lines = [
                [self._pieces[each] for part in line[::order] for each in values.get(part, [part])]
                for line in self._lettering.lines
            ]
            self._drawings[text] = self._composed(lines)
        return self._drawings[text]

    def _composed(self, lines: list[list[Drawing]]) -> Drawing:
        step = self._step
        has_border = isinstance(step, Stamp) and not step.is_page_number
        has_border = has_border if step.border is None else step.border
        side, y = _PADDING if has_border or step.background else (0, 0)
        foot, widths = y, [sum(piece.width for piece in line) for line in lines]
        content, forms = "", dict[str, pikepdf.Stream]()
        for line, width in zip(lines[::-1], widths[::-1], strict=True):
            x = side + (max(widths) - width) * _ALIGNMENTS[step.align]
            for piece in line:
                forms[name := f"/P{piece.form.objgen[0]}"] = piece.form
                content += placed(name, Matrix().translated(x, y))
                x += piece.width
            y += max(piece.height for piece in line)
        box = Rectangle(0, 0, max(widths) + 2 * side, y + foot)
        outline = box_outline(grown(box, -_FRAME_WIDTH / 2), PRINTED_SIZE / 5 * has_border)
        if has_border:
            pen = f"{_operands(self._lettering.color)} RG {written(_FRAME_WIDTH)} w"
            content = f"q {pen} {outline} S Q\n{content}"
        if step.background:
            content = f"q {_operands(step.background)} rg {outline} f Q\n{content}"
        form = new_form(self._pdf, content, grown(box, PRINTED_SIZE), {"/XObject": forms})
        return Drawing("text", form, box.width, box.height)


def _piece(pdf: pikepdf.Pdf, page: pikepdf.Page) -> Drawing:
    content, box = _printed(page, "the text")
    # Accents and slanted letters reach beyond the box.
    reach = grown(Rectangle(0, 0, box.width, box.height), PRINTED_SIZE)
    moved = f"q 1 0 0 1 {written(-box.llx, -box.lly)} cm\n".encode() + content + b"\nQ"
    return Drawing("text", new_form(pdf, moved, reach, page.obj.Resources), box.width, box.height)


def _printed(page: pikepdf.Page, what: str) -> tuple[bytes, Rectangle]:
    """The page's content, and the box around its links."""
    boxes = [box for link in items(page.obj.get("/Annots")) if (box := rectangle(link.Rect))]
    boxes = [box for box in boxes if box.width and box.height]
    if not boxes:
        raise mistake("finish", f"{what} of the mark has no size")
    left, bottom = min(box.llx for box in boxes), min(box.lly for box in boxes)
    whole = Rectangle(left, bottom, max(box.urx for box in boxes), max(box.ury for box in boxes))
    page.contents_coalesce()
    return page.obj.Contents.read_bytes(), whole


def _spell_out(form: pikepdf.Stream, text: str) -> None:
    """Programs that extract text would take each slanted letter for a line of its own."""
    kept = [it for it in instructions_of(form) if str(it.operator) not in ("BMC", "BDC", "EMC")]
    texts = [at for at, each in enumerate(kept) if str(each.operator) in ("BT", "ET")]
    if texts:
        spelled = pikepdf.Dictionary(ActualText=" ".join(text.split()))
        span = pikepdf.ContentStreamInstruction([Name.Span, spelled], pikepdf.Operator("BDC"))
        kept.insert(texts[-1] + 1, bare("EMC"))
        kept.insert(texts[0], span)
        form.write(pikepdf.unparse_content_stream(kept))


def _operands(color: str) -> str:
    return written(*(part / 255 for part in bytes.fromhex(color[1:])))
