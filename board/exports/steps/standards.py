"""The steps that ask for a standard. Wherever they stand, the finished file meets it."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from .step import AssetPath, Step


def _short_form(level: object) -> object:
    return level.lower().removeprefix("pdf/a-") if isinstance(level, str) else level


PdfALevel = Literal["1b", "2b", "3b"]
WrittenLevel = Annotated[PdfALevel, BeforeValidator(_short_form)]


class PdfA(Step):
    """Make a PDF/A, for archives."""

    op: Literal["pdfa"]
    level: WrittenLevel = "2b"


class PdfUA(Step):
    """Make a PDF/UA-1, which a screen reader can read."""

    op: Literal["pdfua"]


class FacturX(Step):
    """Make a PDF/A-3b that carries an electronic invoice."""

    op: Literal["factur_x"]
    file: AssetPath | None = Field(
        None, description="The asset that is the XML; else the invoice template makes it"
    )
    profile: Literal["MINIMUM", "BASIC WL", "BASIC", "EN 16931", "EXTENDED", "XRECHNUNG"] = (
        "EN 16931"
    )
    document_type: Literal["INVOICE", "ORDER", "ORDER_RESPONSE", "ORDER_CHANGE"] = "INVOICE"
    version: Annotated[str, StringConstraints(pattern=r"^[0-9][0-9.p]{0,9}$")] = "1.0"

    @property
    def assets(self) -> tuple[str, ...]:
        return (self.file,) if self.file else ()
