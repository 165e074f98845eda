import random

import pytest

from tests.supervisor.parser.auto.header.typed import TABLE, header_of, value, values

# The title, the labels of the number, date, due date and buyer's order, and 3 April in words.
LANGUAGES = """\
Invoice; Invoice no.; Invoice date; Due date; Your order no.; 3rd April 2026
Rechnung; Rechnungs-Nr.; Rechnungsdatum; Fällig am; Ihre Bestellnummer; 3. April 2026
Facture; N° de facture; Date d'émission; Date d'échéance; Votre commande n°; 3 avr. 2026
Factura; N.º de factura; Fecha de emisión; Vencimiento; Su pedido; 3 de abril de 2026
Fattura; Fattura n.; Data fattura; Scadenza; Vs. ordine n.; 3 aprile 2026
Fatura; Fatura n.º; Data de emissão; Data de vencimento; V/ Encomenda; 3 de abril de 2026
Factuur; Factuurnummer; Factuurdatum; Vervaldatum; Uw ordernummer; 3 april 2026
Faktura; Faktura VAT nr; Data wystawienia; Termin płatności; Państwa zamówienie; 3 kwietnia 2026
Faktura; Číslo faktury; Datum vystavení; Datum splatnosti; Objednávka č.; 3. dubna 2026
Faktura; Fakturanr.; Fakturadato; Forfallsdato; Deres ordrenr.; 3. april 2026
Faktura; Fakturanummer; Dato; Forfaldsdato; Rekvisitionsnr.; 3. apr. 2026
Faktura; Faktura nr; Fakturadatum; Förfallodatum; Ert ordernummer; 3 april 2026
Lasku; Laskun numero; Laskun päivämäärä; Eräpäivä; Tilauksenne; 3. huhtikuuta 2026
Reikningur; Reikningsnúmer; Dagsetning; Gjalddagi; Pöntun ykkar; 3. apríl 2026"""
ARRANGEMENTS = {
    "in one phrase": lambda fields: "\n".join(f"{label}: {text}" for label, text in fields),
    "beside": lambda fields: "\n".join(f"{label:30}{text}" for label, text in fields),
    "in one row": lambda fields: " | ".join(f"{label} {text}" for label, text in fields),
    "stacked": lambda fields: "\n".join(f"{label}\n{text}" for label, text in fields),
    "under": lambda fields: "\n".join(
        "".join(f"{each:26}" for each in row) for row in zip(*fields, strict=True)
    ),
}


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
@pytest.mark.parametrize("language", LANGUAGES.split("\n"), ids=range(14))
def test_fields_in_each_language_and_arrangement(language, arrangement):
    title, *labels, date = language.split("; ")
    fields = list(zip(labels, ["26/0417", date, "2026-05-03", "88231"], strict=True))
    random.Random(language + arrangement).shuffle(fields)
    header = header_of(f"*{title}*\n\n{ARRANGEMENTS[arrangement](fields)}")
    read = [value(each) for each in (header.number, header.date, header.due_date)]
    assert read + values(header.order_numbers) == ["26/0417", "2026-04-03", "2026-05-03", "88231"]


