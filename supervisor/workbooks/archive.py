"""The ZIP archive that an .xlsx or an .ods file is, with a limit on what is unpacked."""

import io
import zipfile
from typing import IO

from ..tasks.messages import MIB
from .refusals import damaged, encrypted, too_large

MAX_UNPACKED = 80 * MIB  # LibreOffice needs about 40 MiB for 20,000 rows of 15 columns.
_ENCRYPTED = 1  # A bit among an entry's flags.


class Archive:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._entries = {_key(entry.filename): entry for entry in self._zip.infolist()}
        self._unpacked = 0

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._entries

    def open(self, name: str) -> IO[bytes]:
        entry = self._entries[_key(name)]
        if entry.flag_bits & _ENCRYPTED:
            raise encrypted()
        # With these two methods, `zipfile` never unpacks more than the size that an entry states.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged("is compressed in a way that spreadsheet programs do not use")
        self._unpacked += entry.file_size
        if self._unpacked > MAX_UNPACKED:
            raise too_large(f"unpacks to more than {MAX_UNPACKED // MIB} MiB")
        return self._zip.open(entry)


def _key(name: str) -> str:
    """Excel takes a part's name in any case, and with either slash."""
    return name.replace("\\", "/").lstrip("/").lower()
