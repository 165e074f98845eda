"""The parts of the XML that say who sells, who buys, and where and when it is delivered."""

from collections.abc import Iterator

from .data import Invoice, Party, legible
from .elements import Node, day_node, node
from .identifiers import identifiers_of

_COUNTRY_CODES = {"XK": "1A"}  # The standard has its own code for Kosovo.


def agreement(invoice: Invoice, *, has_vat: bool) -> Node:
    return node(
        "ApplicableHeaderTradeAgreement",
        node("BuyerReference", invoice.buyer_reference),
        node("SellerTradeParty", *_party(invoice.seller, has_vat, is_seller=True)),
        node("BuyerTradeParty", *_party(invoice.buyer, has_vat, is_seller=False)),
        node("BuyerOrderReferencedDocument/IssuerAssignedID", invoice.order_number),
    )


def _party(party: Party, has_vat: bool, *, is_seller: bool) -> Iterator[Node]:
    """An invoice that is outside the scope of VAT may name no VAT number as such."""
    ids = identifiers_of(party)
    vat = ids.vat if has_vat else None
    rows = [row.strip() for text in party.address for row in legible(text).splitlines()]
    rows = list(filter(None, rows))
    yield None if vat or ids.legal else node("ID", party.tax_id)
    yield node("Name", party.name)
    yield node("SpecifiedLegalOrganization/ID", ids.legal, schemeID=ids.legal_scheme)
    yield node(
        "DefinedTradeContact",
        node("PersonName", party.contact),
        node("TelephoneUniversalCommunication/CompleteNumber", party.phone),
        node("EmailURIUniversalCommunication/URIID", party.email),
    )
    yield node(
        "PostalTradeAddress",
        node("PostcodeCode", party.post_code),
        node("LineOne", *rows[:1]),
        node("LineTwo", *rows[1:2]),
        node("LineThree", ", ".join(rows[2:])),
        node("CityName", party.city),
        _country(party.country),
    )
    yield node("SpecifiedTaxRegistration/ID", vat, schemeID="VA")
    if is_seller:
        yield node("SpecifiedTaxRegistration/ID", ids.other_tax, schemeID="FC")


def _country(code: str) -> Node:
    return node("CountryID", _COUNTRY_CODES.get(code, code))


def delivery(invoice: Invoice, *, needs_country: bool) -> Node:
    country = invoice.delivery_country or (invoice.buyer.country if needs_country else "")
    place = node("PostalTradeAddress", _country(country))
    day = day_node("ActualDeliverySupplyChainEvent/OccurrenceDateTime", invoice.delivery_date)
    if place is None and day is None:
        # The part is required, and validators warn if it is empty. This says what silence means.
        place = node("Name", invoice.buyer.name)
    return node("ApplicableHeaderTradeDelivery", node("ShipToTradeParty", place), day)
