"""A whole run in this process, through the same tasks that the children run."""

import csv
import io
import json
from dataclasses import asdict, dataclass

from tests.einvoices import SALE, Item, Sale, changed, tag, ubl
from tympan.supervisor.month import messages, tasks
from tympan.supervisor.tasks.messages import Payload, Refused
from tympan.supervisor.workbooks import task as workbooks
from tympan.supervisor.workbooks.messages import is_workbook


class RunRefused(Exception):
    def __init__(self, refused):
        super().__init__(refused.message)
        self.refused = refused


@dataclass
class Run:
    result: dict
    workbook: bytes
    register: bytes

    def __getitem__(self, file):
        """The one document of that file."""
        [document] = [each for each in self.result["documents"] if each["file"] == file]
        return document

    @property
    def decisions(self):
        return {each["file"]: each["decision"] for each in self.result["documents"]}

    def codes(self, file):
        return [reason["code"] for reason in self[file]["reasons"]]

    @property
    def notes(self):
        return [note["code"] for note in self.result["notes"]]


def reading_of(data):
    return tasks.read_file(Payload({"ocr": "off"}, {messages.FILE: data})).files[messages.READING]


def run(documents, orders, *, receipts=None, suppliers=None, register=None, **request):
    """`documents` are the files' bytes by name."""
    readings = {name: reading_of(data) for name, data in documents.items()}
    sheets = {"orders": orders, "receipts": receipts, "suppliers": suppliers, "register": register}
    return decided(readings, sheets, **request)


def decided(readings, sheets, **request):
    files = {}
    for name, data in sheets.items():
        data = data.encode() if isinstance(data, str) else data
        if data is not None and is_workbook(data):
            rows = _unless_refused(workbooks.run(Payload(files={"order": data})))
            files[messages.converted(name)] = rows.files["sheets.json"]
        elif data is not None:
            files[name] = data
    _unless_refused(tasks.check_sheets(Payload({"columns": request.get("columns")}, files)))
    files |= {messages.reading_name(at): each for at, each in enumerate(readings.values())}
    wanted = messages.Request([{"name": name} for name in readings], **request)
    outputs = _unless_refused(tasks.decide(Payload(asdict(wanted), files))).files
    result = json.loads(outputs[messages.RESULT])
    return Run(result, outputs[messages.WORKBOOK], outputs[messages.REGISTER])


def _unless_refused(reply):
    if isinstance(reply, Refused):
        raise RunRefused(reply)
    return reply


def item(sku, qty, price, name=None, **more):
    return Item(sku, name or f"Thing {sku}", str(qty), str(price), **more)


def sale(number, *items, **more):
    return Sale(tuple(items), number, **{"order": "PO-1", **more})


def invoice(number, *items, day=3, **more):
    """As UBL, which is the quickest to read."""
    return changed(ubl(sale(number, *items, **more)), "2026-11-03", f"2026-11-{day:02}")


def credit_note(number, *items, corrects=None, day=20, **more):
    note = ubl(sale(number, *items, type_code=381, **more), "CreditNote")
    if corrects:
        named = tag("cac:BillingReference/cac:InvoiceDocumentReference/cbc:ID", corrects)
        note = changed(note, "<cac:OrderReference>", f"{named}<cac:OrderReference>")
    return changed(note, "2026-11-03", f"2026-11-{day:02}")


def export(*rows, more="", supplier=SALE.supplier):
    """Each row is an order's number, an item's code, quantity and price, and any `more` cells."""
    head = f"Supplier,Currency,Description,Order number,SKU,Qty,Unit price{more and ','}{more}"
    lines = (f"{supplier},EUR,Thing {row[1]},{','.join(map(str, row))}" for row in rows)
    # With a second order, a document must name its own.
    other = f"Other Ltd,EUR,Spare,PO-999,Z,1,1{',0' * len(more.split(',')) if more else ''}"
    return "\n".join([head, *lines, other]).encode()


def register_rows(register):
    return list(csv.DictReader(io.StringIO(register.decode("utf-8-sig"))))
