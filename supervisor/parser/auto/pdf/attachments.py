"""The XML files that a PDF carries, as Factur-X and ZUGFeRD invoices do."""

from pypdfium2 import PdfiumError

from .sheets import open_document

MOST_ATTACHMENTS = 200


def embedded_xml(data: bytes) -> list[tuple[str, bytes]]:
    """Each one's name and content, which is empty if it cannot be unpacked."""
    found = []
    with open_document(data) as document:
        for index in range(min(document.count_attachments(), MOST_ATTACHMENTS)):
            name = ""
            try:
                attachment = document.get_attachment(index)
                # By name, because unpacking the others could take more memory than there is.
                if (name := attachment.get_name()).lower().endswith(".xml"):
                    found.append((name, bytes(attachment.get_data())))
            except (PdfiumError, UnicodeError):
                found.append((name, b""))
    return found
