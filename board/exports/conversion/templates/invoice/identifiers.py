"""Tells which of the standard's identifiers a party's `tax_id` and `legal_id` are."""

import re
from dataclasses import dataclass

from .data import Party, legible

# A business may be registered for VAT in one of these without being at home there.
_EUROPEAN_PREFIXES = """AT BE BG CH CY CZ DE DK EE EL ES FI FR GB HR HU IE IT LT LU LV MT NL NO PL
    PT RO SE SI SK XI"""
_VAT_NUMBER = re.compile(r"([A-Z]{2})[A-Z]{0,2}[0-9][0-9A-Z+*]+")
_NORWEGIAN_NUMBER = re.compile(r"(NO)?([0-9]{9})(MVA)?(?:FORETAKSREGISTERET)?")
_NORWEGIAN_REGISTER = "0192"  # Its code in ISO 6523.


@dataclass(frozen=True)
class Identifiers:
    vat: str = ""
    other_tax: str = ""  # A tax number that is no VAT number.
    legal: str = ""
    legal_scheme: str = ""


def compact(number: str) -> str:
    """Without the spaces and marks that make it easier to read."""
    return re.sub(r"[\s.,-]", "", legible(number)).upper()


def identifiers_of(party: Party) -> Identifiers:
    vat = _vat_number(party)
    other_tax = "" if vat else legible(party.tax_id)
    # In Norway one number, the organisation number, serves for the register and for VAT.
    norwegian = _NORWEGIAN_NUMBER.fullmatch(compact(party.legal_id or party.tax_id))
    if norwegian and party.country == "NO":
        return Identifiers(vat, other_tax, norwegian[2], _NORWEGIAN_REGISTER)
    return Identifiers(vat, other_tax, legible(party.legal_id))


def _vat_number(party: Party) -> str:
    number = compact(party.tax_id)
    norwegian = _NORWEGIAN_NUMBER.fullmatch(number)
    if norwegian and (norwegian[1] or norwegian[3] or party.country == "NO"):
        # Only the letters MVA say that the organisation is registered for VAT.
        return f"NO{norwegian[2]}MVA" if norwegian[3] else ""
    found = _VAT_NUMBER.fullmatch(number)
    return number if found and found[1] in (party.country, *_EUROPEAN_PREFIXES.split()) else ""
