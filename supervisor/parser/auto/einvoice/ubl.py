"""Where UBL keeps what. It is the syntax of Peppol BIS, and one of XRechnung's two."""

from ...model import Cited
from .content import AllowanceOrCharge, Content, Item, Party, Sums, Tax
from .elements import Element

NAMESPACE = "urn:oasis:names:specification:ubl:schema:xsd:"
ROOTS = ("Invoice", "CreditNote", "SelfBilledInvoice", "SelfBilledCreditNote")
SUB_LINES = "SubInvoiceLine|SubCreditNoteLine"


def is_invoice(root: Element) -> bool:
    return root.name in ROOTS and root.namespace.startswith(NAMESPACE)


def read(root: Element) -> Content:
    totals = root.part("LegalMonetaryTotal")
    due = totals.part("PayableAmount")
    currency = root.text("DocumentCurrencyCode") or due.attribute("currencyID") or None
    tax_totals = _tax_totals(root, currency)
    lines = root.all("InvoiceLine|CreditNoteLine")
    return Content(
        syntax="UBL",
        root=root.cite,
        is_credit_note=root.name.endswith("CreditNote"),
        type_code=root.cited_text("InvoiceTypeCode|CreditNoteTypeCode"),
        number=root.cited_text("ID"),
        date=root.date("IssueDate"),
        due_date=root.date("DueDate", "PaymentMeans|PaymentTerms/PaymentDueDate"),
        currency=currency,
        order_numbers=_order_numbers(root, lines),
        buyers_reference=root.cited_text("BuyerReference"),
        corrected_numbers=tuple(root.cited_texts("BillingReference/InvoiceDocumentReference/ID")),
        seller=_party(root.part("AccountingSupplierParty/Party")),
        buyer=_party(root.part("AccountingCustomerParty/Party")),
        accounts=tuple(root.cited_texts("PaymentMeans/PayeeFinancialAccount/ID")),
        notes=tuple(root.texts("Note")),
        payment_terms=root.text("PaymentTerms/Note"),
        items=tuple(map(_item, lines)),
        changes=_changes(root),
        taxes=tuple(tax for total in tax_totals for tax in _taxes(total)),
        sums=Sums(
            lines=totals.cited_number("LineExtensionAmount"),
            allowances=totals.cited_number("AllowanceTotalAmount"),
            charges=totals.cited_number("ChargeTotalAmount"),
            net=totals.cited_number("TaxExclusiveAmount"),
            tax=tax_totals[0].cited_number("TaxAmount") if len(tax_totals) == 1 else None,
            gross=totals.cited_number("TaxInclusiveAmount"),
            prepaid=totals.cited_number("PrepaidAmount"),
            rounding=totals.cited_number("PayableRoundingAmount"),
            due=totals.cited_number("PayableAmount"),
            withheld=root.cited_number("WithholdingTaxTotal/TaxAmount"),
            for_third_parties=_for_third_parties(root),
        ),
    )


def _order_numbers(root: Element, lines: list[Element]) -> tuple[Cited[str], ...]:
    orders = root.cited_texts("OrderReference/ID")
    if root.first("OrderReference/SalesOrderID"):
        # The seller cannot give its own number without the buyer's, and so makes up a word for it.
        orders = [each for each in orders if any(map(str.isdigit, each.value))]
    for line in lines:
        orders += line.cited_texts("OrderLineReference/OrderReference/ID")
    return tuple(orders)


def _tax_totals(root: Element, currency: str | None) -> list[Element]:
    """Without the one that only repeats the tax in the currency of the seller's books."""
    totals = root.all("TaxTotal")
    own = [t for t in totals if t.part("TaxAmount").attribute("currencyID") in ("", currency)]
    return [total for total in own if total.first("TaxSubtotal")] or own[:1]


def _taxes(total: Element) -> list[Tax]:
    return [
        Tax(
            each.text("TaxCategory/TaxScheme/ID") or "VAT",
            each.number("TaxCategory/Percent", "Percent"),
            each.number("TaxableAmount"),
            amount,
            each.cite,
        )
        for each in total.all("TaxSubtotal")
        if (amount := each.number("TaxAmount")) is not None
    ]


def _item(line: Element) -> Item:
    item, qty = line.part("Item"), line.part("InvoicedQuantity|CreditedQuantity")
    parts = (each.number("LineExtensionAmount") for each in line.all(SUB_LINES))
    return Item(
        path=line.path,
        name=item.text("Name", "Description"),
        notes=(*item.texts("Description"), *line.texts("Note")),
        sellers_code=item.text("SellersItemIdentification/ID"),
        buyers_code=item.text("BuyersItemIdentification/ID"),
        standard_code=item.text("StandardItemIdentification/ID"),
        qty=qty.as_number().value if qty.content else None,
        unit=qty.attribute("unitCode") or None,
        price=line.number("Price/PriceAmount"),
        price_base=line.number("Price/BaseQuantity"),
        changes=_changes(line),
        amount=line.number("LineExtensionAmount"),
        tax_rate=item.number("ClassifiedTaxCategory/Percent"),
        parts=tuple(filter(None, parts)),
    )


def _changes(parent: Element) -> tuple[AllowanceOrCharge, ...]:
    return tuple(
        AllowanceOrCharge(
            (each.text("ChargeIndicator") or "").lower() in ("true", "1"),
            amount,
            each.text("AllowanceChargeReason"),
            each.text("AllowanceChargeReasonCode"),
            each.number("TaxCategory/Percent"),
            each.cite,
        )
        for each in parent.all("AllowanceCharge")
        if (amount := each.number("Amount"))
    )


def _for_third_parties(root: Element) -> tuple[AllowanceOrCharge, ...]:
    """XRechnung's extension gives the element for prepayments this opposite meaning."""
    if "extension" not in (root.text("CustomizationID") or ""):
        return ()
    return tuple(
        AllowanceOrCharge(True, amount, each.text("InstructionID", "ID"), None, None, each.cite)
        for each in root.all("PrepaidPayment")
        if (amount := each.number("PaidAmount"))
    )


def _party(party: Element) -> Party:
    address = party.part("PostalAddress")
    schemes = party.all("PartyTaxScheme")
    schemes.sort(key=lambda scheme: scheme.text("TaxScheme/ID") != "VAT")
    return Party(
        tuple(party.cited_texts("PartyLegalEntity/RegistrationName", "PartyName/Name")),
        (
            *address.texts("StreetName|AdditionalStreetName", "AddressLine/Line"),
            " ".join(address.texts("PostalZone|CityName")),
            *address.texts("Country/IdentificationCode"),
        ),
        next((each for scheme in schemes for each in scheme.cited_texts("CompanyID")), None),
    )
