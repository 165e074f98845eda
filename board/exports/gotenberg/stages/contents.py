"""The stages that change what a PDF holds besides its pages, and how it is stored."""

import re
from typing import Any, get_args

from ...steps import AnyStep
from ...steps.contents import Attach, Bookmarks, Encrypt, Flatten, Shrink
from ...steps.metadata import Metadata
from ..values import list_of
from .stage import Operation, Stage, lacking, quoted

TEXTS = ("title", "author", "subject", "keywords", "creator", "producer")
DATES = {"creationDate": "created", "modDate": "modified"}

_PDF_DATE = re.compile(
    r"(?:D:)?([0-9]{4}(?:[0-9]{2}){0,5})(?:Z[0']*|([-+][0-9]{2})'?([0-9]{2})?'?)?"
)
_RELATIONSHIPS = get_args(Attach.model_fields["relationship"].annotation)
_PERMISSIONS = {
    "print": "allow_printing",
    "modifyContent": "allow_modifying",
    "extractText": "allow_copying",
    "modifyAnnotations": "allow_annotating",
    "fillForms": "allow_filling_forms",
    "assemble": "allow_assembling",
}
_SAVINGS = ("dedup", "recompressImages", "subsetFonts")


def _metadata(stage: Stage) -> list[AnyStep]:
    given = stage.options
    members = {name: given[name] for name in TEXTS if name in given}
    members |= {ours: _moment(name, given[name]) for name, ours in DATES.items() if name in given}
    return [stage.step(Metadata, op="metadata", **members)]


def _moment(name: str, text: str) -> str:
    if not (date := _PDF_DATE.fullmatch(text)):
        example = "such as D:20260101120000Z"
        raise ValueError(f"{quoted(name)} must be a PDF date, {example}, got {quoted(text)}")
    digits = date[1] + "00000101000000"[len(date[1]) :]
    zone = f"{date[2]}:{date[3] or '00'}" if date[2] else "Z"
    return re.sub("(....)(..)(..)(..)(..)(..)", r"\1-\2-\3T\4:\5:\6", digits) + zone


def _bookmarks(stage: Stage) -> list[AnyStep]:
    if "bookmarks" not in stage.options:
        raise ValueError('"bookmarks" is required')
    return [stage.step(Bookmarks, op="bookmarks", items=_items(stage.options["bookmarks"]))]


def _items(given: object) -> list[dict[str, object]]:
    items = list_of(dict, given, "bookmarks, each with a title and a pageNumber")
    for item in items:
        if unknown := item.keys() - {"title", "pageNumber", "children"}:
            raise ValueError(f"unknown option {quoted(min(unknown))} in a bookmark")
    return [
        {
            "title": it.get("title"),
            "page": it.get("pageNumber"),
            "children": _items(it.get("children")),
        }
        for it in items
    ]


def _attach(stage: Stage) -> list[AnyStep]:
    if (given := stage.options.get("relationship", "Unspecified")) not in _RELATIONSHIPS:
        choices = f"{', '.join(_RELATIONSHIPS[:-1])} or {_RELATIONSHIPS[-1]}"
        raise ValueError(f'"relationship" must be {choices}, got {quoted(given)}')
    members = stage.renamed(name="name", media_type="mimeType", relationship="relationship")
    return [stage.step(Attach, op="attach", file=stage.file("file", "an uploaded file"), **members)]


def _optimize(stage: Stage) -> list[AnyStep]:
    """The savings that Tympan does not make would change the file's size alone."""
    for name in _SAVINGS:
        if stage.options.get(name):
            stage.form.ignore_member(stage.op, name)
    packs = stage.options.get("objectStreams", True)
    return [Shrink(op="shrink", pictures=False)] if packs else []


def _encrypt(stage: Stage) -> list[AnyStep]:
    members = stage.renamed(user_password="userPassword", owner_password="ownerPassword")
    if not members:
        raise ValueError('set "userPassword", "ownerPassword", or both')
    algorithm = stage.options.get("algorithm", "aes256")
    if algorithm in ("aes128", "rc4-128", "rc4-40"):
        raise lacking(f'the "algorithm" {algorithm}, only aes256')
    if algorithm != "aes256":
        choices = "aes256, aes128, rc4-128 or rc4-40"
        raise ValueError(f'"algorithm" must be {choices}, got {quoted(algorithm)}')
    allowed = _permissions(stage.options.get("permissions", {}))
    return [stage.step(Encrypt, op="encrypt", **members, **allowed)]


def _permissions(given: dict[str, Any]) -> dict[str, bool]:
    given = {name: value for name, value in given.items() if value is not None}
    for name, value in given.items():
        if name not in (*_PERMISSIONS, "printHighQuality"):
            raise ValueError(f'unknown option {quoted(name)} in "permissions"')
        if not isinstance(value, bool):
            raise ValueError(f"{quoted(name)} is invalid (got {quoted(value)}, want a boolean)")
    if given.get("print", True) and not given.get("printHighQuality", True):
        raise lacking('printing in low quality only: set "print" too, or drop "printHighQuality"')
    return {ours: given[name] for name, ours in _PERMISSIONS.items() if name in given}


OPERATIONS = {
    "set-metadata": Operation(
        "Write the title, the author and so on", _metadata, dict.fromkeys((*TEXTS, *DATES), str)
    ),
    "set-bookmarks": Operation("Replace the bookmarks", _bookmarks, {"bookmarks": list}),
    "flatten-form": Operation(
        "Draw form fields and comments into the pages", lambda _: [Flatten(op="flatten")]
    ),
    "attach": Operation(
        "Put a file inside PDFs",
        _attach,
        dict.fromkeys(("file", "name", "mimeType", "relationship"), str),
    ),
    "optimize": Operation(
        "Pack PDFs, without changing a picture",
        _optimize,
        dict.fromkeys(("objectStreams", *_SAVINGS), bool),
    ),
    "encrypt": Operation(
        "Encrypt PDFs with AES-256",
        _encrypt,
        {"userPassword": str, "ownerPassword": str, "algorithm": str, "permissions": dict},
    ),
}
