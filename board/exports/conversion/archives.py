"""Unpacks a ZIP archive in memory, within the limits of a document."""

import io
import zipfile
import zlib

from ...problems import InvalidRequest, TooLarge
from ..bundles import MAX_FILES, Bundle


def unzip(archive: bytes) -> Bundle:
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
