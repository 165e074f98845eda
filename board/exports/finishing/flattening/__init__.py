"""The step flatten: fields and comments become a part of their pages, as a viewer shows them."""

from collections.abc import Iterable

import pikepdf
from pikepdf import AnnotationFlag, Array, Dictionary, Matrix, Name, Object, Rectangle, Stream

from ....problems import PdfUnsupported
from ...steps.contents import Flatten
from ..batch import Batch, NamedPdf
from ..page_content import (
    add_resource,
    draw_over,
    inherited,
    instructions_of,
    items,
    matrix_of,
    member,
    name_text,
    placed,
    rectangle,
)
from .comments import comment_appearance
from .fields import Widget, text_of
from .fonts import Fonts
from .tagging import Tags
from .text_boxes import NoFont

# What these are for would be lost if they were only drawn.
_KEPT = {"/Link", "/FileAttachment", "/Sound", "/Movie", "/Screen", "/RichMedia", "/3D"}
_UNSEEN = AnnotationFlag.hidden.value | AnnotationFlag.no_view.value
_REMEDY = "Open it in a PDF viewer and save it there, which stores how each value looks."


def flatten(step: Flatten, named: NamedPdf, batch: Batch) -> None:
    root = named.pdf.Root
    is_dynamic = root.get("/NeedsRendering") or not items(member(root, "/AcroForm", "/Fields"))
    if member(root, "/AcroForm", "/XFA") is not None and is_dynamic:
        raise PdfUnsupported(
            f"{named.name} is an XFA form, whose pages exist only in a viewer that can draw them. "
            "Print it to a PDF from Adobe Reader, and send that.",
            reason="xfa",
        )
    flatten_pages(named, named.pdf.pages, batch)
    for key in {"/AcroForm", "/Perms", "/DSS"} & root.keys():  # The last two serve signatures.
        del root[key]
    named.pdf.acroform.invalidate_cache()


def flatten_pages(named: NamedPdf, pages: Iterable[pikepdf.Page], batch: Batch) -> None:
    flattening = _Flattening(named, batch)
    for page in pages:
        flattening.flatten(page)


