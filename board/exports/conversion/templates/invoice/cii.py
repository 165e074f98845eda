"""Writes an invoice as a Cross Industry Invoice (CII), in the profile EN 16931 of Factur-X.

The schema fixes the order of the elements. Nothing is worked out here that the page also shows.
"""

from decimal import Decimal, localcontext

from lxml import etree

from ..fields import Json
from .cii_parties import agreement, delivery
from .data import Category, EarlierInvoice, Invoice, Means, Payment, legible
from .elements import NAMESPACES, Node, day_node, node
from .identifiers import compact
from .sums import PRECISION, Tax
from .units import ONE, unit_code

GUIDELINE = "urn:cen.eu:en16931:2017"
_INVOICE, _CREDIT_NOTE, _DISCOUNT = "380", "381", "95"
# Each category's code, and the code of its reason for having no VAT.
_CATEGORIES: dict[Category, tuple[str, str | None]] = {
    "standard": ("S", None),
    "zero": ("Z", None),
    "exempt": ("E", None),
    "reverse_charge": ("AE", "VATEX-EU-AE"),
    "intra_community": ("K", "VATEX-EU-IC"),
    "export": ("G", "VATEX-EU-G"),
    "outside_scope": ("O", "VATEX-EU-O"),
}
_MEANS: dict[Means, str] = {
    "cash": "10",
    "cheque": "20",
    "transfer": "30",
    "card": "48",
    "direct_debit": "49",
}


def as_cii(view: Json) -> bytes:
    invoice: Invoice = view["invoice"]
    # The page shows a credit as negative. The XML has it positive, as its type says the rest.
    sign = -1 if view["is_credit_note"] else 1
    categories = {tax.category for tax in view["taxes"]}
    root = etree.Element(f"{{{NAMESPACES['rsm']}}}CrossIndustryInvoice", nsmap=NAMESPACES)
    with localcontext(prec=PRECISION):
        parts = (
            node(
                "rsm:ExchangedDocumentContext/GuidelineSpecifiedDocumentContextParameter/ID",
                GUIDELINE,
            ),
            node(
                "rsm:ExchangedDocument",
                node("ID", invoice.number),
                node("TypeCode", _CREDIT_NOTE if sign < 0 else _INVOICE),
                day_node("IssueDateTime", invoice.date),
                node("IncludedNote/Content", invoice.notes),
            ),
            node(
                "rsm:SupplyChainTradeTransaction",
                *(_line(number, line, sign) for number, line in enumerate(view["lines"], 1)),
                agreement(invoice, has_vat="outside_scope" not in categories),
                delivery(invoice, needs_country="intra_community" in categories),
                _settlement(view, sign),
            ),
        )
    root.extend(part for part in parts if part is not None)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _line(number: int, line: Json, sign: int) -> Node:
    # A price may not be negative, so the quantity takes its sign.
    quantity = line["quantity"] * (-sign if line["unit_price"] < 0 else sign)
    code, unit = unit_code(line["unit"]), legible(line["unit"])
    return node(
        "IncludedSupplyChainTradeLineItem",
        node("AssociatedDocumentLineDocument/LineID", str(number)),
        node(
            "SpecifiedTradeProduct",
            node("SellerAssignedID", line["sku"]),
            node("Name", legible(line["description"]) or line["sku"]),
            _unit_in_words(unit) if unit and not code else None,
        ),
        node(
            "SpecifiedLineTradeAgreement/NetPriceProductTradePrice/ChargeAmount",
            abs(line["unit_price"]),
        ),
        node("SpecifiedLineTradeDelivery/BilledQuantity", quantity, unitCode=code or ONE),
        node(
            "SpecifiedLineTradeSettlement",
            _taxation("ApplicableTradeTax", line),
            _discount(line, sign) if line["discount"] else None,
            node(
                "SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount",
                sign * line["amount"],
            ),
        ),
    )


def _discount(line: Json, sign: int) -> Node:
    return node(
        "SpecifiedTradeAllowanceCharge",
        node("ChargeIndicator/udt:Indicator", "false"),
        node("CalculationPercent", line["discount"]),
        node("BasisAmount", sign * line["before_discount"]),
        node("ActualAmount", sign * (line["before_discount"] - line["amount"])),
        node("ReasonCode", _DISCOUNT),
    )


