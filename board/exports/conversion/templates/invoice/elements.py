"""Builds the elements of CII, and leaves out those that would be empty."""

import datetime
from decimal import Decimal

from lxml import etree

from .data import legible

_STANDARD = "urn:un:unece:uncefact:data:standard"
NAMESPACES = {
    "rsm": f"{_STANDARD}:CrossIndustryInvoice:100",
    "ram": f"{_STANDARD}:ReusableAggregateBusinessInformationEntity:100",
    "qdt": f"{_STANDARD}:QualifiedDataType:100",
    "udt": f"{_STANDARD}:UnqualifiedDataType:100",
}

Node = etree._Element | None


def node(path: str, *content: Node | str | Decimal, **attributes: str) -> Node:
    """Nested elements, with the content in the innermost. None if there is no content.

    The path has names with `/` between them. A name without a prefix has `ram`.
    """
    outer, _, inner = path.partition("/")
    if inner:
        return node(outer, node(inner, *content, **attributes))
    prefix, _, name = outer.rpartition(":")
    element = etree.Element(f"{{{NAMESPACES[prefix or 'ram']}}}{name}")
    element.attrib.update({name: value for name, value in attributes.items() if value})
    for each in content:
        if isinstance(each, Decimal):
            element.text = f"{each + 0:f}"  # Adding zero takes the sign off a negative zero.
        elif isinstance(each, str):
            element.text = legible(each)
        elif each is not None:
            element.append(each)
    return element if element.text or len(element) else None


def day_node(path: str, day: datetime.date | None, prefix: str = "udt") -> Node:
    digits = day.isoformat().replace("-", "") if day else None
    return node(f"{path}/{prefix}:DateTimeString", digits, format="102")
