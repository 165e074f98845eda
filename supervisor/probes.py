"""What a trial at start found out about this host."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Probe:
    """One capability or layer of confinement; `reason` says why an inactive one is missing."""

    name: str
    active: bool
    reason: str | None = None
