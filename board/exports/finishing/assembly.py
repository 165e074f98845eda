"""Makes a new PDF of pages from others, with all that belongs to those pages and nothing else."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import pikepdf

from . import attachments, bookmarks
from .batch import Batch, NamedPdf
from .damage import blaming
from .page_labels import Label, labels_of, write_labels
from .tags import Tags, copy_tags

_SETTINGS = ("/Lang", "/Metadata", "/OutputIntents", "/PageLayout", "/ViewerPreferences")


class Source:
    """A PDF that pages are taken from, and what is worked out once for all who take some."""

    def __init__(self, named: NamedPdf, *, is_divided: bool = False) -> None:
        self.named, self.pdf = named, named.pdf
        if is_divided:  # Pages may share one list of pictures, which would take them all along.
            self.pdf.remove_unreferenced_resources()
        for page in self.pdf.pages:
            for annotation in _annotations(page):
                # It leads to a tag, and by way of that to the tags of all pages.
                if (
                    isinstance(action := annotation.get("/A"), pikepdf.Dictionary)
                    and "/SD" in action
                ):
                    del action.SD

    @cached_property
    def tags(self) -> Tags:
        return Tags(self.pdf)

    @cached_property
    def labels(self) -> list[Label] | None:
        return labels_of(self.pdf)

    @cached_property
    def bookmarks(self) -> bookmarks.Outline:
        return bookmarks.Outline(self.pdf)


Part = tuple[Source, Sequence[int]]  # The pages' indexes, in the order that they are to have.


def assemble(
    name: str,
    parts: Sequence[Part],
    main: NamedPdf,
    batch: Batch,
    *,
    headings: Sequence[str] = (),
    keeps_bookmarks: bool = True,
    keeps_attachments: bool = True,
) -> NamedPdf:
    """`main` is the PDF whose title, language and other settings the new one gets.

    With `headings`, each part's bookmarks go under one that has that title.
    """
    pdf, outline, start = pikepdf.new(), [], 0
    for number, (source, indexes) in enumerate(parts):
        batch.sources.append(source.pdf)
        with blaming(source.named.name):
            _add_pages(pdf, source, indexes, start)
            items = source.bookmarks.of_pages(indexes, start) if keeps_bookmarks else []
            if keeps_attachments:
                attachments.copy_all(pdf, source.pdf)
        outline += [bookmarks.Item(headings[number], start, children=items)] if headings else items
        start += len(indexes)
    with blaming(name):
        _prune_fields(pdf)
        _copy_settings(pdf, main.pdf)
        bookmarks.append(pdf, outline)
        write_labels(pdf, [(source.labels, indexes) for source, indexes in parts])
        copy_tags(pdf, [(source.tags, indexes) for source, indexes in parts])
    version = max(source.named.version for source, _ in parts)
    is_printed = all(source.named.is_printed for source, _ in parts)
    return NamedPdf(name, pdf, is_printed, least_version=version)


def _add_pages(pdf: pikepdf.Pdf, source: Source, indexes: Sequence[int], start: int) -> None:
    copied = pdf.add_pages_from(source.pdf, indexes, outlines="ignore")
    if source.pdf.acroform.exists and source.pdf.acroform.needs_appearances and pdf.acroform.exists:
        pdf.acroform.needs_appearances = True
    lost = set(copied.dropped_dests)
    for page in islice(pdf.pages, start, None):
        for annotation in _annotations(page):
            _disarm_if_dead(annotation, lost)


def _annotations(page: pikepdf.Page) -> list[pikepdf.Dictionary]:
    listed = page.obj.get("/Annots", pikepdf.Array()).as_list()
    return [each for each in listed if isinstance(each, pikepdf.Dictionary)]


def _disarm_if_dead(link: pikepdf.Dictionary, lost: set[str]) -> None:
    """A link to a page that was left out would lead to the first, or into another part."""
    action = link.get("/A")
    goes_to = isinstance(action, pikepdf.Dictionary) and action.get("/S") == "/GoTo"
    key, target = ("/A", link.A.get("/D")) if goes_to else ("/Dest", link.get("/Dest"))
    if isinstance(target, pikepdf.Array):
        is_dead = len(target) == 0 or target[0] is None
    else:
        is_dead = target is not None and str(target) in lost
    if is_dead:
        del link[key]


def _prune_fields(pdf: pikepdf.Pdf) -> None:
    """A field brings its whole family along, with the values of pages that were left out."""
    if not pdf.acroform.exists:
        return
    shown = {annotation.objgen for page in pdf.pages for annotation in _annotations(page)}

    def is_shown(field: pikepdf.Object) -> bool:
        if "/Kids" in field:
            field.Kids = pikepdf.Array(kid for kid in field.Kids.as_list() if is_shown(kid))
        return field.objgen in shown or len(field.get("/Kids", [])) > 0

    form = pdf.Root.AcroForm
    form.Fields = pikepdf.Array(field for field in form.Fields.as_list() if is_shown(field))
    pdf.acroform.invalidate_cache()


def _copy_settings(pdf: pikepdf.Pdf, main: pikepdf.Pdf) -> None:
    for key in _SETTINGS:
        if key in main.Root:
            pdf.Root[key] = pdf.copy_foreign(main.make_indirect(pikepdf.Array([main.Root[key]])))[0]
    if isinstance(information := main.trailer.get("/Info"), pikepdf.Dictionary):
        pdf.trailer.Info = pdf.copy_foreign(main.make_indirect(information))
