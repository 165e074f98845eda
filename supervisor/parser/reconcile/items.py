"""The lines of both sources that stand under one key."""

import unicodedata
from dataclasses import dataclass, field
from itertools import chain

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
        return next((line.sku for line in self.ordered[:1] + self.billed[:1] if line.sku), None)

    @property
    def description(self) -> str | None:
        texts = (line.description for line in chain(self.ordered, self.billed) if line.description)
        return next((" ".join(text.split()) for text in texts), None)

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


def fold(text: str | None) -> str:
    """A description without its case and spacing."""
    return "".join(unicodedata.normalize("NFC", (text or "").casefold()).split())
