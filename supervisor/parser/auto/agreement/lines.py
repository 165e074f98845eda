"""Compares the items, charges and discounts on the pages with those in the XML.

The two need not be laid out alike. Freight may be an item on the page and a charge in the XML, a
line's discount may have a row of its own, and the page's prices may include tax.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice

from ...model import Finding, Invoice, Line, PageCite
from ...money import as_lump_sum, total_of
from ...wording import named
from ..bill.arithmetic import CENT, HUNDRED, ONE
from ..einvoice import XmlInvoice
from ..einvoice.items import XmlLine
from ..order.mentions import squashed
from .differences import differs
from .page_text import PageText

MOST_CENTS_OF_ROUNDING = Decimal(10)
MOST_TRIED = 20  # Of the entries under one key. More would take quadratic time.


@dataclass(frozen=True, eq=False)
class Entry:
    """An item, a charge or a discount of either side."""

    line: Line
    amount: Decimal  # With the sign that it would have on an invoice, and not on a credit note.
    is_item: bool
    xml: XmlLine | None = None

    @property
    def codes(self) -> list[str]:
        return self.xml.item.codes if self.xml else [self.line.sku] if self.line.sku else []

    @property
    def what(self) -> str:
        return named(self.line.sku or self.line.description or str(self.line.cite))


def compare_lines(page: Invoice, xml: XmlInvoice) -> tuple[tuple[Line, ...], list[Finding]]:
    """The page's lines, each also with the codes that only the XML has, and the differences."""
    ours = _entries(page, [None] * len(page.lines))
    theirs = _entries(xml.invoice, xml.lines)
    amounts = _Amounts(page, xml.invoice)
    pairs, ours, theirs = _pair(ours, theirs, amounts)
    unequal = [pair for pair in pairs if not amounts.agree(*pair)]
    if _is_only_layout(unequal, ours, theirs, amounts):
        found = []
    else:
        found = [_other_amount(one, other) for one, other in unequal]
        found += (_other_amount(one, None) for one in ours)
        found += (_other_amount(None, other) for other in theirs)
    told = {finding.cite for finding in found}
    found += (x for pair in pairs for x in _other_item(*pair) if x.cite not in told)
    more = {one.line.cite: " ".join(other.codes) for one, other in pairs}
    lines = tuple(
        replace(line, text=f"{line.text} {more[line.cite]}") if more.get(line.cite) else line
        for line in page.lines
    )
    return (page.lines if found else lines), found


def _entries(invoice: Invoice, sources: Iterable[XmlLine | None]) -> list[Entry]:
    foot = [as_lump_sum(each) for each in (*invoice.charges, *invoice.discounts)]
    sign = -1 if (sum(map(total_of, invoice.lines)) or sum(map(total_of, foot))) < 0 else 1
    return [
        *(
            Entry(line, sign * (total_of(line) - (line.included_tax or 0)), True, source)
            for line, source in zip(invoice.lines, sources, strict=True)
        ),
        *(Entry(line, sign * total_of(line), False) for line in foot),
    ]


class _Amounts:
    """Tells whether an amount on the page is one in the XML."""

    def __init__(self, page: Invoice, xml: Invoice) -> None:
        self.rates = {rate.value for rate in xml.totals.tax_rates}
        # A page that prints no tax may have it in its prices without saying so.
        self.may_be_gross = bool(self.rates) and (page.tax_basis == "gross" or not page.totals.tax)

    def agree(self, ours: Entry, theirs: Entry) -> bool:
        if ours.amount == theirs.amount:
            return True
        rates = self.rates if theirs.line.tax_rate is None else {theirs.line.tax_rate}
        gross = (theirs.amount * (1 + rate / HUNDRED) for rate in rates if rate)
        # The net amount was rounded, and so was the net price if the amount came from that.
        play = min(1 + abs(theirs.line.qty or ONE), MOST_CENTS_OF_ROUNDING) * CENT
        return self.may_be_gross and any(abs(ours.amount - each) <= play for each in gross)


Keys = Callable[[Entry], Iterable[Hashable]]


