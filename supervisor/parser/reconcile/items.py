"""The lines of both sources that stand under one key."""

import unicodedata
from dataclasses import dataclass, field

from ..messages import LONGEST_NAME
from ..model import Line, PageCite


@dataclass(eq=False)
class Item:
    place: str  # Where its first line stands, which names an item that has no other name.
    billed: list[Line] = field(default_factory=list)
    ordered: list[Line] = field(default_factory=list)
    matched_by: str | None = None
    hint: str | None = None
    confirm: tuple[str, str] | None = None
    billed_at_foot: bool = False  # It includes a charge or a discount on the whole invoice.

    @property
    def sku(self) -> str | None:
        return next((side[0].sku for side in self._sides if side[0].sku), None)

    @property
    def description(self) -> str | None:
        lines = (line for side in self._sides for line in side)
        return next(
            (" ".join(line.description.split()) for line in lines if line.description), None
        )

    @property
    def key(self) -> str:
        return self.sku or self.description or self.place

    @property
    def key_in_request(self) -> str:
        """As much of the key as `same_items` can hold."""
        return self.key[:LONGEST_NAME]

    @property
    def invoice_cite(self) -> PageCite:
        cite = self.billed[0].cite
        assert isinstance(cite, PageCite)
        return cite

    @property
    def _sides(self) -> list[list[Line]]:
        return [side for side in (self.ordered, self.billed) if side]


def fold(text: str | None) -> str:
    """A description without its case and spacing."""
    return "".join(unicodedata.normalize("NFC", (text or "").casefold()).split())
