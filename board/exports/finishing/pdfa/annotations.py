"""The rules for links, comments and the fields of forms, which all lie on top of a page."""

from pikepdf import Array, Dictionary, Name, Object, Stream

from ..flattening.comments import comment_appearance
from ..flattening.fields import Widget
from ..flattening.fonts import Fonts
from ..flattening.text_boxes import NoFont
from ..page_content import inherited, listed, member, name_text, rectangle
from .review import ONLY_LATER_LEVELS, Review, dictionary_in, number

_KINDS_IN_PART_1 = frozenset(
    (
        *("Text", "Link", "FreeText", "Line", "Square", "Circle", "Highlight", "Underline"),
        *("Squiggly", "StrikeOut", "Stamp", "Ink", "Popup", "Widget", "PrinterMark", "TrapNet"),
    )
)
_LATER_KINDS = frozenset(("Polygon", "PolyLine", "Caret", "FileAttachment", "Watermark", "Redact"))
_INVISIBLE, _HIDDEN, _PRINT, _NO_VIEW, _TOGGLE_NO_VIEW = 1, 2, 4, 32, 256
_UNSEEN = _INVISIBLE | _HIDDEN | _NO_VIEW | _TOGGLE_NO_VIEW


class Annotations:
    def __init__(self, review: Review, inks: int) -> None:
        """`inks` is the number of colours that the output intent has."""
        self._review, self._inks, self._fonts = review, inks, Fonts(review.pdf)
        # A form may ask the viewer to draw its fields anew. In a PDF/A that must be done already.
        self._is_stale = member(review.pdf.Root, "/AcroForm", "/NeedAppearances") is True
        _check_form(review)

    def check(self, page: Object) -> None:
        review, given = self._review, listed(page.get("/Annots"))
        kept = [each for each in given if isinstance(each, Dictionary) and _is_kept(each, review)]
        if len(kept) < len(given):
            review.put(page, "/Annots", Array(kept))
        for annotation in kept:
            kind = name_text(annotation.get("/Subtype"))[1:]
            if kind not in _KINDS_IN_PART_1 and (review.is_part_1 or kind not in _LATER_KINDS):
                why = ONLY_LATER_LEVELS if kind in _LATER_KINDS else ", which PDF/A forbids"
                review.fault(f"there is an annotation of the kind {kind[:40]}{why}")
                continue
            flags = int(number(annotation.get("/F")))
            if flags != (wanted := flags & ~_UNSEEN | _PRINT):
                review.put(annotation, "/F", wanted)
            self._check_appearance(annotation, kind)
            if review.is_part_1:
                if number(annotation.get("/CA"), 1) != 1:
                    review.fault(f"a comment is partly transparent{ONLY_LATER_LEVELS}")
                if self._inks != 3 and ("/C" in annotation or "/IC" in annotation):
                    review.fault(f"an annotation is coloured in a PDF for print{ONLY_LATER_LEVELS}")

    def _check_appearance(self, annotation: Object, kind: str) -> None:
        """Only the normal one stays, and not those for a pointer that is over it or pressed."""
        try:
            normal = self._of_field(annotation) if kind == "Widget" else self._of(annotation, kind)
        except NoFont:
            self._review.fault("a field or a comment has letters that no font of the PDF has")
        else:
            self._review.put(annotation, "/AP", None if normal is None else Dictionary(N=normal))

    def _of(self, annotation: Object, kind: str) -> Object | None:
        review = self._review
        if (stored := _stored(annotation)) is not None or kind in ("Link", "Popup"):
            return stored
        if review.is_part_1:  # It leaves such a look to the viewer.
            return None
        if not (rect := rectangle(annotation.get("/Rect"))) or not (rect.width and rect.height):
            return _empty(review)
        if made := comment_appearance(review.pdf, annotation, rect, self._fonts):
            return made[0]
        review.fault(f"an annotation of the kind {kind} has no stored look")
        return None

    def _of_field(self, annotation: Object) -> Object:
        review, widget = self._review, Widget(self._review.pdf, annotation)
        _remove_signature(annotation, review)
        if widget.is_toggle:
            review.put(annotation, "/AS", widget.state(by_value=self._is_stale))
        state, states = annotation.get("/AS"), dictionary_in(dictionary_in(annotation, "/AP"), "/N")
        is_button = inherited(annotation, "/FT") == Name.Btn
        if is_button and any(isinstance(each, Stream) for each in states.values()):
            return states
        look, rect = _stored(annotation), rectangle(annotation.get("/Rect"))
        if not rect or not (rect.width and rect.height):
            look = _empty(review)
        elif look is None or (self._is_stale and widget.has_text):
            is_on = widget.is_toggle and state != Name.Off
            look = widget.appearance(rect, self._fonts, is_on=is_on)
        if not is_button:
            return look
        review.put(annotation, "/AS", state := state if isinstance(state, Name) else Name.Off)
        (states := Dictionary())[state] = look
        return states


def _check_form(review: Review) -> None:
    root = review.pdf.Root
    form = dictionary_in(root, "/AcroForm")
    if root.get("/NeedsRendering"):
        review.fault("the pages are made by an XFA form when they are viewed, which PDF/A forbids")
    review.remove(form, "/XFA", loss="the XFA copy of its form is removed")
    review.remove(form, "/NeedAppearances", "/SigFlags")
    review.remove(root, "/NeedsRendering", "/Perms")
    pending, seen = listed(form.get("/Fields")), set()
    while pending:
        field = pending.pop()
        if isinstance(field, Dictionary) and not (field.is_indirect and field.objgen in seen):
            seen.add(field.objgen)
            pending += listed(field.get("/Kids"))
            _remove_signature(field, review)


def _is_kept(annotation: Object, review: Review) -> bool:
    """PDF/A hides nothing. A hidden field keeps its value, and takes up no room."""
    if not int(number(annotation.get("/F"))) & (_HIDDEN | _NO_VIEW):
        return True
    if annotation.get("/Subtype") == Name.Widget:
        review.put(annotation, "/Rect", Array([0, 0, 0, 0]))
        review.remove(annotation, "/AP")
        return True
    if annotation.get("/Subtype") != Name.Popup:
        review.losses.add("its hidden comments are removed")
    return False


def _stored(annotation: Object) -> Object | None:
    normal = member(annotation, "/AP", "/N")
    if isinstance(normal, Dictionary) and isinstance(state := annotation.get("/AS"), Name):
        normal = normal.get(state)
    return normal if isinstance(normal, Stream) else None


def _remove_signature(field: Object, review: Review) -> None:
    """Saving breaks a signature, and a broken one is against the standard."""
    if "/ByteRange" in dictionary_in(field, "/V"):
        review.remove(field, "/V", loss="its digital signature is removed")


def _empty(review: Review) -> Object:
    box = Array([0, 0, 1, 1])
    return review.pdf.make_stream(b"", Type=Name.XObject, Subtype=Name.Form, BBox=box)
