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

# The second is libxml2's own limit on entities, on nesting and on the length of a text.
_XML_LIMITS = (etree.ErrorTypes.ERR_NO_MEMORY, etree.ErrorTypes.ERR_RESOURCE_LIMIT)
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
    except etree.XMLSyntaxError as error:
        is_large = error.code in _XML_LIMITS
    except MemoryError:
        is_large = True
    except Exception:
        # The libraries meet a damaged file with errors of every type, down to failed assertions.
        is_large = False
    # By now the memory that the reader held is free again.
    return (too_large("would take too much memory to read") if is_large else damaged()).refused


def _sheets(data: bytes) -> bytes:
    grid = Grid()
    read_workbook(data, grid)
    return grid.as_json()
