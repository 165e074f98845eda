"""What is printed after the amount due: figures that restate it, and figures that ask nothing."""

from dataclasses import replace
from decimal import Decimal

from tests.invoices.account import Entry
from tests.invoices.bill import COUNTRIES
from tests.invoices.letterhead import reference_of
from tests.invoices.pen import FOOTER_HEIGHT
from tests.invoices.sheet import Figure

FOREIGN_BANKS = {"EUR": "NL", "GBP": "GB", "CHF": "CH", "SEK": "SE", "USD": "GB"}


def remarks_of(account, particulars):
    """More rows for the totals, and the sentences that follow them."""
    bill, style, dice, words = account.bill, account.style, account.dice, account.words
    rows, sentences = [], []
    if "zero_tax" in dice:
        sentences.append(words["zero_tax"])
    if "due_in_sentence" in dice:
        day = style.date(particulars.due_date)
        sentences.append(
            words["due_sentence"].format(sum=style.money(account.asked, True), date=day)
        )
    if dice.any("offer_rows", "offer_sentence"):
        percent = Decimal(dice.pick("1", "2", "2.5", "3"))
        off = bill.rounded(account.due * percent / 100)
        terms = {"rate": style.percent(percent), "date": style.date(particulars.day(10))}
        if "offer_rows" in dice:
            labels = [label.format(**terms) for label in words["offer_rows"]]
            rows += map(Entry, labels, (dice.pick(off, -off), account.due - off))
        else:
            sums = {"off": style.money(off, True), "sum": style.money(account.due - off, True)}
            sentences.append(words["offer_sentence"].format(**terms, **sums))
    if account.tax and dice.feature("tax_in_second_currency", 0.08):
        other = dice.pick("GBP", "PLN", "SEK", "CZK") if bill.currency == "EUR" else "EUR"
        rate = Decimal(dice.between(800, 119_999)).scaleb(-4)
        converted = f"{style.number((account.tax * rate).quantize(Decimal('0.01')))} {other}"
        label = f"{words['tax_total']} ({other})"
        exchange = f"{words['exchange']}: 1 {bill.currency} = {style.number(rate)} {other}"
        if dice.feature("second_currency_row", 0.5):
            rows.append(Entry(label, account.tax * rate, printed=converted))
            sentences.insert(0, exchange)
        else:
            sentences.append(f"{exchange}. {label}: {converted}")
    if dice.feature("terms_with_figures", 0.3):
        fee = bill.rounded(Decimal(dice.pick(15, 25, 40, 100, 250, 1500)))
        sentences.append(words["fee_terms"].format(sum=style.money(fee, True)))
    # The wordings' terms name periods of their own, which a due date would contradict.
    if not particulars.due_date and "credit_note" not in dice:
        sentences.append(words["terms"])
    return rows, sentences


def draw_closing(pen, account, particulars, sentences):
    bill, dice = account.bill, account.dice
    for sentence in sentences:
        pen.paragraph(sentence)
    if dice.feature("foreign_bank_accounts", 0.1):
        pen.paragraph(f"{bill.currency}: {particulars.account}")
        others = [currency for currency in FOREIGN_BANKS if currency != bill.currency]
        for number, currency in enumerate(dice.random.sample(others, 2)):
            iban = COUNTRIES[FOREIGN_BANKS[currency]]["ibans"][number]
            # Where the supplier's own account has no IBAN, another one would be its only one.
            theirs = particulars.iban and iban.replace(" ", "") != particulars.iban
            bank = f"IBAN {iban}" if theirs else f"{account.words['bank']} {dice.digits(9)}"
            pen.paragraph(f"{currency}: {bank}")
    if "payment_slip" in dice:
        draw_slip(pen, account, particulars)


def draw_slip(pen, account, particulars):
    bill, style, dice, words = account.bill, account.style, account.dice, account.words
    if not pen.has_room(12):
        pen.turn_page()
    pen.y = max(pen.y, pen.sheet.height - FOOTER_HEIGHT - 11 * pen.line)
    pen.rule()
    pen.y += pen.line
    middle = pen.sheet.width / 2
    payee = [words["slip"], particulars.supplier.name, particulars.account]
    pen.block([*payee, reference_of(bill, dice, particulars)], (pen.left, middle - 10))
    span, money = (middle + 10, pen.right), style.money(account.on_slip, True)
    figure = Figure("payment slip", account.on_slip, bill.cent)
    pen.write(words["slip_amount"], span, down=2 * pen.line, bold=True)
    if dice.chance(0.5):
        pen.write(money, span, down=3 * pen.line, figure=figure)
    else:
        pen.write(money, span, "right", down=2 * pen.line, figure=figure)


def draw_footers(pen, account, particulars):
    bill, dice, words, supplier = account.bill, account.dice, account.words, particulars.supplier
    whole = (pen.left, pen.right)
    details = [f"Fax 0{dice.digits(8)}"]
    if "supplier_details_in_footer" in dice:
        details = [supplier.name, *supplier.address]
        details += [f"{particulars.tax_id_label} {supplier.tax_id}"] if supplier.tax_id else []
    money = [particulars.account]
    if dice.feature("share_capital", 0.5):
        capital = Decimal(dice.pick("7500", "25000.00", "50000.00", "1000000"))
        money.append(f"{words['capital']} {pen.style.money(capital, True)}")
    lines = [" · ".join(parts) for parts in (details, money)]
    align, size = dice.pick("left", "centre"), pen.fitting(lines, whole, 7)
    for page in range(1, pen.sheet.page_count + 1):
        pen.page, pen.y = page, pen.sheet.height - FOOTER_HEIGHT + 18
        for number, line in enumerate(lines):
            pen.write(line, whole, align, down=9 * number, size=size)
        pen.write(words["page"].format(page, pen.sheet.page_count), whole, "right", down=22, size=7)
        if page > 1:
            pen.y = 35
            pen.write(reference_of(bill, dice, particulars), whole)


def stamp_copy(pen, stamps):
    """Has the sheet printed twice, with one of the two stamps on each first page."""
    pen.page, pen.y = 1, 24
    pen.write(stamps[0], (pen.right - 90, pen.right), bold=True, size=9)
    stamp = pen.sheet.texts.pop()
    pen.sheet.stamps = [replace(stamp, text=text) for text in stamps]
