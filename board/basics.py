"""Ids, sizes, times and the folder of static files.

Times are seconds since the epoch until they are shown.
"""

import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import overload

KIB = 1024
MIB = 1024 * KIB
HOUR = 3600
DAY = 24 * HOUR
STATIC = Path(__file__).parents[1] / "static"


def new_id() -> str:
    return secrets.token_hex(12)


@overload
def rfc3339(moment: float) -> str: ...
@overload
def rfc3339(moment: None) -> None: ...
def rfc3339(moment: float | None) -> str | None:
    if moment is None:
        return None
    text = datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")
    return text.replace("+00:00", "Z")
