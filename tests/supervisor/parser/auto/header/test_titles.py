import pytest

from tests.supervisor.parser.auto.header.typed import TABLE, header_of, typed_page, value
from tympan.supervisor.parser.auto.header import read_header
from tympan.supervisor.parser.auto.invoice.rows import find_rows
from tympan.supervisor.parser.auto.words import Stamp

# A line for each language: English, German, French, Spanish, Italian, Portuguese, Dutch, Polish,
# Czech, Norwegian, Danish, Swedish, Finnish and Icelandic.
TITLES = {
    "invoice": """
        Invoice; Tax Invoice; Receipt; Bill; Fee note; Self-billing invoice; Monthly invoice
        Invoice / Delivery note; Tax invoice / Receipt; Invoice for order 77; Your invoice
        Invoice (copy); Invoice – PAID; Corrected invoice; Order invoice; Invoice / Credit note
        Rechnung; Schlussrechnung; Rechnung und Lieferschein; Rechnung zum Angebot 7; Quittung
        Facture; Facture d'acompte; Note d'honoraires; Facture acquittée; Facture suivant devis 7
        Factura; Factura simplificada; Recibo; Factura / Albarán
        Fattura; Fattura accompagnatoria; Parcella; Ricevuta fiscale
        Fatura; Fatura-Recibo; Nota fiscal
        Factuur; Verkoopfactuur; Declaratie
        Faktura VAT; Rachunek; Faktura zaliczkowa
        Faktura – daňový doklad; Daňový doklad
        Faktura; Samlefaktura; Kvittering
        Regning; Salgsfaktura
        Självfaktura; Kvitto
        Lasku; Koontilasku; Kuitti
        Reikningur; Sölureikningur""",
    "credit_note": """
        Credit note; Credit Memo; Refund; Adjustment note; Cancellation invoice; Credit invoice
        Tax Credit Note; Credit note for invoice 17; Refund receipt; CREDIT; Invoice correction
        Gutschrift; Storno; Stornorechnung; Rechnungskorrektur; RECHNUNGS-KORREKTUR
        Gutschrift zur Rechnung 17; Korrekturrechnung; Storno-Rechnung; Rückerstattung
        Avoir; Facture d'avoir; Note de crédit; Avoir sur facture 17; Facture d'annulation
        Nota de crédito; Factura rectificativa; Abono; Factura de abono; Nota de abono
        Nota di credito; Nota di accredito; Rimborso; Fattura di storno
        Nota de Crédito; Estorno
        Creditnota; Creditfactuur; Credit factuur
        Faktura korygująca; Korekta faktury; Faktura VAT korekta
        Dobropis; Opravný daňový doklad
        Kreditnota; Kreditfaktura
        Kreditnota; Tilbagebetaling
        Kreditfaktura; Återbetalning
        Hyvityslasku; Hyvitys
        Kreditreikningur; Inneignarnóta""",
    "other": """
        Quotation; Quote; Estimate; Purchase Order; Order; Order confirmation; Sales Order
        Delivery note; Packing slip; Pro forma invoice; PRO-FORMA; Proforma Invoice; Reminder
        2nd reminder; Draft invoice; Invoice (draft); Invoice – cancelled; Statement of account
        Reminder for invoice 17; Price quotation; Quotation for office chairs; Invoice 17 (VOID)
        Angebot; Kostenvoranschlag; Bestellung; Auftragsbestätigung; Lieferschein; 2. Mahnung
        Proformarechnung; Pro-forma-Rechnung; Zahlungserinnerung; Rechnungsentwurf
        Devis; Bon de commande; Confirmation de commande; Bon de livraison; Facture pro forma
        Relance; Rappel de paiement; Facture annulée; Offre de prix; Facture provisoire
        Presupuesto; Cotización; Pedido; Orden de compra; Albarán; Factura proforma
        Recordatorio de pago; Confirmación de pedido; Factura anulada
        Preventivo; Offerta; Conferma d'ordine; Documento di trasporto; Fattura pro forma
        Sollecito di pagamento; Ordine di acquisto; Bozza
        Orçamento; Nota de encomenda; Guia de remessa; Fatura pró-forma; Lembrete de pagamento
        Offerte; Orderbevestiging; Pakbon; Proformafactuur; Betalingsherinnering; Conceptfactuur
        Oferta; Zamówienie; Faktura pro forma; Wezwanie do zapłaty; Potwierdzenie zamówienia
        Cenová nabídka; Objednávka; Dodací list; Proforma faktura; Upomínka
        Tilbud; Ordrebekreftelse; Pakkseddel; Proformafaktura; Purring; Innkjøpsordre
        Ordrebekræftelse; Følgeseddel; Rykker; Indkøbsordre; Fakturakladde
        Offert; Orderbekräftelse; Följesedel; Betalningspåminnelse; Inköpsorder
        Tarjous; Tilausvahvistus; Lähete; Maksumuistutus; Proformalasku; Ostotilaus
        Tilboð; Pöntun; Afhendingarseðill; Ítrekun; Pöntunarstaðfesting""",
}
EACH_TITLE = [
    (kind, title.strip())
    for kind, lines in TITLES.items()
    for line in lines.strip().split("\n")
    for title in line.split(";")
]
FIELDS = "Invoice no.   A-17\nDate          3 May 2026"


