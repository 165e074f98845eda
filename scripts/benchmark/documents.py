"""Documents that differ with every job, and that know what their PDF must say."""

import itertools
import random
from dataclasses import dataclass
from pathlib import Path

from tests.pdfs import text_of

from .findings import require

GOODS = ("Bond paper", "Ink cartridge", "Binding wire", "Linen thread", "Type cleaner", "Brayer")
STYLE = """@page { size: A4; margin: 0.4in }
body { font: 10pt sans-serif } table { width: 100%; border-collapse: collapse }
th { background: #dde4ee } td, th { padding: 4px 8px; border-bottom: 1px solid #bbb }
td:nth-child(n+3) { text-align: right }"""

_numbers = itertools.count(1)


def serial() -> int:
    return next(_numbers)


@dataclass(frozen=True)
class Document:
    html: bytes
    words: tuple[str, ...]
    assets: Path | None = None

    def check(self, pdf: bytes) -> None:
        require(pdf.startswith(b"%PDF"), f"not a PDF: {pdf[:300]!r}")
        text = "".join(text_of(pdf).split()).casefold()
        missing = [word for word in self.words if word.casefold() not in text]
        require(not missing, f"the PDF lacks {missing[:3]}")


def invoice(rows: int = 60) -> Document:
    number = serial()
    chance = random.Random(number)
    skus = [f"P{chance.randrange(10**7):07}" for _ in range(rows)]
    lines, total = [], 0
    for sku in skus:
        qty, cents = chance.randint(1, 40), chance.randint(50, 20_000)
        total += qty * cents
        cells = sku, chance.choice(GOODS), qty, f"{cents / 100:.2f}", f"{qty * cents / 100:.2f}"
        lines.append("<tr>" + "".join(f"<td>{cell}" for cell in cells))
    html = f"""<!doctype html><meta charset="utf-8"><title>Invoice</title><style>{STYLE}</style>
<h1>Invoice {number:06}</h1>
<table><thead><tr><th>SKU<th>Item<th>Quantity<th>Price<th>Amount</thead>{"".join(lines)}</table>
<p>Total {total / 100:.2f}"""
    return Document(html.encode(), (f"Invoice{number:06}", *skus, f"Total{total / 100:.2f}"))


def stamped(page: Path) -> Document:
    """A page from disk, with a line of its own laid over the first sheet."""
    stamp = f"Copy{serial():06}"
    style = "position: absolute; top: 0; left: 0; z-index: 9; font: 8pt sans-serif"
    html = page.read_bytes() + f'<div style="{style}">{stamp}</div>'.encode()
    return Document(html, (stamp,), page.parent)
