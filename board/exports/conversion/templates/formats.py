"""Dates, numbers and links as a reader expects them. These are the templates' filters."""

import datetime
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal

from babel import Locale, UnknownLocaleError, dates, numbers
from markupsafe import Markup

from ..control_characters import without_controls

NORWEGIAN = ("nb", "no", "nn")


def locale_of(language: str) -> Locale:
    """The conventions that go with the built-in headings: Bokmål, or a region's English."""
    code, _, region = str(language).replace("_", "-").partition("-")
    if code.lower() in NORWEGIAN:
        return Locale("nb")
    try:
        return Locale("en", region.upper() if code.lower() == "en" and region.isalpha() else None)
    except (UnknownLocaleError, ValueError):
        return Locale("en")


def _locale(language: object) -> Locale:
    return Locale.parse(str(language).replace("-", "_"))


def decimal(value: object) -> Decimal:
    """By way of its text, so that the JSON number 0.1 is one tenth."""
    try:
        return Decimal(str(value))
    except ArithmeticError:
        raise ValueError(f"{value!r} is not a number") from None


def rounded(amount: Decimal, places: int) -> Decimal:
    # Adding zero takes the sign off a negative zero.
    return amount.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP) + 0


def number(value: object, language: object = "en", places: int = 0) -> str:
    """With at least that many decimals, and never rounded."""
    pattern = "#,##0." + "0" * places if places else "#,##0"
    figure = decimal(value)
    return numbers.format_decimal(figure, pattern, _locale(language), decimal_quantization=False)


def money(value: object, currency: str, language: object = "en") -> str:
    amount = rounded(decimal(value), numbers.get_currency_precision(str(currency)))
    return numbers.format_currency(amount, str(currency), locale=_locale(language))


def date(value: object, language: object = "en", style: str = "long") -> str:
    day = datetime.datetime.fromisoformat(str(value)).date()
    return dates.format_date(day, style, _locale(language))


def link(address: object) -> str:
    """An address that is safe in an href, or nothing. A bare domain gets https."""
    text = str(address).strip()
    if re.fullmatch(r"(?i)https?://\S+", text):
        return text
    return f"https://{text}" if re.fullmatch(r"[\w-]+(\.[\w-]+)+(/\S*)?", text) else ""


def css_string(text: object) -> Markup:
    """A quoted string for a style sheet, in which HTML's escaping means nothing."""
    escapes = (f"\\{ord(letter):x} " for letter in without_controls(str(text)))
    return Markup('"{}"'.format("".join(escapes)))


FILTERS: dict[str, Callable[..., object]] = {
    function.__name__: function for function in (css_string, date, decimal, link, money, number)
}
