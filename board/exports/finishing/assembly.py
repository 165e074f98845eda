"""Makes a new PDF of pages from others, with all that belongs to those pages."""

from collections.abc import Sequence
from functools import cached_property

import pikepdf

from .batch import Batch, NamedPdf
from .tags import Tags, copy_tags


class Source:
    """A PDF that pages are taken from, and what is worked out once for all who take some."""

    def __init__(self, named: NamedPdf) -> None:
        self.named, self.pdf = named, named.pdf

    @cached_property
    def tags(self) -> Tags:
        return Tags(self.pdf)


def assemble(
    name: str,
    parts: Sequence[tuple[Source, Sequence[int]]],
    main: NamedPdf,
    batch: Batch,
    bookmarks: str = "keep",
) -> NamedPdf:
    """`main` is the PDF whose title, language and other settings the new one gets."""
    pdf = pikepdf.new()
    for source, indexes in parts:
        batch.sources.append(source.pdf)
        pdf.add_pages_from(source.pdf, indexes)
    for key in ("/Lang", "/Metadata", "/ViewerPreferences", "/OutputIntents"):
        if isinstance(value := main.pdf.Root.get(key), pikepdf.Object):
            pdf.Root[key] = pdf.copy_foreign(main.pdf.make_indirect(value))
    pdf.trailer.Info = pdf.copy_foreign(main.pdf.docinfo)
    copy_tags(pdf, [(source.tags, indexes) for source, indexes in parts])
    return NamedPdf(name, pdf, all(source.named.is_printed for source, _ in parts))
