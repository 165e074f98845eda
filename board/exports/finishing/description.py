"""What the step `describe` tells of a PDF."""

import pikepdf

from . import bookmarks, metadata
from .batch import NamedPdf
from .page_content import items, member, name_text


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
        "linearized": pdf.is_linearized,
        "has_form": bool(items(member(pdf.Root, "/AcroForm", "/Fields"))),
        "attached": [
            _attached(name, pdf.attachments[name].obj) for name in sorted(pdf.attachments)
        ],
    }


def _attached(name: str, file: pikepdf.Object) -> dict[str, str | None]:
    def text(*keys: str) -> str | None:
        found = member(file, *keys)
        return name_text(found).removeprefix("/") if isinstance(found, pikepdf.Name) else None

    media_type, relationship = text("/EF", "/F", "/Subtype"), text("/AFRelationship")
    return {"name": name, "media_type": media_type, "relationship": relationship}
