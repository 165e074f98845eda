"""Visits every object that the PDF will be saved with, for the rules that hold wherever it is."""

from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream

from ..page_content import listed, member, name_text
from .actions import check_actions
from .colours import DEVICE_SPACES, RENDERING_INTENTS, check_space
from .files import check_file
from .images import FILTERS, check_image
from .limits import as_utf_8, check_length, short_key, within_limits
from .review import Review, dictionary_in, number

_BLEND_MODES = frozenset(
    f"/{mode}"
    for mode in (
        *("Normal", "Compatible", "Multiply", "Screen", "Overlay", "Darken", "Lighten"),
        *("ColorDodge", "ColorBurn", "HardLight", "SoftLight", "Difference", "Exclusion"),
        *("Hue", "Saturation", "Color", "Luminosity"),
    )
)


def check_objects(review: Review) -> None:
    """The pages come first and one by one, so that a fault can name its page."""
    pdf = review.pdf
    pages = [page.obj for page in pdf.pages]
    seen = {each.objgen for each in (*pages, pdf.Root)}
    for review.page, page in enumerate(pages, 1):
        _visit(page, seen, review)
    review.page = None
    for start in (pdf.Root, pdf.docinfo):
        _visit(start, seen, review)


def _visit(start: Object, seen: set[tuple[int, int]], review: Review) -> None:
    pending = [start]
    while pending:
        holder = pending.pop()
        members: list[tuple[Any, object]]
        if isinstance(holder, Array):
            if len(holder) > 1:
                check_space(holder, review)
            members = list(enumerate(holder.as_list()))
        else:
            _check_dictionary(holder, review)
            members = list(holder.items())
        check_length(holder, review)
        for key, value in members:
            if isinstance(value, Array | Dictionary | Stream):
                if not value.is_indirect:
                    pending.append(value)
                elif value.objgen not in seen:
                    seen.add(value.objgen)
                    pending.append(value)
            elif (limited := within_limits(value, review)) is not value:
                review.put(holder, key, limited)
            elif isinstance(value, Name) and (name := name_text(value)) in DEVICE_SPACES:
                # A profile's alternative is only for viewers that do not follow PDF/A.
                review.device_spaces.update([name] if key != "/Alternate" else [])
            if isinstance(key, str) and len(key) > 30 and (shorter := short_key(key)) != key:
                review.put(holder, shorter, holder[key])
                review.remove(holder, key)


def _check_dictionary(holder: Object, review: Review) -> None:
    keys = holder.keys()
    if isinstance(holder, Stream):
        _check_stream(holder, review)
    if not keys.isdisjoint(("/A", "/AA", "/OpenAction", "/Next", "/PA")):
        check_actions(holder, review)
    if "/EF" in keys and "/Subtype" not in dictionary_in(holder, "/EF"):  # Not a font's name.
        check_file(holder, review)
    if "/Metadata" in keys and holder.objgen != review.pdf.Root.objgen:
        _remove_own_metadata(holder, review)
    if "/ExtGState" in keys:
        given = dictionary_in(holder, "/ExtGState")
        for parameters in [given] if "/PatternType" in keys else given.values():
            if isinstance(parameters, Dictionary):
                _check_parameters(parameters, review)
    if review.is_part_1 and member(holder, "/Group", "/S") == Name.Transparency:
        review.remove(holder, "/Group")
    for key in keys & {"/S", "/BaseFont", "/FontName"}:  # Names that people read.
        if isinstance(name := holder.get(key), Name) and (substitute := as_utf_8(bytes(name))):
            review.put(holder, key, substitute)
    if "/RoleMap" in keys:
        _check_roles(dictionary_in(holder, "/RoleMap"), review)


def _remove_own_metadata(holder: Object, review: Review) -> None:
    """That of a picture or a font would have to follow the same rules as the document's."""
    if isinstance(holder.get("/Metadata"), Stream):
        review.remove(holder, "/Metadata")


def _check_stream(stream: Object, review: Review) -> None:
    if any(key in stream for key in ("/F", "/FFilter", "/FDecodeParms")):
        review.fault("a part of the PDF is kept in another file")
    if {name_text(each) for each in listed(stream.get("/Filter"))} - FILTERS:
        try:
            review.write(stream, stream.read_bytes(pikepdf.StreamDecodeLevel.specialized))
        except (pikepdf.PdfError, pikepdf.DataDecodingError):
            review.fault("some data is packed in a way that PDF/A forbids")
    kind = name_text(stream.get("/Subtype"))
    if kind == "/Image":
        check_image(stream, review)
        if review.is_part_1:  # One that is drawn has lost its mask by now, or is a fault.
            review.remove(stream, "/SMask")
    elif kind == "/Form":
        review.remove(stream, "/OPI", "/PS", "/Subtype2", "/Ref", "/SMask")
    elif kind == "/PS":
        review.write(stream, b"")
        review.put(stream, "/Subtype", Name.Form)
        review.put(stream, "/BBox", Array([0, 0, 0, 0]))


def _check_parameters(parameters: Object, review: Review) -> None:
    """Those of the graphics state."""
    for key in ("/TR", "/TR2"):
        if {name_text(each) for each in listed(parameters.get(key))} - {"/Identity", "/Default"}:
            review.fault("colours are changed by a transfer function, which PDF/A forbids")
    # Halftones are for one kind of printer.
    review.remove(parameters, "/TR", "/TR2", "/HT", "/HTP")
    if "/RI" in parameters and name_text(parameters.RI) not in RENDERING_INTENTS:
        review.put(parameters, "/RI", Name.RelativeColorimetric)
    review.overprints |= bool(parameters.get("/OP") or parameters.get("/op"))
    review.overprints_some_inks |= number(parameters.get("/OPM")) != 0
    if review.is_part_1:  # What is drawn with these has been reported as a fault.
        review.remove(parameters, "/SMask", "/BM", "/CA", "/ca")
    elif "/BM" in parameters and name_text(parameters.BM) not in _BLEND_MODES:
        known = (mode for mode in listed(parameters.BM) if name_text(mode) in _BLEND_MODES)
        review.put(parameters, "/BM", next(known, Name.Normal))


def _check_roles(roles: Object, review: Review) -> None:
    for key, role in list(roles.items()):
        if isinstance(role, Name) and (substitute := as_utf_8(bytes(role))):
            review.put(roles, key, substitute)
        if substitute := as_utf_8(key.encode(errors="surrogateescape")):
            review.put(roles, str(substitute), roles[key])
            review.remove(roles, key)
