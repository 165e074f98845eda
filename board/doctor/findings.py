from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """A failure keeps the server from starting or from doing a job. A warning does not."""

    verdict: Literal["ok", "warn", "FAIL"]
    check: str
    detail: str
    remedy: str | None = None  # None if the detail includes it.
