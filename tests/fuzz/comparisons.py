"""Targets in the parser: order files, strict PDFs, XML and mail, and the words of an invoice."""

import csv
import io
import json
import re
import zlib
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cache, partial
from unittest.mock import patch
from xml.sax.saxutils import escape

from tests import einvoices
from tests.fuzz.engine import Case
from tests.fuzz.mutations import NUMBERS, assert_sendable, few, mutate_bytes, mutate_text
from tests.invoices.generator import generate
from tests.pairs import HELVETICA, assemble, stream
from tests.supervisor.parser.auto.test_order import FORMS
from tests.supervisor.parser.auto.test_order_exports import EXPORTS
from tests.supervisor.parser.auto.test_stages import HEADER, INK, PENS, page, summed
from tests.supervisor.parser.outcomes import CONTENT, INVOICE, ORDER
from tests.supervisor.parser.pdf_kinds import ACCEPTED, FLATE, UNSUPPORTED
from tympan.supervisor.parser.auto import pdf
from tympan.supervisor.parser.comparison import compare, warm_up
from tympan.supervisor.parser.messages import Refused, Request, check_reply
from tympan.supervisor.tasks import wire

STRICT, AUTO = Request("job", "strict"), Request("job", "auto")
HEADINGS = [
    *("SKU", "Qty", "Price", "Amount", "Discount", "Discount %", "Price unit", "Currency"),
    *("Order no.", "Unit", "Gross price", "Price (USD)", "Price per 100", "Subtotal", "VAT 19%"),
    *("Freight", "sep=", "Carried over"),
]
PDF_WORDS = [
    *(f" {number} 0 R " for number in range(8)),
    *("<<", ">>", "[", "]", "(", ")", "<FEFF>", "null", "true", "#", "%", "obj", "endobj"),
    *("stream", "endstream", "xref", "trailer"),
    *(" BT ", " ET ", " q ", " Q ", " Tj ", " TJ ", " ' ", ' " ', " T* ", " Td ", " Tf ", " BI "),
]
PDF_NAMES = [
    *("Type", "Subtype", "Kids", "Count", "Parent", "Pages", "Contents", "Resources", "Font"),
    *("F1", "Encoding", "BaseFont", "Widths", "FirstChar", "LastChar", "FontDescriptor"),
    *("MissingWidth", "FontBBox", "Length", "Filter", "DecodeParms", "Predictor", "Prev", "Size"),
    *("Root", "Info", "Names", "Annots", "OpenAction", "S", "Rotate", "MediaBox", "UserUnit"),
    *("XObject", "XRefStm"),
]
OPERATORS = {"Td": 2, "TD": 2, "Tm": 6, "cm": 6, "Tz": 1, "Tc": 1, "TL": 1, "Tr": 1, "q": 0, "Q": 0}


async def check(request, invoice, order):
    """A refusal says why, and a result cites all that it reports. Both reach the server."""
    outcome = compare(request, invoice, order)
    sent = outcome if isinstance(outcome, Refused) else outcome.as_payload()
    heard = wire.decode_reply(b"".join(wire.encode(sent)))
    if isinstance(outcome, Refused):
        assert outcome.message
        assert_sendable([outcome.message, outcome.extra])
        return outcome.extra["reason"]
    check_reply(heard, request)
    result = json.loads(outcome.outputs["result.json"].decode())
    assert_sendable(result)
    assert all(
        row[side]["cites"] for row in result["rows"] for side in ("invoice", "order") if row[side]
    )
    table = io.StringIO(outcome.outputs["comparison.csv"].decode("utf-8-sig"), newline="")
    for row in csv.reader(table):
        assert not any(re.match(r"[=+@]|-(?![0-9.]+$)", cell) for cell in row)
    return "accepted"


async def check_words(pages, order):
    # Drawing and reading a PDF for each case would spend the time in PDFium.
    with patch.multiple(pdf, read_pages=lambda data: pages, embedded_xml=lambda data: []):
        return await check(AUTO, b"%PDF-", order)


@asynccontextmanager
async def orders():
    warm_up()
    pages = [page("Order 4500000002", HEADER, PENS, INK, summed("Total", "28.50"))]
    files = [*FORMS.values(), *list(EXPORTS.values()) * 4]

    def make(rng):
        if rng.random() < 0.15:
            order = mutate_bytes(rng, ORDER)
            return Case(order, partial(check, STRICT, INVOICE, order))
        order = rng.choice(files)
        if isinstance(order, str):
            encoding = rng.choice(["utf-8"] * 6 + ["utf-16", "utf-32", "cp1252", "shift_jis"])
            order = _mutate_table(rng, order).encode(encoding, "replace")
        if rng.random() < 0.3:
            order = mutate_bytes(rng, order, HEADINGS)
        return Case(order, partial(check_words, pages, order))

    yield make


