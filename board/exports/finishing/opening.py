"""Opens an uploaded PDF, or says why it cannot be worked on."""

import io

import pikepdf

from ...problems import PdfUnsupported, TooLarge
from .batch import Batch, NamedPdf

MAX_PAGES = 10_000


def open_upload(name: str, content: bytes, batch: Batch) -> NamedPdf:
    try:
        pdf = pikepdf.open(io.BytesIO(content))
    except pikepdf.PasswordError:
        raise PdfUnsupported(f"{name} is encrypted.") from None
    except pikepdf.PdfError:
        raise PdfUnsupported(f"{name} is damaged.") from None
    batch.sources.append(pdf)
    return NamedPdf(name, pdf)


def check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise TooLarge(f"A job may work on {MAX_PAGES:,} pages at most.")
