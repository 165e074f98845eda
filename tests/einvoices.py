"""One made-up invoice in each form: UBL, CII, a page, a PDF with embedded XML, and a mail."""

import io
import json
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from email.message import EmailMessage
from xml.sax.saxutils import escape

import pypdf
from reportlab.pdfgen.canvas import Canvas

from tympan.supervisor.parser.comparison import compare
from tympan.supervisor.parser.messages import Compared, Refused, Request

IBAN, OTHER_IBAN = "DE02120300000000202051", "DE02500105170137075030"
UBL = "urn:oasis:names:specification:ubl:schema:xsd:"
CII = "urn:un:unece:uncefact:data:standard:"


def cents(amount):
    return Decimal(amount).quantize(Decimal("0.01"), ROUND_HALF_UP)


@dataclass(frozen=True)
class Item:
    sku: str
    name: str
    qty: str
    price: str
    rate: int = 20
    base: int = 1
    changes: tuple = ()  # Amounts. A discount is negative.
    unit: str = "C62"

    @property
    def amount(self):
        listed = Decimal(self.qty) * Decimal(self.price) / self.base
        return cents(listed + sum(map(Decimal, self.changes)))


@dataclass(frozen=True)
class Sale:
    """The defaults come to 454.00, with tax 544.80."""

    items: tuple = (
        Item("CH-2", "Office chair", "3", "128.00"),
        Item("LA-7", "Desk lamp", "2", "35.00"),
    )
    number: str = "INV-2041"
    order: str = "PO-3301"
    supplier: str = "Fjord Fittings AS"
    currency: str = "EUR"
    iban: str = IBAN
    type_code: int = 380
    changes: tuple = ()  # A reason and an amount each, taxed as the first item is.
    prepaid: str = "0"
    rounding: str = "0"

    def but(self, **changes):
        return replace(self, **changes)

    @property
    def lines(self):
        return sum(item.amount for item in self.items)

    @property
    def net(self):
        return self.lines + sum(Decimal(amount) for _, amount in self.changes)

    @property
    def taxes(self):
        """The rate, the base and the tax, for each rate."""
        bases = {self.items[0].rate: self.net - self.lines}
        for item in self.items:
            bases[item.rate] = bases.get(item.rate, 0) + item.amount
        return [(rate, base, cents(base * rate / 100)) for rate, base in bases.items()]

    @property
    def tax(self):
        return sum(tax for _, _, tax in self.taxes)

    @property
    def gross(self):
        return self.net + self.tax

    @property
    def due(self):
        return self.gross - Decimal(self.prepaid) + Decimal(self.rounding)


SALE = Sale()


def order_csv(*sales):
    rows = (
        f"{sale.order},{item.sku},{item.name},{item.qty},{item.price}\n"
        for sale in sales or [SALE]
        for item in sale.items
    )
    return f"Order number,SKU,Description,Qty,Unit price\n{''.join(rows)}".encode()


def tag(path, *children, **attributes):
    """Nested elements, one for each step of the path. The last has the children and attributes."""
    *outer, name = path.split("/")
    said = "".join(f' {key}="{value}"' for key, value in attributes.items())
    text = f"<{name}{said}>{''.join(map(str, children))}</{name}>"
    return tag("/".join(outer), text) if outer else text


