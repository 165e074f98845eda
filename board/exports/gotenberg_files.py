"""Gotenberg's uploads as a document's files. Its clients send them without folders."""

import re
from collections.abc import Mapping

from ...supervisor.browser.messages import Document
from ..problems import InvalidRequest
from .bundles import ENTRY, Bundle, composed


def flat_name(filename: str) -> str:
    name = re.sub(r"[\x00-\x1f\x7f-\x9f]", "", filename.replace("\\", "/").rpartition("/")[2])
    stem, _, extension = name.rpartition(".")
    if stem in ("index", "header", "footer") and extension.lower() == "html":
        return f"{stem}.html"
    return composed(name)


def html_document(files: Mapping[str, bytes]) -> Document:
    if ENTRY not in files:
        raise InvalidRequest(f"The form file {ENTRY} is required.")
    return Document(Bundle(files).files, ENTRY)


def markdown_files(files: Mapping[str, bytes]) -> dict[str, bytes]:
    if found := {name: data for name, data in files.items() if name.lower().endswith(".md")}:
        return found
    raise InvalidRequest("At least one form file must be a .md file.")
