"""Score the invoice reader: right, wrong or refused for each NAME.pdf that has a NAME.json.

The JSON gives `lines`, each with the `sku`, `qty`, `unit_price` and `amount` as printed, and
`arithmetic`, which is "fails" if the invoice does not add up and must be refused. A PDF with no
JSON is just read. The JSON may also give the invoice's `number` and its `amount_due`. The exit
status is 1 if any reading is wrong or the reader crashes.

With --scans, each PDF is first turned into a simulated scan, and that is recognised and read.
"""

import argparse
import colorsys
import json
import sys
import time
import traceback
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

import pypdfium2
from PIL import ImageDraw, ImageFont

from scripts.invoice_marks import marks_of
from tympan.supervisor.parser.auto import invoice as reader
from tympan.supervisor.parser.auto import pdf, scan
from tympan.supervisor.parser.refusal import Refusal
from tympan.supervisor.tasks.messages import Payload, Refused

FIGURES = ("qty", "unit_price", "amount")
OUTCOMES = ("right", "wrong", "refused", "crashed", "read")
SCANS = ("200dpi", "150dpi", "300dpi", "turned", "fax", "photo")
SCALE = 2
ROLE_COLOURS = {
    "header": "#7b2cbf",
    "qty": "#0057e7",
    "price": "#008744",
    "amount": "#d62d20",
    "description": "#a86400",
    "sku": "#008b9a",
    "total": "#e0009c",
}


@dataclass(frozen=True)
class Score:
    outcome: str
    reason: str
    skus_found: int = 0
    remarks: tuple[str, ...] = ()  # Each is counted in the summary.


def spelled(row):
    return "{} x {} = {}".format(*("null" if figure is None else figure for figure in row))


def as_printed(line):
    return line.qty, line.unit_price if line.price_is_printed else None, line.amount


def is_one_lump_sum(ours, theirs):
    """Where a row prints one sum, a label may give it as the price too."""
    return ours[:2] == (None, None) and theirs == (None, ours[2], ours[2])


def difference(invoice, lines):
    """The first way in which a reading differs from the true lines, or None."""
    read = [as_printed(line) for line in invoice.lines]
    true = [
        tuple(None if line[name] is None else Decimal(line[name]) for name in FIGURES)
        for line in lines
    ]
    count = "" if len(read) == len(true) else f"{len(read)} lines read of {len(true)}"
    for number, (ours, theirs) in enumerate(zip(read, true, strict=False), 1):
        if ours != theirs and not is_one_lump_sum(ours, theirs):
            first = f"line {number} read as {spelled(ours)}, printed {spelled(theirs)}"
            return f"{count}; {first}" if count else first
    return count or None


def has_sku(line, sku):
    return line.sku == sku or sku in (line.description or "")


def judge(invoice, truth):
    """Scores a reading that succeeded."""
    if truth["arithmetic"] == "fails" and not truth.get("rounded_price"):
        return Score("wrong", f"accepted, though {truth.get('note', 'its arithmetic fails')}")
    if reason := difference(invoice, truth["lines"]):
        return Score("wrong", reason)
    pairs = zip(invoice.lines, truth["lines"], strict=True)
    skus = [(line, true["sku"]) for line, true in pairs if true.get("sku")]
    missed = [sku for line, sku in skus if not has_sku(line, sku)]
    reason = f"{len(invoice.lines)} lines, total {invoice.total}"
    if missed:
        reason += f"; {len(missed)} SKUs missed, such as {missed[0]!r}"
    return Score("right", reason, len(skus) - len(missed))


def particulars(invoice, truth):
    """Yields a remark on each of the number, the amount due and the findings, with any detail."""
    due = truth.get("amount_due")
    for name, cited, true in (
        ("number", invoice.header.number, truth.get("number")),
        ("amount due", invoice.totals.amount_due, due and Decimal(due)),
    ):
        if true is None:
            continue
        if cited and cited.value == true:
            yield f"{name} right", None
        else:
            outcome = "wrong" if cited else "missed"
            yield f"{name} {outcome}", f"{cited.value} for {true}" if cited else str(true)
    if invoice.findings:
        yield "with a finding", invoice.findings[0].message


def read_text(data):
    return reader.read_invoice(pdf.read_pages(data))


def read_scan(data):
    from tympan.supervisor.recognition import task

    reply = task.run(Payload({"previews": False}, {"scan": data}))
    if isinstance(reply, Refused):
        raise Refusal(reply.code, message=reply.message, **reply.extra)
    return scan.read_scanned(scan.pages_from(reply.files["words.json"]))


def scanner(kind, seed):
    """A function from a PDF to a scan of it. Only this needs the `ocr` extra."""
    from tympan.supervisor.recognition import task

    task.warm_up()  # It also keeps the libraries to one thread, so it comes before they are used.
    from scripts.simulated_scans import simulate

    return lambda data: simulate(kind, data, seed)


