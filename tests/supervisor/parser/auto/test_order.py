"""However an order was saved, it reads the same; what is not clear names its cell."""

import csv
import io
import random
import subprocess
import sys
from decimal import Decimal, localcontext

import pytest

from tympan.supervisor.parser.auto.order import read_order
from tympan.supervisor.parser.model import ARITHMETIC
from tympan.supervisor.parser.refusal import Refusal

CLEAN = "SKU,Description,Qty,Unit price\n0017,Café,2,1.50\n90.750,Ink,1200,12.25\n"
ITEMS = [("0017", "Café", 2, Decimal("1.50")), ("90.750", "Ink", 1200, Decimal("12.25"))]


def read(text, invoice=()):
    with localcontext(ARITHMETIC):
        return read_order(text.encode() if isinstance(text, str) else text, None, invoice)


def items(text, invoice=()):
    lines = read(text, invoice).lines
    return [(line.sku, line.description, line.qty, line.unit_price) for line in lines]


def fault(text):
    with pytest.raises(Refusal) as caught:
        read(text)
    extra = caught.value.refused.extra
    assert extra.get("cell", "") in caught.value.refused.message
    return extra["reason"], extra.get("cell")


FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace("1.50", "1,50").replace(".25", ",25"),
    "pipes": CLEAN.replace(",", " | "),
    "sep line": "sep=^\r\n" + CLEAN.replace(",", "^"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "a sign first": ("# Export\n" + CLEAN).encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r").rstrip(),
    "header case": CLEAN.replace("Qty,Unit price", " QUANTITY ,unit_price"),
    "column order": "Price,Qty,Name,Item no.\n1.50,2,Café,0017\n12.25,1200,Ink,90.750",
    "extra columns": CLEAN.replace("\n", ",Note\n"),
    "titles": 'Acme; Ltd\n"Order, by item"\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "repeated header": CLEAN.replace("90.750", "SKU,Description,Qty,Unit price\n90.750"),
    "units row": CLEAN.replace("0017", ",,pcs,each\n0017"),
    "sections": CLEAN.replace("90.750", ",Toner,,\n,Note,0,0\n90.750") + "Printed by Ann, Monday",
    "totals": CLEAN
    + "Subtotal,,1202,\n,VAT 19%,,2793.57\n,,Total:,17496.57\nTotal for Acme,,,14703",
    "every column summed": CLEAN + "Total,,1202,13.75\n",
    "unlabelled sums": CLEAN + ",,1202,13.75\n",
    "kept as text": CLEAN.replace("0017", '="0017"').replace("90.750", "'90.750"),
    "signs": CLEAN.replace("1.50", "€1.50").replace("12.25", "12.25 EUR"),
    "units": CLEAN.replace(",2,", ",2pcs,").replace("1200", '"1,200 rolls"'),
    "float noise": CLEAN.replace("12.25", "12.250000000000002").replace("1200", "1.2E+03"),
    "full width": CLEAN.replace("1.50", "１．５０"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_file(form):
    assert items(FORMS[form]) == ITEMS


@pytest.mark.parametrize(
    "header",
    [
        "Art.-Nr.;Bezeichnung;Menge;Einzelpreis",
        "Référence;Désignation;Qté;Prix unitaire",
        "Código;Descripción;Cantidad;Precio unitario",
        "Codice articolo;Descrizione;Q.tà;Prezzo",
        "Código do produto;Descrição;Qtde;Preço unitário",
        "Artikelnummer;Omschrijving;Aantal;Prijs per stuk",
        "Indeks;Nazwa;Ilość;Cena jedn.",
        "Kód zboží;Název;Množství;Cena za MJ",
        "Artikelnr;Benämning;Antal;À-pris",
        "Varenummer;Beskrivelse;Mængde;Enhedspris",
        "Varenr.;Beskrivelse;Antall;Enhetspris",
        "Tuotekoodi;Kuvaus;Määrä;Yksikköhinta",
        "Vörunúmer;Lýsing;Magn;Einingarverð",
        "Part #;Bezeichnung / Description;Qty (pcs);St\ufffdckpreis",
        "*ItemCode;ItemName;OrderedQty;Price/Unit",
    ],
)
def test_headings_in_many_languages(header):
    assert items(f"{header}\n0017;Café;2;1,50\n90.750;Ink;1.200;12,25") == ITEMS


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Instalação, diseño"),
        ("cp1250", "Śruba, żarówka"),
        ("cp1251", "Ручка"),
        ("utf-8", "Sumo 👨‍💻 ½″"),
    ],
)
def test_a_description_keeps_its_letters(encoding, name):
    data = f"Name;Qty;Price\n{name};1;2".encode(encoding)
    assert items(data, [name]) == [(None, name, 1, 2)]


