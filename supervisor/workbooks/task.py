"""The family of tasks that reads workbooks."""

import codecs
from contextlib import suppress
from encodings.aliases import aliases

from lxml import etree

from ..parser.refusal import Refusal
from ..tasks.messages import Payload, Refused
from .grid import Grid
from .opening import read_workbook
from .refusals import damaged, too_large

_WEB_ARCHIVE = (
    b"MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
    b"<table><tr><td>Caf=E9"
)


def warm_up(_setup: Payload | None = None) -> None:
    """Load all that `run` would load on first use, for a process that will open no file."""
    # A workbook or a web page may name any encoding.
    for encoding in {*aliases.values(), "utf_8_sig", "cp874", "koi8_u"}:
        with suppress(LookupError):  # Some exist only on Windows.
            codecs.lookup(encoding)
    read_workbook(_WEB_ARCHIVE, Grid())


def run(inputs: Payload) -> Payload | Refused:
    """The rows of the workbook `order`, as `sheets.json`."""
    try:
        return Payload(files={"sheets.json": _sheets(inputs.files["order"])})
    except Refusal as refusal:
        return refusal.refused
    except Exception as error:
        # The libraries meet a damaged file with errors of every type, down to failed assertions.
        is_large = isinstance(error, MemoryError) or (
            isinstance(error, etree.XMLSyntaxError) and error.code == etree.ErrorTypes.ERR_NO_MEMORY
        )
    # By now the memory that the reader held is free again.
    return (too_large("needs too much memory") if is_large else damaged()).refused


def _sheets(data: bytes) -> bytes:
    grid = Grid()
    read_workbook(data, grid)
    return grid.as_json()
