"""The invoice template: its data, its sums, and the XML that says the same as its page.

data          what a request may give
taxes         the VAT category and rate of each line and charge
sums          data -> the view, from which both the page and the XML are made
identifiers   which of the standard's identifiers a party's numbers are
units         the standard's codes for units
requirements  what EN 16931 demands beyond what a page needs
cii           the view -> XML, with cii_parties and elements
"""

from ....content import INVOICE_XML
from ..fields import Json
from .cii import as_cii
from .requirements import check_for_en_16931
from .sums import view

__all__ = ["view", "xml_files"]


def xml_files(variables: Json) -> dict[str, bytes]:
    """The XML of the invoice that `view` has worked out, or a refusal that says what it lacks."""
    check_for_en_16931(variables)
    return {INVOICE_XML: as_cii(variables)}
