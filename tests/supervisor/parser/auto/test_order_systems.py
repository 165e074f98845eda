"""One order, as each accounting system exports it in each of its languages.

The order is 4500000002 to Acme Ltd: 10 pens at 1.50, of which 8 were received and 3 billed, and
4 inks at 12.00, of which none was. Each file also holds another order for the same pens.
"""
# ruff: noqa: E501

import pytest

from .ordered import read

ODOO = """\
P00001;Birch AS;;EUR;10,80;[A-1] Pen;[A-1] Pen;6,0;6,0;0,0;Units;1,50;20%;9,00
4500000002;Acme Ltd, Ann Lee;Q-77;EUR;75,60;[A-1] Pen;[V-9] Pen;10,0;8,0;3,0;Units;1,50;20% G;15,00
;;;;;;Stationery;0,0;0,0;0,0;;0,0;;0,0
;;;;;[B-2] Ink;[B-2] Ink;4,0;0,0;0,0;Units;12,00;20% G;48,00"""
ODOO_HEADERS = {
    "en": "Order Reference;Vendor;Vendor Reference;Currency;Total|Order Lines|Product;Description;"
    "Quantity;Received Qty;Billed Qty;Unit of Measure;Unit Price;Taxes;Subtotal",
    "de": "Bestellreferenz;Lieferant;Lieferantenreferenz;Währung;Gesamt|Auftragszeilen|Produkt;"
    "Beschreibung;Menge;Erhaltene Menge;Abgerechnete Menge;Maßeinheit;Einzelpreis;Steuern;"
    "Zwischensumme",
    "fr": "Référence de la commande;Fournisseur;Référence fournisseur;Devise;Total|"
    "Lignes de la commande|Produit;Description;Quantité;Qté reçue;Qté facturée;Unité de mesure;"
    "Prix unitaire;Taxes;Sous-total",
    "es": "Referencia del pedido;Proveedor;Referencia de proveedor;Moneda;Total|Líneas del pedido|"
    "Producto;Descripción;Cantidad;Cant. recibida;Cant. facturada;Unidad de medida;"
    "Precio unitario;Impuestos;Subtotal",
    "nl": "Orderreferentie;Leverancier;Leveranciersreferentie;Valuta;Totaal|Orderregels|Product;"
    "Omschrijving;Hoeveelheid;Ontvangen hvh;Gefactureerd aantal;Maateenheid;Eenheidsprijs;Btw;"
    "Subtotaal",
    "it": "Riferimento ordine;Fornitore;Riferimento fornitore;Valuta;Totale|Righe ordine|Prodotto;"
    "Descrizione;Quantità;Q.tà ricevuta;Q.tà fatturata;Unità di misura;Prezzo unitario;Imposte;"
    "Subtotale",
    "pl": "Odnośnik zamówienia;Dostawca;Odnośnik dostawcy;Waluta;Suma|Pozycje zamówienia|Produkt;"
    "Opis;Ilość;Otrzymana ilość;Zafakturowana ilość;Jednostka miary;Cena jednostkowa;Podatki;"
    "Suma częściowa",
    "sv": "Orderreferens;Leverantör;Leverantörsreferens;Valuta;Totalt|Orderrader|Produkt;"
    "Beskrivning;Antal;Mottaget antal;Fakturerat antal;Måttenhet;Enhetspris;Moms;Delsumma",
    "nb": "Ordrereferanse;Leverandør;Leverandørreferanse;Valuta;Total|Ordrelinjer|Produkt;"
    "Beskrivelse;Antall;Mottatt antall;Fakturert antall;Måleenhet;Enhetspris;Avgifter;Delsum",
    "fi": "Tilauksen viite;Toimittaja;Toimittajan viite;Valuutta;Yhteensä|Tilausrivit|Tuote;Kuvaus;"
    "Määrä;Vastaanotettu määrä;Laskutettu määrä;Mittayksikkö;Yksikköhinta;Verot;Välisumma",
}