def test_rows_are_cited_as_a_spreadsheet_counts_them():
    order = read('sep=,\nTitle\n\nName,Qty,Price\n"two\nlines",1,2\n\nInk,1,2')
    assert [line.cite.row for line in order.lines] == [4, 6]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[(cell, "-5.25") for cell in ("-5.25", "−5,25", "(5.25)", "5,25-", "-$5.25", "$ (5.25)")],
        *[(cell, "1234.5") for cell in ("1.234,50", "1 234,50 zł", "CHF 1'234.50", "Rs.1,234.50")],
        *[("12,-", "12"), ("$ -", "0"), (".5", "0.5"), ("1.50 EUR/kg", "1.5"), ("3 each", "3")],
    ],
)
def test_prices_as_they_are_written(cell, value):
    assert read(f"SKU;Qty;Price\nA;1;{cell}").lines[0].unit_price == Decimal(value)


@pytest.mark.parametrize(
    ("rows", "qty"),
    [
        ("A;1.000;2,50;", 1000),
        ("A;1.000;2.50;", 1),
        ("A;1.000;2;\nB;1;0,5;", 1000),
        ("A;1.000;2;2000", 1000),
        ("A;1.000;2;2", 1),
        ("A;1.000;2.50;\nB;0,5;1;", 1000),
    ],
)
def test_the_file_decides_its_decimal_mark(rows, qty):
    assert read(f"SKU;Qty;Price;Total\n{rows}").lines[0].qty == qty


@pytest.mark.parametrize(
    ("rows", "reason", "cell"),
    [
        ("A;1.000;2", "ambiguous_number", "B2"),
        ("A;1.000;2;;2.000", "ambiguous_number", "B2"),
        ("A;1.000;2,5\nB;1;2.5", "ambiguous_number", "B2"),
        *[(f"A;{qty};2", "not_a_number", "B2") for qty in ("two", "1/2", "2 k", "1O", "2-3", "5%")],
        *[(f"A;1;{price}", "not_a_number", "C2") for price in ("#REF!", "2 approx", "1e40", "--2")],
        ("A;;2", "missing_value", "B2"),
        ("A;;2;;8", "missing_value", "B2"),
        ("A;1;2\nB-2;;", "missing_value", "B3"),
        ("NET-1;2;", "missing_value", "C2"),
        ("A;1;2\n;1;2", "missing_item", "A3"),
        ("A;1;2;;;50", "extra_cell", "F2"),
        ("A;20;2.77;;55.46", "wrong_line_total", "E2"),
        ("A;3;0.335;;1.02", "wrong_line_total", "E2"),
        ("A;2;30;10", "ambiguous_discount", "D2"),
        ("A;2;30;110%", "ambiguous_discount", "D2"),
        ("A;1;€2\nB;1;$2", "mixed_currencies", "C3"),
        ('A;1;2\n"B;1;2\nC;1;2', "malformed_csv", None),
        ("", "empty_order", None),
    ],
)
def test_a_fault_names_its_cell(rows, reason, cell):
    assert fault(f"SKU;Qty;Price;Discount;Total\n{rows}") == (reason, cell)


