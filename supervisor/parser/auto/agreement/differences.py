"""The finding that the pages and the XML say different things."""

from decimal import Decimal

from ...model import Box, Difference, Finding, PageCite
from ...wording import named


def differs(
    member: str,
    what: str,
    on_page: str | Decimal | None,
    in_xml: str | Decimal | None,
    cite: PageCite | None,
    box: Box | None = None,
) -> Finding:
    """`what` begins the sentence. A value is None where that side does not have the thing."""
    if on_page is None:
        says = f"{what} is {_shown(in_xml)} in the XML, and that does not stand on the page."
    elif in_xml is None:
        says = f"{what} is {_shown(on_page)} on the page, and the XML does not have it."
    else:
        says = f"{what} is {_shown(on_page)} on the page, but {_shown(in_xml)} in the XML."
    difference = Difference(member, _written(on_page), _written(in_xml))
    return Finding("xml_differs", says, cite=cite, box=box, difference=difference)


def _shown(value: str | Decimal | None) -> str | None:
    return named(value) if isinstance(value, str) else _written(value)


def _written(value: str | Decimal | None) -> str | None:
    return f"{value:f}" if isinstance(value, Decimal) else value
