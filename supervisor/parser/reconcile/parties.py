"""Whether the invoice is for this order, and from this order's supplier."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..auto.order import vocabulary as order_words
from ..auto.order.mentions import Clues, mentioned, squashed
from ..model import Finding, Invoice, Order
from ..wording import listed, named
from .vocabulary import PHRASES, phrase_of

_LINKS = PHRASES["firms"]["links"]
_LEGAL_FORMS = PHRASES["firms"]["legal_forms"] | order_words.PHRASES["legal_forms"]
# `S.A.` is two words, and `SA` one.
_FORMS = "|".join(" ?".join(form.replace(" ", "")) for form in sorted(_LEGAL_FORMS))
_FORM_AT_END = re.compile(rf"(?<=.) (?:{_FORMS}|{'|'.join(sorted(_LINKS))})$")
_FORM_AT_START = re.compile(rf"^(?:{_FORMS.replace(' ?', '')}) (?=.)")
_BETWEEN_INITIALS = re.compile(r"(?<=\b\w) (?=\w\b)")
_PLAIN_NUMBER = re.compile(rf"{order_words.any_of('order_prefixes')}?0*([1-9]\d*)")
_LAST_DIGITS = re.compile(r"\d{1,4}$")
_ASIDE = re.compile(r"(?<=.)[(\[].*?[)\]]")
_SPELLED_OUT_VOWEL = re.compile(r"(?<=[aou])e|(?<=a)a")  # Müller is Mueller, and Århus Aarhus.


def check_order_number(invoice: Invoice, order: Order) -> list[Finding] | None:
    """None if either source names no order."""
    if not order.numbers:
        return None
    printed, possible = invoice.header.order_numbers, invoice.header.possible_order_numbers
    # By the same rules that pick an order from a file of several.
    clues = Clues("", [number.value for number in (*printed, *possible)], invoice.text)
    mentions = mentioned(order.numbers, clues)
    if mentions.labelled or mentions.distinctive or mentions.under_label:
        return []
    if {*map(_digits, clues.on_invoice)} & {*map(_digits, order.numbers)} - {None}:
        return []
    # A bare `Order no.` may be the seller's own, unless it is numbered as the buyer's orders are.
    ours = {*map(_series, order.numbers)} - {None}
    printed = printed or tuple(number for number in possible if _series(number.value) in ours)
    if not printed:
        return None
    message = (
        f"The invoice is for order {listed(number.value for number in printed)}, but it was "
        f"compared with {listed(order.numbers)}. Compare it with the order that it names."
    )
    return [Finding("other_order", message, cite=printed[0].cite)]


def _digits(number: str) -> str | None:
    """Those of a plain order number, which one source may pad with zeros: `PO-0017` is `17`."""
    plain = _PLAIN_NUMBER.fullmatch(squashed(number))
    return plain[1] if plain else None


def _series(number: str) -> tuple[str, int] | None:
    """What the numbers of one series share: their length, and all but the last few digits."""
    plain = squashed(number)
    start = _LAST_DIGITS.sub("", plain)
    return (start, len(plain)) if len(start) > 1 and start != plain else None


def check_supplier(invoice: Invoice, order: Order) -> list[Finding] | None:
    """None if the order names no supplier, or the invoice has no text but its items."""
    names = [name for name in order.suppliers if name_key(name)]
    if not names or not invoice.text:
        return None
    supplier = invoice.header.supplier
    text = searchable(invoice.text)
    for name in names:
        if not is_named_in(name, text):
            sender = f" It seems to be from {named(supplier.value)}." if supplier else ""
            message = (
                f"The order went to {named(name)}, and that name is not on the invoice.{sender} "
                "Check who sent it before you pay."
            )
            return [Finding("other_supplier", message, cite=supplier.cite if supplier else None)]
    return []


def name_key(name: str) -> str:
    """What all the ways of writing a firm's name have in common."""
    return "".join(_name_words(name))


def searchable(rows: Iterable[str]) -> str:
    """An invoice's text, as `is_named_in` needs it."""
    return _plain(" ".join(rows))


def is_named_in(name: str, text: str) -> bool:
    words = _name_words(name)
    if not words:
        return False
    return _stands_in("".join(words), text) or all(_stands_in(word, text) for word in words)


@lru_cache(4096)
def _name_words(name: str) -> list[str]:
    """The words of a firm's name, less its legal form and any note in brackets."""
    text = phrase_of(_ASIDE.sub(" ", name))
    while (shorter := _FORM_AT_END.sub("", text)) != text:
        text = shorter
    words = _BETWEEN_INITIALS.sub("", _FORM_AT_START.sub("", text)).split()
    return [_plain(word) for word in [word for word in words if word not in _LINKS] or words]


def _plain(text: str) -> str:
    return _SPELLED_OUT_VOWEL.sub("", phrase_of(text))


def _stands_in(word: str, text: str) -> bool:
    """As a whole word, though spaces may part its letters: `OfficeMax` is `Office Max`."""
    return bool(re.search(rf"(?<![a-z0-9]){' ?'.join(word)}(?![a-z0-9])", text))