def _unit_in_words(unit: str) -> Node:
    return node("ApplicableProductCharacteristic", node("Description", "Unit"), node("Value", unit))


def _taxation(name: str, item: Json) -> Node:
    return node(
        name,
        node("TypeCode", "VAT"),
        node("CategoryCode", _CATEGORIES[item["tax_category"]][0]),
        node("RateApplicablePercent", item["tax_rate"]),
    )


def _settlement(view: Json, sign: int) -> Node:
    invoice: Invoice = view["invoice"]
    return node(
        "ApplicableHeaderTradeSettlement",
        node("PaymentReference", invoice.payment.reference),
        node("InvoiceCurrencyCode", invoice.currency),
        _means(invoice.payment),
        *(_tax(tax, sign) for tax in view["taxes"]),
        *(_charge(charge, sign) for charge in view["charges"]),
        node(
            "SpecifiedTradePaymentTerms",
            node("Description", invoice.payment.terms),
            day_node("DueDateDateTime", invoice.due_date),
        ),
        _totals(view, sign),
        _earlier(invoice.corrects) if invoice.corrects else None,
    )


def _earlier(earlier: EarlierInvoice) -> Node:
    return node(
        "InvoiceReferencedDocument",
        node("IssuerAssignedID", earlier.number),
        day_node("FormattedIssueDateTime", earlier.date, "qdt"),
    )


def _means(payment: Payment) -> Node:
    iban = compact(payment.iban)
    account = node("IBANID", iban) if iban else node("ProprietaryID", payment.account)
    if account is None:
        code = _MEANS[payment.means] if payment.means else None
        return node("SpecifiedTradeSettlementPaymentMeans/TypeCode", code)
    return node(
        "SpecifiedTradeSettlementPaymentMeans",
        node("TypeCode", _MEANS[payment.means or "transfer"]),
        node("PayeePartyCreditorFinancialAccount", account),
        node("PayeeSpecifiedCreditorFinancialInstitution/BICID", compact(payment.bic)),
    )


def _tax(tax: Tax, sign: int) -> Node:
    code, reason_code = _CATEGORIES[tax.category]
    return node(
        "ApplicableTradeTax",
        node("CalculatedAmount", sign * tax.amount),
        node("TypeCode", "VAT"),
        node("ExemptionReason", tax.reason),
        node("BasisAmount", sign * tax.base),
        node("CategoryCode", code),
        node("ExemptionReasonCode", reason_code),
        node("RateApplicablePercent", tax.rate),
    )


def _charge(charge: Json, sign: int) -> Node:
    """A charge below zero is what the standard calls an allowance."""
    amount = sign * charge["amount"]
    return node(
        "SpecifiedTradeAllowanceCharge",
        node("ChargeIndicator/udt:Indicator", "false" if amount < 0 else "true"),
        node("ActualAmount", abs(amount)),
        node("Reason", charge["description"]),
        _taxation("CategoryTradeTax", charge),
    )


def _totals(view: Json, sign: int) -> Node:
    amounts = [sign * charge["amount"] for charge in view["charges"]]
    charges = [amount for amount in amounts if amount >= 0]
    allowances = [-amount for amount in amounts if amount < 0]
    tax = view["total"] - view["net"]
    return node(
        "SpecifiedTradeSettlementHeaderMonetarySummation",
        node("LineTotalAmount", sign * view["subtotal"]),
        node("ChargeTotalAmount", Decimal(sum(charges)) if charges else None),
        node("AllowanceTotalAmount", Decimal(sum(allowances)) if allowances else None),
        node("TaxBasisTotalAmount", sign * view["net"]),
        node("TaxTotalAmount", sign * tax, currencyID=view["invoice"].currency),
        node("GrandTotalAmount", sign * view["total"]),
        node("TotalPrepaidAmount", sign * view["prepaid"] or None),
        node("DuePayableAmount", sign * view["due"]),
    )
