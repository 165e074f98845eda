"""Proves that what the pages draw is whole. PDFium reads half a stream without a word."""

import io
import logging
import zlib
from collections.abc import Iterator
from typing import Any

import pypdfium2
from pypdf import PdfReader, apply_configuration, filters
from pypdf.errors import LimitReachedError
from pypdf.generic import DictionaryObject, IndirectObject, NullObject, StreamObject

from ...messages import MIB
from ...refusal import Refusal
from .refusals import refusal

MAX_STREAM_BYTES = 16 * MIB
MAX_DECODED_BYTES = 96 * MIB
MAX_IMAGE_PIXELS = 150_000_000  # An A4 page at 1,200 dpi has 139 million.
CONFIGURATION: dict[str, Any] = {
    "lzw_maximum_output_length": MAX_STREAM_BYTES,
    "run_length_maximum_output_length": MAX_STREAM_BYTES,
    "jbig2dec_binary": None,
}
DECODERS: dict[str, Any] = {
    "/ASCII85Decode": filters.ASCII85Decode,
    "/A85": filters.ASCII85Decode,
    "/ASCIIHexDecode": filters.ASCIIHexDecode,
    "/AHx": filters.ASCIIHexDecode,
    "/LZWDecode": filters.LZWDecode,
    "/LZW": filters.LZWDecode,
    "/RunLengthDecode": filters.RunLengthDecode,
    "/RL": filters.RunLengthDecode,
}

# Its warnings quote the document. With a handler, they no longer fall through to stderr.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def check_streams(document: pypdfium2.PdfDocument) -> None:
    """Check PDFium's own copy of the file: the very streams that it reads, and decrypted."""
    copy, number = io.BytesIO(), None
    seen: set[int] = set()
    left = MAX_DECODED_BYTES
    try:
        document.save(copy, flags=pypdfium2.raw.FPDF_REMOVE_SECURITY)
        with apply_configuration(**CONFIGURATION):
            pages = PdfReader(copy).pages
            if len(pages) != len(document):
                raise refusal("damaged_pdf")
            for number, page in enumerate(pages, 1):
                for stream in _streams_of(page, seen):
                    left -= _decoded_size(stream, min(left, MAX_STREAM_BYTES), number)
    except (Refusal, MemoryError):
        raise
    except LimitReachedError:
        raise refusal("stream_too_large", number) from None
    except Exception:  # A malformed file makes pypdf raise errors of every kind.
        raise refusal("damaged_pdf", number) from None


def _streams_of(page: DictionaryObject, seen: set[int]) -> Iterator[StreamObject]:
    """The content, forms, images and character maps that no earlier page has used."""
    contents = page.get("/Contents")
    if isinstance(contents, IndirectObject) or _resolved(contents) is not None:
        for part in map(_resolved, _listed(contents)):
            if not isinstance(part, StreamObject):
                raise ValueError("The page's content is missing.")
            yield part
    pending = [page.get("/Resources")]
    for annotation in _listed(page.get("/Annots")):
        appearance = _entry(_entry(annotation, "/AP"), "/N")
        pending += [appearance] if isinstance(appearance, StreamObject) else _values(appearance)
    while pending:
        item = _resolved(pending.pop())
        if not isinstance(item, DictionaryObject) or id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, StreamObject):
            yield item
        for drawn in _values(_entry(item, "/XObject")):
            if _resolved(drawn) is None:
                raise ValueError("A form or an image is missing.")
            pending.append(drawn)
        pending += [item.get("/Resources"), item.get("/ToUnicode"), *_values(_entry(item, "/Font"))]


def _decoded_size(stream: StreamObject, limit: int, page: int) -> int:
    if _entry(stream, "/Subtype") == "/Image":
        if (_entry(stream, "/Width") or 0) * (_entry(stream, "/Height") or 0) > MAX_IMAGE_PIXELS:
            raise refusal("stream_too_large", page)
        return 0
    data = stream._data  # Still as it stands in the file, unlike that of `get_data`.
    for name in map(_resolved, _listed(stream.get("/Filter"))):
        if not data or name in (None, "/Crypt"):
            continue
        try:
            is_flate = name in ("/FlateDecode", "/Fl")
            data = _inflate(data, limit) if is_flate else DECODERS[name].decode(data)
        except (zlib.error, ValueError, KeyError):
            raise refusal("damaged_stream", page) from None
        if len(data) > limit:
            raise refusal("stream_too_large", page)
    return len(data)


def _inflate(compressed: bytes, limit: int) -> bytes:
    """The whole stream, or just one byte more than the limit."""
    inflater = zlib.decompressobj()
    data = inflater.decompress(compressed, max(limit, 0) + 1)
    if len(data) <= limit and not inflater.eof:
        raise ValueError("The stream stops before its checksum.")
    return data


def _resolved(item: Any) -> Any:
    item = item.get_object() if isinstance(item, IndirectObject) else item
    return None if isinstance(item, NullObject) else item


def _entry(item: Any, key: str) -> Any:
    item = _resolved(item)
    return _resolved(item.get(key)) if isinstance(item, dict) else None


def _values(item: Any) -> list[Any]:
    return list(item.values()) if isinstance(item, dict) else []


def _listed(item: Any) -> list[Any]:
    item = _resolved(item)
    return item if isinstance(item, list) else [item]
