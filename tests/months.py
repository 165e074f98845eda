"""Month-end runs for tests, made of the documents in `tests/documents/month`."""

import io
import zipfile
from pathlib import Path

MONTH = Path(__file__).parent / "documents" / "month"
ORDERS = (MONTH / "orders.csv").read_bytes()


def invoice(name):
    return (MONTH / "inbox" / name).read_bytes()


CLEAN = invoice("01-clean.pdf")
# The last bills more than the one before it has left on their order.
THREE = [(name, invoice(name)) for name in ("01-clean.pdf", "03-part1.pdf", "04-part2-over.pdf")]


def form(documents=THREE, orders=ORDERS, **sheets):
    tables = {"orders": orders, **sheets}
    return [
        *(("documents", document) for document in documents),
        *((name, (f"{name}.csv", data)) for name, data in tables.items() if data is not None),
    ]


def reconcile(client, documents=THREE, headers=None, params=None, **sheets):
    """With a client that does not block, the result must be awaited."""
    files = form(documents, **sheets)
    return client.post("/api/reconciliations", files=files, headers=headers, params=params)


def decisions(response):
    documents = response.raise_for_status().json()["documents"]
    return [(document["file"], document["decision"]) for document in documents]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as writing:
        for name, data in members:
            writing.writestr(name, data)
    return archive.getvalue()
