"""Stream decoding that repairs nothing. pypdf's own takes a cut or tailed stream in silence."""

import zlib

from pypdf.generic import StreamObject

from ..messages import MIB
from ..refusal import over_limit
from .exclusions import excluded
from .structure import entry

MAX_STREAM_BYTES = 2 * MIB
MAX_DECODED_BYTES = 4 * MIB


class Decoder:
    """Decodes the streams of one file, all from one allowance of bytes."""

    def __init__(self) -> None:
        self._left = MAX_DECODED_BYTES

    def decode(self, stream: StreamObject, page: int | None = None) -> bytes:
        limit = min(MAX_STREAM_BYTES, self._left)
        data = stream._data  # Still as it stands in the file, unlike that of `get_data`.
        if _is_compressed(stream, page):
            data = _inflate(data, limit, page)
        if len(data) > limit:
            raise over_limit(
                "stream_too_large" if limit == MAX_STREAM_BYTES else "streams_too_large",
                f"The invoice{f', page {page},' if page else ''} expands beyond the limit of "
                f"{MAX_STREAM_BYTES // MIB} MiB a stream and {MAX_DECODED_BYTES // MIB} MiB in "
                "all. Write it as text alone, or split it.",
                **({"page": page} if page else {}),
            )
        self._left -= len(data)
        return data


def _is_compressed(stream: StreamObject, page: int | None) -> bool:
    method, parameters = entry(stream, "/Filter"), entry(stream, "/DecodeParms")
    if isinstance(method, list) or isinstance(parameters, list):
        raise excluded("filter_array", page)
    if method not in (None, "/FlateDecode"):
        raise excluded("filter", page)
    if parameters is not None and entry(parameters, "/Predictor") not in (None, 1):
        raise excluded("predictor", page)
    return method is not None


def _inflate(compressed: bytes, limit: int, page: int | None) -> bytes:
    """The whole stream, or just one byte more than the limit."""
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(compressed, limit + 1)
    except zlib.error:
        raise excluded("flate_corrupt", page) from None
    if len(data) <= limit and not inflater.eof:
        raise excluded("flate_truncated", page)
    if inflater.unused_data:
        raise excluded("flate_tail", page)
    return data
