"""What a PDF says of itself. It says so twice, in its information dictionary and in XMP."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pikepdf
from pikepdf.models.metadata import decode_pdf_date, encode_pdf_date

from ..steps.metadata import LABEL_PREFIXES, STANDARD_NAMES, Metadata
from .batch import Batch, NamedPdf
from .xmp import (
    NAMESPACES,
    Container,
    Xmp,
    container_of,
    full_name,
    local_name,
    namespace_of,
    xml_text,
)

# Where XMP has each member of the step.
_PROPERTIES: Mapping[str, tuple[str, Container | None]] = {
    "title": ("dc:title", "Alt"),
    "author": ("dc:creator", "Seq"),
    "subject": ("dc:description", "Alt"),
    "keywords": ("pdf:Keywords", None),
    "creator": ("xmp:CreatorTool", None),
    "producer": ("pdf:Producer", None),
    "created": ("xmp:CreateDate", None),
    "modified": ("xmp:ModifyDate", None),
    "trapped": ("pdf:Trapped", None),
    "copyright": ("dc:rights", "Alt"),
    "marked": ("xmpRights:Marked", None),
    "language": ("dc:language", "Bag"),
    "pdf_version": ("pdf:PDFVersion", None),
}
_DATES = ("created", "modified")
_XML_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]*")
# The key in the information, and the namespace in XMP, by which each further standard is claimed.
_OTHER_STANDARDS = {
    "PDF/X": ("GTS_PDFXVersion", "pdfxid"),
    "PDF/VT": ("GTS_PDFVTVersion", "pdfvtid"),
    "PDF/E": ("ISO_PDFEVersion", "pdfe"),
}
_LABEL_NAMESPACES = ("pdfaid", "pdfuaid", "pdfxid", "pdfvtid", "pdfe", "pdfd")


@dataclass(frozen=True)
class Labels:
    """The standards that a PDF claims to meet."""

    pdfa: str | None = None  # Such as 2b or 4.
    pdfua: str | None = None  # Such as 1.
    others: tuple[str, ...] = ()  # Such as PDF/X-4.


def load() -> None:
    with pikepdf.new() as pdf:
        pdf.docinfo.CreationDate = "D:20200101000000Z"
        reconcile(pdf)
        read(pdf)


def read(pdf: pikepdf.Pdf) -> dict[str, object]:
    """The members of the step that the PDF has a value for, and its labels."""
    xmp = Xmp(pdf)
    values = _values(pdf, xmp)
    found: dict[str, object] = dict(values)
    if keywords := values.get("keywords"):
        found["keywords"] = [word.strip() for word in re.split("[,;]", keywords) if word.strip()]
    if marked := values.get("marked"):
        found["marked"] = marked.lower() == "true"
    labels = _labels(pdf, xmp)
    return {**found, "custom": _custom(pdf, xmp), "pdfa": labels.pdfa, "pdfua": labels.pdfua}


def write(step: Metadata, named: NamedPdf, batch: Batch) -> None:
    with editing(named.pdf) as xmp:
        for member in _PROPERTIES:
            if (value := getattr(step, member)) is not None:
                _set(named.pdf, xmp, member, _as_text(value))
        for name, text in step.custom.items():
            _set_custom(named.pdf, xmp, name, text)


def title_of(pdf: pikepdf.Pdf) -> str | None:
    return _values(pdf, Xmp(pdf)).get("title")


def label_pdfua(pdf: pikepdf.Pdf, title: str) -> None:
    """Claim PDF/UA-1, which demands a title."""
    with editing(pdf) as xmp:
        _set(pdf, xmp, "title", title)
        xmp.set("pdfuaid:part", "1")


def label_invoice(pdf: pikepdf.Pdf, namespace: str, properties: Mapping[str, str]) -> None:
    """Set the `fx:` properties of Factur-X or Order-X, in the place of an earlier invoice's."""
    with editing(pdf) as xmp:
        _remove_invoices(xmp)
        xmp.prefixes[namespace] = "fx"
        for name, text in properties.items():
            xmp.set(f"{{{namespace}}}{name}", text)


def is_invoice(pdf: pikepdf.Pdf) -> bool:
    """Whether it is labelled as a Factur-X or ZUGFeRD invoice."""
    return bool(_invoices(Xmp(pdf)))


def drop_invoice_label(pdf: pikepdf.Pdf) -> None:
    if _invoices(xmp := Xmp(pdf)):
        _remove_invoices(xmp)
        xmp.store()


def take_labels(pdf: pikepdf.Pdf) -> Labels:
    """Read the claims to meet a standard, and remove them."""
    xmp = Xmp(pdf)
    labels, count = _labels(pdf, xmp), len(xmp.properties)
    for prefix in _LABEL_NAMESPACES:
        xmp.remove(*xmp.names_in(NAMESPACES[prefix]))
    xmp.remove(*(name for name in xmp.properties.copy() if _is_label(local_name(name))))
    for name in _information(pdf):
        if _is_label(name):
            del pdf.docinfo[f"/{name}"]
    # An electronic invoice stays one for as long as it carries its XML.
    for namespace, file_name in _invoices(xmp).items():
        if file_name not in pdf.attachments:
            xmp.remove(*xmp.names_in(namespace))
    # XMP that could not be read goes too, as a more lenient reader may find a claim in it.
    if "/Metadata" in pdf.Root and (len(xmp.properties) != count or not count):
        xmp.store()
    return labels


def reconcile(pdf: pikepdf.Pdf) -> None:
    """Give each of the two places what only the other has."""
    with editing(pdf):
        pass


