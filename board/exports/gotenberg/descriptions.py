"""The replies of Gotenberg's reading routes, made from the output of the step `describe`."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from ...basics import MIB
from ...problems import InvalidRequest, PdfUnsupported, TooLarge
from ...validation import parse_json

Reading = Callable[[Mapping[str, Any]], object]

# No other thread runs while JSON is parsed, so this also bounds how long the event loop waits.
MAX_BYTES = 4 * MIB


def check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise TooLarge(
            f"The metadata and bookmarks of these PDFs are more than {MAX_BYTES // MIB} MiB. "
            "Send fewer at a time, or use the step describe of POST /api/pdfs."
        )


def by_file_name(description: bytes, reading: Reading) -> str:
    """JSON that has, under each PDF's name, what `reading` takes from its description. Blocks."""
    try:
        found = {pdf["name"]: reading(pdf) for pdf in parse_json(description)["pdfs"]}
    except (InvalidRequest, LookupError, TypeError, AttributeError):
        # A document may have taken over the process that read it.
        raise PdfUnsupported("The process that read it gave a reply that makes no sense.") from None
    return json.dumps(found, ensure_ascii=False, separators=(",", ":")) + "\n"
