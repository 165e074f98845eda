"""Changing one digit of a printed figure."""

from dataclasses import dataclass
from decimal import Decimal

from tests.invoices.sheet import Sheet


@dataclass(frozen=True)
class Alteration:
    kind: str
    change: str
    pages: list
    sheet: Sheet | None = None


def miswritten(text, figure, chance):
    """The text, with one of the figure's digits changed by enough to matter."""
    digits = sum(letter.isdigit() for letter in f"{figure.value:f}")
    places = [place for place, letter in enumerate(text) if letter.isdigit()]
    places = [place for place in places if place >= figure.start][:digits]
    last = figure.value.as_tuple().exponent
    weighty = [
        place
        for power, place in enumerate(reversed(places), last)
        if Decimal(10) ** power >= figure.least_change
    ]
    if not weighty:
        return None
    place = chance.choice(weighty)
    return text[:place] + chance.choice("123456789".replace(text[place], "")) + text[place + 1 :]
