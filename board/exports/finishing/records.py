"""What mail merge needs of finishing: a PDF for each record, or one that holds nothing twice."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pikepdf

from ..steps.pages import Merge
from . import pages
from .assembly import Source, assemble
from .batch import Batch, NamedPdf


def divide(
    named: NamedPdf, sections: Sequence[Mapping[str, Any]], xmls: Mapping[str, bytes], batch: Batch
) -> list[NamedPdf]:
    """A PDF for each of the records that were printed together, or `named` if it has no sections.

    Each section has a `name`, a `title`, a `language` and a number of `pages`. `xmls` go by index.
    """
    if not sections:
        return [named]
    if sum(section["pages"] for section in sections) != len(named.pdf.pages):
        raise ValueError("the sections do not add up")  # No page may go to the wrong reader.
    source, start, made = Source(named), 0, []
    for index, section in enumerate(sections):
        indexes = range(start, start := start + section["pages"])
        made.append(part := assemble(section["name"], [(source, indexes)], named, batch))
        part.pdf.docinfo["/Title"] = section["title"]
        part.pdf.Root.Lang = section["language"]
        part.invoice_xml = xmls.get(str(index))
    return made


def merge_each(step: Merge, batch: Batch) -> list[NamedPdf]:
    """Put the step's covers and appendices around each PDF, and leave the PDFs apart."""
    return [pages.merge(step, replace(batch, pdfs=[named])) for named in batch.pdfs]


def share_repeats(pdf: pikepdf.Pdf) -> None:
    """Keep one copy of each picture and font program, of which every print brings its own."""
    first: dict[tuple[bytes, bytes], pikepdf.Stream] = {}
    kept: dict[tuple[int, int], pikepdf.Stream] = {}
    seen: set[tuple[int, int]] = set()

    def one_copy(stream: pikepdf.Stream) -> pikepdf.Stream:
        if stream.objgen not in kept:
            kept[stream.objgen] = stream
            share_within(stream)  # Two pictures are equal only once they have the same mask.
            key = stream.stream_dict.unparse(), hashlib.sha256(stream.read_raw_bytes()).digest()
            kept[stream.objgen] = first.setdefault(key, stream)
        return kept[stream.objgen]

    def share_within(holder: pikepdf.Object) -> None:
        if holder.is_indirect and holder.objgen in seen:
            return
        seen.add(holder.objgen)
        for key, member in _members(holder):
            if isinstance(member, pikepdf.Stream):
                holder[key] = one_copy(member)
            elif isinstance(member, pikepdf.Dictionary | pikepdf.Array):
                share_within(member)

    for page in pdf.pages:
        share_within(page.resources)


def _members(holder: pikepdf.Object) -> Iterator[tuple[Any, object]]:
    if isinstance(holder, pikepdf.Array):
        return enumerate(list(holder.as_list()))
    # A font's widths are many numbers, and no stream is among them.
    return ((key, holder[key]) for key in holder.keys() - {"/W", "/Widths"})
