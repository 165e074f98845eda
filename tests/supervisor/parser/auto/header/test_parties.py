import pytest

from tests.supervisor.parser.auto.header.typed import header_of, value

LOWER = "\n" * 7  # Down to where an envelope's window is.
FOOTER = "\n" * 45
GERMAN, DUTCH = "DE89 3704 0044 0532 0130 00", "NL91 ABNA 0417 1643 00"


@pytest.mark.parametrize(
    ("seller", "buyer"),
    [
        *(("From", "Bill to"), ("Verkäufer", "Rechnungsempfänger"), ("Émetteur", "Client")),
        *(("Proveedor", "Cliente"), ("Fornitore", "Spett.le"), ("Fornecedor", "Adquirente")),
        *(("Leverancier", "Klant"), ("Sprzedawca", "Nabywca"), ("Dodavatel", "Odběratel")),
        *(("Selger", "Kjøper"), ("Sælger", "Køber"), ("Säljare", "Köpare")),
        *(("Myyjä", "Ostaja"), ("Seljandi", "Kaupandi")),
    ],
)
def test_headings_tell_the_supplier_from_the_buyer(seller, buyer):
    header = header_of(
        f"{buyer:35}{seller}\n"
        "Birch Works Ltd                    Anna Berg\n"
        "2 Sample Road                      1 Mill Lane\n"
        "VAT no. GB 111 1111 11             VAT no. GB 222 2222 22"
    )
    assert (value(header.supplier), value(header.tax_id)) == ("Anna Berg", "GB222222222")


@pytest.mark.parametrize(
    ("head", "foot", "supplier"),
    [
        ("Alder Ltd\n1 Mill Lane\n\nBirch Ltd\n2 Sample Road", "", "Alder Ltd"),
        (f"{LOWER}Alder GmbH · Weg 1 · 12345 Ulm\nBirch AG\nGasse 2", "", "Alder GmbH"),
        (f"{LOWER}Birch Ltd\n2 Sample Road", f"{FOOTER}Alder, Inc.", "Alder, Inc."),
        ("Bill to:\nBirch Ltd\n\n\n\nAlder sp. z o.o.\nPolna 1", "", "Alder sp. z o.o."),
        ("Supplier: Alder & Sons\nCustomer: Birch Ltd", "", "Alder & Sons"),
        (f"{LOWER}Birch Ltd\n2 Sample Road", "", None),
        (f"{LOWER}Birch Ltd\n2 Sample Road", f"{FOOTER}Example Bank AG", None),
        ("Bill to:\nBirch Ltd\n2 Sample Road", "", None),
        ("Birch Ltd\n\n\n\nShip to:\nBirch Ltd", "", None),
        (
            "Birch Ltd                    Alder Ltd\n2 Sample Road                1 Mill Lane",
            "",
            None,
        ),
        ("Dato             Sælger\n3. maj 2026      Anna Berg", "", None),
        ("Kestrel 3000 AB - Storgatan 1 - 702 10 Örebro", "", "Kestrel 3000 AB"),
        (f"{LOWER}Anna Berg", f"{FOOTER}Denver, CO 80202", None),
        ("Supplier no. 555\nFrom 1 May 2026", "", None),
    ],
)
def test_the_supplier(head, foot, supplier):
    assert value(header_of(head, foot).supplier) == supplier


@pytest.mark.parametrize(
    ("head", "foot", "tax_id"),
    [
        ("Ihre USt-IdNr.: DE111111111", "USt-IdNr.: DE222222222", "DE222222222"),
        ("", "Steuernummer 201/113/40209\nUSt-IdNr. DE222222222", "DE222222222"),
        ("", "Org.nr. 974 760 673 MVA", "974760673MVA"),
        ("", "Alder BV | NL004495445B01", "NL004495445B01"),
        ("", "Alder BV | NL004495446B01", None),
        ("Customer VAT no. DE111111111", "", None),
        ("", "Reverse charge. Your VAT ID: DE111111111", None),
        (f"{LOWER}Birch Ltd\n2 Sample Road\nVAT no. GB111111111", "", None),
        ("Alder AG · Weg 1 · 12345 Ulm\nAnna Berg\nGasse 2\nUSt-IdNr. DE111111111", "", None),
        ("", "UStId DE 222 222 222", "DE222222222"),
        ("", "VAT  1234567.00", None),
    ],
)
def test_the_tax_id_is_never_the_buyers(head, foot, tax_id):
    assert value(header_of(f"*Invoice*\n{head}", foot).tax_id) == tax_id


@pytest.mark.parametrize(
    ("foot", "iban"),
    [
        (f"IBAN: {GERMAN} BIC COBADEFFXXX", GERMAN),
        (f"IBAN {GERMAN.replace(' ', '   ')}", GERMAN),
        (f"Bank {DUTCH.replace(' ', '')}.\nIBAN {DUTCH}", DUTCH),
        ("IBAN DE89 3704 0044\n0532 0130 00", GERMAN),
        (f"IBAN {GERMAN[:-1]}1", None),
        (f"IBAN {GERMAN}\nIBAN {DUTCH}", None),
        (f"Der Betrag wird per Lastschrift eingezogen.\nIBAN {GERMAN}", None),
        (f"We take it by direct debit from {DUTCH}\n\n\n\nIBAN {GERMAN}", GERMAN),
    ],
)
def test_the_iban(foot, iban):
    assert value(header_of("*Invoice*", foot).iban) == (iban and iban.replace(" ", ""))
