"""The family of tasks of a month-end run."""

import json
from collections.abc import Callable, Mapping
from decimal import Decimal, localcontext
from functools import wraps
from typing import Any, cast

from ..parser import comparison
from ..parser.auto import forms, pdf
from ..parser.auto.order.book import check_headings, read_book
from ..parser.auto.order.figures import ROOMY
from ..parser.messages import LONGEST_NAME, SCAN, WORDS
from ..parser.outputs import figure
from ..parser.refusal import Refusal
from ..parser.result import compact_json, whole_invoice
from ..tasks.messages import Payload, Refused
from . import archives, deciding, messages, readings
from .assessment import Tolerance
from .documents import Document, documents_in, unreadable
from .entries import Entry, Overrule
from .messages import FILE, READING, Decision, Request
from .open_orders import OpenOrders
from .receipts import apply_receipts
from .register import Register, read_register
from .result import result_of
from .run_notes import run_notes
from .suppliers import Suppliers, read_suppliers
from .tables import Sheets, reading
from .workbook import workbook_of

MOST_PREVIEWS = 100

Function = Callable[[Payload], Payload | Refused]


def warm_up(_setup: Payload | None = None) -> None:
    """Load all that the tasks would load on first use, for a process that will open no file."""
    comparison.warm_up()
    "".encode("cp437")
    files = {"orders": b"Order,SKU,Qty,Price\n1,A,1,1\n"}
    decide(Payload({"files": [{"name": "a", "problem": "None."}]}, files))


def _refusing(function: Function) -> Function:
    @wraps(function)
    def task(inputs: Payload) -> Payload | Refused:
        try:
            return function(inputs)
        except Refusal as refusal:
            return refusal.refused

    return task


@_refusing
def list_archive(inputs: Payload) -> Payload:
    return Payload(archives.list_archive(inputs.values["size"], inputs.files[messages.TAIL]))


@_refusing
def unpack(inputs: Payload) -> Payload:
    return Payload(files={FILE: _file(inputs)})


def _file(inputs: Payload) -> bytes:
    return archives.unpacked(inputs.files[FILE], inputs.values.get("packed"))


@_refusing
def check_sheets(inputs: Payload) -> Payload:
    sheets = Sheets(inputs.files)
    with reading("orders"):
        columns = inputs.values.get("columns") or {}
        check_headings(sheets.data("orders"), sheets.is_workbook("orders"), columns)
    if "receipts" in sheets:
        with reading("receipts"):
            sheets.tables("receipts")
    _suppliers(sheets), _register(sheets)
    return Payload()


def read_file(inputs: Payload) -> Payload:
    recognition = forms.Recognition(inputs.values["ocr"], inputs.files.get(WORDS))
    try:
        documents = documents_in(_file(inputs), recognition)
    except forms.ScanFound as scan:
        return Payload(files={SCAN: scan.data})
    except Refusal as refusal:
        documents = [unreadable(refusal.refused.message)]
    previews = [_preview(document) for document in documents[:MOST_PREVIEWS]]
    return Payload({"documents": previews}, {READING: readings.encode(documents)})


def _preview(document: Document) -> dict[str, str | None]:
    header = document.header
    texts = {
        "supplier": header.supplier and header.supplier.value,
        "number": document.number,
        "date": header.date and header.date.value.isoformat(),
        "currency": document.invoice and document.invoice.currency,
        "amount_due": figure(document.amount_due),
    }
    return {name: text[:LONGEST_NAME] if text else None for name, text in texts.items()}


def show_invoice(inputs: Payload) -> Payload:
    document = readings.decode(inputs.files[READING])[inputs.values["position"] - 1]
    invoice = document.invoice and whole_invoice(document.invoice, document.sha256 or "")
    return Payload(files={messages.INVOICE: compact_json(invoice)})


@_refusing
def draw_page(inputs: Payload) -> Payload | Refused:
    data, page = _file(inputs), inputs.values["page"]
    printed_in = forms.pdf_of(data, inputs.values["position"])
    pictures = (
        pdf.previews(printed_in, [page], messages.DRAW_PAGE.reply_bytes) if printed_in else {}
    )
    if not pictures:
        return Refused("not_found", "The document has no such page, or it cannot be drawn.")
    return Payload(files={messages.PAGE: pictures[f"page-{page}.png"]})


@_refusing
def decide(inputs: Payload) -> Payload:
    request = Request(**inputs.values)
    entries = _entries(request, inputs.files)
    sheets = Sheets(inputs.files, [row for entry in entries for row in entry.document.rows])
    printed = [each.value for entry in entries for each in entry.document.header.order_numbers]
    with reading("orders"):
        source = sheets.data("orders"), sheets.is_workbook("orders"), request.columns
        book = read_book(*source, sheets.invoice_text, printed)
    with localcontext(ROOMY):
        orders, strays = OpenOrders(book), []
        if not orders.by_number:
            with reading("orders"):
                raise next(iter(orders.faulty.values()))
        suppliers = _suppliers(sheets)
        suppliers.link(name for each in orders.by_number.values() for name in each.order.suppliers)
        if "receipts" in sheets:
            with reading("receipts"):
                strays = apply_receipts(sheets.tables("receipts"), orders, suppliers)
        given = (request.price_tolerance, request.tolerance_limit)
        tolerance = Tolerance(*(None if each is None else Decimal(each) for each in given))
        month = deciding.Month(entries, orders, suppliers, _register(sheets), tolerance)
        deciding.decide(month)
        result = result_of(month, request, run_notes(month, strays))
        outputs = {
            messages.RESULT: compact_json(result),
            messages.WORKBOOK: workbook_of(result, month),
            messages.REGISTER: month.register.as_csv(),
            messages.INDEX: json.dumps([[x.source, x.position] for x in entries]).encode(),
        }
    return Payload(result["counts"], outputs)


def _suppliers(sheets: Sheets) -> Suppliers:
    with reading("suppliers"):
        return read_suppliers(sheets.tables("suppliers")) if "suppliers" in sheets else Suppliers()


def _register(sheets: Sheets) -> Register:
    with reading("register"):
        return read_register(sheets.tables("register")) if "register" in sheets else Register()


def _entries(request: Request, files: Mapping[str, bytes]) -> list[Entry]:
    """By file name, and for equal names by content, so that the order of arrival is lost."""
    read = [
        (file["name"], [unreadable(file["problem"])], at)
        if "problem" in file
        else (file["name"], readings.decode(files[messages.reading_name(at)]), at)
        for at, file in enumerate(request.files)
    ]
    read.sort(key=lambda each: (each[0], each[1][0].sha256 or repr(each[1][0].failure)))
    entries: list[Entry] = []
    for name, documents, source in read:
        for position, document in enumerate(documents, 1):
            entries.append(Entry(len(entries) + 1, name, source, position, document))
    for each in request.overrules:
        _overrule(entries, each)
    return entries


def _overrule(entries: list[Entry], given: Mapping[str, Any]) -> None:
    if not 1 <= given["document"] <= len(entries):
        raise Refusal("invalid_request", "unknown_document", "The run has no such document.")
    entry, decision = entries[given["document"] - 1], cast(Decision, given["decision"])
    if decision == "credit" and not entry.document.is_credit:
        message = "Only a credit note can have the decision credit."
        raise Refusal("invalid_request", "not_a_credit_note", message)
    entry.overrule = Overrule(decision, given["reason"], given["by"], given["at"])
