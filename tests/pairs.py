"""Invoices and orders in the strict profile, made from `(sku, quantity, price)` lines."""

import zlib

HEADING = ("INVOICE USD", "SKU QTY UNIT_PRICE")
HELVETICA = "/Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding"


def strict_pdf(lines, *, per_page=102, compress=True):
    """An invoice with `per_page` lines of text on each page, the two of the heading included."""
    text = [*HEADING, *(" ".join(map(str, line)) for line in lines)]
    pages = [text[at : at + per_page] for at in range(0, len(text), per_page)]
    return text_pdf(pages, compress=compress)


def strict_csv(lines):
    """An order with one row for each line."""
    rows = ["SKU,QTY,UNIT_PRICE", *(",".join(map(str, line)) for line in lines)]
    return "".join(f"{row}\n" for row in rows).encode()


def text_pdf(pages, *, compress=True):
    """A PDF of the given pages, each a list of lines of text."""
    contents = [content(lines) for lines in pages]
    if compress:
        return assemble([stream(zlib.compress(c), "/Filter /FlateDecode") for c in contents])
    return assemble([stream(c) for c in contents])


def content(lines):
    """The operators that draw some lines of text down an A4 page."""
    leading = min(14, 760 / max(len(lines), 1))
    shown = "".join(f"<{line.encode('cp1252').hex()}> Tj T*\n" for line in lines)
    return f"BT /F1 {leading * 0.8:.2f} Tf {leading:.2f} TL 56 800 Td\n{shown}ET\n".encode()


def stream(data, entries=""):
    return f"<< /Length {len(data)} {entries} >>\nstream\n".encode() + data + b"\nendstream"


def assemble(streams, *, catalog="", page="", resources="", font=HELVETICA, trailer="", extra=()):
    """A PDF with a page for each stream, and the given further entries in its dictionaries.

    The `extra` objects are numbered from 4, and the streams follow them.
    """
    first_stream = 4 + len(extra)
    first_page = first_stream + len(streams)
    kids = " ".join(f"{first_page + n} 0 R" for n in range(len(streams)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(streams)} /MediaBox [0 0 595 842] >>",
        f"<< /Type /Font {font} >>",
        *extra,
        *streams,
    ]
    for number in range(first_stream, first_page):
        contents = "" if "/Contents" in page else f"/Contents {number} 0 R"
        objects.append(
            f"<< /Type /Page /Parent 2 0 R {contents} {page}"
            f" /Resources << /Font << /F1 3 0 R >> {resources} >> >>"
        )
    file, table = b"%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body.encode() if type(body) is str else body)
    size = len(objects) + 1
    end = f"xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\n"
    return file + f"{end}startxref\n{len(file)}\n%%EOF\n".encode()