@contextmanager
def editing(pdf: pikepdf.Pdf) -> Iterator[Xmp]:
    """The PDF's XMP, made to agree with its information, and stored at the end."""
    xmp = Xmp(pdf)
    values, custom = _values(pdf, xmp), _custom(pdf, xmp)
    for member in _PROPERTIES:
        _set(pdf, xmp, member, values.get(member, ""))
    for name, text in custom.items():
        if _XML_NAME.fullmatch(name):
            _set_custom(pdf, xmp, name, text)
    yield xmp
    xmp.store()


def _information(pdf: pikepdf.Pdf) -> dict[str, str]:
    if not isinstance(information := pdf.trailer.get("/Info"), pikepdf.Dictionary):
        return {}
    return {name[1:]: _text_of(value) for name, value in information.items()}


def _text_of(value: object) -> str:
    if isinstance(value, pikepdf.Name):
        return bytes(value)[1:].decode(errors="replace")
    if isinstance(value, bool):
        return str(value)
    try:
        return xml_text(str(value)) if isinstance(value, pikepdf.String) else ""
    except UnicodeDecodeError:
        return ""


def _values(pdf: pikepdf.Pdf, xmp: Xmp) -> dict[str, str]:
    """Where the two places differ, the information counts, as most viewers show that."""
    information = _information(pdf)
    values = {}
    for member, (name, container) in _PROPERTIES.items():
        first = information.get(STANDARD_NAMES.get(member, ""), "")
        second = "; ".join(xmp.texts(name)) if container == "Seq" else xmp.text(name) or ""
        if member == "language":
            first = _text_of(pdf.Root.get("/Lang"))
        if member in _DATES:
            first, second = _iso_date(first), _iso_date(second)
        values[member] = first or second
    if values["trapped"] not in ("True", "False", "Unknown"):
        del values["trapped"]
    return {member: text for member, text in values.items() if text}


def _custom(pdf: pikepdf.Pdf, xmp: Xmp) -> dict[str, str]:
    in_xmp = {local_name(name): xmp.text(name) for name in xmp.names_in(NAMESPACES["pdfx"])}
    return {
        name: text
        for name, text in (in_xmp | _information(pdf)).items()
        if text and name not in STANDARD_NAMES.values() and not _is_label(name)
    }


def _iso_date(text: str) -> str:
    """From the notation of PDF or of XMP. Empty if it is neither."""
    for parse in (decode_pdf_date, datetime.fromisoformat):
        try:
            return _as_text(parse(text.strip()))
        except (ValueError, TypeError, OverflowError):
            continue
    return ""


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        # A PDF has no fractions of a second, and validators differ on a date without a zone.
        if (offset := value.utcoffset()) is None or offset % timedelta(minutes=1):
            value = value.replace(tzinfo=UTC) - (offset or timedelta())
        return value.isoformat(timespec="seconds")
    return xml_text(", ".join(value) if isinstance(value, tuple) else str(value))


def _set(pdf: pikepdf.Pdf, xmp: Xmp, member: str, text: str) -> None:
    name, container = _PROPERTIES[member]
    # An unchanged value keeps its translations, or its further languages.
    element = xmp.properties.get(full_name(name))
    is_list = (
        container in ("Alt", "Bag") and element is not None and container_of(element) == container
    )
    if not (is_list and xmp.text(name) == text):
        xmp.set(name, text, container)
    if member == "language":
        _put(pdf.Root, "Lang", text)
    elif member == "trapped":
        _put(pdf.docinfo, "Trapped", pikepdf.Name(f"/{text}") if text else "")
    elif member in _DATES and text:
        _put(pdf.docinfo, STANDARD_NAMES[member], encode_pdf_date(datetime.fromisoformat(text)))
    elif member in STANDARD_NAMES:
        _put(pdf.docinfo, STANDARD_NAMES[member], text)


def _set_custom(pdf: pikepdf.Pdf, xmp: Xmp, name: str, text: str) -> None:
    xmp.set(f"pdfx:{name}", text)
    _put(pdf.docinfo, name, xml_text(text))


def _put(dictionary: pikepdf.Object, name: str, value: str | pikepdf.Name) -> None:
    if value != "":
        dictionary[f"/{name}"] = value
    elif f"/{name}" in dictionary:
        del dictionary[f"/{name}"]


def _is_label(name: str) -> bool:
    return name.startswith(LABEL_PREFIXES)


def _labels(pdf: pikepdf.Pdf, xmp: Xmp) -> Labels:
    def claim(name: str) -> str:
        return (xmp.text(name) or "").strip()[:40]

    information, others = _information(pdf), []
    for standard, (key, prefix) in _OTHER_STANDARDS.items():
        version = information.get(key, "")[:40] or claim(f"{prefix}:{key}") or claim(f"pdfx:{key}")
        if version:
            others.append(version if version.startswith(standard) else standard)
    part = claim("pdfaid:part")
    pdfa = part + claim("pdfaid:conformance").lower() if part else None
    return Labels(pdfa, claim("pdfuaid:part") or None, tuple(others))


def _invoices(xmp: Xmp) -> dict[str, str]:
    """The name of the attached XML, by namespace. Each version of ZUGFeRD has its own."""
    names = [name for name in xmp.properties if local_name(name) == "DocumentFileName"]
    return {namespace_of(name): (xmp.text(name) or "").strip() for name in names}


def _remove_invoices(xmp: Xmp) -> None:
    for namespace in _invoices(xmp):
        xmp.remove(*xmp.names_in(namespace))
