"""What a measure reports, and how it is spelled."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median


class WrongOutput(Exception):
    """A contestant did not do the work, so its time means nothing."""


class CannotMeasure(Exception):
    """A peer or a folder of documents is missing."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise WrongOutput(fault)


def percentile(samples: Sequence[float], rank: float) -> float:
    return sorted(samples)[math.ceil(len(samples) * rank / 100) - 1]


def spread(samples: Sequence[float], unit: str = "ms") -> str:
    """The median, and the quartiles in brackets. Samples in seconds are shown in ms."""
    scale = 1000 if unit == "ms" else 1
    middle, low, high = median(samples), percentile(samples, 25), percentile(samples, 75)
    digits = 1 if middle * scale < 20 else 0
    middle, low, high = (f"{value * scale:,.{digits}f}" for value in (middle, low, high))
    return f"{middle} {unit} ({low}–{high})"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ("---",) * len(head), *rows))


@dataclass(frozen=True)
class Passage:
    """Figures with their own prose, for another page than the one on performance."""

    page: str
    text: str


@dataclass(frozen=True)
class Finding:
    name: str
    ours: str
    beside: str = ""
    figure: float | None = None
    limit: float | None = None  # The figure's target: at most this.
    unit: str = ""  # Empty for a ratio.
    peer: str = ""  # Set if the figure is Tympan's share of that peer's time.

    @property
    def missed(self) -> bool:
        return self.limit is not None and self.figure > self.limit

    def spell(self, value: float | None) -> str:
        if value is None:
            return ""
        if self.unit:
            return f"{value:,.0f} {self.unit}"
        return f"1/{1 / value:.3g}" if 0 < value <= 0.25 else f"{value:.2f}"

    def cells(self) -> tuple[str, ...]:
        verdict = "" if self.limit is None else "**missed**" if self.missed else "met"
        figures = self.spell(self.figure), self.spell(self.limit)
        return self.name, self.ours, self.beside, *figures, verdict


def versus(
    name: str, ours: Sequence[float], peer: str, theirs: Sequence[float], limit: float
) -> Finding:
    ratio = median(ours) / median(theirs)
    return Finding(name, spread(ours), f"{peer}: {spread(theirs)}", ratio, limit, peer=peer)