@pytest.mark.parametrize(
    ("head", "number"),
    [
        ("*Invoice #17*", "17"),
        ("*Invoice*                          #A-17", "A-17"),
        ("*Invoice*\nINV/2026/0017", "INV/2026/0017"),
        ("*Invoice*\nNo. 17", "17"),
        ("*Invoice INV 0017*", "INV 0017"),
        ("Invoice no. INV 0017 of 3 May 2026", "INV 0017"),
        ("Rechnung Nr.4711 vom 03.05.2026", "4711"),
        ("Invoice No:A17", "A17"),
        ("Faktura VAT nr FV 2/11/2026", "FV 2/11/2026"),
        ("Numer faktury\n2/11/2026", "2/11/2026"),
        ("Faktura - daňový doklad č. 2026017", "2026017"),
        ("Fatura n.º FT A/17", "FT A/17"),
        ("Invoice no./Date     90001234 / 03.05.2026", "90001234"),
        ("Invoice no. / Számlaszám: 17", "17"),
        ("Rechnungsnummer / Invoice no.    2026 - 017", "2026 - 017"),
        ("Invoice          Customer\nnumber           number\n17               555", "17"),
        ("*Facture*\nRéf. : FA2605-0017", "FA2605-0017"),
        ("*Invoice 2026*\nInvoice no. 17", "17"),
        ("*Receipt*\nReceipt number  55\nInvoice number  17", "17"),
        ("*Credit note*\nInvoice no.  16\nCredit note no.  5", "5"),
        ("*Invoice*\nOriginal invoice no.  16\nInvoice no.  17", "17"),
        ("*Original invoice no. 17*", "17"),
        ("*Rechnung*\nKunden-Nr. 555\nBeleg-Nr. 17", "17"),
        ("*Invoice*\nInvoice no.      12 Mill Lane\n17", "17"),
        ("*Invoice #77*\nInvoice        Order ID\nINV-17         77", "INV-17"),
        (f"{'Invoice no.':100}17", "17"),
        ("*Credit note*\nInvoice no.  16", None),
        ("*Invoice*\nCustomer no. 555\nOrder no. 77\nVAT no. 123456789\nPhone no. 5551234", None),
        ("*Invoice*\nCustomer\nnumber\n555", None),
        ("*Invoice*\nNo. 12, Mill Lane", None),
        ("*Invoice*\nID: 12345678", None),
        ("*Invoice*                    1 / 2", None),
        ("*Invoice*\n03/05/2026", None),
        ("*Invoice for order #77*", None),
        ("*Invoice*\nInvoice total  28.50\nInvoice  28.50", None),
        ("*Invoice*\nReplaces invoice no. 16", None),
        ("Invoice no.  INV-2026-\n             0017", None),
        ("Invoice no. 17\nInvoice no. 18", None),
        ("Invoice no.        Date\n                   3 May 2026", None),
    ],
)
def test_the_number(head, number):
    assert value(header_of(head).number) == number


def test_a_value_is_cited_with_the_box_of_its_own_words():
    number = header_of("Alder Ltd\nInvoice no. A 17 of 3 May 2026").number
    assert (number.cite.page, number.cite.ordinal, number.box) == (1, 2, (60, 50, 80, 60))


@pytest.mark.parametrize(
    ("head", "date"),
    [
        ("Date: 03/04/2026", None),
        ("Date: 03/04/2026\nDue: 17/04/2026", "2026-04-03"),
        ("Date: 03/04/2026\nDue: 04/17/2026", "2026-03-04"),
        ("Date: 03/04/2026\nShipped 17/03/2026\nDue: 04/17/2026", None),
        ("Date: 04/04/2026", "2026-04-04"),
        ("Date: 03.04.26", "2026-04-03"),
        ("Facture n° 17\nDate d'émission : 03/04/2026", "2026-04-03"),
        ("Date: 03/04/2026\nCurrency: GBP", "2026-04-03"),
        ("Austin, TX 78701\nReno, NV 89501\nDate: 03/04/2026\nCurrency: USD", "2026-03-04"),
        ("Date: 03/04/2026\nCurrency: USD", None),
        ("Date: Sept. 3, 2026", "2026-09-03"),
        ("Date: Friday, April 3rd, 2026", "2026-04-03"),
        ("Date: 03-APR-26", "2026-04-03"),
        ("Date: 31/02/2026", None),
        ("Berlin, den 03.04.2026", "2026-04-03"),
        ("Rechnung Nr. 17 vom 03.04.2026\nIhre Bestellung vom 01.03.2026", "2026-04-03"),
        ("*Rechnung vom 03.04.2026*", "2026-04-03"),
        ("Delivery date  1 May 2026\nOrder date  2 May 2026\nDue date  3 May 2026", None),
        ("Order no. 77   Date 1 May 2026\n\nInvoice no. 17   Date 3 May 2026", "2026-05-03"),
        ("*Credit note 5*\nInvoice date  1 May 2026", "2026-05-01"),
        ("*Credit note 5*\nInvoice no.  16\nInvoice date  1 May 2026", None),
        ("Shipped\n1 May 2026", None),
    ],
)
def test_the_date(head, date):
    assert value(header_of(head).date) == date


