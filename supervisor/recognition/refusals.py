"""Every reason for which a scan gives no words, with what its sender can do about it."""

from ..parser.refusal import Refusal, over_limit, unsupported
from .messages import LONGEST_PAGE_SIDE, MOST_PAGES, MOST_PIXELS, WORKING_SECONDS

_FEWER = "Send only the pages that hold the invoice."

_UNSUPPORTED = {
    "not_a_picture": "The invoice is no PDF, JPEG, PNG or TIFF that can be opened. Check that you "
    "chose the right file, or save it again as one of these.",
    "damaged_picture": "{subject} is damaged or cut short, so rows could be missing. "
    "Scan it again, or ask for a new copy.",
    "no_text_recognised": "No text was recognised in the invoice. Check that you chose the right "
    "file, or scan it again at 200 dpi or more.",
}
_OVER_LIMIT = {
    "too_many_scanned_pages": f"The invoice is a scan of more than {MOST_PAGES} pages, which is "
    f"the limit for a scan. {_FEWER}",
    "picture_too_large": "{subject} is a picture of {width:,} by {height:,} pixels, and the limit "
    f"is {MOST_PIXELS // 1_000_000} million pixels. Scan it at 300 dpi, or save a smaller copy.",
    "page_too_large": "{subject} measures {width:,} by {height:,} points, and the limit for a scan "
    f"is {LONGEST_PAGE_SIDE:,} points a side. Save it on paper of an ordinary size.",
    "too_much_to_recognise": "The invoice holds more text than can be recognised in "
    f"{WORKING_SECONDS} seconds. {_FEWER}",
}


def refusal(reason: str, page: int | None = None, **size: int) -> Refusal:
    subject = f"Page {page} of the invoice" if page else "The invoice"
    place = {"page": page} if page else {}
    if reason in _OVER_LIMIT:
        return over_limit(reason, _OVER_LIMIT[reason].format(subject=subject, **size), **place)
    return unsupported(reason, _UNSUPPORTED[reason].format(subject=subject), **place)
