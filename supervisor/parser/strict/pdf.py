"""From a PDF's bytes to the text of its pages, with every check made before any extraction."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from pypdf import PageObject, PdfReader, apply_configuration
from pypdf.errors import PdfReadError
from pypdf.generic import NameObject, StreamObject

from ..messages import KIB
from ..refusal import Refusal, over_limit
from .content import PageContent
from .exclusions import excluded
from .streams import MAX_STREAM_BYTES, Decoder
from .structure import entry, inspect

MAX_PAGES = 10
MAX_TEXT_BYTES = 128 * KIB
FILE_END = re.compile(rb"startxref\s+([0-9]{1,10})\s+%%EOF[\s\0]*")
XREF_STREAM = re.compile(
    rb"\s*[0-9]+\s+[0-9]+\s+obj\s*<<(?:(?!endobj).){0,4096}?/XRef\b", re.DOTALL
)
CONFIGURATION: dict[str, Any] = {
    "maximum_declared_stream_length": MAX_STREAM_BYTES,
    "zlib_maximum_output_length": MAX_STREAM_BYTES,
    "lzw_maximum_output_length": MAX_STREAM_BYTES,
    "run_length_maximum_output_length": MAX_STREAM_BYTES,
    "zlib_maximum_recovery_input_length": 0,
    "jbig2dec_binary": None,
    "disable_legacy_handling": True,
}

# Each dictionary around a fault raises the `repr` of the last error, which doubles its backslashes:
# thirty levels would take gigabytes. The text is never used, and pypdf has no limit on the depth.
PdfReadError.__repr__ = object.__repr__  # type: ignore[method-assign]


class _Reader(PdfReader):
    def _handle_encryption(self, password: str | bytes | None) -> NoReturn:
        # pypdf would try the empty password, and so run a cipher on the file.
        raise excluded("encryption")


def extract_pages(data: bytes) -> list[str]:
    _check_envelope(data)
    with _pypdf_without_repairs():
        reader = _Reader(io.BytesIO(data), strict=True)
        pages = _pages(reader)
        contents = _decode(pages, inspect(reader))
        shown = [_audit(page, contents[number], number) for number, page in pages.items()]
    _check_text_size(sum(map(len, shown)))
    with _pypdf_without_repairs():
        texts = [page.extract_text() for page in pages.values()]
    _check_text_size(sum(len(text.encode()) for text in texts))
    for number, codes, text in zip(pages, shown, texts, strict=True):
        # Each code is one character, and extraction adds only spaces and line ends.
        if len(codes.replace(b" ", b"")) != len(re.sub("[ \n]", "", text)):
            raise excluded("unaccounted_text", number)
    return texts


def _check_envelope(data: bytes) -> None:
    if not data.startswith(b"%PDF-"):
        raise excluded("not_pdf")
    # pypdf would search back for an end, and so read an earlier revision of a file cut short.
    end = FILE_END.fullmatch(data, max(data.rfind(b"startxref"), 0))
    if end is None:
        raise excluded("damaged_pdf")
    if XREF_STREAM.match(data, int(end[1])):
        raise excluded("xref_stream")


def _pages(reader: PdfReader) -> dict[int, PageObject]:
    count = len(reader.pages)
    if count > MAX_PAGES:
        message = f"The invoice has {count:,} pages, and the limit is {MAX_PAGES}. Split it."
        raise over_limit("too_many_pages", message)
    # pypdf leaves out a page that it cannot make sense of.
    if count != entry(reader.root_object["/Pages"], "/Count"):
        raise excluded("damaged_pdf")
    return dict(enumerate(reader.pages, 1))


def _decode(pages: dict[int, PageObject], streams: list[StreamObject]) -> dict[int, bytes]:
    """Each page's content. The file's other streams are not read, but must be as sound."""
    decoder, contents = Decoder(), {}
    others = {id(stream): stream for stream in streams}
    for number, page in pages.items():
        stream = entry(page, "/Contents")
        if not isinstance(stream, StreamObject):
            raise excluded("content_array" if isinstance(stream, list) else "no_contents", number)
        contents[number] = decoder.decode(stream, number)
        others.pop(id(stream), None)
    for stream in others.values():
        decoder.decode(stream)
    return contents


def _audit(page: PageObject, data: bytes, number: int) -> bytes:
    """The text that a page shows. Extraction will use the very operators that were audited."""
    content = page[NameObject("/Contents")] = PageContent(data, number)
    return content.shown_text(entry(entry(page, "/Resources") or {}, "/Font") or {})


def _check_text_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        message = f"The invoice holds more than {MAX_TEXT_BYTES // KIB} KiB of text. Split it."
        raise over_limit("too_much_text", message)


class _Repairs(logging.Handler):
    """Notes that pypdf logged a repair, and drops the record, which may quote the document."""

    made = False

    def emit(self, record: logging.LogRecord) -> None:
        self.made = True


@contextmanager
def _pypdf_without_repairs() -> Iterator[None]:
    """Refuse a file at which pypdf fails, or in which it repairs something even when strict."""
    logger, repairs = logging.getLogger("pypdf"), _Repairs()
    level, propagate, disabled = logger.level, logger.propagate, logger.manager.disable
    logger.addHandler(repairs)
    logger.propagate = False
    logger.setLevel(logging.WARNING)
    logging.disable(logging.NOTSET)
    try:
        with apply_configuration(**CONFIGURATION):
            yield
    except (Refusal, MemoryError):
        raise
    except Exception as error:
        cause = error.__context__
        while cause is not None:
            if isinstance(cause, MemoryError):  # pypdf wraps whatever it catches.
                raise cause from None
            cause = cause.__context__
        raise excluded("damaged_pdf") from None
    finally:
        logging.disable(disabled)
        logger.setLevel(level)
        logger.propagate = propagate
        logger.removeHandler(repairs)
    if repairs.made:
        raise excluded("damaged_pdf")
