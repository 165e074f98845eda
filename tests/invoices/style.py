"""The habits of whoever printed an invoice: its fonts, spacing and way of writing numbers."""

from decimal import Decimal

LATIN_1_FONTS = [
    ("Helvetica", "Helvetica-Bold"),
    ("Times-Roman", "Times-Bold"),
    ("Courier", "Courier-Bold"),
]
EMBEDDED_FONTS = [
    ("LiberationSans-Regular", "LiberationSans-Bold"),
    ("LiberationSerif-Regular", "LiberationSerif-Bold"),
    ("DejaVuSans", "DejaVuSans-Bold"),
]
SIGNS = {"USD": "$", "CAD": "$", "AUD": "$", "MXN": "$", "GBP": "£", "EUR": "€", "BRL": "R$"}
SIGNS |= {"PLN": "zł", "CZK": "Kč", "SEK": "kr", "NOK": "kr", "DKK": "kr.", "ISK": "kr."}


class Style:
    def __init__(self, bill, dice):
        english = bill.language == "en"
        embedded = bill.language in ("pl", "cs") or dice.chance(0.5)
        self.font, self.bold = dice.pick(*(EMBEDDED_FONTS if embedded else LATIN_1_FONTS))
        self.size = dice.pick(7.5, 8, 9, 9, 10, 10, 11)
        self.leading = dice.pick(1.15, 1.2, 1.35)
        self.padding = dice.pick(0, 1, 2, 4, 7)
        self.gutter = dice.pick(6, 8, 12, 18)
        self.margin = dice.pick(30, 42, 57, 70)
        self.rules = dice.pick("none", "header", "rows", "grid", "stripes")
        self.figures_align = dice.pick("right", "right", "right", "right", "centre", "left")
        self.headers_align = dice.pick(None, None, None, "centre", "left")
        self.valign = dice.pick("top", "top", "top", "middle", "bottom")
        self.capitals = dice.chance(0.2)
        self.doubled = dice.feature("doubled_glyphs", 0.05)
        dice.features |= {f"figures_{self.figures_align}", f"valign_{self.valign}"}

        if bill.currency == "CHF":
            self.point, self.group = ".", dice.pick("'", "’")
        elif english or bill.currency == "MXN" or dice.chance(0.08):
            self.point, self.group = ".", dice.pick(",", ",", ",", "")
        else:
            self.point, self.group = ",", dice.pick(".", ".", " ", "\xa0", "")
        dice.features.add("decimal_comma" if self.point == "," else "decimal_point")
        if self.group.isspace():
            dice.features.add("space_groups")
        self.negative = dice.pick(
            "-{}", "-{}", "({})" if english else "{}-", "−{}" if embedded else "-{}"
        )
        # CR follows sums of money only.
        self.credit_mark = None
        if "credited_line" in dice or (english and dice.chance(0.25)):
            self.credit_mark = dice.pick(" CR", " CR", "CR", " Cr")

        self.mark = dice.pick(bill.currency, *[SIGNS.get(bill.currency, bill.currency)] * 3)
        if self.mark.isalpha() or self.mark == "kr.":
            self.with_mark = dice.pick("{} @", "{} @", "@ {}").replace("@", self.mark)
        elif self.point == ".":
            self.with_mark = dice.pick("@{}", "@{}", "@ {}").replace("@", self.mark)
        else:
            self.with_mark = dice.pick("{} @", "{} @", "{}@", "@ {}").replace("@", self.mark)
        self.signs = dice.feature("signs_in_cells", 0.4)
        # A spreadsheet's accounting format sets the sign at the far left of the cell.
        self.signs_apart = (
            self.signs
            and self.with_mark.startswith(self.mark)
            and self.figures_align == "right"
            and dice.feature("signs_apart", 0.25)
        )
        self.qty_places = dice.pick(0, 0, 0, 2, 3)
        self.price_places = 0 if "whole_prices" in dice else dice.pick(2, 2, 2, 2, 2, 4)
        if "rounded_price" in dice:
            self.price_places = 2
        self.percent_sign = dice.pick("%", " %")
        self.dates, self.short_dates = dice.pick(*bill.country["dates"]), bill.country["dates"][0]
        if self.dates == "long":
            self.dates = bill.words["long_date"]
        self.months = bill.words["months"]

    def number(self, value, form="{}"):
        digits = f"{abs(value):,f}".translate({ord(","): self.group, ord("."): self.point})
        if value < 0 and self.negative == "{}-":
            return form.format(f"{digits}-")
        return (self.negative if value < 0 else "{}").format(form.format(digits))

    def money(self, value, marked=False):
        if value < 0 and self.credit_mark:
            return self.money(-value, marked) + self.credit_mark
        return self.price(value, marked)

    def price(self, value, marked=False):
        return self.number(value, self.with_mark if marked or self.signs else "{}")

    def percent(self, value):
        return self.number(value) + self.percent_sign

    def date(self, day, short=False):
        return (self.short_dates if short else self.dates).format(
            d=day.day, m=day.month, month=self.months[day.month - 1], y=day.year, yy=day.year % 100
        )


def padded(value, places):
    """With at least that many decimals."""
    return value.quantize(Decimal(1).scaleb(min(-places, value.as_tuple().exponent)))