SAP = """\
4500000001;10;;02.01.2026;100233     Birch AS;A-1;Pen;1000;6,000;ST;ST;1,50;EUR;1;0,000;0,00;6,000;9,00
4500000002;20;;02.01.2026;100234     Acme Ltd;A-1;Pen;1000;10,000;ST;ST;1,50;EUR;1;2,000;3,00;7,000;15,00
4500000002;30;L;02.01.2026;100234     Acme Ltd;A-1;Pen;1000;99,000;ST;ST;1,50;EUR;1;0,000;0,00;0,000;0,00
4500000002;50;;02.01.2026;100234     Acme Ltd;B-2;Ink;2000;4,000;ST;ST;12,00;EUR;1;4,000;48,00;4,000;48,00
;;;;;;;;;;;;EUR;;;51,00;;72,00"""
SAP_HEADERS = {
    "en": "Purchasing Document;Item;Deletion Indicator;Document Date;Supplier/Supplying Plant;"
    "Material;Short Text;Plant;Order Quantity;Order Unit;SKU;Net Price;Currency;Price Unit;"
    "Still to be delivered (qty);Still to be delivered (value);Still to be invoiced (qty);"
    "Net Order Value",
    "de": "Einkaufsbeleg;Position;Löschkennzeichen;Belegdatum;Lieferant/Lieferwerk;Material;"
    "Kurztext;Werk;Bestellmenge;Bestellmengeneinheit;Lagermengeneinheit;Nettopreis;Währung;"
    "Preiseinheit;noch zu liefern (Menge);noch zu liefern (Wert);noch zu berechnen (Menge);"
    "Nettobestellwert",
    "es": "Documento compras;Posición;Indicador de borrado;Fecha documento;"
    "Proveedor/Centro suministrador;Material;Texto breve;Centro;Cantidad de pedido;"
    "Unidad medida pedido;UM almacén;Precio neto;Moneda;Cantidad base;Por entregar (cantidad);"
    "Por entregar (valor);Por calcular (cantidad);Valor neto de pedido",
    "fr": "Document d'achat;Poste;Code de suppression;Date du document;"
    "Fournisseur/Division cédante;Article;Désignation;Division;Quantité de commande;Unité d'achat;"
    "Unité de stock;Prix net;Devise;Base de prix;Reste à livrer (quantité);"
    "Reste à livrer (valeur);Reste à facturer (quantité);Val. nette commande",
}

BUSINESS_CENTRAL = """\
V1;Birch AS;106001;10000;Item;A-1;Pen;BLUE;6;6;PCS;1,50;0;9,00;0;0;6;0;25
V2;Acme Ltd;4500000002;10000;Item;A-1;Pen;BLUE;10;10;PCS;1,50;0;15,00;2;2;8;3;25
V2;Acme Ltd;4500000002;15000;;;Leave at the gate;;0;0;;0;0;0;0;0;0;0;0
V2;Acme Ltd;4500000002;20000;Item;B-2;Ink;RED;4;48;BOX;12,00;0;48,00;4;0;0;0;25"""
BUSINESS_CENTRAL_HEADERS = {
    "en": "Buy-from Vendor No.;Buy-from Vendor Name;Document No.;Line No.;Type;No.;Description;"
    "Location Code;Quantity;Quantity (Base);Unit of Measure Code;Direct Unit Cost Excl. VAT;"
    "Line Discount %;Line Amount Excl. VAT;Outstanding Quantity;Qty. to Receive;Quantity Received;"
    "Quantity Invoiced;VAT %",
    "de": "Eink. von Kred.-Nr.;Eink. von Name;Belegnr.;Zeilennr.;Art;Nr.;Beschreibung;Lagerortcode;"
    "Menge;Menge (Basis);Einheitencode;EK-Preis ohne MwSt.;Zeilenrabatt %;Zeilenbetrag ohne MwSt.;"
    "Restbestellungsmenge;Menge akt. Lieferung;Bereits gelief. Menge;Bereits berech. Menge;MwSt. %",
    "da": "Leverandørnr.;Leverandørnavn;Bilagsnr.;Linjenr.;Type;Nummer;Beskrivelse;Lokationskode;"
    "Antal;Antal (basis);Enhedskode;Købspris ekskl. moms;Linjerabatpct.;Linjebeløb ekskl. moms;"
    "Udestående antal;Modtag (antal);Modtaget (antal);Faktureret (antal);Momspct.",
    "nl": "Leveranciersnr.;Leveranciersnaam;Documentnr.;Regelnr.;Soort;Nr.;Omschrijving;Vestiging;"
    "Aantal;Aantal (basis);Code van maateenheid;Directe kostprijs excl. btw;Regelkorting %;"
    "Regelbedrag excl. btw;Openstaand aantal;Te ontvangen aantal;Ontvangen aantal;"
    "Gefactureerd aantal;Btw %",
}