def kind_of(*arguments, **more):
    return value(header_of(*arguments, **more).type)


@pytest.mark.parametrize(
    "page",
    [
        "Alder Ltd\n*{}*\nNumber   A-17",
        "Alder Ltd\n*{}*\n" + FIELDS,
        "^Alder Ltd^                     *{}*\n1 Mill Lane",
        "Alder Ltd\n\n{}\n\nNumber   A-17",
    ],
)
def test_a_title_says_what_the_document_is(page):
    needs_large_type = {"Monthly invoice", "Your invoice", "CREDIT"} if "*" not in page else ()
    titles = [(kind, title) for kind, title in EACH_TITLE if title not in needs_large_type]
    wrong = [title for kind, title in titles if kind_of(page.format(title)) != kind]
    assert wrong == []


def test_a_title_may_be_in_capitals_and_share_its_row_with_the_number():
    titles = [(kind, title) for kind, title in EACH_TITLE if title[-1].isalpha()]
    headers = [(kind, title, header_of(f"*{title.upper()} 2026-17*")) for kind, title in titles]
    assert [title for kind, title, header in headers if value(header.type) != kind] == ["CREDIT"]


@pytest.mark.parametrize(
    ("head", "kind", "title"),
    [
        ("*Q U O T A T I O N*", "other", "QUOTATION"),
        ("*C R E D I T  N O T E*", "credit_note", "CREDITNOTE"),
        ("*P R O F O R M A  I N V O I C E*", "other", "PROFORMAINVOICE"),
        ("*Invoice*\nPro forma", "other", "Pro forma"),
        ("^PRO FORMA^\n*INVOICE*", "other", "PRO FORMA"),
        ("*Invoice*                      *CANCELLED*", "other", "CANCELLED"),
        ("*Invoice*\n^DRAFT – NOT FOR PAYMENT^", "other", "DRAFT"),
        (f"*Invoice*\n{FIELDS}\nStatus: Void", "other", "Void"),
        (f"*Invoice*\n{FIELDS}\nStatus        Cancelled", "other", "Cancelled"),
        (f"*Invoice*\n{FIELDS}\nDocument type: Credit note", "credit_note", "Credit note"),
        ("*Reminder*\n^Invoice 17^", "other", "Reminder"),
        ("*Quotation*\n^Invoice details^\nInvoice to:\nBirch Ltd", "other", "Quotation"),
        ("*Gutschrift*\nGutschriftsverfahren", "invoice", "Gutschrift"),
        ("*Credit note*\nSelf-billing", "credit_note", "Credit note"),
        ("*Self-billing credit note*", "credit_note", "Self-billing credit note"),
        (f"*Credit note – account 55*\n{FIELDS}", "credit_note", "Credit note"),
        (f"*Quote from Alder Ltd*\n{FIELDS}", "other", "Quote"),
        ("*Credit note*                   *VOID*", "other", "VOID"),
        ("*Credit card receipt*", "invoice", "Credit card receipt"),
        ("Credit note no. 5\nInvoice no. 17", "credit_note", "Credit note"),
        ("Quote no. 5\nDate 3 May 2026", "other", "Quote"),
        ("Invoice date  3 May 2026", "invoice", "Invoice"),
        ("Alder Ltd\nNumber 17", None, None),
        ("Alder Ltd\nOrder no. 17\nDelivery note 123", None, None),
        ("Alder Ltd\n^Order details^", None, None),
    ],
)
def test_titles_in_their_setting(head, kind, title):
    header = header_of(head)
    assert (value(header.type), header.title) == (kind, title)


