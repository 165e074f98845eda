"""Writes the claim to be a PDF/A into XMP, and brings the rest of the XMP under its rules."""

import itertools
import re
from collections.abc import Mapping

import pikepdf
from lxml import etree

from ...steps.standards import PdfALevel
from .. import metadata
from ..xmp import NAMESPACES, Element, Xmp, container_of, full_name, local_name, namespace_of

# The properties that every part of PDF/A knows, by type. It knows more, which are seldom used.
_KNOWN_BY_TYPE = {
    "Text": "dc:coverage dc:format dc:identifier dc:source pdf:Keywords pdf:PDFVersion"
    " pdf:Producer xmp:CreatorTool xmp:Nickname xmpMM:DocumentID xmpMM:VersionID"
    " xmpRights:Certificate xmpRights:WebStatement xmp:CreateDate xmp:ModifyDate xmpRights:Marked",
    "Lang Alt": "dc:description dc:rights dc:title xmpRights:UsageTerms",
    "bag Text": "dc:contributor dc:language dc:publisher dc:relation dc:subject dc:type"
    " xmp:Identifier xmpRights:Owner",
    "seq Text": "dc:creator",
}
_KNOWN = {full_name(name): kind for kind, names in _KNOWN_BY_TYPE.items() for name in names.split()}
_LISTS: Mapping[str | None, str] = {"Alt": "Lang Alt", "Bag": "bag Text", "Seq": "seq Text"}
_FORMATS = {
    full_name("xmpRights:Marked"): "True|False",
    full_name("dc:format"): r"[-\w+.]+/[-\w+.]+",
}
# A file may not define properties of its own in the namespaces of XMP and of the standards.
_RESERVED = ("http://ns.adobe.com/", "http://purl.org/dc/elements/", "http://www.aiim.org/pdfa/")
_UA_PART = full_name("pdfuaid:part")


def write_label(pdf: pikepdf.Pdf, level: PdfALevel) -> None:
    with metadata.editing(pdf) as xmp:
        # What is left out is structures, such as the history of changes, and faulty values.
        own: dict[str, str] = {}
        for name, element in xmp.properties.copy().items():
            kind, namespace = _type_of(element), namespace_of(name)
            is_reserved = namespace.startswith(_RESERVED) and namespace != NAMESPACES["pdfx"]
            if kind and not is_reserved:
                own[name] = "Integer" if name == _UA_PART else kind
            elif not kind or _KNOWN.get(name) != kind:
                xmp.remove(name)
        if own:
            _define(own, xmp)
        xmp.set("pdfaid:part", level[0])
        xmp.set("pdfaid:conformance", "B")


def _type_of(element: Element) -> str | None:
    if len(element):
        return _LISTS.get(container_of(element))
    is_valid = re.fullmatch(_FORMATS.get(str(element.tag), ".*"), element.text or "", re.DOTALL)
    return "Text" if is_valid and not element.attrib else None


def _define(types: Mapping[str, str], xmp: Xmp) -> None:
    """Describe the properties that PDF/A does not know, in what it calls extension schemas."""
    schemas = etree.Element(full_name("pdfaExtension:schemas"))
    bag = etree.SubElement(schemas, full_name("rdf:Bag"))
    for number, (uri, names) in enumerate(itertools.groupby(sorted(types), namespace_of)):
        prefix = xmp.prefixes.get(uri)
        if not prefix or next(u for u, p in xmp.prefixes.items() if p == prefix) != uri:
            prefix = xmp.prefixes[uri] = f"extension{number}"
        about = {"schema": f"The {prefix} properties", "namespaceURI": uri, "prefix": prefix}
        listing = etree.SubElement(
            _item(bag, "pdfaSchema", about), full_name("pdfaSchema:property")
        )
        properties = etree.SubElement(listing, full_name("rdf:Seq"))
        for name in names:
            about = {
                "name": local_name(name),
                "valueType": types[name],
                "category": "internal" if name == _UA_PART else "external",
                "description": local_name(name),
            }
            _item(properties, "pdfaProperty", about)
    xmp.properties[str(schemas.tag)] = schemas


def _item(container: Element, prefix: str, fields: Mapping[str, str]) -> Element:
    item = etree.SubElement(
        container, full_name("rdf:li"), {full_name("rdf:parseType"): "Resource"}
    )
    for name, text in fields.items():
        etree.SubElement(item, full_name(f"{prefix}:{name}")).text = text
    return item