class _Flattening:
    def __init__(self, named: NamedPdf, batch: Batch) -> None:
        self._name, self._pdf, self._batch = named.name, named.pdf, batch
        self._fonts, self._tags = Fonts(named.pdf), Tags(named.pdf)
        self._is_stale = member(named.pdf.Root, "/AcroForm", "/NeedAppearances") is True

    def flatten(self, page: pikepdf.Page) -> None:
        kept, content = [], ""
        for annotation in items(page.obj.get("/Annots")):
            if not isinstance(annotation, Dictionary):
                continue
            if (drawn := self._content(annotation, page)) is None:
                kept.append(annotation)
            else:
                content += self._tags.replace(annotation, page, drawn)
        for annotation in kept:
            for key in {"/Popup", "/IRT"} & annotation.keys():
                del annotation[key]
        if content:
            draw_over(self._pdf, page, content)
        if kept:
            page.obj.Annots = Array(kept)
        elif "/Annots" in page.obj:
            del page.obj.Annots

    def _warn(self, page: pikepdf.Page, message: str) -> None:
        where = f"On page {page.index + 1} of {self._name}"
        self._batch.warn("flatten_differs", self._name, f"{where}, {message}")

    def _content(self, annotation: Object, page: pikepdf.Page) -> str | None:
        """What draws the annotation. None if it has to stay an annotation."""
        kind, rect = name_text(annotation.get("/Subtype")), rectangle(annotation.get("/Rect"))
        if kind in _KEPT:
            return None
        if kind == "/Redact":
            self._warn(page, "a redaction is marked but not applied. The text is still there.")
            return None
        is_seen = not annotation.get_int("/F", 0) & _UNSEEN and kind != "/Popup"
        if not (is_seen and rect and rect.width and rect.height):
            return ""
        if kind == "/Widget":
            form = self._of_field(annotation, rect, page)
        elif (form := self._of_comment(annotation, rect, page)) is None:
            self._warn(page, f"an annotation ({kind[1:40]}) has no stored look, so it stays one.")
            return None
        return self._drawn(form, annotation, rect, page)

    def _of_field(self, annotation: Object, rect: Rectangle, page: pikepdf.Page) -> Stream | None:
        widget = Widget(self._pdf, annotation)
        state = widget.state(by_value=self._is_stale) if widget.is_toggle else annotation.get("/AS")
        stored, is_on = _stored(annotation, state), widget.is_toggle and state != Name.Off
        if widget.has_text:
            shows_text = stored is not None and bool(instructions_of(stored, "Tj TJ ' \" Do"))
            if stored is not None and not self._is_stale and (shows_text or not widget.has_value):
                return stored
        elif stored is not None or not (is_on or self._is_stale or "/AP" not in annotation):
            return stored
        else:
            shows_text = False
        field = f"the field “{widget.name}”"
        try:
            form = widget.appearance(rect, self._fonts, is_on=is_on)
        except NoFont:
            if not shows_text:
                raise self._no_font(field, page) from None
            self._warn(page, f"{field} is drawn as it was last saved, which may be out of date.")
            return stored
        if not widget.fits:
            self._warn(page, f"the value of {field} does not fit, and is cut off.")
        if widget.is_formatted_by_script and widget.has_value:
            self._warn(page, f"the value of {field} is drawn without the script that formats it.")
        return form

    def _of_comment(self, annotation: Object, rect: Rectangle, page: pikepdf.Page) -> Stream | None:
        if annotation.get("/Subtype") == Name.Text and text_of(annotation.get("/Contents")):
            self._warn(page, "a note is drawn as its icon, and its text is not kept.")
        if (stored := _stored(annotation, annotation.get("/AS"))) is not None:
            return stored
        try:
            made = comment_appearance(self._pdf, annotation, rect, self._fonts)
        except NoFont:
            raise self._no_font("a comment", page) from None
        form, fits = made or (None, True)
        if not fits:
            self._warn(page, "the text of a comment does not fit, and is cut off.")
        return form

    def _no_font(self, what: str, page: pikepdf.Page) -> PdfUnsupported:
        return PdfUnsupported(
            f"On page {page.index + 1} of {self._name}, {what} has letters that Tympan cannot draw "
            f"with the file's fonts. {_REMEDY}",
            reason="font",
        )

    def _drawn(
        self, form: Stream | None, annotation: Object, rect: Rectangle, page: pikepdf.Page
    ) -> str:
        """An appearance is stretched to fill the annotation's rectangle."""
        if form is None or not (box := rectangle(form.get("/BBox"))):
            return ""
        box = matrix_of(form.get("/Matrix")).transform(box)
        if not (box.width and box.height):
            return ""
        form.Type, form.Subtype = Name.XObject, Name.Form
        if member(form, "/Resources", "/Font") is None and instructions_of(form, "Tf"):
            # Viewers look for its fonts in the form, which is about to go.
            if not isinstance(form.get("/Resources"), Dictionary):
                form.Resources = Dictionary()
            form.Resources.Font = (
                member(self._pdf.Root, "/AcroForm", "/DR", "/Font") or Dictionary()
            )
        stretch = Matrix().scaled(rect.width / box.width, rect.height / box.height)
        matrix = Matrix().translated(-box.llx, -box.lly) @ stretch
        matrix @= Matrix().translated(0, -rect.height)
        if annotation.get_int("/F", 0) & AnnotationFlag.no_rotate.value:
            matrix @= Matrix().rotated(pikepdf.as_int(inherited(page.obj, "/Rotate"), 0))
        matrix @= Matrix().translated(rect.llx, rect.ury)
        content = placed(add_resource(page, "/XObject", form), matrix)
        if isinstance(layer := annotation.get("/OC"), Dictionary):
            name = add_resource(page, "/Properties", self._pdf.make_indirect(layer))
            content = f"/OC {name} BDC\n{content}EMC\n"
        return content


def _stored(annotation: Object, state: object) -> Stream | None:
    normal = member(annotation, "/AP", "/N")
    if isinstance(normal, Dictionary):
        normal = normal.get(state) if isinstance(state, Name) else None
    return normal if isinstance(normal, Stream) else None