MENTIONS = [
    "Quotation no. 7",
    "Your quote: Q-7",
    "Delivery note 123",
    "Delivery note        123",
    "Lieferschein-Nr.: 123",
    "Purchase order\nPO-7",
    "Order        Delivery note        Terms\n77           123                  30 days",
    "Credit note 5 has been set against this amount.",
    "Replaces invoice 16, cancelled by credit note 5.",
    "Pro forma no. 16",
    "Proforma: PF-16",
    "Payment method:   Draft",
    "Reminder: our bank account has changed",
    "A reminder costs 5.00",
    "Wir danken für Ihre Bestellung und berechnen laut Angebot:",
    "Order confirmation AB-7 of 1 May 2026",
    "^Order summary^",
    "^Refund policy^",
    "^Special offer^",
    "^Your order^",
    "^Purchase order: 4500012345^",
    "^Quote Systems Ltd^",
    "*Credit Union Supplies Inc.*",
    "*Draft Beer Company*",
    "^PAID^",
    "*COPY*",
]


@pytest.mark.parametrize(
    "page", ["*Invoice*\n{fields}\n\n{}", "{}\n\nINVOICE\n{fields}", "{fields}\n{}"]
)
def test_mentioning_another_document_changes_nothing(page):
    wrong = [each for each in MENTIONS if kind_of(page.format(each, fields=FIELDS)) != "invoice"]
    assert wrong == []


def test_items_and_terms_are_not_titles():
    table = f"{TABLE}\nCredit note\nCANCELLED\nReminder       1       5.00      5.00"
    foot = "^Cancellation^\n^Refund^\n^Quotation^\nVoid where prohibited"
    assert kind_of(f"*Invoice*\n{FIELDS}", foot, table) == "invoice"


def test_a_columns_heading_is_no_stamp():
    table = TABLE.replace("Description  ", "^Concept^    ")
    assert kind_of(f"*Invoice*\n{FIELDS}", table=table) == "invoice"


def stamp(text, size=60):
    return Stamp(text, size, (100, 100, 400, 300))


@pytest.mark.parametrize(
    "text",
    [
        *("CANCELLED", "V O I D", "DRAFT COPY", "PRO FORMA", "Cancelled 3 May 2026", "STORNIERT"),
        *("ENTWURF", "ANNULÉE", "ANULADA", "ANNULLATA", "GEANNULEERD", "ANULOWANO", "STORNOVÁNO"),
        *("ANNULLERT", "ANNULLERET", "MAKULERAD", "MITÄTÖITY", "ÓGILDUR", "QUOTATION"),
    ],
)
def test_a_stamp_overrules_the_title(text):
    header = header_of(f"*Invoice*\n{FIELDS}", stamps=[stamp(text)])
    assert (value(header.type), header.type.box) == ("other", (100, 100, 400, 300))
    assert value(header.number) == "A-17"


@pytest.mark.parametrize(
    "mark",
    [
        *map(stamp, ("PAID", "COPY", "BEZAHLT", "ORIGINAL", "OVERDUE", "Alder Ltd", "RECEIVED")),
        stamp("Void if altered", 12),
        stamp("Cancelled", 8),
        stamp("Delivery note", 12),
        stamp("Remittance advice", 24),
        stamp("Order form 17, printed by Alder", 9),
    ],
)
def test_other_stamps_change_nothing(mark):
    assert kind_of(f"*Invoice*\n{FIELDS}", stamps=[mark]) == "invoice"


def test_a_title_may_run_up_the_margin():
    assert kind_of("Number 17", stamps=[stamp("CREDIT NOTE")]) == "credit_note"


@pytest.mark.parametrize(
    ("text", "kind", "number"),
    [
        (f"*Invoice*\n{FIELDS}\n{TABLE}", "invoice", "A-17"),
        (
            "*Terms of sale*\n^1. Quotation^\nOur prices bind us for a month.\n^2. Refund^",
            None,
            None,
        ),
        ("", None, None),
    ],
)
def test_a_page_by_itself(text, kind, number):
    page = typed_page(text)
    rows = find_rows([page])
    header = read_header([page], rows, range(len(rows), len(rows)))
    assert (value(header.type), value(header.number)) == (kind, number)