def score(data, truth, read=read_text):
    try:
        invoice = read(data)
    except Refusal as refusal:
        refused = refusal.refused
        reason = f"{refused.code}/{refused.extra['reason']}: {refused.message}"
        is_sound = truth and truth["arithmetic"] != "fails"
        is_accused = is_sound and refused.extra.get("cause") == "invoice"
        return Score("refused", reason, remarks=("accused wrongly",) if is_accused else ())
    except Exception as error:  # One file's crash must not hide the others' scores.
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Score("crashed", f"{error!r} at {Path(place.filename).name}:{place.lineno}")
    if truth is None:
        rows = (spelled(as_printed(line)) for line in invoice.lines)
        return Score("read", f"total {invoice.total}: {'; '.join(rows)}")
    judged, remarks = judge(invoice, truth), dict(particulars(invoice, truth))
    details = (f"; {remark}: {detail}" for remark, detail in remarks.items() if detail)
    return replace(judged, reason=judged.reason + "".join(details), remarks=tuple(remarks))


def colour_of(role):
    hue = zlib.crc32(role.encode()) % 360 / 360
    return ROLE_COLOURS.get(role) or tuple(int(v) for v in colorsys.hsv_to_rgb(hue, 1, 170))


def draw(data, stem):
    """Writes STEM-1.png and so on: each page, its words in grey and its marks in colour."""
    try:
        pages = pdf.read_pages(data)
    except Refusal:
        return  # The reader saw nothing, and the file's line says why.
    marks = marks_of(pages)
    font = ImageFont.load_default(5 * SCALE)
    with pypdfium2.PdfDocument(data) as document:
        for page in pages:
            image = document[page.number - 1].render(scale=SCALE).to_pil().convert("RGB")
            pen = ImageDraw.Draw(image)
            for word in page.words:
                box = (word.left, word.top, word.right, word.bottom)
                pen.rectangle([edge * SCALE for edge in box], outline="#b0b0b0")
            for mark in marks:
                if mark.page == page.number:
                    box, colour = [edge * SCALE for edge in mark.box], colour_of(mark.role)
                    pen.rectangle(box, outline=colour, width=2)
                    pen.text(box[:2], mark.role, fill=colour, font=font, anchor="lb")
            image.save(f"{stem}-{page.number}.png")


def summarise(scores, skus, seconds):
    """`scores` maps each kind of arithmetic to its files' scores."""
    everything = [each for kind in scores.values() for each in kind]
    print(f"\n{'':12}" + "".join(f"{heading:>9}" for heading in ("files", *OUTCOMES)))
    for name, kind in [*sorted(scores.items()), ("all", everything)]:
        counts = Counter(each.outcome for each in kind)
        print(f"{name:12}{len(kind):9}" + "".join(f"{counts[outcome]:9}" for outcome in OUTCOMES))
    if skus:
        found = sum(each.skus_found for each in everything)
        print(f"SKUs found: {found} of the {skus} on invoices that add up ({found / skus:.0%})")
    if remarks := Counter(remark for each in everything for remark in each.remarks):
        print("Files:", ", ".join(f"{remark} {count}" for remark, count in sorted(remarks.items())))
    print(f"Time: {seconds:.2f} s of CPU, {1000 * seconds / len(everything):.0f} ms an invoice")


def main():
    parser = argparse.ArgumentParser(prog="score-invoices", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR")
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--draw", type=Path, metavar="OUT", help="draw what the reader saw")
    either.add_argument("--scans", choices=SCANS, help="score simulated scans of this kind")
    parser.add_argument("--seed", type=int, default=0, help="for the faults of those scans")
    parser.add_argument("--only", default="*", metavar="GLOB", help="only the files so named")
    options = parser.parse_args()
    for folder in options.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    paths = [
        path
        for folder in options.folders
        for path in sorted(folder.glob("*.pdf"))
        if path.match(options.only) or Path(path.stem).match(options.only)
    ]
    if not paths:
        parser.error(f"no PDF there matches {options.only!r}")
    if options.draw:
        options.draw.mkdir(parents=True, exist_ok=True)

    pdf.warm_up()
    scanned = options.scans and scanner(options.scans, options.seed)
    scores, skus, seconds = defaultdict(list), 0, 0.0
    width = max(len(path.stem) for path in paths)
    for path in paths:
        data, label = path.read_bytes(), path.with_suffix(".json")
        truth = json.loads(label.read_bytes()) if label.exists() else None
        kind = truth["arithmetic"] if truth else "unlabelled"
        data, read = (scanned(data), read_scan) if scanned else (data, read_text)
        start = time.process_time()
        result = score(data, truth, read)
        seconds += time.process_time() - start
        scores[kind].append(result)
        if truth and (kind != "fails" or truth.get("rounded_price")):
            skus += sum(bool(line.get("sku")) for line in truth["lines"])
        print(f"{path.stem:{width}}  {kind:10}  {result.outcome:7}  {result.reason}")
        if options.draw and result.outcome != "crashed":
            draw(data, options.draw / path.stem)
    summarise(scores, skus, seconds)
    return any(each.outcome in ("wrong", "crashed") for kind in scores.values() for each in kind)


if __name__ == "__main__":
    sys.exit(int(main()))
