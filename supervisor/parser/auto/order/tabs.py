"""Which of a workbook's sheets hold the orders to compare."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import islice

from ...model import Order, OrderSummary
from ...outputs import figure
from ...refusal import Refusal, quote
from ...wording import listed
from .export import LONGEST_NUMBER, MAX_AVAILABLE, MAX_CHOICES
from .header_row import empty_order
from .mentions import Clues, Finder, has_order_prefix
from .selection import NotChosen, wanted
from .tab import Tab
from .workbook import read_workbook

_MAY_BE_HIDDEN = frozenset({"empty_order", "missing_column", "unknown_order", "order_not_named"})


def read_tabs(sheets: bytes, names: Mapping[str, str], clues: Clues) -> Order:
    visible, hidden = read_workbook(sheets)
    try:
        return _read([Tab(name, rows, names, clues) for name, rows in visible if rows], clues)
    except Refusal as refusal:
        if hidden and refusal.refused.extra["reason"] in _MAY_BE_HIDDEN:
            hint = f" Hidden sheets are not read. If the order is on {listed(hidden, quote)}, "
            message = f"{refusal.refused.message}{hint}unhide that sheet."
            refusal.refused = replace(refusal.refused, message=message)
        raise


def _read(tabs: list[Tab], clues: Clues) -> Order:
    if not tabs:
        raise empty_order()
    tabs, clues = _asked_by_name(tabs, clues)
    likely = [tab for tab in tabs if tab.looks_like_order]
    if len(tabs) == 1 or not likely:
        return max(tabs, key=lambda tab: tab.likeness).order_for(clues)
    numbers = list(dict.fromkeys(number for tab in likely for number in tab.numbers))
    try:
        chosen = wanted(numbers, clues)
    except NotChosen as failure:
        # The order may be on a sheet whose headings are not known.
        rivals = [tab for tab in tabs if tab in likely or tab.may_list_order(clues)]
        if len(rivals) > 1:
            raise _unclear(rivals, failure.problem) from None
        return likely[0].order_for(clues)
    for number in sorted(chosen):
        if len(holders := [tab for tab in likely if number in tab.numbers]) > 1:
            raise _unclear(holders, f"the order {quote(number)} is on more than one of them")
    holders = [tab for tab in likely if chosen.intersection(tab.numbers)]
    return _joined(holders, [tab.order_among(chosen, clues) for tab in holders])


def _asked_by_name(tabs: list[Tab], clues: Clues) -> tuple[list[Tab], Clues]:
    """A sheet's name may be given in place of an order's number, or before one."""
    for tab in sorted(tabs, key=lambda tab: -len(tab.name)) if len(tabs) > 1 else ():
        name = tab.name.strip()
        given = re.fullmatch(rf"{re.escape(name)}(?:\s*[,;]\s*(.*))?", clues.asked, re.IGNORECASE)
        if not given or not name:
            continue
        stated = [number for each in tabs for number in each.stated_numbers]
        if Finder(stated).find(name) or (has_order_prefix(name) and " " not in name):
            break  # Then it is an order's number, which a sheet also has as its name.
        return [tab], replace(clues, asked=given[1] or "")
    return tabs, clues


def _joined(tabs: list[Tab], orders: list[Order]) -> Order:
    """An invoice may name orders that are on different sheets."""
    if len(orders) == 1:
        return orders[0]
    if len({(order.currency or order.currency_mark, order.tax_basis) for order in orders}) > 1:
        raise _unclear(tabs, "their prices do not state the same currency and basis of tax")
    return replace(
        orders[0],
        lines=tuple(line for order in orders for line in order.lines),
        numbers=tuple(number for order in orders for number in order.numbers),
        suppliers=tuple(dict.fromkeys(name for order in orders for name in order.suppliers)),
        ignored_columns=tuple(dict.fromkeys(c for order in orders for c in order.ignored_columns)),
        available=(),
    )


def _unclear(tabs: list[Tab], problem: str) -> Refusal:
    """Each choice is what the user can give as the order's number."""
    counts = Counter(number for tab in tabs for number in tab.stated_numbers)
    offers = (offer for tab in tabs for offer in _offers(tab, counts))
    summaries = list(islice(offers, MAX_AVAILABLE))
    names, choices = [tab.name for tab in tabs], [summary.number for summary in summaries]
    return Refusal(
        "order_not_found",
        "several_sheets",
        f"The sheets {listed(names, quote, 10)} look like orders, and {problem}. Give one of "
        f"{listed(choices, quote, 10)} as the order number, or hide the sheets that do not count.",
        sheets=[name[:LONGEST_NUMBER] for name in names[:MAX_CHOICES]],
        choices=choices[:MAX_CHOICES],
        orders=[asdict(each) | {"total": figure(each.total)} for each in summaries],
    )


def _offers(tab: Tab, counts: Counter[str]) -> list[OrderSummary]:
    offers = []
    for number in tab.stated_numbers[:MAX_AVAILABLE] or [""]:
        with_sheet = f"{tab.name}, {number}" if len(tab.stated_numbers) > 1 else tab.name
        choice = number if counts[number] == 1 else with_sheet
        offers.append(replace(tab.summary(number), number=choice[:LONGEST_NUMBER]))
    return offers
