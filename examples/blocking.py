"""Writes hello.pdf, and prints what differs. Usage: blocking.py INVOICE.pdf ORDER.csv"""

import sys
from pathlib import Path

from tympan.board.client import Client, Html, TympanError

invoice, order = sys.argv[1:]

try:
    with Client() as client:
        export = client.export(Html("<h1>Hello from Python</h1>"), paper="A5", wait=30)
        Path("hello.pdf").write_bytes(export.pdf)
        comparison = client.compare(invoice, order, wait=30)
except TympanError as error:
    sys.exit(f"{error.code}: {error.detail}")

print(f"{comparison.verdict}, overbilled by {comparison.summary.overbilled}")
for row in comparison.rows:
    if row.status != "match":
        print(row.key, row.status, row.delta)
