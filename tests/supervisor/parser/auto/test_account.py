"""What follows the lines, as invoices really word it. The lines always come to 1,000.00."""

from decimal import Decimal

import pytest

from tests.supervisor.parser.auto.typewriter import page, refused
from tympan.supervisor.parser.auto.invoice import read_invoice

TABLE = (
    "Invoice no. 2041",
    "",
    "Description                Qty    Unit price        Amount",
    "Desk lamp                    4        150.00        600.00",
    "Floor lamp                   2        200.00        400.00",
)
TAXED = ("Subtotal|1,000.00", "VAT 20%|200.00", "Total|1,200.00")


def typed(*rows):
    """A row with a bar is a label and its sum. Any other is running text."""
    return ["{:>44}{:>14}".format(*row.split("|")) if "|" in row else row for row in rows]


def read(*rows, table=TABLE):
    return read_invoice([page(*table, *typed(*rows))])


def objections(invoice):
    return [each.code for each in invoice.findings] + [str(each.amount) for each in invoice.charges]


def test_a_base_without_tax_keeps_its_sign():
    table = (
        "Credit note no. 2042",
        *TABLE[1:3],
        "Desk lamp                   -4        150.00       -600.00",
        "Floor lamp                  -2        200.00       -400.00",
    )
    taxes = ("VAT 20% of -925.00|-185.00", "VAT 0% of -75.00|0.00")
    invoice = read("Total excl. VAT|-1,000.00", *taxes, "Total|-1,185.00", table=table)
    assert objections(invoice) == []
    assert invoice.totals.amount_due.value == Decimal("-1185.00")


@pytest.mark.parametrize(
    ("rows", "due"),
    [
        ((), "1200.00"),
        (("Deposit paid|-300.00", "Balance due|900.00"), "900.00"),
        (("Less retention 5%|50.00", "Amount due|1,150.00"), "1150.00"),
        (("Paid|1,200.00", "Amount due|0.00"), "0.00"),
        (("Previous balance|75.00", "Total due|1,275.00"), "1200.00"),
        (("", "2% discount if paid within 10 days: 1,176.00"), "1200.00"),
        (("", "Late payments bear a fee of 40.00 and 8% interest."), "1200.00"),
        (("", "If you pay by card, an additional 2.50 is payable."), "1200.00"),
        (("", "Please pay by transfer for sums above 5,000.00."), "1200.00"),
        (("", "Insured value      1,100.00"), "1200.00"),
        (("", "Registered in England. Share capital 50,000.00"), "1200.00"),
        (("", "Please transfer 1,200.00 to our account by 17 December 2026."), "1200.00"),
        (("", "Due 01/12/2026|600.00", "Due 01/01/2027|600.00"), "1200.00"),
        (
            ("", "Vencimientos", "Vencimiento 01/12/2026|400.00", "Vencimiento 01/01/2027|800.00"),
            "1200.00",
        ),
        (
            ("", "Vencimiento     Importe", "01/12/2026       400.00", "01/01/2027       800.00"),
            "1200.00",
        ),
        (
            ("", "1st instalment due 1 Dec 2026: 400.00", "2nd instalment due 1 Jan 2027: 800.00"),
            "1200.00",
        ),
    ],
)
def test_an_ordinary_ending_is_explained(rows, due):
    invoice = read(*TAXED, *rows)
    assert (objections(invoice), invoice.totals.amount_due.value) == ([], Decimal(due))


@pytest.mark.parametrize(
    ("rows", "objection"),
    [
        (("Installation|500.00",), "500.00"),
        (("Installation|6.00",), "6.00"),  # The quantities add up to 6 as well.
        (("Freight|6.00",), "6.00"),
        (("Installation|500.00", "Amount due|1,700.00"), "500.00"),
        (("Tax advice|90.00", "Amount due|1,290.00"), "90.00"),
        (("Rounding|5.00", "Amount due|1,205.00"), "5.00"),
        (("Amount due|9,200.00",), "unexplained_amount"),
        (("Balance transfer fee|35.00", "Amount due|1,235.00"), "35.00"),
        (("", "Please add £45.00 for delivery to your payment."), "unexplained_amount"),
        (
            ("", "We will collect £1,258.00 from your account by Direct Debit."),
            "unexplained_amount",
        ),
        (
            ("", "Wij verzoeken u binnen 30 dagen het bedrag van", "€ 1,276.40 over te maken."),
            "unexplained_amount",
        ),
        (
            ("", "Wir berechnen für Verpackung 38.00 EUR. Bitte überweisen Sie 1,238.00 EUR."),
            "unexplained_amount",
        ),
        (("", "Please pay 1,417.92 within 30 days."), "unexplained_amount"),
        (
            ("", "Please transfer GBP 1,417.92 to our account by 17 December 2026."),
            "unexplained_amount",
        ),
        (("", "Frais de dossier en sus, soit un total à payer de 1,260.20"), "unexplained_amount"),
        (("", "With a handling fee of 60.00, the total to pay is 1,260.00."), "unexplained_amount"),
        (
            ("", "Scadenza        Importo", "01/12/2026       700.00", "01/01/2027       700.00"),
            "unexplained_amount",
        ),
        (("", "Due 01/12/2026|700.00", "Due 01/01/2027|700.00"), "unexplained_amount"),
    ],
)
def test_more_money_after_the_total_is_a_charge_or_unexplained(rows, objection):
    assert objection in objections(read(*TAXED, *rows))