@pytest.mark.parametrize(
    ("foot", "date"),
    [
        ("Please pay by 3 June 2026.", "2026-06-03"),
        ("Zahlbar bis 13.05.2026 mit 2% Skonto, netto bis 03.06.2026", "2026-06-03"),
        ("Zahlbar bis 13.05.2026 mit 2% Skonto", None),
        ("Der Betrag ist bis zum 03.06.2026 fällig.", "2026-06-03"),
        ("Payment due in 30 days", None),
        ("Due 3 June 2026\nDue 3 July 2026", None),
    ],
)
def test_the_due_date_is_read_only_where_it_is_printed(foot, date):
    assert value(header_of("Date: 3 May 2026", foot).due_date) == date


@pytest.mark.parametrize(
    ("head", "sure", "possible"),
    [
        ("Your orders: 7701, 7702 and 7703", ["7701", "7702", "7703"], []),
        ("P.O. #   7701", ["7701"], []),
        ("Customer PO: 7701\nSales order: 55012\nOur order no. 55012", ["7701"], []),
        ("Buyer's Order No.\n7701", ["7701"], []),
        ("Ihre Bestellung 7701 vom 01.03.2026\nAuftragsnummer 55012", ["7701"], ["55012"]),
        ("Your order no./date   4500012345 / 01.03.2026", ["4500012345"], []),
        ("Your order: 7701, 12 boxes", ["7701"], []),
        ("Order no. 55012", [], ["55012"]),
        ("Order no. 7701\nOur order no. 55012", ["7701"], []),
        ("Bestellnummer 55012\nIhre Auftragsnummer 7701", ["7701"], ["55012"]),
        ("Your orders: 25-ES-197, 25-PT-113", ["25-ES-197", "25-PT-113"], []),
        ("Order no. PO-7701", ["PO-7701"], []),
        ("*Invoice for order 55012*", [], ["55012"]),
        ("Reference: PO-7701", ["PO-7701"], []),
        ("Your reference: 7701", [], ["7701"]),
        ("Your reference: Anna Berg", [], []),
        ("Your order: 01.03.2026\nYour order of 1 March 2026\nOrder date 20260301", [], []),
        ("Customer no. 555\nPO Box 7701\nP.O. Box 7702", [], []),
        ("Your order no.        Customer no.\n                      555", [], []),
        ("PO number: n/a\nYour order of 500 pens", [], []),
    ],
)
def test_whose_order_a_number_is(head, sure, possible):
    header = header_of(head)
    assert (values(header.order_numbers), values(header.possible_order_numbers)) == (sure, possible)


@pytest.mark.parametrize(
    ("table", "orders"),
    [
        (f"{TABLE}\nYour order 7701\nPaper    1   2.00   2.00\nOrder PO-7702", ["7701", "PO-7702"]),
        (
            "Your order   Item    Qty   Price   Amount\n"
            "7701         Pen       3    1.50     4.50\n"
            "7702         Ink       2   12.00    24.00",
            ["7701", "7702"],
        ),
        ("Bestell-Nr.  Artikel  Menge  Preis  Betrag\n7701         Stift    3   1,50   4,50", []),
        (f"{TABLE}\nOrder book A5      2       3.00     6.00", []),
        (f"{TABLE}\nPurchase order     2       3.00     6.00", []),
    ],
)
def test_orders_among_the_items(table, orders):
    assert values(header_of("*Invoice*", table=table).order_numbers) == orders


def test_the_last_items_catalogue_number_is_no_order():
    assert header_of("*Rechnung*", "Best.-Nr.: 219765").order_numbers == ()
