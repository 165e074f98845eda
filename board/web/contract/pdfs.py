"""Describes what the step `describe` tells of PDFs, which a child process writes as JSON."""

from .models import OpenModel, always, sometimes


class ReadBookmark(OpenModel):
    title: str
    page: int | None = always("From 1. Null if it leads to no page")
    children: list["ReadBookmark"]


class ReadMetadata(OpenModel):
    """A member is absent if the PDF has no value for it."""

    title: str = sometimes()
    author: str = sometimes()
    subject: str = sometimes()
    keywords: list[str] = sometimes()
    creator: str = sometimes()
    producer: str = sometimes()
    copyright: str = sometimes()
    marked: bool = sometimes()
    language: str = sometimes()
    created: str = sometimes()
    modified: str = sometimes()
    trapped: str = sometimes()
    pdf_version: str = sometimes()
    custom: dict[str, str]
    pdfa: str | None = always("The PDF/A that it claims to be, such as 2b. This is not checked")
    pdfua: str | None = always("The PDF/UA that it claims to be, such as 1. This is not checked")


class ReadAttachment(OpenModel):
    name: str
    media_type: str | None
    relationship: str | None


class PdfDescription(OpenModel):
    name: str
    pages: int
    version: str
    tagged: bool
    metadata: ReadMetadata
    bookmarks: list[ReadBookmark]
    attachments: list[str] = always("Their names")
    attached: list[ReadAttachment] = always("The same files, with what the PDF says of them")
    linearized: bool
    has_form: bool


class PdfDescriptions(OpenModel):
    pdfs: list[PdfDescription]