def ubl(sale=SALE, root="Invoice"):
    def money(name, amount):
        return tag(f"cbc:{name}", amount, currencyID=sale.currency)

    def category(name, rate):
        return tag(f"cac:{name}", tag("cbc:Percent", rate), tag("cac:TaxScheme/cbc:ID", "VAT"))

    def change(reason, amount, *more):
        return tag(
            "cac:AllowanceCharge",
            tag("cbc:ChargeIndicator", str(Decimal(amount) > 0).lower()),
            tag("cbc:AllowanceChargeReason", reason),
            money("Amount", abs(Decimal(amount))),
            *more,
        )

    def party(role, name):
        address = tag(
            "cac:PostalAddress", tag("cbc:StreetName", "Quay 4"), tag("cbc:CityName", "Bergen")
        )
        legal = tag("cac:PartyLegalEntity/cbc:RegistrationName", escape(name))
        return tag(f"cac:Accounting{role}Party/cac:Party", address, legal)

    quantity = "cbc:InvoicedQuantity" if root == "Invoice" else "cbc:CreditedQuantity"
    lines = (
        tag(
            f"cac:{root}Line",
            tag("cbc:ID", at),
            tag(quantity, item.qty, unitCode=item.unit),
            money("LineExtensionAmount", item.amount),
            *(change("Agreed", amount) for amount in item.changes),
            tag(
                "cac:Item",
                tag("cbc:Name", escape(item.name)),
                tag("cac:SellersItemIdentification/cbc:ID", item.sku),
                category("ClassifiedTaxCategory", item.rate),
            ),
            tag("cac:Price", money("PriceAmount", item.price), tag("cbc:BaseQuantity", item.base)),
        )
        for at, item in enumerate(sale.items, 1)
    )
    taxes = (
        tag(
            "cac:TaxSubtotal",
            money("TaxableAmount", base),
            money("TaxAmount", tax),
            category("TaxCategory", rate),
        )
        for rate, base, tax in sale.taxes
    )
    document = tag(
        root,
        tag("cbc:CustomizationID", "urn:cen.eu:en16931:2017"),
        tag("cbc:ID", sale.number),
        tag("cbc:IssueDate", "2026-11-03"),
        tag("cbc:DueDate", "2026-12-03"),
        tag(f"cbc:{root}TypeCode", sale.type_code),
        tag("cbc:DocumentCurrencyCode", sale.currency),
        tag("cac:OrderReference/cbc:ID", sale.order),
        party("Supplier", sale.supplier),
        party("Customer", "Example Works Ltd"),
        tag("cac:PaymentMeans/cac:PayeeFinancialAccount/cbc:ID", sale.iban),
        *(change(*each, category("TaxCategory", sale.items[0].rate)) for each in sale.changes),
        tag("cac:TaxTotal", money("TaxAmount", sale.tax), *taxes),
        tag(
            "cac:LegalMonetaryTotal",
            money("LineExtensionAmount", sale.lines),
            money("TaxExclusiveAmount", sale.net),
            money("TaxInclusiveAmount", sale.gross),
            money("PrepaidAmount", sale.prepaid),
            money("PayableRoundingAmount", sale.rounding),
            money("PayableAmount", sale.due),
        ),
        *lines,
        xmlns=f"{UBL}{root}-2",
        **{
            "xmlns:cac": f"{UBL}CommonAggregateComponents-2",
            "xmlns:cbc": f"{UBL}CommonBasicComponents-2",
        },
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}'.encode()


def cii(sale=SALE, with_lines=True):
    def change(reason, amount, *more):
        return tag(
            "SpecifiedTradeAllowanceCharge",
            tag("ChargeIndicator/udt:Indicator", str(Decimal(amount) > 0).lower()),
            tag("ActualAmount", abs(Decimal(amount))),
            tag("Reason", reason),
            *more,
        )

    def party(role, name):
        address = tag("PostalTradeAddress", tag("LineOne", "Quay 4"), tag("CityName", "Bergen"))
        return tag(f"{role}TradeParty", tag("Name", escape(name)), address)

    lines = (
        tag(
            "IncludedSupplyChainTradeLineItem",
            tag("AssociatedDocumentLineDocument/LineID", at),
            tag(
                "SpecifiedTradeProduct",
                tag("SellerAssignedID", item.sku),
                tag("Name", escape(item.name)),
            ),
            tag(
                "SpecifiedLineTradeAgreement/NetPriceProductTradePrice",
                tag("ChargeAmount", item.price),
                tag("BasisQuantity", item.base),
            ),
            tag("SpecifiedLineTradeDelivery/BilledQuantity", item.qty, unitCode=item.unit),
            tag(
                "SpecifiedLineTradeSettlement",
                tag("ApplicableTradeTax/RateApplicablePercent", item.rate),
                *(change("Agreed", amount) for amount in item.changes),
                tag("SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount", item.amount),
            ),
        )
        for at, item in enumerate(sale.items if with_lines else (), 1)
    )
    taxes = (
        tag(
            "ApplicableTradeTax",
            tag("CalculatedAmount", tax),
            tag("TypeCode", "VAT"),
            tag("BasisAmount", base),
            tag("RateApplicablePercent", rate),
        )
        for rate, base, tax in sale.taxes
    )
    taxed = tag("CategoryTradeTax/RateApplicablePercent", sale.items[0].rate)
    settlement = tag(
        "ApplicableHeaderTradeSettlement",
        tag("InvoiceCurrencyCode", sale.currency),
        tag(
            "SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount/IBANID",
            sale.iban,
        ),
        *taxes,
        *(change(*each, taxed) for each in sale.changes),
        tag("SpecifiedTradePaymentTerms/DueDateDateTime/udt:DateTimeString", 20261203, format=102),
        tag(
            "SpecifiedTradeSettlementHeaderMonetarySummation",
            tag("LineTotalAmount", sale.lines),
            tag("TaxBasisTotalAmount", sale.net),
            tag("TaxTotalAmount", sale.tax, currencyID=sale.currency),
            tag("RoundingAmount", sale.rounding),
            tag("GrandTotalAmount", sale.gross),
            tag("TotalPrepaidAmount", sale.prepaid),
            tag("DuePayableAmount", sale.due),
        ),
    )
    agreement = tag(
        "ApplicableHeaderTradeAgreement",
        party("Seller", sale.supplier),
        party("Buyer", "Example Works Ltd"),
        tag("BuyerOrderReferencedDocument/IssuerAssignedID", sale.order),
    )
    document = tag(
        "rsm:CrossIndustryInvoice",
        tag(
            "rsm:ExchangedDocument",
            tag("ID", sale.number),
            tag("TypeCode", sale.type_code),
            tag("IssueDateTime/udt:DateTimeString", 20261103, format=102),
        ),
        tag("rsm:SupplyChainTradeTransaction", *lines, agreement, settlement),
        xmlns=f"{CII}ReusableAggregateBusinessInformationEntity:100",
        **{
            "xmlns:rsm": f"{CII}CrossIndustryInvoice:100",
            "xmlns:udt": f"{CII}UnqualifiedDataType:100",
        },
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}'.encode()


