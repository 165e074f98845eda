"""The request for a month-end run. Its documents are read one by one, while it is being sent."""

import json
import os
import re
import secrets
import stat
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, TypedDict
from urllib.parse import quote

from ._errors import error_of
from ._folders import Documents, gather
from ._requests import Content, File, as_text, given, path_of
from ._wire import Request

# The server's limits, which the client cannot import.
MOST_FILES, MOST_BYTES = 2500, 1024 * 2**20
FILE_BYTES = SHEET_BYTES = 8 * 2**20
SHEET_NAMES = ("orders", "receipts", "suppliers", "register")
ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
# The server leaves these out, and they do not count towards its limit of files.
SYSTEM_FILE = re.compile(
    r"(^|/)(__MACOSX/|(?i:\.ds_store|thumbs\.db|desktop\.ini)\Z|(\._|~\$|\.~lock\.)[^/]*\Z)"
)
PIECE_BYTES = 256 * 2**10


class ReconcileOptions(TypedDict, total=False):
    receipts: File | None
    suppliers: File | None
    register: File | None
    price_tolerance: str | Decimal | float | None  # In per cent: "2%" and 2 are the same.
    tolerance_limit: str | Decimal | float | None
    columns: Mapping[str, str] | None  # By role, a heading of the orders.
    label: str | None  # What the job is called.


def to_reconcile(documents: Documents, orders: File, options: ReconcileOptions) -> Request:
    choices: dict[str, Any] = {"orders": orders, **given(options)}
    sheets = {name: choices.pop(name) for name in SHEET_NAMES if name in choices}
    on_disk = [sheet for sheet in sheets.values() if isinstance(sheet, str | os.PathLike)]
    named = gather(documents, leave_out=on_disk)
    if "columns" in choices:
        choices["columns"] = json.dumps(dict(choices["columns"]), ensure_ascii=False)
    if "label" in choices:
        choices["label"] = as_text(choices["label"])
    count = sum(not SYSTEM_FILE.search(name.replace("\\", "/")) for name in named)
    boundary = secrets.token_hex(16)
    contents = {name: _read_sheet(sheet) for name, sheet in sheets.items()}
    _check_size(count, sum(map(_bytes_to_send, [*contents.values(), *named.values()])))
    return Request(
        "POST",
        path_of("reconciliations"),
        {"params": {**choices, "files": count}},
        {"Content-Type": f"multipart/form-data; boundary={boundary}"},
        partial(_form, boundary, contents, named),
    )


def _check_size(files: int, size: int) -> None:
    """The server refuses these too, but httpx reads no answer until it has sent all that it can."""
    if files > MOST_FILES:
        detail = f"A run may have {MOST_FILES:,} files at most, and there are {files:,}."
    elif size > MOST_BYTES:
        detail = f"The files of a run may be {MOST_BYTES // 2**20:,} MiB in all."
    else:
        return
    detail += " Split them over several runs."
    raise error_of({"status": 413, "code": "too_large", "detail": detail})


def _bytes_to_send(document: Content) -> int:
    if isinstance(document, bytes | bytearray):
        return len(document) if len(document) <= FILE_BYTES or document.startswith(ZIP_MARKS) else 0
    with suppress(OSError, _NotSent):
        if (size := Path(document).stat().st_size) > FILE_BYTES:
            next(_pieces(document))  # It raises unless this is an archive.
        return size
    return 0


def _read_sheet(sheet: File) -> bytes:
    if isinstance(sheet, bytes | bytearray):
        return bytes(sheet)
    with Path(sheet).open("rb") as file:
        return file.read(SHEET_BYTES + 1)  # Enough for the server to refuse one that is too large.


def _form(
    boundary: str, sheets: Mapping[str, bytes], documents: Mapping[str, Content]
) -> Generator[bytes, None, None]:
    """Small parts are sent together, since each piece costs a thread's call and a packet."""
    pending = bytearray()
    for data in _parts(boundary, sheets, documents):
        for start in range(0, len(data), PIECE_BYTES):
            pending += data[start : start + PIECE_BYTES]
            if len(pending) >= PIECE_BYTES:
                yield bytes(pending)
                pending.clear()
    yield bytes(pending) + f"--{boundary}--\r\n".encode()


def _parts(
    boundary: str, sheets: Mapping[str, bytes], documents: Mapping[str, Content]
) -> Iterator[bytes]:
    for name, sheet in sheets.items():
        yield from (_head(boundary, name, name), sheet, b"\r\n")
    for name, document in documents.items():
        pieces = _pieces(document)
        try:
            field, first = "documents", next(pieces)
        except _NotSent as reason:
            field, first = "unopened", str(reason).encode()
        yield from (_head(boundary, field, name), first)
        yield from pieces
        yield b"\r\n"


class _NotSent(Exception):
    """Says why, in a sentence for the document's row."""


def _pieces(document: Content) -> Iterator[bytes]:
    """Raises `_NotSent` before the first piece, or not at all. Only an archive has a second."""
    if isinstance(document, bytes | bytearray):
        yield _within_limit(document)
        return
    try:
        mode = Path(document).stat().st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            raise _NotSent("It is a pipe, a socket or a device, and not a file.")
        # A pipe that has just taken the file's place would otherwise wait for a writer.
        with open(document, "rb", opener=_without_waiting) as file:
            yield _within_limit(file.read(FILE_BYTES + 1))
            # An archive that breaks off lacks its list of files, and the run reports it as damaged.
            with suppress(OSError):
                yield from iter(partial(file.read, PIECE_BYTES), b"")
    except OSError as error:
        raise _NotSent(f"It could not be opened: {error.strerror}.") from None


def _without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NONBLOCK)


def _within_limit(data: bytes) -> bytes:
    if len(data) > FILE_BYTES and not data.startswith(ZIP_MARKS):
        raise _NotSent(f"It is larger than the {FILE_BYTES // 2**20} MiB that a document may be.")
    return data


def _head(boundary: str, field: str, name: str) -> bytes:
    is_plain = name.isprintable() and not re.search(r'["\\%]', name)
    named = f'filename="{name}"' if is_plain else f"filename*=UTF-8''{quote(name, safe='')}"
    disposition = f'Content-Disposition: form-data; name="{field}"; {named}'
    return f"--{boundary}\r\n{disposition}\r\n\r\n".encode()
