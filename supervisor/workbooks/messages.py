"""What the server needs to have a workbook read.

The server imports this module, so it must not lead to any reader of documents.
"""

import re

from ..tasks.messages import KIB, MIB, Task

SHEETS_LIMIT = 16 * MIB  # The most bytes in `sheets.json`.

READ_WORKBOOK = Task(f"{__package__}.task", "run", reply_bytes=SHEETS_LIMIT + KIB)

ZIP = b"PK\x03\x04"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
# Excel 2 to 4 wrote their records with no container, and some ERP systems still do.
BARE_RECORDS = re.compile(rb"\x09[\x00\x02\x04\x08][\x04-\x10]\x00..[\x05\x10]\x00", re.DOTALL)

_MARKUP = re.compile(
    rb"<(?:\?xml|!doctype|!--|(?:\w+:)?workbook|html|head|meta|title|style|link|body|div|table"
    rb"|center|font|span|br|h[1-6]|p)(?:[\s>/]|(?<=--))|mime-version:"
)


def first_text(data: bytes) -> bytes:
    """How a text begins, in lower case, and alike in UTF-8 and UTF-16."""
    return data[: 4 * KIB].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()


def is_workbook(data: bytes) -> bool:
    """Whether an order file is for `READ_WORKBOOK`, which also says why one cannot be read."""
    binary = data.startswith((ZIP, COMPOUND_FILE)) or BARE_RECORDS.match(data)
    return bool(binary or _MARKUP.match(first_text(data)))
