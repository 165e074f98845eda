"""Reads one PDF, XML file or picture, and keeps whatever came of it."""

import re
from dataclasses import dataclass, field, replace

from ...messages import Ocr
from ...model import Invoice
from ...refusal import Refusal, unsupported
from .. import pdf, scan
from ..einvoice import XmlInvoice, read_xml
from ..invoice import Printed, read_documents
from ..words import Page
from .kinds import kind_of

# A person can read such pages, so text recognition may too.
RECOGNISABLE = ("scan", "no_text", "unmapped_text")
# The names under which Factur-X, ZUGFeRD and XRechnung embed an invoice.
STANDARD_NAME = re.compile(r"(?:factur-x|zugferd-invoice|xrechnung)\.xml", re.IGNORECASE)
HOW_TO_RECOGNISE = {
    "off": "Tympan reads scans only with the setting ocr=on, as in `tympan serve --ocr on`. "
    "Without a server, add `--ocr on` to the command.",
    "not_installed": "The setting ocr is on, but text recognition is not installed. The operator "
    "can add it with `scripts/install-extra ocr`.",
}


@dataclass(frozen=True)
class Recognition:
    """Whether scans may be read, and the words of the one that has been."""

    ocr: Ocr = "off"
    words: bytes | None = None


class ScanFound(Exception):
    """Reading can go on only once this file's text has been recognised."""

    def __init__(self, data: bytes) -> None:
        super().__init__()
        self.data = data


@dataclass(frozen=True)
class File:
    data: bytes = field(repr=False)
    attachment: str | None
    printed: list[Printed] = field(default_factory=list)
    xml: list[XmlInvoice] = field(default_factory=list)
    refusal: Refusal | None = None  # Why it gives no text, or no XML invoice.
    broken_xml: Refusal | None = None  # Why the invoice that is embedded in it cannot be read.
    page_sizes: tuple[tuple[float, float], ...] = ()
    has_pictured_pages: bool = False

    @property
    def is_a_scan(self) -> bool:
        return self.refusal is not None and self.refusal.reason in RECOGNISABLE


def read_file(data: bytes, attachment: str | None = None) -> File:
    file, kind = File(data, attachment), kind_of(data)
    if kind == "picture":
        return replace(file, refusal=unsupported("scan", "The invoice is a scan or a photo."))
    try:
        if kind == "xml":
            return replace(file, xml=read_xml(data))
        file = _with_embedded_xml(file)
        pages = pdf.read_pages(data)
        file = replace(file, has_pictured_pages=any(page.is_pictured for page in pages))
        return _with_pages(file, pages, read_documents(pages))
    except Refusal as refusal:
        is_whole = refusal.reason in (*RECOGNISABLE, "hidden_text")
        return replace(file, refusal=refusal, xml=file.xml if is_whole else [])


def recognised(file: File, recognition: Recognition) -> File:
    """A scan with its text, or with a refusal that says how to get that. Others stay as is."""
    if recognition.ocr != "on":
        if file.refusal and file.is_a_scan:
            return replace(file, refusal=file.refusal.adding(HOW_TO_RECOGNISE[recognition.ocr]))
        return file
    # A scan may follow a cover letter, or have a few lines of real text printed over it.
    outcomes = (each.outcome for each in file.printed)
    has_no_table = all(isinstance(x, Refusal) and x.reason == "no_item_table" for x in outcomes)
    if not (file.is_a_scan or (file.has_pictured_pages and has_no_table)):
        return file
    if recognition.words is None:
        raise ScanFound(file.data)
    pages = scan.pages_from(recognition.words)
    printed = [_as_scanned(each) for each in read_documents(pages)]
    return _with_pages(replace(file, refusal=None), pages, printed)


def _as_scanned(printed: Printed) -> Printed:
    try:
        invoice: Invoice = replace(scan.read_scanned(printed.pages), read_from="scan")
    except Refusal as refusal:
        return replace(printed, outcome=refusal)
    return replace(printed, outcome=invoice, header=invoice.header)


def _with_pages(file: File, pages: list[Page], printed: list[Printed]) -> File:
    sizes = tuple((page.width, page.height) for page in pages)
    return replace(file, printed=printed, page_sizes=sizes)


def _with_embedded_xml(file: File) -> File:
    """Other XML, such as a time sheet, is none of the invoice's business."""
    invoices, broken = [], None
    for name, content in pdf.embedded_xml(file.data):
        try:
            invoices += read_xml(content)
        except Refusal as refusal:
            broken = refusal if STANDARD_NAME.fullmatch(name) else broken
    return replace(file, xml=invoices, broken_xml=broken)