def _mutate_table(rng, text):
    delimiter = max(",;\t|", key=text.count)
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    for _ in few(rng):
        row = rng.choice([row for row in rows if row])
        at = rng.randrange(len(row))
        match rng.randrange(8):
            case 0:
                copies = rng.choice([1, 1, 3, 200]) if len("".join(row)) < 200 else 1
                place = rng.randint(0, len(rows))
                rows[place:place] = [list(row) for _ in range(copies)]
            case 1:
                for number, each in enumerate(rows):
                    each.insert(at, rng.choice(NUMBERS[:12] if number else HEADINGS))
            case _:
                row[at] = mutate_text(rng, row[at], HEADINGS)
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows(rows)
    return written.getvalue()


@asynccontextmanager
async def pdfs():
    warm_up()
    sound = [file for name, file in ACCEPTED.items() if name != "the largest streams"]
    files = sound + [file for kind in UNSUPPORTED.values() for file in kind]

    def make(rng):
        invoice = _built_pdf(rng)
        if rng.random() < 0.25:
            invoice = mutate_bytes(rng, rng.choice(files), PDF_WORDS)
        return Case(invoice, partial(check, STRICT, invoice, ORDER))

    yield make


def _built_pdf(rng):
    """Damaged within, but with true lengths, checksums and offsets, so that it is read further."""
    content, parts = CONTENT, {"font": HELVETICA, "entries": ""}
    for _ in few(rng):
        match rng.randrange(4):
            case 0:
                content = mutate_bytes(rng, content, PDF_WORDS)
            case 1:
                name, count = rng.choice(list(OPERATORS.items()))
                operands = rng.choices(rng.choice([NUMBERS[:6], NUMBERS]), k=count)
                content = content.replace(b"T*", " ".join(["T*", *operands, name]).encode(), 2)
            case _:
                part = rng.choice(["catalog", "page", "resources", "font", "trailer", "entries"])
                parts[part] = f"{parts.get(part, '')} /{rng.choice(PDF_NAMES)} {_pdf_value(rng)}"
    entries = parts.pop("entries")
    if rng.random() < 0.5:
        content, entries = zlib.compress(content), f"{FLATE} {entries}"
    return assemble([stream(content, entries)], extra=[_pdf_value(rng)], **parts)


def _pdf_value(rng):
    match rng.randrange(7):
        case 0:
            return f"[{' '.join(_pdf_value(rng) for _ in range(rng.randrange(4)))}]"
        case 1:
            return f"<< /{rng.choice(PDF_NAMES)} {_pdf_value(rng)} >>"
        case 2:
            return f"{rng.randrange(8)} 0 R"
        case 3:
            return rng.choice(NUMBERS)
    return rng.choice(["null", "true", "(a)", "0", "1", f"/{rng.choice(PDF_NAMES)}"])


@asynccontextmanager
async def forms():
    warm_up()
    sale = einvoices.SALE.but(changes=(("Freight", "12.00"),), prepaid="100", rounding="0.20")
    documents, order = [einvoices.ubl(sale), einvoices.cii(sale)], einvoices.order_csv()

    def make(rng):
        parts = re.split(r"(?<=>)([^<>]+)(?=</)", rng.choice(documents).decode())
        for _ in few(rng):
            at = rng.randrange(1, len(parts), 2)
            parts[at] = escape(mutate_text(rng, parts[at], parts[1::2]))
        data = "".join(parts).encode(errors="replace")
        if rng.random() < 0.4:
            mail = einvoices.message({"a.xml": data, "b.xml": rng.choice(documents)})
            mail.set_boundary("boundary")  # It would be another in each run.
            data = mail.as_bytes()
        if rng.random() < 0.4:
            data = mutate_bytes(rng, data)
        return Case(data, partial(check, AUTO, data, order))

    yield make


@asynccontextmanager
async def invoices():
    warm_up()
    pages_of = cache(lambda seed: generate(seed).pages())

    def make(rng):
        pages = list(pages_of(rng.randrange(150)))
        for _ in few(rng):
            at = rng.randrange(len(pages))
            pages[at] = replace(pages[at], words=_mutate_words(rng, list(pages[at].words)))
        text = " ".join(word.text for each in pages for word in each.words)
        return Case(text.encode(), partial(check_words, pages, ORDER))

    yield make


def _mutate_words(rng, words):
    if not words:
        return ()
    word = words.pop(at := rng.randrange(len(words)))
    match rng.randrange(6):
        case 0:
            del words[at : at + rng.choice([0, 5, 50])]
        case 1:
            across, down = rng.uniform(-99, 99), rng.choice([0, 3, -12, 200])
            left, right = word.left + across, word.right + across
            words.append(type(word)(word.text, left, word.top + down, right, word.bottom + down))
        case _:
            text = mutate_text(rng, word.text, [*HEADINGS, rng.choice(words or [word]).text])
            if text := "".join(filter(str.isprintable, text)).replace(" ", ""):
                words.insert(at, replace(word, text=text))
    return tuple(words)
