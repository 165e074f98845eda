"""Opens an uploaded PDF, or says why it cannot be worked on."""

import io

import pikepdf

from ...basics import KIB
from ...problems import PdfUnsupported, TooLarge
from .batch import Batch, NamedPdf
from .damage import blaming, check_whole, damaged, limit_unpacking

MAX_PAGES = 10_000
MAX_OBJECTS = 1_000_000
SIGNATURE_BROKEN = "signature_broken"


def open_upload(name: str, content: bytes, batch: Batch) -> NamedPdf:
    if b"%PDF-" not in content[:KIB]:
        what = "not a PDF" if content else "empty"
        raise PdfUnsupported(f"{name} is {what}.", reason="not_a_pdf")
    limit_unpacking()
    try:
        pdf = pikepdf.open(io.BytesIO(content), inherit_page_attributes=False)
    except pikepdf.PasswordError:
        raise _encrypted(name) from None
    except pikepdf.PdfError:
        raise damaged(name, "it is cut short, or its list of pages cannot be read") from None
    batch.sources.append(pdf)
    # One that opens without a password still has restrictions, which no step may lift unasked.
    if pdf.is_encrypted:
        raise _encrypted(name)
    with blaming(name):
        _check_claimed_size(name, pdf)
        check_page_count(len(pdf.pages))
        if check_whole(name, content, pdf):
            message = f"The index of {name} was wrong and has been made anew. Check the result."
            batch.warn("pdf_repaired", name, message)
        if not pdf.pages:
            raise damaged(name, "it has no pages")
        if _is_signed(pdf):
            message = f"{name} is signed, and the signature is not valid in the result."
            batch.warn(SIGNATURE_BROKEN, name, message)
    return NamedPdf(name, pdf, upload=content)


def check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise TooLarge(f"A job may work on {MAX_PAGES:,} pages at most, and this has {count:,}.")


def _encrypted(name: str) -> PdfUnsupported:
    remedy = "Save a copy without a password or restrictions, and send that."
    return PdfUnsupported(f"{name} is encrypted. {remedy}", reason="encrypted")


def _check_claimed_size(name: str, pdf: pikepdf.Pdf) -> None:
    """What the file says of itself is enough for a refusal, and takes no time to read."""
    if isinstance(pages := pdf.Root.Pages.get("/Count"), int):
        check_page_count(pages)
    if isinstance(objects := pdf.trailer.get("/Size"), int) and objects > MAX_OBJECTS:
        raise TooLarge(f"{name} has more than {MAX_OBJECTS:,} objects.")


def _is_signed(pdf: pikepdf.Pdf) -> bool:
    return any(field.field_type == "/Sig" and "/V" in field.obj for field in pdf.acroform.fields)
