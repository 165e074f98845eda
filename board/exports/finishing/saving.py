"""The last things that happen to a PDF: it is made to meet its standards, and saved."""

import io
import secrets
from collections.abc import Sequence
from typing import Any

import pikepdf

from ...problems import PdfNonconforming
from ..steps import AnyStep
from ..steps.contents import Encrypt, Shrink
from ..steps.standards import FacturX, PdfA, PdfALevel, PdfUA
from . import factur_x, metadata, pdfa, pdfua
from .batch import Batch, NamedPdf

_BASIC_LEVELS: dict[str, PdfALevel] = {"1": "1b", "2": "2b", "3": "3b"}
_NEWEST_FOR_UA = "1.7"


def finished(named: NamedPdf, steps: Sequence[AnyStep], batch: Batch) -> bytes:
    """The standards come after all changes, so that no change can make a label untrue."""
    encrypt = next((step for step in steps if isinstance(step, Encrypt)), None)
    level = _meet_standards(named, steps, batch, is_encrypted=encrypt is not None)
    options: dict[str, Any] = {"min_version": named.version}
    if level:
        options = dict(pdfa.save_options(level))
    elif named.version > _NEWEST_FOR_UA and metadata.read(named.pdf).get("pdfua"):
        options = {"force_version": _NEWEST_FOR_UA}
    if level != "1b" and any(isinstance(step, Shrink) for step in steps):
        options["object_stream_mode"] = pikepdf.ObjectStreamMode.generate
    if encrypt:
        options["encryption"] = _encryption(encrypt)
    named.pdf.save(file := io.BytesIO(), **{"fix_metadata_version": False, **options})
    return file.getvalue()


def _meet_standards(
    named: NamedPdf, steps: Sequence[AnyStep], batch: Batch, *, is_encrypted: bool
) -> PdfALevel | None:
    """Meet those that were asked for, and those that the PDF came with, as far as it still can."""
    had = metadata.Labels() if named.is_printed else metadata.take_labels(named.pdf)

    def lose(standard: str, why: str) -> None:
        message = f"{named.name} was a {standard}, and the result is not: {why}"
        batch.warn("standard_lost", named.name, message)

    if (wants_ua := any(isinstance(step, PdfUA) for step in steps)) or had.pdfua == "1":
        try:
            pdfua.conform(named, batch)
        except PdfNonconforming as problem:
            if wants_ua:
                raise
            lose("PDF/UA-1", problem.detail)
    elif had.pdfua:
        lose(f"PDF/UA-{had.pdfua}", "Tympan can check only PDF/UA-1.")
    for other in had.others:
        lose(other, "Tympan cannot check that standard.")

    level = next((step.level for step in steps if isinstance(step, PdfA)), None)
    for step in steps:
        if isinstance(step, FacturX):
            factur_x.embed(step, named, batch)
            level = "3b"
    if level:
        pdfa.conform(named, level, batch)
    elif had.pdfa and is_encrypted:
        lose(f"PDF/A-{had.pdfa}", "a PDF/A cannot be encrypted.")
    elif had.pdfa:
        level = _BASIC_LEVELS.get(had.pdfa[0])
        try:
            if level:
                pdfa.conform(named, level, batch)
        except PdfNonconforming as problem:
            lose(f"PDF/A-{had.pdfa}", problem.detail)
            return None
        if level != had.pdfa:
            lose(f"PDF/A-{had.pdfa}", "Tympan can check only 1b, 2b and 3b.")
    return level


def _encryption(step: Encrypt) -> pikepdf.Encryption:
    allowed = pikepdf.Permissions(
        accessibility=True,
        extract=step.allow_copying,
        modify_annotation=step.allow_annotating,
        modify_assembly=step.allow_assembling,
        modify_form=step.allow_filling_forms,
        modify_other=step.allow_modifying,
        print_lowres=step.allow_printing,
        print_highres=step.allow_printing,
    )
    # If the one password were the owner's too, it would lift the restrictions for every reader.
    unknown = secrets.token_urlsafe(32) if step.restricts else step.user_password
    owner = step.owner_password or unknown
    return pikepdf.Encryption(owner=owner, user=step.user_password, R=6, allow=allowed)