@pytest.mark.parametrize(
    ("data", "reason", "cell"),
    [
        (b"", "empty_order", None),
        (b"PK\x03\x04\x14\x00", "not_csv", None),
        (b"\x81\x8d\x90\xff", "not_text", None),
        ("SKU,Qty\nA,1", "missing_column", None),
        ("SKU,Qty,Price (cents)\nA,1,150", "missing_column", None),
        ("SKU,Qty,Price,Price\nA,1,2,3", "ambiguous_column", "D1"),
        ("SKU,Qty,Price,Discount rate\nA,1,2,0.1", "ambiguous_discount", "D2"),
        ("SKU,Qty,Price,Currency\nA,1,2,Gold", "unknown_currency", "D2"),
    ],
)
def test_a_file_that_is_no_order_says_why(data, reason, cell):
    assert fault(data) == (reason, cell)


@pytest.mark.parametrize(
    ("columns", "cells", "amount", "formula"),
    [
        ("Price", "3,1.50", None, None),
        ("Price,Total", "3,0.335,1.01", "1.01", None),
        ("Price,Discount %", "3,1.25,10", "3.375", "3 * 1.25 * (1 - 10%)"),
        ("Price,Sconto 1,Sconto 2", "1,100,10%,5%", "85.50", "1 * 100 * (1 - 10%) * (1 - 5%)"),
        ("Price,Discount amount", "2,30,-10", "50.00", "(2 * 30 - 10)"),
        ("Price,Discount,Total", "2,30,10,54", "54", "2 * 30 * (1 - 10%)"),
        ("Price,Discount,Total", "2,30,10,50", "50", "(2 * 30 - 10)"),
        ("Price,Discount,Total", "2,30,10,40", "40", "2 * 30 - 2 * 10"),
        ("Price,Discount,Total", "2,30,0.1,54", "54", "2 * 30 * (1 - 0.1)"),
        ("Price,Discount,Total", "2,27,10,54", "54", None),
        ("List price,Discount %,Net price", "2,30,10,27", None, None),
        ("Brutoprijs,Korting %,Nettoprijs", "2,30,10,27", None, None),
        ("Price,Per", "10,1,3", "3.33", "10 * 1 / 3"),
        ("Price per 100", "50,4.50", "2.25", "50 * 4.50 / 100"),
        ("Price", "50,4.50/100", "2.25", "50 * 4.50 / 100"),
        ("Price,VAT,Total", "2,50,19%,119.00", None, None),
        ("Price,Total incl. VAT", "2,50,119.00", None, None),
    ],
)
def test_discounts_bases_and_line_totals(columns, cells, amount, formula):
    (line,) = read(f"SKU,Qty,{columns}\nA,{cells}").lines
    assert (line.amount and str(line.amount), line.formula) == (amount, formula)


@pytest.mark.parametrize(
    "row",
    ["A,Total station,,80,80", ",Fitting lump sum,,,80", "A,Fee,pauschal,80,", ",Freight,,80,"],
)
def test_a_lump_sum_has_no_quantity(row):
    (line,) = read(f"SKU,Description,Qty,Price,Amount\n{row}").lines
    assert (line.qty, line.unit_price) == (None, 80)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SKU,Qty,Price\nA,1,2", (None, None, None)),
        ("SKU,Qty,Price\nA,1,$2", (None, "$", None)),
        ("SKU,Qty,Price,Currency\nA,1,$2,CAD\nB,1,$2,", ("CAD", "CAD", None)),
        ("SKU,Qty,Prix HT (€),Prix TTC\nA,1,2,3", ("EUR", "€", "net")),
        ("Currency: SEK\nSKU,Qty,Pris inkl. moms\nA,1,2 kr", ("SEK", "SEK", "gross")),
    ],
)
def test_currency_and_tax_basis(text, expected):
    order = read(text)
    assert (order.currency, order.currency_mark, order.tax_basis) == expected


def test_the_suppliers_code_is_the_sku_and_the_others_are_text():
    order = read(
        "Item,Material,Vendor part no,EAN,Qty,Price,Plant,\n10,M,V,400,1,2,X,y\n20,N,,,1,2"
    )
    assert [(line.sku, line.text) for line in order.lines] == [("V", "V M 400"), ("N", "N")]


