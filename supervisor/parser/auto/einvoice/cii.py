"""Where CII keeps what. It is the syntax of Factur-X and ZUGFeRD, and XRechnung's other one.

ZUGFeRD 1 has the same shape under older names, which stand after the `|` in a path.
"""

from dataclasses import replace
from decimal import Decimal

from ..bill.arithmetic import total_of
from .content import AllowanceOrCharge, Content, Item, Party, Sum, Sums, Tax
from .elements import Element

ROOTS = ("CrossIndustryInvoice", "CrossIndustryDocument")
ORDER = "BuyerOrderReferencedDocument/IssuerAssignedID|ID"
CORRECTED = "InvoiceReferencedDocument/IssuerAssignedID"
RATE = "RateApplicablePercent|ApplicablePercent"
LINE_AGREEMENT = "SpecifiedLineTradeAgreement|SpecifiedSupplyChainTradeAgreement"
LINE = "AssociatedDocumentLineDocument"
# A line of these kinds sums up others, or says what another includes.
NOT_BILLED = ("GROUP", "INFORMATION")


def is_invoice(root: Element) -> bool:
    return root.name in ROOTS


def read(root: Element) -> Content:
    document = root.part("ExchangedDocument|HeaderExchangedDocument")
    trade = root.part("SupplyChainTradeTransaction|SpecifiedSupplyChainTradeTransaction")
    agreement = trade.part("ApplicableHeaderTradeAgreement|ApplicableSupplyChainTradeAgreement")
    settlement = trade.part("ApplicableHeaderTradeSettlement|ApplicableSupplyChainTradeSettlement")
    currency = settlement.text("InvoiceCurrencyCode")
    lines = trade.all("IncludedSupplyChainTradeLineItem")
    orders = agreement.cited_texts(ORDER)
    orders += (each for line in lines for each in line.cited_texts(f"{LINE_AGREEMENT}/{ORDER}"))
    accounts = "SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount"
    sums = _sums(settlement, currency)
    return Content(
        syntax="CII",
        root=root.cite,
        is_credit_note=False,
        type_code=document.cited_text("TypeCode"),
        number=document.cited_text("ID"),
        date=document.date("IssueDateTime/*", "IssueDateTime"),
        due_date=settlement.date("SpecifiedTradePaymentTerms/DueDateDateTime/*"),
        currency=currency,
        order_numbers=tuple(orders),
        buyers_reference=agreement.cited_text("BuyerReference"),
        corrected_numbers=tuple(settlement.cited_texts(CORRECTED)),
        seller=_party(agreement.part("SellerTradeParty")),
        buyer=_party(agreement.part("BuyerTradeParty")),
        accounts=tuple(settlement.cited_texts(f"{accounts}/IBANID|ProprietaryID")),
        notes=tuple(document.texts("IncludedNote/Content")),
        payment_terms=settlement.text("SpecifiedTradePaymentTerms/Description"),
        items=_billed_items(lines),
        changes=(
            *_signed_as_their_total(_changes(settlement), sums),
            *_transport_charges(settlement),
        ),
        taxes=_taxes(settlement),
        sums=sums,
    )


def _sums(settlement: Element, currency: str | None) -> Sums:
    totals = settlement.part(
        "SpecifiedTradeSettlementHeaderMonetarySummation|SpecifiedTradeSettlementMonetarySummation"
    )

    def stated(name: str) -> Sum:
        """A total may be repeated in the currency of the seller's books."""
        found = (each for each in totals.all(name) if each.content)
        own = (each for each in found if each.attribute("currencyID") in ("", currency))
        return next((each.as_number() for each in own), None)

    return Sums(
        lines=stated("LineTotalAmount"),
        allowances=stated("AllowanceTotalAmount"),
        charges=stated("ChargeTotalAmount"),
        net=stated("TaxBasisTotalAmount"),
        tax=stated("TaxTotalAmount"),
        gross=stated("GrandTotalAmount"),
        prepaid=stated("TotalPrepaidAmount"),
        rounding=stated("RoundingAmount"),
        due=stated("DuePayableAmount"),
    )


def _signed_as_their_total(
    changes: tuple[AllowanceOrCharge, ...], sums: Sums
) -> tuple[AllowanceOrCharge, ...]:
    """ZUGFeRD 1 left the sign of an allowance open, but not that of their total."""
    allowances = total_of(each.amount for each in changes if not each.is_charge)
    if sums.allowances is None or sums.allowances.value != -allowances:
        return changes
    return tuple(x if x.is_charge else replace(x, amount=-x.amount) for x in changes)


