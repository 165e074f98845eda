"""The tasks of the finishing family."""

import io
import re
from contextlib import ExitStack

import pikepdf

from ....supervisor.tasks.messages import Payload

# Chromium draws a soft hyphen as a space without width, and marks that as U+00AD.
_SOFT_HYPHEN = re.compile(
    rb"/Span<</ActualText <FEFF00AD> >> BDC\s((?:[-\d. ]+ Td\s)?)<[0-9A-F]{2,4}> Tj\sEMC\s"
)
# Inside a ligature, it is only a part of the text that the ligature stands for.
_ACTUAL_TEXT = re.compile(rb"(?<=/Span<</ActualText <FEFF)(?:[0-9A-F]{4})+(?=> >> BDC)")


def warm_up(setup: Payload) -> None:
    """One run loads whatever pikepdf loads on first use."""
    with pikepdf.new() as pdf:
        pdf.add_blank_page()
        blank = _saved(pdf)
    finish(Payload({"has_soft_hyphens": True}, {"pdf": blank, "bare_pages": blank}))


def finish(inputs: Payload) -> Payload:
    """Gives the `pdf`, with its first pages drawn as in `bare_pages`, if there are any."""
    with ExitStack() as stack:
        opened = {
            name: stack.enter_context(pikepdf.open(io.BytesIO(data)))
            for name, data in inputs.files.items()
        }
        pdf = opened["pdf"]
        if "bare_pages" in opened:
            _redraw(pdf, opened["bare_pages"])
        if inputs.values["has_soft_hyphens"]:
            _remove_soft_hyphens(pdf)
        return Payload(files={"pdf": _saved(pdf)})


def _redraw(pdf: pikepdf.Pdf, first_pages: pikepdf.Pdf) -> None:
    """The pages themselves stay, because links, bookmarks and tags point to them."""
    for page, other in zip(pdf.pages, first_pages.pages, strict=False):
        for part in ("/Contents", "/Resources"):
            page.obj[part] = pdf.copy_foreign(first_pages.make_indirect(other.obj[part]))


def _remove_soft_hyphens(pdf: pikepdf.Pdf) -> None:
    """Many readers take one for a space, and then cannot find the word that it is in."""
    drawings = [each for each in pdf.objects if _is_form(each)]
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


def _is_form(thing: pikepdf.Object) -> bool:
    return isinstance(thing, pikepdf.Stream) and thing.get("/Subtype") == "/Form"


def _without_soft_hyphens(text: re.Match[bytes]) -> bytes:
    return b"".join(unit for unit in re.findall(rb"....", text[0]) if unit != b"00AD")


def _saved(pdf: pikepdf.Pdf) -> bytes:
    pdf.save(file := io.BytesIO(), fix_metadata_version=False)
    return file.getvalue()
