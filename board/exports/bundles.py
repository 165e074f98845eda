"""Gathers a page and its assets into a document, in memory and within the size limits."""

import codecs
import io
import posixpath
import unicodedata
import zipfile
import zlib
from pathlib import PurePosixPath

from ...supervisor.browser.messages import Document
from ..basics import MIB
from ..problems import InvalidRequest, TooLarge
from .markdown import SUFFIXES as MARKDOWN_SUFFIXES
from .markdown import decode_markdown, markdown_page

MAX_BYTES = 32 * MIB
MAX_FILES = 1000
MAX_PATH = 1024
ENTRY = "index.html"

# Python offers these as text encodings, but no document is saved in one, and they are very slow.
_NOT_CHARSETS = ("punycode", "idna", "unicode-escape", "raw-unicode-escape")
_DECODED_AT_ONCE = 2**15


class Bundle:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.room = MAX_BYTES

    def add(self, name: str, data: bytes) -> None:
        path = clean_path(name)
        if path in self.files:
            raise InvalidRequest(f"There are two files named {path}.")
        self.check_room(len(data))
        self.files[path] = data
        self.room -= len(data)

    def check_room(self, size: int) -> None:
        if len(self.files) >= MAX_FILES:
            raise TooLarge(f"A document may have {MAX_FILES:,} files at most.")
        if size > self.room:
            raise TooLarge(f"A document may be {MAX_BYTES // MIB} MiB at most, unpacked.")

    def document(self) -> Document:
        """Blocks, if the page is Markdown."""
        return self.document_at(self._find_page())

    def document_at(self, page: str) -> Document:
        if page.lower().endswith(MARKDOWN_SUFFIXES):
            html = markdown_page(decode_markdown(self.files[page]), PurePosixPath(page).stem)
            page = f"{page}.html"  # Beside its source, where relative paths start.
            self.add(page, as_page(html))
        if not self.files[page].strip():
            raise InvalidRequest("The page to print is empty.")
        return Document(self.files, page)

    def _find_page(self) -> str:
        """The topmost index, or else the only page at the top.

        Beside HTML, other Markdown than an index.md is taken for notes on the page.
        """
        html = [path for path in self.files if path.lower().endswith((".html", ".htm"))]
        markdown = [path for path in self.files if path.lower().endswith(MARKDOWN_SUFFIXES)]
        pages = html + _named("index", markdown) if html else markdown
        top = min((path.count("/") for path in pages), default=0)
        pages = [path for path in pages if path.count("/") == top]
        if not set(pages).isdisjoint(html):
            pages = [path for path in pages if path in html]
        readmes = [] if html else _named("readme", pages)
        if len(candidates := _named("index", pages) or readmes or pages) != 1:
            found = ", ".join(sorted(candidates)[:5]) or "no HTML or Markdown file"
            raise InvalidRequest(f"Name the page to print {ENTRY} or index.md. Found: {found}.")
        return candidates[0]


def _named(stem: str, paths: list[str]) -> list[str]:
    return [path for path in paths if posixpath.basename(path).lower().startswith(f"{stem}.")]


def clean_path(name: str) -> str:
    path = posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))
    outside = path.startswith("/") or path.split("/")[0] in (".", "..") or path[1:3] == ":/"
    if outside or len(path) > MAX_PATH or "\0" in path:
        raise InvalidRequest(f"The file name {name[:200]!r} is not a path inside the document.")
    return path


def as_page(text: str) -> bytes:
    """Text that is already decoded: the byte order mark overrules any charset that it declares."""
    return text.removeprefix("\ufeff").encode("utf-8-sig") if text.strip() else b""


def recoded(page: bytes, charset: str) -> bytes:
    """A page in the charset that its request named, as `as_page` gives it. Blocks."""
    try:
        if codecs.lookup(charset).name in _NOT_CHARSETS:
            raise LookupError
        reader = io.TextIOWrapper(io.BytesIO(page), charset, "replace", newline="")
        # In pieces, since a decoder keeps every other thread waiting for as long as it runs.
        return as_page("".join(iter(lambda: reader.read(_DECODED_AT_ONCE), "")))
    except (LookupError, ValueError):
        raise InvalidRequest(f"The charset {charset[:40]!r} is unknown.") from None


def unzip(archive: bytes) -> Bundle:
    """Blocks."""
    # Counted before zipfile builds an object for each; folders and the Finder's files are extra.
    if archive.count(b"PK\x01\x02") > 20 * MAX_FILES:
        raise TooLarge(f"A document may have {MAX_FILES:,} files at most.")
    bundle = Bundle()
    try:
        with _open_zip(archive) as zipped:
            for member in zipped.infolist():
                name = member.filename.replace("\\", "/")
                if name.endswith("/") or name.startswith("__MACOSX/"):
                    continue
                if member.flag_bits & 1:
                    raise InvalidRequest("The ZIP is encrypted. Pack it without a password.")
                # zipfile bounds what one read expands to for these two methods only.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InvalidRequest("The ZIP must be packed with the usual method, Deflate.")
                bundle.check_room(member.file_size)
                with zipped.open(member) as file:
                    bundle.add(name, file.read(member.file_size + 1))
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        NotImplementedError,
        OverflowError,
    ):
        raise InvalidRequest("The body is not a ZIP archive, or is a damaged one.") from None
    return bundle


def _open_zip(archive: bytes) -> zipfile.ZipFile:
    try:  # The Finder writes UTF-8 names without the flag that says so.
        return zipfile.ZipFile(io.BytesIO(archive), metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(io.BytesIO(archive))
