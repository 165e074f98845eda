"""ZIP archives of documents.

An archive may be far larger than a child's memory. So one child lists it from its end alone, and
each file in it is later unpacked by the child that reads that file.
"""

import io
import struct
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..parser.refusal import Refusal, over_limit, unsupported
from ..tasks.messages import MIB
from .messages import FILE_BYTES, LONGEST_PATH, MOST_FILES, PACKED_BYTES, is_system_file

_ENCRYPTED, _NAME_IS_UTF8 = 0x1, 0x800  # Bits among an entry's flags.
_LOCAL_HEADER = struct.Struct("<4s22xHH")
_OF_OFFICE_FILES = {"[Content_Types].xml", "mimetype"}


class _End(io.RawIOBase):
    """A file of which only the end can be read."""

    def __init__(self, size: int, tail: bytes) -> None:
        self._size, self._tail, self._at = size, tail, 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max(0, offset + (0, self._at, self._size)[whence])
        return self._at

    def tell(self) -> int:
        return self._at

    def read(self, size: int | None = -1) -> bytes:
        start = self._at - (self._size - len(self._tail))
        if start < 0:
            raise _too_many_files()
        data = self._tail[start : None if size is None or size < 0 else start + size]
        self._at += len(data)
        return data


def list_archive(size: int, tail: bytes) -> dict[str, Any]:
    """Its `members`, or else the `problem` for which it counts as one unreadable file."""
    try:
        archive = zipfile.ZipFile(_End(size, tail))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, struct.error):
        return {"problem": "The ZIP archive is damaged or cut short. Make it again."}
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    if _OF_OFFICE_FILES.intersection(archive.namelist()):
        return {"problem": "This is an office file. If it is an invoice, save it as a PDF."}
    documents = sum(not is_system_file(entry.filename) for entry in entries)
    if not documents:
        return {"problem": "The ZIP archive holds no file."}
    if documents > MOST_FILES or len(entries) > 3 * MOST_FILES:
        raise _too_many_files()
    starts = sorted({*(entry.header_offset for entry in archive.infolist()), size})
    return {"members": [_member(entry, starts) for entry in entries]}


def _too_many_files() -> Refusal:
    message = f"An archive holds more than {MOST_FILES:,} files. Split the run."
    return over_limit("too_many_files", message)


def _member(entry: zipfile.ZipInfo, starts: list[int]) -> dict[str, Any]:
    name, start = _name_of(entry), entry.header_offset
    if entry.flag_bits & _ENCRYPTED:
        return {"name": name, "problem": "The archive has a password. Unpack it, and send that."}
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        problem = "The archive packs this file in an unusual way. Unpack it, and send that."
        return {"name": name, "problem": problem}
    if entry.file_size > FILE_BYTES:
        problem = f"The file is larger than {FILE_BYTES // MIB} MiB. Save a smaller copy."
        return {"name": name, "problem": problem}
    if not 0 <= start < starts[-1]:
        return {"name": name, "problem": _damaged().refused.message}
    length = min(starts[bisect_right(starts, start)] - start, PACKED_BYTES)
    is_deflated = entry.compress_type == zipfile.ZIP_DEFLATED
    packed = {"deflated": is_deflated, "bytes": entry.compress_size, "crc": entry.CRC}
    return {"name": name, "start": start, "length": length, "packed": packed}


def _name_of(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").lstrip("/")[-LONGEST_PATH:]


def unpacked(data: bytes, packed: Mapping[str, Any] | None) -> bytes:
    """The file in a slice of an archive. With no `packed`, the data is the file itself."""
    if packed is None:
        return data
    try:
        signature, *lengths = _LOCAL_HEADER.unpack_from(data)
        start = _LOCAL_HEADER.size + sum(lengths)
        content = data[start : start + packed["bytes"]]
        if packed["deflated"]:
            content = zlib.decompressobj(-zlib.MAX_WBITS).decompress(content, FILE_BYTES)
    except (struct.error, zlib.error):
        raise _damaged() from None
    if signature != b"PK\x03\x04" or zlib.crc32(content) != packed["crc"]:
        raise _damaged()
    return content


def _damaged() -> Refusal:
    return unsupported("damaged_archive", "This file is damaged in its archive. Pack it again.")
