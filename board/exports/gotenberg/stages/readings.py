"""What Gotenberg 9's reading routes say of a PDF, from what the step `describe` says of it."""

import re
from collections.abc import Mapping
from typing import Any

from ..bookmarks import bookmarks_of
from ..descriptions import Reading
from .contents import DATES, TEXTS


def _info(described: Mapping[str, Any]) -> dict[str, object]:
    return {
        "pages": described["pages"],
        "version": described["version"],
        "encrypted": False,  # An encrypted PDF is refused.
        "tagged": described["tagged"],
        "linearized": described["linearized"],
        "formFields": described["has_form"],
    }


def _metadata(described: Mapping[str, Any]) -> dict[str, object]:
    found = described["metadata"]
    texts = {name: found[name] for name in TEXTS if name in found}
    if "keywords" in texts:
        texts["keywords"] = ", ".join(texts["keywords"])
    return texts | {name: _pdf_date(found[ours]) for name, ours in DATES.items() if ours in found}


def _pdf_date(moment: str) -> str:
    digits, zone = re.sub("[-T:]", "", moment[:19]), re.search("(Z|[-+]..:..)?$", moment[19:])
    offset = zone[0].replace("+00:00", "Z") if zone else ""
    return f"D:{digits}" + re.sub(":(..)", r"'\1'", offset)


def _attachments(described: Mapping[str, Any]) -> list[dict[str, object]]:
    names = {"name": "name", "media_type": "mimeType", "relationship": "relationship"}
    return [
        {theirs: file[ours] for ours, theirs in names.items() if file[ours]}
        for file in described["attached"]
    ]


READINGS: Mapping[str, Reading] = {
    "info": _info,
    "metadata": _metadata,
    "bookmarks": lambda described: bookmarks_of(described, "pageNumber"),
    "attachments": _attachments,
}