def test_a_tax_that_is_billed_twice_is_named_with_a_figure_that_is_printed():
    invoice = read("Subtotal|1,000.00", "VAT 20%|200.00", "VAT 20%|200.00", "Total|1,400.00")
    assert {each.code for each in invoice.findings} == {"tax_mismatch"}
    assert all("1000.00" in each.message for each in invoice.findings)


def test_the_currency_is_that_of_the_amount_due_and_not_of_the_footer():
    rows = ("Total USD|1,000.00", "", "We also hold an account in EUR.")
    assert read(*rows).currency == "USD"


def test_a_currency_in_words_says_what_a_bare_sign_means():
    assert read("Total|$1,000.00", "", "All amounts are in Canadian dollars.").currency == "CAD"


def test_a_sum_with_no_heading_among_totals_side_by_side_is_a_charge():
    invoice = read(
        "",
        "Subtotal                    VAT 20%           Total",
        "1,000.00        50.00        210.00        1,260.00",
    )
    assert (objections(invoice), invoice.totals.amount_due.value) == (["50.00"], 1260)


@pytest.mark.parametrize(("headings_at", "sums_at"), [(0, 20), (0, 40), (0, 70), (70, 0)])
def test_totals_that_fit_under_no_heading_do_not_leave_the_subtotal_as_due(headings_at, sums_at):
    headings = " " * headings_at + "Net    VAT    Total"
    sums = " " * sums_at + "1,000.00    50.00    210.00    1,260.00"
    invoice = read("Subtotal|1,000.00", "", headings, sums)
    assert "unexplained_amount" in objections(invoice)
    assert invoice.totals.amount_due is None


def test_a_charge_among_the_taxes_does_not_pass_for_a_tax():
    invoice = read(
        *("Subtotal|1,000.00", "Total tax|220.00", "Total|1,220.00", ""),
        "Tax summary       Rate         Net       Tax",
        "VAT                20%    1,000.00    200.00",
        "Service charge      2%    1,000.00     20.00",
    )
    assert objections(invoice) == ["unexplained_amount"]


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("This invoice has been cancelled. Please do not pay.", "other"),
        ("This invoice is void if it has been altered by hand.", "invoice"),
    ],
)
def test_a_sentence_may_cancel_the_invoice(sentence, kind):
    assert read(*TAXED, "", sentence).header.type.value == kind


def test_a_copy_is_ignored_but_another_invoice_is_not():
    first = page(*TABLE, *typed(*TAXED))
    copy = page(*TABLE, *typed(*TAXED), number=2)
    other = page(
        *("Invoice no. 2042", *TABLE[1:4]),
        *typed("Subtotal|600.00", "VAT 20%|120.00", "Total|720.00"),
        number=2,
    )
    for second, codes in ((copy, []), (other, ["several_invoices"])):
        invoice = read_invoice([first, second])
        assert (len(invoice.lines), objections(invoice)) == (2, codes)


@pytest.mark.parametrize(
    "rows",
    [
        ("Audit of 2026|600.00", "Annual report|400.00"),
        ("Audit of 2026 and annual report|1,000.00",),
    ],
)
@pytest.mark.parametrize("labels", ["{:>44}{:>14}", "{:<44}{:>14}"])
def test_a_table_of_amounts_holds_lump_sums(rows, labels):
    items = ["{:<44}{:>14}".format(*row.split("|")) for row in ("Description|Amount", *rows)]
    invoice = read_invoice([page(*items, *(labels.format(*row.split("|")) for row in TAXED))])
    assert [line.qty for line in invoice.lines] == [None] * len(rows)
    assert (objections(invoice), invoice.totals.amount_due.value) == ([], 1200)


def test_a_tax_that_begins_with_its_rate_is_no_lump_sum():
    rows = ("Description|Amount", "Audit|1,000.00", "20% VAT (1,000.00):|200.00", "Total|1,200.00")
    invoice = read_invoice([page(*("{:<44}{:>14}".format(*row.split("|")) for row in rows))])
    assert ([line.amount for line in invoice.lines], invoice.totals.tax.value) == ([1000], 200)


@pytest.mark.parametrize(
    ("lamp", "rows", "cause"),
    [
        ("4        150.00        650.00", ("Total|1,050.00",), "invoice"),
        ("4        150.00        600.00", ("Total|1,070.00",), "invoice"),
        (
            "4        150.00        600.00",
            ("Subtotal|1,070.00", "VAT 25%|267.50", "Total|1,337.50"),
            "invoice",
        ),
        ("4        150.00          6.00", ("Total|406.00",), "layout"),  # Perhaps priced per 100.
        ("4        150.00        600.00", (), "layout"),
    ],
)
def test_the_invoice_is_blamed_only_when_it_is_certainly_wrong(lamp, rows, cause):
    lines = (*TABLE[:3], f"{'Desk lamp':29}{lamp}", TABLE[4], *typed(*rows))
    assert refused(page(*lines))["cause"] == cause
