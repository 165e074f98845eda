"""Tells a PDF that has lost something from one that is only untidy.

qpdf mends what it can without a word, and a page that it could not read comes out blank. So all
that a file holds is read once, before any step.
"""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import pikepdf

from ...basics import KIB, MIB
from ...problems import PdfUnsupported, TooLarge
from .page_content import listed

MAX_STREAM_BYTES = 256 * MIB  # Unpacked.
MAX_UNPACKED_BYTES = 2048 * MIB

# What Python raises when a dictionary of a PDF lacks a member, or has one of another type.
_OF_WRONG_STRUCTURE = (LookupError, AttributeError, TypeError, ValueError, RecursionError)
_REBUILT = "reconstruct cross-reference table"
_LOSSES = re.compile(
    "not found in file|unable to recover stream|non-dictionary object|EOF while reading"
    "|unknown token|unexpected (EOF|[>)])|too many errors|error decoding stream"
    "|error reading object|non-name object|as null|ended prematurely|/Type key should be /Page"
)
_OBJECT_START = re.compile(rb"\d\sobj\b")
_OVER_LIMIT = re.compile("memory limit exceeded|bad_alloc")
_PICTURE_FILTERS = {"/DCT", "/CCF", "/DCTDecode", "/JPXDecode", "/JBIG2Decode", "/CCITTFaxDecode"}


def damaged(name: str, cause: str) -> PdfUnsupported:
    remedy = "Get a new copy from where it came from."
    return PdfUnsupported(f"{name} is damaged: {cause}. {remedy}", reason="damaged")


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """For work on an upload, in which any structure may be other than the format demands."""
    try:
        yield
    except (pikepdf.PdfError, pikepdf.DataDecodingError, *_OF_WRONG_STRUCTURE) as error:
        if _OVER_LIMIT.search(str(error)):
            raise _unpacks_to_too_much(name) from None
        cause = f"its structure is not that of a PDF ({type(error).__name__})"
        raise damaged(name, cause) from None


def limit_unpacking() -> None:
    """For what qpdf unpacks itself, such as a file's index and data behind several filters."""
    pikepdf.settings.set_qpdf_limits(
        flate_max_memory=MAX_STREAM_BYTES, run_length_max_memory=MAX_STREAM_BYTES
    )


def check_whole(name: str, content: bytes, pdf: pikepdf.Pdf) -> bool:
    """Raise the reason if something is lost. True if the file's index had to be made anew."""
    objects = list(pdf.objects)
    complaints = "\n".join(pdf.get_warnings())
    if _OVER_LIMIT.search(complaints):
        raise _unpacks_to_too_much(name)
    was_rebuilt = _REBUILT in complaints
    if was_rebuilt and _is_cut_short(content):
        raise damaged(name, "it is cut short")
    # Where bytes are gone, the objects after them have moved, and one is cut off or missing.
    has_gap = was_rebuilt and ("expected end" in complaints or any(o is None for o in objects))
    if has_gap or _LOSSES.search(complaints) or not all(map(_has_contents, pdf.pages)):
        raise damaged(name, "parts of it are missing or cannot be read")
    room = MAX_UNPACKED_BYTES
    for stream in (each for each in objects if isinstance(each, pikepdf.Stream)):
        try:
            size = _unpacked_size(stream, limit := min(room, MAX_STREAM_BYTES))
        except (zlib.error, pikepdf.PdfError, pikepdf.DataDecodingError) as error:
            if _OVER_LIMIT.search("\n".join([str(error), *pdf.get_warnings()])):
                raise _unpacks_to_too_much(name) from None
            raise damaged(name, f"the data of object {stream.objgen[0]} is corrupt") from None
        if size > limit:
            raise _unpacks_to_too_much(name)
        room -= size
    return was_rebuilt


def _unpacks_to_too_much(name: str) -> TooLarge:
    most = f"{MAX_STREAM_BYTES // MIB} MiB in one piece, or {MAX_UNPACKED_BYTES // MIB:,} MiB"
    return TooLarge(f"{name} unpacks to more than {most} in all.")


def _is_cut_short(content: bytes) -> bool:
    """Other things may follow the end, such as the page that a web server sent along."""
    end = content.rfind(b"%%EOF")
    return end < 0 or _OBJECT_START.search(content, end) is not None


def _has_contents(page: pikepdf.Page) -> bool:
    """A blank page may have none, but what a page names as its drawing must be one."""
    named = page.obj.get("/Contents", pikepdf.Array())
    return all(isinstance(each, pikepdf.Stream) for each in listed(named))


def _unpacked_size(stream: pikepdf.Stream, limit: int) -> int:
    """It stops counting once it has passed the limit."""
    filters = [str(each) for each in listed(stream.get("/Filter", pikepdf.Array()))]
    if filters[:1] == ["/FlateDecode"] and _PICTURE_FILTERS.issuperset(filters[1:]):
        return _inflated_size(stream.read_raw_bytes(), limit)
    if not filters or _PICTURE_FILTERS.intersection(filters):
        return 0
    return len(stream.read_bytes(pikepdf.StreamDecodeLevel.specialized))


def _inflated_size(data: bytes, limit: int) -> int:
    """Some programs leave out the checksum, so it counts only where there is one."""
    if not data.strip():
        return 0
    inflater, size, checksum = zlib.decompressobj(-zlib.MAX_WBITS), 0, 1
    pieces = (data[start : start + 16 * KIB] for start in range(2, len(data), 16 * KIB))
    for piece in pieces:
        checksum = zlib.adler32(unpacked := inflater.decompress(piece), checksum)
        if (size := size + len(unpacked)) > limit:
            return size
        if inflater.eof:
            break
    written = (inflater.unused_data + next(pieces, b""))[:4]
    if not inflater.eof or (len(written) == 4 and int.from_bytes(written) != checksum):
        raise zlib.error
    return size
