"""The fields that put files into a PDF: `embeds`, and the XML of a Factur-X invoice."""

from collections import Counter
from functools import partial
from typing import get_args

from ..steps.contents import Attach
from ..steps.standards import FacturX, Profile
from .form import INVALID, GotenbergForm
from .values import object_of, shortened

_MEMBERS = {"mimeType": "media_type", "relationship": "relationship", "description": "description"}
PROFILES = get_args(Profile)
DOCUMENT_TYPES = get_args(FacturX.model_fields["document_type"].annotation)


def attach_steps(form: GotenbergForm) -> list[Attach]:
    embeds = form.uploaded("embeds")
    names = Counter(upload.name for upload in embeds)
    for name, count in names.items():
        if count > 1:
            form.refuse(f"{INVALID}two files in 'embeds' are named '{name}'")
    members = form.json("embedsMetadata", partial(_members_by_name, names))
    return [
        step
        for upload in embeds
        for step in form.step(
            f"embedsMetadata of '{upload.name}'",
            Attach,
            op="attach",
            file=form.as_asset(upload),
            **members.get(upload.name, {}),
        )
    ]


def _members_by_name(names: Counter[str], given: object) -> dict[str, dict[str, object]]:
    described = object_of(dict, given, "objects, by file name")
    for name, properties in described.items():
        if name not in names:
            raise ValueError(f"no file in 'embeds' is named '{shortened(name)}'")
        if unknown := properties.keys() - _MEMBERS:
            known = ", ".join(_MEMBERS)
            raise ValueError(f"unknown property '{shortened(min(unknown))}', expected {known}")
    return {
        name: {_MEMBERS[key]: value for key, value in properties.items() if value}
        for name, properties in described.items()
    }


def invoice_steps(form: GotenbergForm) -> list[FacturX]:
    """As in Gotenberg, XML that is not an invoice of the stated level is attached all the same."""
    level, files = "facturxConformanceLevel", form.uploaded("facturxXml")
    profile = form.read(level, partial(_one_of, PROFILES, "conformance level"), None)
    kind = form.read("facturxDocumentType", partial(_one_of, DOCUMENT_TYPES, "document type"), None)
    version = form.text("facturxVersion") or "1.0"
    if files and not profile:
        form.refuse(f"{INVALID}'{level}' is required when 'facturxXml' is provided")
    if profile and not files:
        form.refuse(f"{INVALID}'facturxXml' file is required when '{level}' is set")
    if len(files) > 1:
        form.refuse(f"{INVALID}'facturxXml' may be one file only")
    if not (files and profile):
        return []
    members = {"profile": profile, "document_type": kind or "INVOICE", "version": version}
    file = form.as_asset(files[0])
    return form.step("facturxVersion", FacturX, op="factur_x", file=file, check=False, **members)


def _one_of(choices: tuple[str, ...], what: str, text: str) -> str:
    if text not in choices:
        raise ValueError(f"unsupported {what} '{shortened(text)}'")
    return text