def test_text_stays_text():
    skus = ["=1+1", "<b>", "a|b", "1E5", "TOTAL", "-7"]
    assert [item[0] for item in items("SKU,Qty,Price\n" + ",2,1\n".join([*skus, ""]))] == skus


def test_twenty_thousand_rows_are_the_limit():
    text = "SKU,Qty,Price\n" + "A,1,2\n" * 20_000
    assert len(read(text + "Total,,40000").lines) == 20_000
    with pytest.raises(Refusal) as caught:
        read(text + "B,1,2")
    assert caught.value.refused.code == "limit_exceeded"


def test_nothing_is_loaded_after_warming_up():
    program = """
import sys
from contextlib import suppress
from tympan.supervisor.parser.auto.order import read_order, warm_up
from tympan.supervisor.parser.refusal import Refusal
names = dict(cp1250="ść", cp1251="Ж", cp1252="ñ", cp1253="λ", cp1254="ğ", cp1257="ū")
names |= dict.fromkeys(["utf-8", "utf-8-sig", "utf-16", "utf-32"], "筆")
warm_up()
sys.addaudithook(lambda event, args: event in ("open", "import") and print(args[0]))
for encoding, name in names.items():
    read_order(f"Name,Qty,Price\\n{name},1,2".encode(encoding), None, [name])
for data in (bytes(range(256)), b"\\xfe\\xff\\0a", b"\\xff\\xfe\\0", b"+/v8"):
    with suppress(Refusal):
        read_order(data, None, [])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("", "")


@pytest.mark.parametrize("seed", range(4))
def test_a_generated_order_is_read_exactly_or_called_ambiguous(seed):
    rng, read_exactly = random.Random(seed), 0
    for _ in range(100):
        marks = str.maketrans(",.", rng.choice([",.", ".,", " ,", "'."]))
        grouping, sign = rng.choice(["", ","]), rng.choice(["{}", "€{}", "{} EUR"])
        places = rng.sample(range(5), 5)
        rows, expected = [["SKU", "Name", "Qty", "Price", rng.choice(["Total", "Note"])]], []
        for _ in range(rng.randint(1, 4)):
            sku, name = f"{rng.randrange(999):04}", rng.choice(['12" pipe', "a;b, c", "Größe"])
            qty = Decimal(rng.randint(1, 5000)).scaleb(-rng.choice([0, 0, 1, 3]))
            price = Decimal(rng.randint(-999, 99999)).scaleb(-rng.choice([0, 2, 3]))
            cells = [f"{n:{grouping}f}".translate(marks) for n in (qty, price, qty * price)]
            rows.append([sku, name, cells[0], sign.format(cells[1]), cells[2]])
            expected.append((sku, name, qty, price))
        out = io.StringIO()
        writer = csv.writer(out, delimiter=rng.choice(",;\t|"), quoting=rng.choice([0, 1]))
        writer.writerows([row[place] for place in places] for row in rows)
        data = out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
        try:
            assert items(data) == expected, data
            read_exactly += 1
        except Refusal:
            assert fault(data)[0] == "ambiguous_number", data
    assert read_exactly > 85


def test_a_damaged_file_is_read_or_refused_and_never_crashes():
    rng, outcomes = random.Random(0), set()
    text = "PO,SKU,Qty,Price,Per,Discount,VAT,Total\n1,A,2,1.50,1,10%,19,2.70\n1,B,3,€4,100,,,\n"
    for _ in range(3000):
        damaged = list(text)
        for _ in range(rng.randint(1, 4)):
            damaged[rng.randrange(35, len(text))] = rng.choice(
                [*'019.,;"-(%/e²٣ \n\0', "", "9" * 14]
            )
        try:
            outcomes.add(bool(read("".join(damaged)).lines))
        except Refusal as refusal:
            outcomes.add(refusal.refused.code)
    assert outcomes == {True, "csv_invalid", "order_not_found"}