def _pair(
    ours: list[Entry], theirs: list[Entry], amounts: _Amounts
) -> tuple[list[tuple[Entry, Entry]], list[Entry], list[Entry]]:
    """The surest pairs first. Also gives what is left of each side, but for what is free."""

    def names(entry: Entry) -> list[str]:
        line = entry.line
        texts = (*entry.codes, line.description, *line.titles)
        return [key for text in texts if text and (key := squashed(text))]

    stages: list[tuple[Keys, bool]] = [
        (lambda entry: [(name, entry.amount) for name in names(entry)], True),
        (names, True),
        (lambda entry: names(entry) if entry.is_item else [], False),
        (lambda entry: [(entry.amount, entry.line.qty)], True),
        (lambda entry: [entry.amount], True),
        (lambda entry: [entry.line.qty and abs(entry.line.qty)], True),
        (lambda entry: [None], True),
    ]
    pairs: dict[Entry, Entry] = {}
    for keys, must_agree in stages:
        index: dict[Hashable, dict[Entry, None]] = defaultdict(dict)
        for entry in theirs:
            for key in keys(entry):
                index[key][entry] = None
        for one in ours:
            near = (other for key in keys(one) for other in islice(index.get(key, ()), MOST_TRIED))
            fitting = (x for x in near if not must_agree or amounts.agree(one, x))
            if other := next(fitting, None):
                pairs[one] = other
                for key in keys(other):
                    index[key].pop(other, None)
        taken = set(pairs.values())
        ours = [entry for entry in ours if entry not in pairs]
        theirs = [entry for entry in theirs if entry not in taken]
    return list(pairs.items()), [x for x in ours if x.amount], [x for x in theirs if x.amount]


def _is_only_layout(
    unequal: list[tuple[Entry, Entry]], ours: list[Entry], theirs: list[Entry], amounts: _Amounts
) -> bool:
    """Whether the unpaired entries are charges and discounts that the other side has elsewhere.

    It may have split them, summed them up, or put them into its items' amounts.
    """
    if any(x.is_item and x.line.qty is not None and x.amount > 0 for x in (*ours, *theirs)):
        return False
    gaps = [other.amount - one.amount for one, other in unequal]
    if amounts.may_be_gross and ours and theirs and not gaps:
        return True  # They differ by their tax, and the totals have been compared.
    apart = [*(entry.amount for entry in ours), *(-entry.amount for entry in theirs)]
    raised, can_raise = (sum(x for x in side if x > 0) for side in (gaps, apart))
    return sum(gaps) == sum(apart) and raised <= can_raise


def _other_amount(ours: Entry | None, theirs: Entry | None) -> Finding:
    entry = ours or theirs
    assert entry is not None
    cite = entry.line.cite
    assert isinstance(cite, PageCite)
    on_page, in_xml = (each.line.amount if each else None for each in (ours, theirs))
    return differs("lines", f"The amount of {entry.what}", on_page, in_xml, cite, entry.line.box)


def _other_item(ours: Entry, theirs: Entry) -> Iterator[Finding]:
    line, stated = ours.line, theirs.line
    assert isinstance(line.cite, PageCite)
    place = line.cite, line.box
    if not (ours.is_item and theirs.is_item):
        return
    if not _is_the_same_quantity(line, stated):
        yield differs("lines", f"The quantity of {ours.what}", line.qty, stated.qty, *place)
    elif line.sku and stated.sku and not _share_a_code(ours, theirs):
        item = named(line.description or line.sku)
        yield differs("lines", f"The code of {item}", line.sku, stated.sku, *place)
    elif theirs.xml and not theirs.xml.holds and line.unit_price != stated.unit_price:
        yield differs(
            "lines", f"The price of {ours.what}", line.unit_price, stated.unit_price, *place
        )


def _is_the_same_quantity(line: Line, stated: Line) -> bool:
    if line.qty is None or stated.qty is None:
        return True
    return abs(stated.qty) in (abs(line.qty), abs(line.qty) * (line.pack_size or ONE))


def _share_a_code(ours: Entry, theirs: Entry) -> bool:
    """A page may drop a code's leading zeros, or show one that the XML has only in its text."""
    on_page, in_xml = PageText([ours.line.text, *ours.codes]), PageText([theirs.line.text])
    plain = {squashed(code).lstrip("0") for code in theirs.codes}
    return any(map(on_page.has_code, theirs.codes)) or any(
        in_xml.has_code(code) or squashed(code).lstrip("0") in plain for code in ours.codes
    )


def missing_amounts(text: PageText, xml: XmlInvoice) -> list[Finding]:
    """For pages whose items were read, but do not add up."""
    entries = _entries(xml.invoice, xml.lines)
    items = [entry for entry in entries if entry.is_item and entry.amount]
    missing = [entry for entry in items if not text.has_sum(entry.amount)]
    # If none stands there, the page has them with tax.
    return [_other_amount(None, entry) for entry in missing if len(missing) < len(items)]
