"""Every reason for which a PDF gives no words, with what its sender can do about it."""

from ...refusal import Refusal, over_limit, unsupported

_ORIGINAL = "Ask the supplier for the PDF that their invoicing program wrote."
_AGAIN = "Download it again, or ask the supplier for a new copy."

_UNSUPPORTED = {
    "not_pdf": "The invoice is not a PDF. Check that you chose the right file, or save it as PDF.",
    "damaged_pdf": "{subject} is damaged or cut short, so rows could be missing. " + _AGAIN,
    "damaged_stream": "{subject} has damaged compressed data, so rows could be missing. " + _AGAIN,
    "password": "The invoice needs a password or a certificate. Open it, and save a copy without.",
    "scan": "{subject} is a scan or a picture. " + _ORIGINAL,
    "hidden_text": "{subject} holds text, but all of it is hidden: none shows on the page. "
    + _ORIGINAL,
    "unmapped_text": "{subject} uses a font that does not say which characters it draws, so its "
    "text cannot be read or copied. Ask the supplier to export it again, for example as PDF/A.",
    "no_text": "{subject} has no text: it is blank, or its letters are drawn as shapes. "
    + _ORIGINAL,
}
_OVER_LIMIT = {
    "too_many_pages": "The invoice has {count:,} pages, and the limit is {limit}. Split it.",
    "stream_too_large": "{subject} expands to far more data than an invoice needs. "
    "Print it to a new PDF, or ask the supplier for a simpler copy.",
}


def refusal(reason: str, page: int | None = None, **figures: int) -> Refusal:
    subject = f"Page {page} of the invoice" if page else "The invoice"
    place = {"page": page} if page else {}
    if reason in _OVER_LIMIT:
        return over_limit(reason, _OVER_LIMIT[reason].format(subject=subject, **figures), **place)
    return unsupported(reason, _UNSUPPORTED[reason].format(subject=subject), **place)