def page_rows(sale=SALE, title="Invoice", gross=False):
    """What the sale's page prints. Each `|` begins the next column."""

    def shown(amount, rate):
        return cents(Decimal(amount) * (100 + rate) / 100) if gross else amount

    rows = [sale.supplier, title, f"Invoice no.: {sale.number}", "Invoice date: 2026-11-03"]
    rows += [f"Your order: {sale.order}", "", "SKU|Description|Qty|Unit price|Amount"]
    rows += [
        f"{x.sku}|{x.name}|{x.qty}|{shown(x.price, x.rate)}|{shown(x.amount, x.rate)}"
        for x in sale.items
    ]
    total = f"|||Total {sale.currency}|{sale.gross}"
    if gross:
        rows += ["", total, *(f"|||Including VAT {rate}%|{tax}" for rate, _, tax in sale.taxes)]
    else:
        rows += [
            "",
            f"|||Subtotal|{sale.lines}",
            *(f"|||{x}|{amount}" for x, amount in sale.changes),
        ]
        rows += [*(f"|||VAT {rate}%|{tax}" for rate, _, tax in sale.taxes), total]
    return [*rows, "", f"IBAN: {sale.iban}"]


def pdf_of(*pages):
    """Each page is a list of rows."""
    canvas = Canvas(file := io.BytesIO(), invariant=True)
    for rows in pages:
        for at, row in enumerate(rows):
            canvas.setFont("Helvetica", 18 if at == 1 else 10)
            for cell, x in zip(row.split("|"), (50, 130, 340, 450, 540), strict=False):
                (canvas.drawString if x < 300 else canvas.drawRightString)(x, 790 - 22 * at, cell)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def page(*sales, **choices):
    return pdf_of(*(page_rows(sale, **choices) for sale in sales or [SALE]))


def hybrid(pdf, xml, name="factur-x.xml"):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf))
    writer.add_attachment(name, xml)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def message(attachments):
    """An attachment is bytes, or a message that is forwarded."""
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = (
        "billing@fjord.example",
        "ap@works.example",
        "Invoice",
    )
    mail.set_content("Please find our invoice attached.")
    for name, content in attachments.items():
        kind = {"maintype": "application", "subtype": "octet-stream"}
        mail.add_attachment(content, filename=name, **(kind if isinstance(content, bytes) else {}))
    return mail


def mail(attachments):
    return message(attachments).as_bytes()


def result_of(invoice, order=None, **choices):
    reply = compare(Request("job", "auto", **choices), invoice, order or order_csv())
    assert isinstance(reply, Compared), reply
    return json.loads(reply.outputs["result.json"])


def refusal_of(invoice, order=None, **choices):
    reply = compare(Request("job", "auto", **choices), invoice, order or order_csv())
    assert isinstance(reply, Refused), reply
    return reply


def codes_of(result):
    return [finding["code"] for finding in result["findings"]]


def changed(data, old, new):
    """With the first `old` replaced."""
    assert old.encode() in data
    return data.replace(old.encode(), new.encode(), 1)
