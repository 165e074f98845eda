"""The steps that ask for a standard. Wherever they stand, the finished file meets it."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from .step import AssetPath, Step


def _short_form(level: object) -> object:
    return level.lower().removeprefix("pdf/a-") if isinstance(level, str) else level


PdfALevel = Literal["1b", "2b", "3b"]
WrittenLevel = Annotated[PdfALevel, BeforeValidator(_short_form)]
# COMFORT is a profile of Order-X, which is the same standard for orders.
Profile = Literal["MINIMUM", "BASIC WL", "BASIC", "EN 16931", "EXTENDED", "XRECHNUNG", "COMFORT"]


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
    profile: Profile | None = Field(None, description="Else the profile that the XML names")
    document_type: Literal["INVOICE", "ORDER", "ORDER_RESPONSE", "ORDER_CHANGE"] = "INVOICE"
    version: Annotated[str, StringConstraints(pattern=r"^[0-9][0-9.p]{0,9}$")] = "1.0"
    check: bool = Field(
        True, description="Refuse a file that is not the XML of such a document; else only warn"
    )

    @model_validator(mode="after")
    def _fits_the_template(self) -> Self:
        is_other = self.profile not in (None, "EN 16931") or self.document_type != "INVOICE"
        if is_other and not self.file:
            raise ValueError("give the XML as file: the template makes only an EN 16931 invoice")
        return self

    @property
    def assets(self) -> tuple[str, ...]:
        return (self.file,) if self.file else ()