ERPNEXT = """\
PUR-1;SUP-1;Birch AS;Buyer Ltd;EUR;10.8;9z;A-1;Pen;6;Nos;1.5;0;1.5;9;6;0;VAT;20;1.8
4500000002;SUP-2;Acme Ltd;Buyer Ltd;EUR;75.6;a1;A-1;Pen;10;Nos;2;25;1.5;15;8;4.5;VAT;20;12.6
;;;;;;b2;B-2;Ink;4;Nos;12;0;12;48;0;0;;;"""
ERPNEXT_HEADERS = {
    "en": "ID;Supplier;Supplier Name;Company;Currency;Grand Total|Items|ID;Item Code;Item Name;"
    "Quantity;UOM;Price List Rate;Discount on Price List Rate (%);Rate;Amount;Received Qty;"
    "Billed Amount|Purchase Taxes and Charges|Description;Tax Rate;Amount",
    "de": "ID;Lieferant;Lieferantenname;Unternehmen;Währung;Gesamtbetrag|Artikel|ID;Artikel-Code;"
    "Artikelname;Menge;Maßeinheit;Preisliste;Rabatt auf die Preisliste (%);Preis;Betrag;"
    "Erhaltene Menge;Abgerechneter Betrag|Einkaufsteuern und -abgaben|Beschreibung;Steuersatz;Betrag",
}

NETSUITE = """\
811;*;1/2/2026;PO1;V1 Birch AS;;;;;;;-9.00
811;;1/2/2026;PO1;V1 Birch AS;Office : A-1;Pen;6;6;0;1.50;9.00
812;*;1/2/2026;4500000002;V102 Acme Ltd;;Spring restock;;;;;-75.60
812;;1/2/2026;4500000002;V102 Acme Ltd;Office : Pens : A-1;Pen;10;8;3;1.50;15.00
812;;1/2/2026;4500000002;V102 Acme Ltd;B-2;Ink;4;0;0;12.00;48.00
812;;1/2/2026;4500000002;V102 Acme Ltd;VAT;VAT;-1;0;0;20.00%;12.60"""
NETSUITE_HEADERS = {
    "en": "Internal ID;*;Date;Document Number;Name;Item;Memo;Quantity;Quantity Fulfilled/Received;"
    "Quantity Billed;Item Rate;Amount",
    "de": "Interne ID;Hauptzeile;Datum;Dokumentnummer;Name;Artikel;Notiz;Menge;Menge erhalten;"
    "Menge abgerechnet;Preis;Betrag",
}

BUSINESS_ONE = """\
1;77;Birch AS;A-1;Pen;6;6;1,50;0,00;1,50;9,00;01
2;4500000002;Acme Ltd;A-1;Pen;10;7;1,50;0,00;1,50;15,00;01
3;4500000002;Acme Ltd;B-2;Ink;4;4;12,00;0,00;12,00;48,00;02"""
BUSINESS_ONE_HEADERS = {
    "en": "#;Document Number;Customer/Vendor Name;Item No.;Item/Service Description;Quantity;"
    "Remaining Open Quantity;Unit Price;Discount % per Row;Price after Discount;Row Total;Whse",
    "de": "#;Belegnummer;Kunden-/Lieferantenname;Artikelnr.;Artikel-/Servicebeschreibung;Menge;"
    "Verbleibende offene Menge;Stückpreis;Rabatt % pro Zeile;Preis nach Rabatt;Zeilensumme;Lager",
}

