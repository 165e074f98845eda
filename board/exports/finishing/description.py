"""What the step `describe` tells of a PDF."""

from . import bookmarks, metadata
from .batch import NamedPdf


def description_of(named: NamedPdf) -> dict[str, object]:
    pdf = named.pdf
    return {
        "name": named.name,
        "pages": len(pdf.pages),
        "version": named.version,
        "tagged": "/StructTreeRoot" in pdf.Root,
        "metadata": metadata.read(pdf),
        "bookmarks": bookmarks.read(pdf),
        "attachments": sorted(pdf.attachments),
    }
