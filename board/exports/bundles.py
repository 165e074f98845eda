"""Gathers a page and its assets into a document, in memory and within the size limits."""

import posixpath
import unicodedata
from collections.abc import Mapping
from dataclasses import replace

from ...supervisor.browser.messages import Document
from ..basics import MIB
from ..problems import InvalidRequest, TooLarge

MAX_BYTES = 32 * MIB
MAX_FILES = 1000
MAX_PATH = 1024
ENTRY = "index.html"
MARKDOWN_SUFFIXES = (".md", ".markdown")
_MAX_ROOTS = 4


class Bundle:
    def __init__(self, *groups: Mapping[str, bytes]) -> None:
        self.files: dict[str, bytes] = {}
        self.room = MAX_BYTES
        for group in groups:
            for name, data in group.items():
                self.add(name, data)

    def add(self, name: str, data: bytes) -> None:
        path = clean_path(name)
        if path in self.files:
            raise InvalidRequest(f"There are two files named {path}.")
        self.check_room(len(data))
        self.files[path] = data
        self.room -= len(data)

    def check_room(self, size: int) -> None:
        check_count(len(self.files) + 1)
        if size > self.room:
            raise TooLarge(f"A document may be {MAX_BYTES // MIB} MiB at most, unpacked.")

    def document_at(self, page: str) -> Document:
        if not self.files[page] or self.files[page].isspace():
            raise InvalidRequest("The page to print is empty.")
        return Document(self.files, page)

    def find_page(self) -> str:
        """The topmost index, or else the only page at the top.

        Beside HTML, other Markdown than an index.md is taken for notes on the page.
        """
        html = [path for path in self.files if path.lower().endswith((".html", ".htm"))]
        markdown = list(filter(is_markdown, self.files))
        pages = html + _named("index", markdown) if html else markdown
        top = min((path.count("/") for path in pages), default=0)
        pages = [path for path in pages if path.count("/") == top]
        pages = [path for path in pages if not is_markdown(path)] or pages
        readmes = [] if html else _named("readme", pages)
        if len(candidates := _named("index", pages) or readmes or pages) != 1:
            found = ", ".join(sorted(candidates)[:5]) or "no HTML or Markdown file"
            raise InvalidRequest(f"Name the page to print {ENTRY} or index.md. Found: {found}.")
        return candidates[0]


def rooted(document: Document) -> Document:
    """Make `/style.css` find `site/style.css`, if the page lies in `site` or below it.

    A site is often packed with a folder around it, and nothing says which is its root. So the files
    in the page's folder, and in the outermost ones around it, get a second name at the top.
    """
    folders = document.entry.split("/")[:-1]
    depths = [*range(1, len(folders))[:_MAX_ROOTS], len(folders)] if folders else []
    files = dict(document.files)
    for root in ("/".join(folders[:depth]) + "/" for depth in depths):
        for path, content in document.files.items():
            if path.startswith(root) and path != document.entry:
                files.setdefault(path.removeprefix(root), content)
    return replace(document, files=files)


def check_count(files: int) -> None:
    if files > MAX_FILES:
        raise TooLarge(f"A document may have {MAX_FILES:,} files at most.")


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def _named(stem: str, paths: list[str]) -> list[str]:
    return [path for path in paths if posixpath.basename(path).lower().startswith(f"{stem}.")]


def composed(name: str) -> str:
    """With its accents joined to their letters, as pages spell them and macOS does not."""
    # Normalising takes quadratic time on a run of accents, so it gets no more than could be valid.
    if len(name) > 4 * MAX_PATH or len(name := unicodedata.normalize("NFC", name)) > MAX_PATH:
        raise InvalidRequest(f"The file name {name[:200]!r} is too long.")
    return name


def clean_path(name: str) -> str:
    path = posixpath.normpath(composed(name).replace("\\", "/"))
    if (
        path.startswith("/")
        or path.split("/")[0] in (".", "..")
        or path[1:3] == ":/"
        or "\0" in path
    ):
        raise InvalidRequest(f"The file name {name[:200]!r} is not a path inside the document.")
    return path


def as_page(text: str) -> bytes:
    """Text that is already decoded: the byte order mark overrules any charset that it declares."""
    return text.removeprefix("\ufeff").encode("utf-8-sig") if text.strip() else b""
