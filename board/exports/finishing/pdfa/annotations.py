"""The rules for links, comments and the fields of forms, which all lie on top of a page."""

from pikepdf import Array, Dictionary, Name, Object, Stream

from .review import ONLY_LATER_LEVELS, Review, dictionary_in, listed, name_of, number

_KINDS_IN_PART_1 = frozenset(
    (
        *("Text", "Link", "FreeText", "Line", "Square", "Circle", "Highlight", "Underline"),
        *("Squiggly", "StrikeOut", "Stamp", "Ink", "Popup", "Widget", "PrinterMark", "TrapNet"),
    )
)
_LATER_KINDS = frozenset(("Polygon", "PolyLine", "Caret", "FileAttachment", "Watermark", "Redact"))
_INVISIBLE, _HIDDEN, _PRINT, _NO_VIEW, _TOGGLE_NO_VIEW = 1, 2, 4, 32, 256
_UNSEEN = _INVISIBLE | _HIDDEN | _NO_VIEW | _TOGGLE_NO_VIEW
_MAX_FIELD_DEPTH = 50


def check_form(review: Review) -> None:
    root = review.pdf.Root
    form = dictionary_in(root, "/AcroForm")
    if root.get("/NeedsRendering"):
        review.fault("the pages are made by an XFA form when they are viewed, which PDF/A forbids")
    review.remove(root, "/NeedsRendering")
    review.remove(form, "/XFA", loss="the XFA copy of its form is removed")
    if form.get("/NeedAppearances"):
        review.pdf.generate_appearance_streams()
    review.remove(form, "/NeedAppearances", "/SigFlags")
    # Saving breaks a signature, and a broken one is against the standard.
    review.remove(root, "/Perms")
    pending, seen = listed(form.get("/Fields")), set()
    while pending:
        field = pending.pop()
        if isinstance(field, Dictionary) and not (field.is_indirect and field.objgen in seen):
            seen.add(field.objgen)
            pending += listed(field.get("/Kids"))
            _remove_signature(field, review)


def check_annotations(page: Object, inks: int, review: Review) -> None:
    """`inks` is the number of colours that the output intent has."""
    given = listed(page.get("/Annots"))
    kept = [each for each in given if isinstance(each, Dictionary) and _is_kept(each, review)]
    if len(kept) < len(given):
        review.put(page, "/Annots", Array(kept))
    for annotation in kept:
        kind = name_of(annotation.get("/Subtype"))[1:]
        if kind not in _KINDS_IN_PART_1 and (review.is_part_1 or kind not in _LATER_KINDS):
            why = ONLY_LATER_LEVELS if kind in _LATER_KINDS else ", which PDF/A forbids"
            review.fault(f"there is an annotation of the kind {kind[:40]}{why}")
        flags = int(number(annotation.get("/F")))
        if flags != (wanted := flags & ~_UNSEEN | _PRINT):
            review.put(annotation, "/F", wanted)
        _check_appearance(annotation, kind, review)
        _remove_signature(annotation, review)
        if review.is_part_1:
            if number(annotation.get("/CA"), 1) != 1:
                review.fault(f"a comment is partly transparent{ONLY_LATER_LEVELS}")
            if inks != 3 and ("/C" in annotation or "/IC" in annotation):
                review.fault(f"an annotation is coloured in a PDF for print{ONLY_LATER_LEVELS}")


def _is_kept(annotation: Object, review: Review) -> bool:
    """PDF/A hides nothing. A hidden field keeps its value, and takes up no room."""
    if not int(number(annotation.get("/F"))) & (_HIDDEN | _NO_VIEW):
        return True
    if annotation.get("/Subtype") == Name.Widget:
        review.put(annotation, "/Rect", Array([0, 0, 0, 0]))
        review.put(annotation, "/AP", Dictionary(N=_empty(review)))
        return True
    if annotation.get("/Subtype") != Name.Popup:
        review.losses.add("its hidden comments are removed")
    return False


def _check_appearance(annotation: Object, kind: str, review: Review) -> None:
    normal = dictionary_in(annotation, "/AP").get("/N")
    is_button = kind == "Widget" and _inherited(annotation, "/FT") == Name.Btn
    if isinstance(normal, Dictionary) and not (is_button and normal.keys()):
        normal = normal.get(name_of(annotation.get("/AS")) or "/Off", _empty(review))
    if not isinstance(normal, Dictionary | Stream):
        if kind != "Widget":
            review.remove(annotation, "/AP")
            if not (review.is_part_1 or kind in ("Link", "Popup") or _has_no_size(annotation)):
                review.fault(f"a comment of the kind {kind[:40]} leaves its look to the viewer")
            return
        if _inherited(annotation, "/V") not in (None, "", Name.Off):
            review.fault("a field of the form has a value but no appearance: flatten it first")
        normal = _empty(review)
    if is_button and isinstance(normal, Stream):
        state = name_of(annotation.get("/AS")) or "/Off"
        review.put(annotation, "/AS", Name(state))
        normal = Dictionary({state: normal})
    # The looks for a pointer that is over it, or pressed, are left out.
    review.put(annotation, "/AP", Dictionary(N=normal))


def _remove_signature(field: Object, review: Review) -> None:
    if "/ByteRange" in dictionary_in(field, "/V"):
        review.remove(field, "/V", loss="its digital signature is removed")


def _inherited(field: object, key: str) -> object:
    for _ in range(_MAX_FIELD_DEPTH):
        if not isinstance(field, Dictionary):
            break
        if key in field:
            return field[key]
        field = field.get("/Parent")
    return None


def _has_no_size(annotation: Object) -> bool:
    corners = listed(annotation.get("/Rect"))
    return len(corners) == 4 and corners[:2] == corners[2:]


def _empty(review: Review) -> Object:
    box = Array([0, 0, 1, 1])
    return review.pdf.make_stream(b"", Type=Name.XObject, Subtype=Name.Form, BBox=box)
