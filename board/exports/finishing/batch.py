"""The PDFs that a job has in hand while its steps run, and what those steps share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pikepdf

from ....supervisor.browser.messages import MAX_WARNINGS
from ...problems import InvalidRequest
from ..steps.page_sets import pages_of


@dataclass
class NamedPdf:
    name: str
    pdf: pikepdf.Pdf
    is_printed: bool = False  # Whether all of it came from our browser, and none from an upload.
    invoice_xml: bytes | None = field(default=None, repr=False)
    upload: bytes | None = field(default=None, repr=False)  # As it came.
    least_version: str = "1.3"  # That of the newest PDF that it has pages of.

    @property
    def version(self) -> str:
        return max(self.pdf.pdf_version, self.least_version)

    def page_indexes(self, pages: str | None) -> list[int]:
        """From 0. None stands for all pages."""
        count = len(self.pdf.pages)
        try:
            return pages_of(pages or "1-", count)
        except LookupError as beyond:
            raise self.no_page(beyond.args[0]) from None

    def no_page(self, number: int) -> InvalidRequest:
        """A negative number counts from the end."""
        count, page = len(self.pdf.pages), str(number).replace("-", "r")
        return InvalidRequest(f"{self.name} has no page {page}: it ends with page {count}.")


@dataclass
class Batch:
    pdfs: list[NamedPdf]
    assets: Mapping[str, bytes] = field(repr=False)  # By path. All that the steps name are here.
    # The marks that the browser has printed, by the key that `printed_marks` gives each.
    marks: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    warnings: list[dict[str, str]] = field(default_factory=list)
    # What is copied from one PDF to another is read only on saving, so its source must live on.
    sources: list[pikepdf.Pdf] = field(default_factory=list)

    def warn(self, code: str, about: str, message: str) -> None:
        """Say that a file is not all that its owner may expect. `about` is the file's name."""
        warning = {"code": code, "url": about, "message": message}
        if warning not in self.warnings and len(self.warnings) < MAX_WARNINGS:
            self.warnings.append(warning)
