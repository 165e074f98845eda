"""Metadata under the tag names of ExifTool, which Gotenberg reads and writes it with."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ...validation import validate
from ..steps.metadata import Metadata
from .form import GotenbergForm
from .values import object_of

CANNOT_WRITE = (
    "The requested metadata could not be written; "
    "ensure values are valid and free of control characters."
)

# The member of the step for each tag. These are the tags that reading gives.
_MEMBERS = {
    "Title": "title",
    "Author": "author",
    "Subject": "subject",
    "Keywords": "keywords",
    "Creator": "creator",
    "Producer": "producer",
    "Copyright": "copyright",
    "Marked": "marked",
    "Language": "language",
    "CreateDate": "created",
    "ModDate": "modified",
    "ModifyDate": "modified",
    "Trapped": "trapped",
    "PDFVersion": "pdf_version",
}
_SYNONYMS = {"CreationDate": "created", "CreatorTool": "creator", "Rights": "copyright"}
_WRITABLE = {tag.lower(): member for tag, member in (_MEMBERS | _SYNONYMS).items()}
_OF_EVERY_PDF = {"FileType": "PDF", "FileTypeExtension": "pdf", "MIMEType": "application/pdf"}
# These tell of the file and are not stored in it. Gotenberg skips them too, so that what a client
# has read can be written back.
_DERIVED = {
    tag.lower()
    for tag in (
        *_OF_EVERY_PDF,
        *("PageCount", "Linearized", "TaggedPDF", "Part", "Conformance", "XMPToolkit"),
        *("SourceFile", "FileName", "Directory", "HardLink", "SymLink", "FilePermissions"),
        *("FileSize", "FileModifyDate", "FileAccessDate", "FileInodeChangeDate", "ExifToolVersion"),
    )
}
_TAG = re.compile(r"[\w.:][\w.:-]*", re.ASCII)


def metadata_steps(form: GotenbergForm) -> list[Metadata]:
    def as_steps(given: object) -> list[Metadata]:
        tags = object_of(object, given, "tags")
        if not all(_TAG.fullmatch(tag) and _is_writable(value) for tag, value in tags.items()):
            form.refuse(CANNOT_WRITE)
            return []
        return [validate(Metadata, _members(tags))] if tags else []

    return form.json("metadata", as_steps)


def _is_writable(value: object) -> bool:
    texts = value if isinstance(value, list) else [value]
    return isinstance(value, int | float) or all(
        isinstance(text, str) and not re.search("[\0\r\n]", text) for text in texts
    )


def _members(tags: Mapping[str, object]) -> dict[str, object]:
    custom: dict[str, str] = {}
    members: dict[str, object] = {"op": "metadata", "custom": custom}
    for tag, value in tags.items():
        name = tag.rpartition(":")[2]  # Without its group, as in XMP-dc:Title.
        if member := _WRITABLE.get(name.lower()):
            members[member] = _value(member, value)
        elif name.lower() not in _DERIVED:
            custom[name] = _as_text(value)
    return members


def _value(member: str, value: object) -> object:
    text = _as_text(value)
    match member:
        case "keywords" if isinstance(value, list):
            return value
        case "created" | "modified":
            return re.sub(r"^([0-9]{4}):([0-9]{2}):", r"\1-\2-", text)
        case "trapped":
            return text.capitalize()
        case "pdf_version" if text.isdigit():  # JSON from Go and JavaScript has 2 for 2.0.
            return f"{text}.0"
    return text


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value)


def tags_of(described: Mapping[str, Any]) -> dict[str, object]:
    """The tags of one PDF, from what the step `describe` says of it."""
    found = {"pdf_version": described["version"], **described["metadata"]}
    tags = {**found["custom"], **_OF_EVERY_PDF, "PageCount": described["pages"]}
    for tag, member in _MEMBERS.items():
        if member in found:
            tags[tag] = _as_tag(member, found[member])
    if described["tagged"]:
        tags["TaggedPDF"] = "Yes"
    if part := re.fullmatch("([0-9])([a-z]?)", found["pdfa"] or found["pdfua"] or ""):
        tags["Part"] = int(part[1])
        tags |= {"Conformance": part[2].upper()} if part[2] else {}
    return dict(sorted(tags.items()))


def _as_tag(member: str, value: Any) -> object:
    match member:
        case "keywords" if len(value) == 1:
            return value[0]
        case "created" | "modified":
            day, _, time = value.partition("T")
            return f"{day.replace('-', ':')} {time}".rstrip()
        case "pdf_version" if re.fullmatch(r"[0-9]\.[0-9]", value):
            return float(value)
    return value
