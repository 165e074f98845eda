"""Finds the invoices in a file, whatever form it has, and gives each as the same record.

    kinds       a file's first bytes -> what it is: a PDF, XML, a mail or a picture
    files       a PDF, XML or a picture -> the printed documents and the XML invoices in it
    mail        a mail -> its attachments
    sorting     those -> the ones that are invoices, and the ones to pass over
    pairing     files -> invoices, with the pages and the XML of each held against each other
    choice      the invoices -> the one to compare, and a list of them all

A scan is not read here. It raises `ScanFound`, and is read once its words are recognised.
"""

from dataclasses import replace

from ...refusal import unsupported
from .. import einvoice
from . import mail
from .choice import choose, offering
from .files import Recognition, ScanFound, read_file, recognised
from .kinds import advice_on, kind_of
from .pairing import Found, invoices_of
from .sorting import sort_attachments

__all__ = [
    "Found",
    "Recognition",
    "ScanFound",
    "choose",
    "invoices_in",
    "offering",
    "pdf_of",
    "warm_up",
]


def warm_up() -> None:
    """Load all that is loaded on first use, for a process that will open no file."""
    einvoice.warm_up()
    mail.warm_up()


def pdf_of(data: bytes, position: int) -> bytes | None:
    """The PDF in which a file's invoice at this position, from 1, is printed."""
    if kind_of(data) != "mail":
        return data if kind_of(data) == "pdf" else None
    found = invoices_in(data, Recognition())[position - 1 : position]
    return found[0].pdf if found else None


def invoices_in(data: bytes, recognition: Recognition) -> list[Found]:
    """At least one, in the order of the file. Raises `Refusal` or `ScanFound`."""
    match kind_of(data):
        case "other":
            what = advice_on(data) or "not a PDF, XML, a mail or a picture. Check the file"
            raise unsupported("not_pdf", f"The invoice is {what}.")
        case "mail":
            files, passed_over = sort_attachments(mail.attachments_of(data), recognition)
            return [replace(each, passed_over=passed_over) for each in invoices_of(files)]
    return invoices_of([recognised(read_file(data), recognition)])