def _taxes(settlement: Element) -> tuple[Tax, ...]:
    return tuple(
        Tax(
            each.text("TypeCode") or "VAT",
            each.number(RATE),
            each.number("BasisAmount"),
            amount,
            each.cite,
        )
        for each in settlement.all("ApplicableTradeTax")
        if (amount := each.number("CalculatedAmount")) is not None
    )


def _billed_items(lines: list[Element]) -> tuple[Item, ...]:
    """Sub-lines stand among the other lines, and name their parent."""
    counted = [x for x in lines if x.text(f"{LINE}/LineStatusReasonCode") not in NOT_BILLED]
    items = [_item(line) for line in counted]
    # A parent with an amount of its own and no word on its kind is the billed one, as in UBL.
    parents = {
        number: at
        for at, line in enumerate(counted)
        if items[at].amount
        and not line.text(f"{LINE}/LineStatusReasonCode")
        and (number := line.text(f"{LINE}/LineID"))
    }
    parts: dict[int, list[Decimal]] = {}
    billed = []
    for at, line in enumerate(counted):
        parent = parents.get(line.text(f"{LINE}/ParentLineID") or "", at)
        if parent == at:
            billed.append(at)
        elif amount := items[at].amount:
            parts.setdefault(parent, []).append(amount)
    return tuple(replace(items[at], parts=tuple(parts.get(at, ()))) for at in billed)


def _item(line: Element) -> Item:
    product, agreement = line.part("SpecifiedTradeProduct"), line.part(LINE_AGREEMENT)
    settlement = line.part("SpecifiedLineTradeSettlement|SpecifiedSupplyChainTradeSettlement")
    qty = line.part("SpecifiedLineTradeDelivery|SpecifiedSupplyChainTradeDelivery/BilledQuantity")
    price, base = _price(agreement)
    return Item(
        path=line.path,
        name=product.text("Name", "Description"),
        notes=(*product.texts("Description"), *line.texts(f"{LINE}/IncludedNote/Content")),
        sellers_code=product.text("SellerAssignedID"),
        buyers_code=product.text("BuyerAssignedID"),
        standard_code=product.text("GlobalID"),
        qty=qty.as_number().value if qty.content else None,
        unit=qty.attribute("unitCode") or None,
        price=price,
        price_base=base,
        changes=_changes(settlement),
        amount=settlement.number(
            "SpecifiedTradeSettlementLineMonetarySummation|"
            "SpecifiedTradeSettlementMonetarySummation/LineTotalAmount"
        ),
        tax_rate=settlement.number(f"ApplicableTradeTax/{RATE}"),
    )


def _price(agreement: Element) -> tuple[Decimal | None, Decimal | None]:
    """The net price and its base. Where only a list price is given, its discounts are taken off."""
    net = agreement.part("NetPriceProductTradePrice")
    listed = agreement.part("GrossPriceProductTradePrice")
    price = net.number("ChargeAmount")
    if price is None and (price := listed.number("ChargeAmount")) is not None:
        price += total_of(each.signed for each in _changes(listed, "AppliedTradeAllowanceCharge"))
    return price, net.number("BasisQuantity") or listed.number("BasisQuantity")


def _changes(
    parent: Element, name: str = "SpecifiedTradeAllowanceCharge"
) -> tuple[AllowanceOrCharge, ...]:
    return tuple(
        AllowanceOrCharge(
            (each.text("ChargeIndicator/*", "ChargeIndicator") or "").lower() in ("true", "1"),
            amount,
            each.text("Reason"),
            each.text("ReasonCode"),
            each.number(f"CategoryTradeTax/{RATE}"),
            each.cite,
        )
        for each in parent.all(name)
        if (amount := each.number("ActualAmount"))
    )


def _transport_charges(settlement: Element) -> list[AllowanceOrCharge]:
    return [
        AllowanceOrCharge(
            True,
            amount,
            each.text("Description"),
            "FC",
            each.number(f"AppliedTradeTax/{RATE}"),
            each.cite,
        )
        for each in settlement.all("SpecifiedLogisticsServiceCharge")
        if (amount := each.number("AppliedAmount"))
    ]


def _party(party: Element) -> Party:
    address = party.part("PostalTradeAddress")
    ids = [each for each in party.all("SpecifiedTaxRegistration/ID") if each.content]
    ids.sort(key=lambda each: each.attribute("schemeID") != "VA")
    return Party(
        tuple(party.cited_texts("Name", "SpecifiedLegalOrganization/TradingBusinessName")),
        (
            *address.texts("LineOne|LineTwo|LineThree"),
            " ".join(address.texts("PostcodeCode|CityName")),
            *address.texts("CountryID"),
        ),
        ids[0].as_text() if ids else None,
    )
