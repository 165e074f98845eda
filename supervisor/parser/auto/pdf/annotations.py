"""Looks through a page's annotations before they are merged into its content."""

import ctypes
from dataclasses import dataclass
from typing import Any

import pypdfium2
from pypdfium2 import raw

LONGEST_NAME = 60
MOST_STAMPS = 20
# Acrobat's business stamps are named "SBVoid" and so on, and need hold no text.
BUSINESS_STAMP = "SB"
UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


@dataclass(frozen=True)
class NamedStamp:
    """A rubber stamp that says what it shows by its name. `corners` are in the page's space."""

    name: str
    corners: tuple[tuple[float, float], tuple[float, float]]


def survey(page: pypdfium2.PdfPage) -> tuple[bool, tuple[NamedStamp, ...]]:
    """Whether the page has other annotations than links, and its named stamps."""
    has_more_than_links, stamps = False, list[NamedStamp]()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        has_more_than_links |= subtype != raw.FPDF_ANNOT_LINK
        if (flags := raw.FPDFAnnot_GetFlags(annotation)) & raw.FPDF_ANNOT_FLAG_NOVIEW:
            # Flattening would draw what is meant for the printer only.
            raw.FPDFAnnot_SetFlags(annotation, flags | raw.FPDF_ANNOT_FLAG_HIDDEN)
        is_stamp = subtype == raw.FPDF_ANNOT_STAMP and not flags & UNSEEN
        if is_stamp and len(stamps) < MOST_STAMPS and (stamp := _named(annotation)):
            stamps.append(stamp)
        raw.FPDFPage_CloseAnnot(annotation)
    return has_more_than_links, tuple(stamps)


def _named(annotation: Any) -> NamedStamp | None:
    buffer, rect = (ctypes.c_ushort * LONGEST_NAME)(), raw.FS_RECTF()
    raw.FPDFAnnot_GetStringValue(annotation, b"Name", buffer, ctypes.sizeof(buffer))
    name = bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
    # A stamp with a picture of its own may show anything, whatever name its program left on it.
    is_as_named = name.startswith(BUSINESS_STAMP) or not raw.FPDFAnnot_HasKey(annotation, b"AP")
    if not (name and is_as_named and raw.FPDFAnnot_GetRect(annotation, rect)):
        return None
    corners = (rect.left, rect.bottom), (rect.right, rect.top)
    return NamedStamp(name.removeprefix(BUSINESS_STAMP), corners)
