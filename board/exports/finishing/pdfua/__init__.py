"""Makes a PDF meet PDF/UA-1 without changing how it looks, or says why it cannot."""

import codecs

import pikepdf

from ....problems import PdfNonconforming
from .. import metadata, pdfa
from ..batch import Batch, NamedPdf
from ..tag_tree import Element, new_element, new_tree, read_tree, write_tree
from . import structure
from .annotations import Annotations
from .elements import Attributes
from .figures import fill_empty_figures
from .findings import Findings, quoted
from .placing import Placing
from .reading import Reading
from .settings import mend_settings, set_language, title_for
from .tables import mend_tables

_CAUSES_IN_MESSAGE = 5
_UNREADABLE = (
    "Text on {{pages}} cannot be read aloud, as the font {} does not say which characters its "
    "glyphs stand for. Use another font, or one that has all the characters of the text."
)


def load() -> None:
    for name in ("cp1252", "mac_roman", "utf-16-be"):
        codecs.lookup(name)


def conform(named: NamedPdf, batch: Batch) -> None:
    """If this raises, the PDF has no label, and is still fit to be saved."""
    pdf, findings = named.pdf, Findings()
    root = read_tree(pdf) or new_tree(pdf)
    top, attributes = _top_of(pdf, root), Attributes(root)
    if not named.is_printed:
        fill_empty_figures(pdf, top, attributes)
    placing = Placing(pdf, top, findings, named.is_printed)
    placing.run()
    _complete_fonts(placing.reading, findings)
    Annotations(pdf, top, placing.texts, findings).tag(attributes)
    structure.remove_empty(top)
    structure.remove_wrappers(top)
    structure.check_figures(top, placing.with_shapes, findings, named.is_printed)
    structure.number_headings(top)
    mend_tables(pdf, top, attributes)
    structure.mend_lists(pdf, top)
    set_language(named, top, placing.texts, findings)
    structure.mend_entries(top)
    write_tree(pdf, root)
    mend_settings(pdf, findings)
    if causes := findings.causes + pdfa.describe_faults(pdfa.font_faults(named, batch)):
        more = len(causes) - _CAUSES_IN_MESSAGE
        told = " ".join(causes[:_CAUSES_IN_MESSAGE]) + f" There are {more} more causes." * (
            more > 0
        )
        raise PdfNonconforming(f"{named.name} cannot be made a PDF/UA-1. {told}", causes=causes)
    for code, message in findings.warnings:
        batch.warn(code, named.name, message)
    metadata.label_pdfua(pdf, title_for(named, top, placing.texts))


def _top_of(pdf: pikepdf.Pdf, root: Element) -> Element:
    """The one element that holds all others."""
    match root.kids:
        case [Element(role="Document") as top]:
            return top
    root.replace_kids([top := new_element(pdf, "Document", root.kids)])
    return top


def _complete_fonts(reading: Reading, findings: Findings) -> None:
    for glyphs in reading.fonts.values():
        glyphs.store(reading.pdf)
        for page in glyphs.unreadable_on:
            findings.refuse(_UNREADABLE.format(quoted(glyphs.name or "without a name")), page)