XERO = """\
*ContactName;POAddressLine1;POPostalCode;PurchaseOrderNumber;Reference;Total;InventoryItemCode;\
*Description;*Quantity;*UnitAmount;Discount;*AccountCode;*TaxType;TaxAmount;Currency;Status
Birch;1 Road;1001;PO-0001;;10.8000;A-1;Pen;6.0000;1.5000;;429;20% (VAT on Expenses);1.8000;GBP;Billed
Acme Ltd;2 Road;1002;4500000002;;75.6000;A-1;Pen;10.0000;1.5000;;429;20% (VAT on Expenses);3.0000;GBP;Approved
Acme Ltd;2 Road;1002;4500000002;;75.6000;B-2;Ink;4.0000;12.0000;;461;20% (VAT on Expenses);9.6000;GBP;Approved\
"""

QUICKBOOKS = """\
Buyer Inc
Open Purchase Order Detail
All Dates

;Date;Num;Product/Service;Memo/Description;Account;Qty;Received Qty;Backordered Qty;Total Amt;Open Balance
Acme Ltd;;;;;;;;;;
;01/02/2026;4500000002;Office:A-1;Pen;Supplies;10.00;8.00;2.00;15.00;3.00
;01/02/2026;4500000002;B-2;Ink;Supplies;4.00;0.00;4.00;48.00;48.00
Total for Acme Ltd;;;;;;14.00;8.00;6.00;$63.00;$51.00
Birch AS;;;;;;;;;;
;01/02/2026;1001;Office:A-1;Pen;Supplies;6.00;0.00;6.00;9.00;9.00
Total for Birch AS;;;;;;6.00;0.00;6.00;$9.00;$9.00
TOTAL;;;;;;20.00;8.00;12.00;$72.00;$60.00"""


def odoo_header(written):
    of_order, table, of_line = written.split("|")
    return ";".join([of_order, *(f"{table}/{field}" for field in of_line.split(";"))])


def erpnext_header(written):
    of_order, *tables = written.split("|")
    pairs = zip(tables[::2], tables[1::2], strict=True)
    named = (f"{field} ({table})" for table, fields in pairs for field in fields.split(";"))
    return ";".join([of_order, *named])


def exports(system, headers, rows, *known, header_of=str):
    return [
        pytest.param(f"{header_of(header)}\n{rows}", known, id=f"{system}-{language}")
        for language, header in headers.items()
    ]


@pytest.mark.parametrize(
    ("text", "known"),
    [
        *exports("odoo", ODOO_HEADERS, ODOO, "received", "billed", 20, header_of=odoo_header),
        *exports("sap", SAP_HEADERS, SAP, "received", "billed", None),
        *exports("bc", BUSINESS_CENTRAL_HEADERS, BUSINESS_CENTRAL, "received", "billed", 25),
        *exports(
            "erpnext",
            ERPNEXT_HEADERS,
            ERPNEXT,
            "received",
            "billed",
            None,
            header_of=erpnext_header,
        ),
        *exports("netsuite", NETSUITE_HEADERS, NETSUITE, "received", "billed", None),
        *exports("b1", BUSINESS_ONE_HEADERS, BUSINESS_ONE, "billed", None),
        pytest.param(XERO, (20,), id="xero"),
        pytest.param(QUICKBOOKS, ("received", None), id="quickbooks"),
    ],
)
def test_each_system_gives_the_same_order(text, known):
    order = read(text, invoice=["Your order 4500000002"])
    found = [(line.sku, line.description, line.qty, line.unit_price) for line in order.lines]
    assert found == [("A-1", "Pen", 10, 1.5), ("B-2", "Ink", 4, 12)]
    assert (order.numbers, order.suppliers) == (("4500000002",), ("Acme Ltd",))
    nothing = [None, None]
    assert [line.received for line in order.lines] == ([8, 0] if "received" in known else nothing)
    assert [line.billed_before for line in order.lines] == (
        [3, 0] if "billed" in known else nothing
    )
    assert [line.tax_rate for line in order.lines] == [known[-1]] * 2
    assert sorted((each.lines, each.total) for each in order.available) == [(1, 9), (2, 63)]
