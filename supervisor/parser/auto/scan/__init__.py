"""Reads an invoice from recognised words, and guards against what its arithmetic cannot catch."""

from ...model import Invoice
from ..invoice import read_invoice
from ..words import Page
from .pages import pages_from

__all__ = ["pages_from", "read_scanned"]


def read_scanned(pages: list[Page]) -> Invoice:
    return read_invoice(pages)
