"""The stage `remediate`, which makes PDF/A, PDF/UA and Factur-X."""

from ...steps import AnyStep
from ...steps.metadata import Metadata
from ...steps.standards import FacturX, PdfA, PdfUA
from .stage import Operation, Stage, lacking, quoted

_PROFILES = (
    *("PDF/A-1a", "PDF/A-1b", "PDF/A-2a", "PDF/A-2b", "PDF/A-2u", "PDF/A-3a", "PDF/A-3b"),
    *("PDF/A-3u", "PDF/A-4", "PDF/A-4e", "PDF/A-4f", "PDF/UA-1", "PDF/UA-2", "Factur-X"),
)
_OF_INVOICES = {"xml", "level", "documentType"}


def profiles_of(stage: Stage) -> list[str]:
    """One, or a PDF/A with a PDF/UA."""
    given = stage.options.get("profile", "")
    return (given or [""]) if isinstance(given, list) else [given]


def _remediate(stage: Stage) -> list[AnyStep]:
    given, profiles = stage.options, profiles_of(stage)
    for profile in profiles:
        if profile not in _PROFILES:
            choices = ", ".join(_PROFILES)
            raise ValueError(f'"profile" must be one of {choices}, got {quoted(profile)}')
    if len(profiles) > 2:
        raise ValueError('"profile" may pair one PDF/A profile with one PDF/UA profile')
    if "Factur-X" not in profiles and given.keys() & _OF_INVOICES:
        raise ValueError('"xml", "level" and "documentType" only apply to the Factur-X profile')
    if "figureAltText" in given:
        raise lacking('"figureAltText"; give each picture its own description')
    if given.get("aggressive"):  # It only permits changes, and what Tympan cannot mend is refused.
        stage.form.ignore_member(stage.op, "aggressive")
    steps: list[AnyStep] = [_standard(stage, profile) for profile in profiles]
    if "language" in given:
        steps.insert(0, stage.step(Metadata, op="metadata", language=given["language"]))
    return steps


def _standard(stage: Stage, profile: str) -> AnyStep:
    match profile:
        case "PDF/A-1b" | "PDF/A-2b" | "PDF/A-3b":
            return stage.step(PdfA, op="pdfa", level=profile)
        case "PDF/UA-1":
            return PdfUA(op="pdfua")
        case "Factur-X":
            file = stage.file("xml", "the uploaded Factur-X invoice XML")
            if "level" not in stage.options:
                raise ValueError('"level" is required with "xml"')
            members = stage.renamed(profile="level", document_type="documentType")
            return stage.step(FacturX, op="factur_x", file=file, check=False, **members)
    raise lacking(f'the "profile" {profile}, only PDF/A-1b, 2b and 3b, PDF/UA-1 and Factur-X')


OPERATIONS = {
    "remediate": Operation(
        "Make PDF/A, PDF/UA-1 or Factur-X",
        _remediate,
        {
            "profile": str | list,
            "aggressive": bool,
            **dict.fromkeys(("language", "figureAltText", "xml", "level", "documentType"), str),
        },
    )
}
