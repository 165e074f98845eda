"""What the browser leaves to do on a PDF that it has printed."""

import re

import pikepdf

from .tag_holders import is_form, keep_tagged_forms

# Chromium draws a soft hyphen as a space without width, and marks that as U+00AD.
_SOFT_HYPHEN = re.compile(
    rb"/Span<</ActualText <FEFF00AD> >> BDC\s((?:[-\d. ]+ Td\s)?)<[0-9A-F]{2,4}> Tj\sEMC\s"
)
# Inside a ligature, it is only a part of the text that the ligature stands for.
_ACTUAL_TEXT = re.compile(rb"(?<=/Span<</ActualText <FEFF)(?:[0-9A-F]{4})+(?=> >> BDC)")


def redraw(pdf: pikepdf.Pdf, first_pages: pikepdf.Pdf) -> None:
    """The pages themselves stay, because links, bookmarks and tags point to them."""
    for page, other in zip(pdf.pages, first_pages.pages, strict=False):
        resources = page.obj["/Resources"]
        for part in ("/Contents", "/Resources"):
            page.obj[part] = pdf.copy_foreign(first_pages.make_indirect(other.obj[part]))
        keep_tagged_forms(resources, page.obj["/Resources"])


def remove_soft_hyphens(pdf: pikepdf.Pdf) -> None:
    """Many readers take one for a space, and then cannot find the word that it is in."""
    drawings = [each for each in pdf.objects if is_form(each)]
    for page in pdf.pages:
        contents = page.obj["/Contents"]
        drawings.extend(contents.as_list() if isinstance(contents, pikepdf.Array) else [contents])
    for drawing in drawings:
        if b"00AD" in (operators := drawing.read_bytes()):
            operators = _SOFT_HYPHEN.sub(rb"\1", operators)
            drawing.write(_ACTUAL_TEXT.sub(_without_soft_hyphens, operators))
    for thing in pdf.objects:  # Bookmarks have the text of the headings.
        if isinstance(thing, pikepdf.Dictionary) and "\xad" in (title := str(thing.get("/Title"))):
            thing["/Title"] = title.replace("\xad", "")


def _without_soft_hyphens(text: re.Match[bytes]) -> bytes:
    return b"".join(unit for unit in re.findall(rb"....", text[0]) if unit != b"00AD")
