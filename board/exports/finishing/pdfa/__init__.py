"""Makes a PDF/A of a PDF without drawing anything anew, or says why that cannot be done.

`pikepdf.pdfa` is not used. It approves only what it knows, and it does not know gradients, Type 3
fonts or the links of Chromium's prints. It also repairs too little for 1b.
"""

import itertools
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import pikepdf

from ....problems import PdfNonconforming, PdfUnsupported
from ...steps.standards import PdfALevel
from .. import metadata
from ..batch import Batch, NamedPdf
from ..damage import blaming
from ..page_content import listed
from .annotations import Annotations
from .colours import define_device_spaces, set_output_intent
from .content import MAX_NESTING, Drawings
from .document import check_catalog, check_page
from .files import associate_files
from .label import write_label
from .limits import MAX_STRING
from .objects import check_objects
from .profiles import standard_profile
from .review import Review, describe_faults

__all__ = ["conform", "describe_faults", "font_faults", "load", "save_options"]

_NAMED_CAUSES, _LISTED_CAUSES = 5, 100
# The browser writes each text in hexadecimal digits, and 0 for a glyph that its font lacks.
_MISSING_GLYPH = re.compile(rb"<(?:[0-9A-Fa-f]{4})*?0000")
_SAVES = re.compile(rb"[qQ](?<!\S.)(?!\S)")
_HUGE_NUMBER = re.compile(rb"[ \n]-?(?:\d{10}|0?\.0{37})")


def load() -> None:
    # fontTools logs what it finds odd in a font, and that is a user's content.
    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    standard_profile(3)


def save_options(level: PdfALevel) -> dict[str, object]:
    if level == "1b":
        return {"force_version": "1.4", "object_stream_mode": pikepdf.ObjectStreamMode.disable}
    return {"force_version": "1.7"}


def conform(named: NamedPdf, level: PdfALevel, batch: Batch) -> None:
    """Repair and label the PDF. If it cannot be repaired, it is left without a label."""
    review = Review(named.pdf, level)
    with _reporting_damage(named, review):
        inks = set_output_intent(review)
        check_catalog(review)
        annotations = Annotations(review, inks)
        for review.page, page in enumerate(named.pdf.pages, 1):
            check_page(page.obj, review)
            annotations.check(page.obj)
        _follow_drawings(named, review)
        metadata.reconcile(named.pdf)
        check_objects(review)
        associate_files(review)
        define_device_spaces(review, inks)
    if review.faults:
        review.undo()
        causes = describe_faults(review.faults)
        said = [f"{named.name} cannot be made a PDF/A-{level}.", *causes[:_NAMED_CAUSES]]
        if len(causes) > _NAMED_CAUSES:
            said.append(f"There are {len(causes):,} causes in all.")
        raise PdfNonconforming(" ".join(said), causes=causes[:_LISTED_CAUSES])
    write_label(named.pdf, level)
    for loss in sorted(review.losses):
        batch.warn("pdfa_changed", named.name, f"To make {named.name} a PDF/A, {loss}.")


def font_faults(named: NamedPdf, batch: Batch) -> dict[str, list[int]]:
    """Repair the fonts, and give the pages of each fault that is left. For PDF/UA as well."""
    review = Review(named.pdf, "2b")
    with _reporting_damage(named, review):
        _follow_drawings(named, review)
    faults = {c: sorted(pages) for c, pages in review.faults.items() if c in review.font_causes}
    if faults:
        review.undo()
    return faults


@contextmanager
def _reporting_damage(named: NamedPdf, review: Review) -> Iterator[None]:
    """A wrong structure is one more cause, so a PDF that only loses its label is still saved."""
    try:
        with nullcontext() if named.is_printed else blaming(named.name):
            yield
    except PdfUnsupported:
        review.font_fault("the structure is not what the PDF format demands")


def _follow_drawings(named: NamedPdf, review: Review) -> None:
    if not review.is_part_1 and _is_plain_print(named):
        return
    drawings = Drawings(review)
    for review.page, page in enumerate(named.pdf.pages, 1):
        drawings.follow_page(page.obj)
    review.page = None
    drawings.finish()


def _is_plain_print(named: NamedPdf) -> bool:
    """Whether the browser drew it all, and without the few things that it can get wrong.

    It embeds every font and states true widths, so most prints need no look at each instruction.
    """
    if not named.is_printed:
        return False
    for scope in named.pdf.content_scopes(kinds=("page", "form", "pattern", "softmask")):
        parts = listed(scope.content.get("/Contents")) if scope.kind == "page" else [scope.content]
        content = b"\n".join(part.read_bytes() for part in parts)
        depths = itertools.accumulate(1 if each == b"q" else -1 for each in _SAVES.findall(content))
        if max(depths, default=0) > MAX_NESTING or _MISSING_GLYPH.search(content):
            return False
        if max(map(len, content.split(b"\n"))) > MAX_STRING or _HUGE_NUMBER.search(content):
            return False
    return True
