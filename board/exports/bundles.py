"""Gathers a page and its assets into a document, in memory and within the size limits."""

import io
import posixpath
import unicodedata
import zipfile
import zlib

from ...supervisor.browser.messages import Document
from ..basics import MIB
from ..problems import InvalidRequest, TooLarge

MAX_BYTES = 32 * MIB
MAX_FILES = 1000
MAX_PATH = 1024
ENTRY = "index.html"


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
        """The page to print is the topmost index.html, or else the only page at the top."""
        pages = [path for path in self.files if path.lower().endswith((".html", ".htm"))]
        top = min((path.count("/") for path in pages), default=0)
        pages = [path for path in pages if path.count("/") == top]
        indexes = [path for path in pages if posixpath.basename(path).lower().startswith("index.")]
        if len(candidates := indexes or pages) != 1:
            found = ", ".join(sorted(candidates)[:5]) or "no HTML file"
            raise InvalidRequest(f"Name the page to print {ENTRY}. Found: {found}.")
        if not self.files[candidates[0]].strip():
            raise InvalidRequest("The page to print is empty.")
        return Document(self.files, candidates[0])


def clean_path(name: str) -> str:
    path = posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))
    outside = path.startswith("/") or path.split("/")[0] in (".", "..") or path[1:3] == ":/"
    if outside or len(path) > MAX_PATH or "\0" in path:
        raise InvalidRequest(f"The file name {name[:200]!r} is not a path inside the document.")
    return path


def as_page(text: str) -> bytes:
    """Text that is already decoded: the byte order mark overrules any charset that it declares."""
    return text.removeprefix("\ufeff").encode("utf-8-sig") if text.strip() else b""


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
