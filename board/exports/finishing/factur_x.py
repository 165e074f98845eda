"""Attaches the XML of an invoice or an order, and labels the PDF as Factur-X or Order-X wants."""

from dataclasses import dataclass

from lxml import etree

from ...problems import InvalidRequest, PdfNonconforming
from ..steps.standards import FacturX, Profile
from . import attachments, metadata
from .batch import Batch, NamedPdf


@dataclass(frozen=True)
class _Standard:
    name: str
    root: str
    xmp_namespace: str
    file_names: tuple[str, ...]  # The usual one, and then the others that readers look for.


_FACTUR_X = _Standard(
    "Factur-X",
    "{urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100}CrossIndustryInvoice",
    "urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#",
    ("factur-x.xml", "xrechnung.xml", "zugferd-invoice.xml"),
)
_ORDER_X = _Standard(
    "Order-X",
    "{urn:un:unece:uncefact:data:SCRDMCCBDACIOMessageStructure:100}SCRDMCCBDACIOMessageStructure",
    "urn:factur-x:pdfa:CrossIndustryDocument:1p0#",
    ("order-x.xml",),
)
_GUIDELINE = "{*}ExchangedDocumentContext/{*}GuidelineSpecifiedDocumentContextParameter/{*}ID"
# The first of these that stands in the guideline's id gives the profile.
_PROFILES: dict[str, Profile] = {
    "xrechnung": "XRECHNUNG",
    ":extended": "EXTENDED",
    ":minimum": "MINIMUM",
    ":basicwl": "BASIC WL",
    ":basic": "BASIC",
    ":comfort": "COMFORT",
    "urn:cen.eu:en16931:2017": "EN 16931",
}
_WITHOUT_LINES = ("MINIMUM", "BASIC WL")  # Their XML says less than the pages.


@dataclass(frozen=True)
class _Placement:
    """The defaults are right for the template's invoice."""

    profile: Profile = "EN 16931"
    standard: _Standard = _FACTUR_X
    name: str = "factur-x.xml"
    relationship: str = "Alternative"


def embed(step: FacturX, named: NamedPdf, batch: Batch) -> None:
    if step.file:
        xml, place = batch.assets[step.file], _placement_of(step.file, step, named.name, batch)
    elif named.invoice_xml:
        xml, place = named.invoice_xml, _Placement()
    else:
        raise InvalidRequest(
            f"There is no XML for {named.name}: only a whole invoice from the built-in template "
            "has its own. Name the XML in the step's `file`."
        )
    for name in list(named.pdf.attachments):
        if name.lower() in place.standard.file_names:  # A reader might take it for the new one.
            del named.pdf.attachments[name]
            message = f"{named.name} had the attachment {name}, which the new XML has replaced."
            batch.warn("xml_replaced", named.name, message)
    description = f"{place.standard.name} XML"
    attachments.add_file(named.pdf, place.name, xml, "text/xml", place.relationship, description)
    properties = {
        "DocumentType": step.document_type,
        "DocumentFileName": place.name,
        "Version": step.version,
        "ConformanceLevel": place.profile,
    }
    metadata.label_invoice(named.pdf, place.standard.xmp_namespace, properties)


def _placement_of(path: str, step: FacturX, about: str, batch: Batch) -> _Placement:
    """For XML that a user brings. It also warns of what is wrong with it, or was not checked."""
    standard = _FACTUR_X if step.document_type == "INVOICE" else _ORDER_X
    try:
        guideline = _guideline_of(batch.assets[path], standard)
    except ValueError as cause:
        message = f"{path} is not the XML that {standard.name} needs: {cause}."
        if step.check:
            raise PdfNonconforming(f"{about} cannot carry its XML. {message}") from None
        batch.warn("xml_invalid", about, f"{message} It was attached all the same.")
        return _Placement(step.profile or _Placement.profile)  # Where Gotenberg puts any file.
    stated = next((name for mark, name in _PROFILES.items() if mark in guideline.lower()), None)
    follows = f"the profile {stated}" if stated else f"the unknown guideline {guideline[:200]!r}"
    if (profile := step.profile or stated) is None:
        raise PdfNonconforming(
            f"{about} cannot carry its XML. {path} follows {follows}. "
            "Correct that, or give the step a `profile`."
        )
    message = f"{path} was checked neither against the pages nor by the rules of its profile."
    batch.warn("xml_unchecked", about, message)
    if profile != stated:
        message = f"{about} is labelled {profile} as you asked, but {path} follows {follows}."
        batch.warn("xml_profile_differs", about, message)
    is_xrechnung = profile == "XRECHNUNG" and standard is _FACTUR_X
    name = "xrechnung.xml" if is_xrechnung else standard.file_names[0]
    return _Placement(
        profile, standard, name, "Data" if profile in _WITHOUT_LINES else "Alternative"
    )


def _guideline_of(xml: bytes, standard: _Standard) -> str:
    """The id of the rules that the XML says it follows. A `ValueError` says why it has none."""
    try:
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, load_dtd=False))
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        raise ValueError(f"it is not well-formed ({error.msg[:200]})") from None
    if root.getroottree().docinfo.doctype:
        raise ValueError("it has a DOCTYPE, which the programs that read invoices refuse")
    if root.tag != standard.root:
        raise ValueError(f"its root element is {root.tag!s:.200}, and must be {standard.root}")
    if not (guideline := root.findtext(_GUIDELINE, "").strip()):
        raise ValueError("it names no profile in GuidelineSpecifiedDocumentContextParameter")
    return guideline
