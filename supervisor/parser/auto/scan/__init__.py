"""Reads an invoice from recognised words, and guards against what its arithmetic cannot catch.

No figure is ever changed. A guard can only refuse a reading that the verifier has accepted.

    pages, labels   the recognition task's reply -> pages of words
    digits          figures in which a misread digit, mark or sign would leave every sum intact
    omissions       rows and cells that may have been passed over
    wording         refusals and findings that blame nobody, as the scan may have been misread
"""

from dataclasses import replace
from decimal import localcontext

from ...model import Invoice
from ...refusal import Refusal
from ..bill.arithmetic import WIDE
from ..invoice import read_documents, read_invoice
from ..invoice.attempts import best_reading
from ..invoice.documents import first_invoice
from ..invoice.results import as_refusal
from ..invoice.rows import find_rows
from ..words import Page
from .digits import doubtful_figures
from .omissions import possible_omissions
from .pages import pages_from
from .wording import with_caution, without_blame, without_sums

__all__ = ["pages_from", "read_scanned"]


def read_scanned(pages: list[Page]) -> Invoice:
    """Raises `Refusal`, whose `cause` is always the layout."""
    try:
        invoice = read_invoice(pages)
        if invoice.total is None:
            raise without_sums()
        _guard(read_documents(pages)[0].pages)
    except Refusal as refusal:
        raise without_blame(refusal) from None
    return with_caution(invoice)


def _guard(pages: list[Page]) -> None:
    """An `Invoice` no longer knows which words its figures came from, so they are read again."""
    with localcontext(WIDE):
        reading, _ = first_invoice(best_reading(pages, find_rows(pages)), pages)
        if reading.is_proven:
            doubts = (*possible_omissions(reading, pages), *doubtful_figures(reading))
            reading = replace(reading, doubts=doubts)
        if not reading.is_proven:
            raise as_refusal(reading, pages)
