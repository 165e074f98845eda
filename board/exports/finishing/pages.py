"""The steps that decide which pages there are: merge, split, select and rotate."""

import posixpath

import pikepdf

from ...problems import InvalidRequest, TooLarge
from ..bundles import MAX_FILES
from ..file_names import stem_of
from ..steps.pages import Merge, Rotate, Select, Split
from . import metadata
from .assembly import Source, assemble
from .batch import Batch, NamedPdf
from .damage import blaming
from .opening import check_page_count, open_upload
from .page_content import inherited


def merge(step: Merge, batch: Batch) -> NamedPdf:
    """The result has the metadata of the first PDF that was in hand, and not that of a cover."""
    before, after = (
        [open_upload(path, batch.assets[path], batch) for path in paths]
        for paths in (step.before, step.after)
    )
    all_of_them, main = [*before, *batch.pdfs, *after], batch.pdfs[0]
    if len(all_of_them) == 1 and step.bookmarks == "keep":
        return main
    check_page_count(sum(len(named.pdf.pages) for named in all_of_them))
    parts = [(Source(named), named.page_indexes(None)) for named in all_of_them]
    name = main.name if len(batch.pdfs) == 1 else "merged.pdf"
    headings = [_heading(step, named) for named in all_of_them if step.bookmarks.startswith("by_")]
    keeps = step.bookmarks != "none"
    merged = assemble(name, parts, main, batch, headings=headings, keeps_bookmarks=keeps)
    merged.invoice_xml = main.invoice_xml if len(batch.pdfs) == 1 else None
    if any(metadata.is_invoice(named.pdf) for named in all_of_them if named is not main):
        metadata.drop_invoice_label(merged.pdf)
        message = (
            f"{name} is not an electronic invoice, though it has the XML of one as an attachment. "
            "A merge stays one only if the invoice is the first of the PDFs, and the only invoice."
        )
        batch.warn("standard_lost", name, message)
    return merged


def _heading(step: Merge, named: NamedPdf) -> str:
    title = metadata.read(named.pdf).get("title") if step.bookmarks == "by_title" else None
    return str(title or stem_of(posixpath.basename(named.name)))


def split(step: Split, batch: Batch) -> list[NamedPdf]:
    plans = [(named, _parts(step, named)) for named in batch.pdfs]
    if sum(len(parts) for _, parts in plans) > MAX_FILES:
        raise TooLarge(f"A split may make {MAX_FILES:,} files at most.")
    check_page_count(sum(len(indexes) for _, parts in plans for indexes in parts))
    made = []
    for named, parts in plans:
        with blaming(named.name):
            source, digits = Source(named, is_divided=True), len(str(len(parts)))
            # They may hold what is on every page, and each part is for other eyes.
            if attached := ", ".join(sorted(named.pdf.attachments)[:5]):
                message = f"The parts of {named.name} do not have its attachments: {attached}."
                batch.warn("attachments_dropped", named.name, message)
        for number, indexes in enumerate(parts):
            suffix = f"_{number}" if step.from_zero else f"-{number + 1:0{digits}}"
            name = f"{stem_of(named.name)}{suffix}.pdf"
            made.append(assemble(name, [(source, indexes)], named, batch, keeps_attachments=False))
    return made


def _parts(step: Split, named: NamedPdf) -> list[list[int]]:
    if step.parts:
        return [_some_pages(named, pages) for pages in step.parts]
    indexes, every = named.page_indexes(None), step.every or 1
    return [indexes[start : start + every] for start in range(0, len(indexes), every)]


def select(step: Select, named: NamedPdf, batch: Batch) -> None:
    indexes = _some_pages(named, step.pages)
    check_page_count(len(indexes))
    if indexes != named.page_indexes(None):
        made = assemble(named.name, [(Source(named, is_divided=True), indexes)], named, batch)
        named.pdf, named.least_version = made.pdf, made.least_version


def _some_pages(named: NamedPdf, pages: str) -> list[int]:
    if indexes := named.page_indexes(pages):
        return indexes
    raise InvalidRequest(f"{named.name} has no page that is among {pages!r}.")


def rotate(step: Rotate, named: NamedPdf, batch: Batch) -> None:
    all_pages = list(named.pdf.pages)  # pikepdf makes the whole list for each page asked for.
    for index in set(named.page_indexes(step.pages)):
        page = all_pages[index].obj
        turned = pikepdf.as_float(inherited(page, "/Rotate"), 0.0)  # Some programs write 90.0.
        page.Rotate = (int(turned / 90) * 90 + step.angle) % 360
