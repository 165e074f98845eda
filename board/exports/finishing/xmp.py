"""XMP, the XML in which a PDF describes itself."""

import copy
import itertools
import re
from collections.abc import Iterable, Mapping
from typing import Literal

import pikepdf
from lxml import etree

Element = etree._Element
Container = Literal["Alt", "Bag", "Seq"]

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
    "pdf": "http://ns.adobe.com/pdf/1.3/",
    "pdfx": "http://ns.adobe.com/pdfx/1.3/",  # Custom names. It has nothing to do with PDF/X.
    "pdfaid": "http://www.aiim.org/pdfa/ns/id/",
    "pdfuaid": "http://www.aiim.org/pdfua/ns/id/",
    "pdfxid": "http://www.npes.org/pdfx/ns/id/",
    "pdfvtid": "http://www.npes.org/pdfvt/ns/id/",
    "pdfe": "http://www.aiim.org/pdfe/ns/id/",
    "pdfd": "http://pdfa.org/declarations/",
    "pdfaExtension": "http://www.aiim.org/pdfa/ns/extension/",
    "pdfaSchema": "http://www.aiim.org/pdfa/ns/schema#",
    "pdfaProperty": "http://www.aiim.org/pdfa/ns/property#",
}
_XML = "http://www.w3.org/XML/1998/namespace"
_LANGUAGE = f"{{{_XML}}}lang"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PACKET = b'<?xpacket begin="\xef\xbb\xbf" id="W5M0MpCehiHzreSzNTczkc9d"?>\n%s<?xpacket end="w"?>'


def full_name(name: str) -> str:
    """From `dc:title` to `{namespace}title`. A name that has the second form stays as it is."""
    if name.startswith("{"):
        return name
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def namespace_of(name: str) -> str:
    return name[1:].rpartition("}")[0]


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def xml_text(text: str) -> str:
    """Without the characters that XML cannot hold."""
    return _NOT_IN_XML.sub("", text)


def container_of(element: Element) -> str | None:
    """Alt, Bag or Seq, if the property is a well-formed list of plain texts."""
    if len(element) != 1 or element.attrib or element[0].attrib or not len(element[0]):
        return None
    kind, items = local_name(str(element[0].tag)), list(element[0])
    if element[0].tag != full_name(f"rdf:{kind}"):
        return None
    if kind == "Alt" and items[0].get(_LANGUAGE) != "x-default":
        return None
    plain = (full_name("rdf:li"), 0, [_LANGUAGE] if kind == "Alt" else [])
    return kind if all((item.tag, len(item), item.keys()) == plain for item in items) else None


class Xmp:
    """The properties of a PDF, read into memory. XMP that is not well formed has none."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        self.properties: dict[str, Element] = {}
        self.prefixes = {uri: prefix for prefix, uri in NAMESPACES.items()}
        root = _parsed(pdf.Root.get("/Metadata"))
        for rdf in () if root is None else root.iter(full_name("rdf:RDF")):
            for description in rdf:
                self._read(description)

    def _read(self, description: Element) -> None:
        for name, text in description.items():
            if namespace_of(name) not in ("", _XML, NAMESPACES["rdf"]):
                self.set(name, text)
        for element in description.iterchildren(etree.Element):
            if namespace_of(name := str(element.tag)) not in ("", NAMESPACES["rdf"]):
                self.properties[name] = element
        for element in description.iter(etree.Element):
            for prefix, uri in element.nsmap.items():
                if prefix:
                    self.prefixes.setdefault(uri, prefix)

    def texts(self, name: str) -> list[str]:
        """The items of a list, or the one value. Among translations, the default comes first."""
        if (element := self.properties.get(full_name(name))) is None:
            return []
        items = element.findall("*/rdf:li", NAMESPACES) or [element]
        items.sort(key=lambda item: item.get(_LANGUAGE) != "x-default")
        return [item.text for item in items if item.text and not len(item)]

    def text(self, name: str) -> str | None:
        return next(iter(self.texts(name)), None)

    def set(self, name: str, text: str, container: Container | None = None) -> None:
        """An empty text removes the property."""
        self.remove(name := full_name(name))
        if not text:
            return
        element = self.properties[name] = etree.Element(name)
        if container:
            items = etree.SubElement(element, full_name(f"rdf:{container}"))
            element = etree.SubElement(items, full_name("rdf:li"))
            if container == "Alt":
                element.set(_LANGUAGE, "x-default")
        element.text = xml_text(text)

    def remove(self, *names: str) -> None:
        for name in names:
            self.properties.pop(full_name(name), None)

    def names_in(self, namespace: str) -> list[str]:
        return [name for name in self.properties if namespace_of(name) == namespace]

    def store(self) -> None:
        """Write the properties into the PDF, in the place of those that it had."""
        root = etree.Element("{adobe:ns:meta/}xmpmeta", nsmap={"x": "adobe:ns:meta/"})
        rdf = etree.SubElement(root, full_name("rdf:RDF"), nsmap={"rdf": NAMESPACES["rdf"]})
        for _, names in itertools.groupby(sorted(self.properties), namespace_of):
            elements = [copy.deepcopy(self.properties[name]) for name in names]
            about = {full_name("rdf:about"): ""}
            tag, declared = full_name("rdf:Description"), self._declarations(elements)
            etree.SubElement(rdf, tag, about, declared).extend(elements)
        packet = _PACKET % etree.tostring(root, encoding="utf-8", pretty_print=True)
        self._pdf.Root.Metadata = self._pdf.make_stream(
            packet, Type=pikepdf.Name.Metadata, Subtype=pikepdf.Name.XML
        )

    def _declarations(self, elements: Iterable[Element]) -> Mapping[str, str]:
        used = {namespace_of(str(part.tag)) for each in elements for part in each.iter()}
        return {self.prefixes[uri]: uri for uri in sorted(used) if uri in self.prefixes}


def _parsed(stream: object) -> Element | None:
    if not isinstance(stream, pikepdf.Stream):
        return None
    parser = etree.XMLParser(
        resolve_entities=False, remove_blank_text=True, remove_comments=True, remove_pis=True
    )
    try:
        content = stream.read_bytes()
        # Some writers pad the packet with zero bytes, which are not XML.
        is_wide = b"\0" in content[:4]
        root = etree.fromstring(content if is_wide else content.strip(b"\0 \r\n\t"), parser)
    except (pikepdf.PdfError, pikepdf.DataDecodingError, etree.XMLSyntaxError):
        return None
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root
