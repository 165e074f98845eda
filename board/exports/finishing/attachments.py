"""Files inside a PDF."""

import mimetypes
import posixpath
from datetime import UTC, datetime
from itertools import chain, count

import pikepdf
from pikepdf.models.metadata import encode_pdf_date

from ..steps.contents import Attach
from .batch import Batch, NamedPdf
from .page_content import member

# With no file to read, this has only the types that Python itself knows, on every host alike.
_TYPES = mimetypes.MimeTypes()


def attach(step: Attach, named: NamedPdf, batch: Batch) -> None:
    name = step.name or posixpath.basename(step.file)
    media_type = step.media_type or _TYPES.guess_type(name)[0] or "application/octet-stream"
    content, description = batch.assets[step.file], step.description or name
    add_file(named.pdf, name, content, media_type, step.relationship, description)


def add_file(
    pdf: pikepdf.Pdf,
    name: str,
    content: bytes,
    media_type: str,
    relationship: str,
    description: str,
) -> None:
    """Attach a file as PDF/A-3 wants it. It takes the place of one that has the same name."""
    now = encode_pdf_date(datetime.now(UTC).replace(microsecond=0))
    file = pikepdf.AttachedFileSpec(
        pdf,
        content,
        description=description,
        filename=name,
        mime_type=media_type,
        creation_date=now,
        mod_date=now,
        relationship=pikepdf.Name(f"/{relationship}"),
    )
    _names(pdf)[name] = pdf.make_indirect(file.obj)
    list_as_associated(pdf)


def copy_all(pdf: pikepdf.Pdf, source: pikepdf.Pdf) -> None:
    """A file whose name is taken by another file gets a number."""
    for name, file in source.attachments.items():
        stem, suffix = posixpath.splitext(name)
        for free in chain([name], (f"{stem} ({number}){suffix}" for number in count(2))):
            if free not in pdf.attachments:
                copy = pdf.copy_foreign(source.make_indirect(file.obj))
                if free != name:
                    copy.F = copy.UF = free
                _names(pdf)[free] = copy
                break
            if _content(pdf.attachments[free]) == _content(file):
                break
    if source.attachments:
        list_as_associated(pdf)


def _names(pdf: pikepdf.Pdf) -> pikepdf.NameTree:
    if "/Names" not in pdf.Root:
        pdf.Root.Names = pikepdf.Dictionary()
    if not any(member(pdf.Root.Names, "/EmbeddedFiles", key) for key in ("/Names", "/Kids")):
        pdf.Root.Names.EmbeddedFiles = pikepdf.NameTree.new(pdf).obj
    return pikepdf.NameTree(pdf.make_indirect(pdf.Root.Names.EmbeddedFiles))


def _content(file: pikepdf.AttachedFileSpec) -> bytes:
    """For an entry that only names a file outside the PDF, that is the entry itself."""
    stored = (member(file.obj, "/EF", key) for key in ("/UF", "/F"))
    stream = next((each for each in stored if isinstance(each, pikepdf.Stream)), None)
    if stream is None:
        return file.obj.unparse(resolved=True)
    return stream.read_bytes(pikepdf.StreamDecodeLevel.specialized)


def list_as_associated(pdf: pikepdf.Pdf) -> None:
    """Name each attachment in the catalog too, which is where an invoice's reader looks."""
    files = [file.obj for file in pdf.attachments.values()]
    pdf.Root.AF = pdf.make_indirect(pikepdf.Array(f for f in files if "/AFRelationship" in f))
