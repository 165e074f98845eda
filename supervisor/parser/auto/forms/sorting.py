"""Tells a mail's invoices from its logos, terms and other attachments."""

from ...model import PassedOver
from ...refusal import Refusal, over_limit, unsupported
from ...wording import listed
from ..invoice import Printed
from ..invoice.documents import is_a_bill
from .files import File, Recognition, read_file, recognised
from .mail import Attachment

MOST_DOCUMENTS = 30
LARGEST_LOGO = 20_000  # Bytes. One in the text of the mail may be three times as large.

# How surely a file is an invoice. Only the surest of a mail are taken, and none below `POSSIBLE`.
NOT_ONE, UNOPENED, POSSIBLE, READABLE, BILL = range(5)


def sort_attachments(
    attachments: list[Attachment], recognition: Recognition
) -> tuple[list[File], tuple[PassedOver, ...]]:
    """The files that hold invoices, and the rest."""
    documents = [each for each in attachments if each.kind in ("pdf", "xml")]
    if len(documents) > MOST_DOCUMENTS:
        message = f"The mail has {len(documents)} documents, and the limit is {MOST_DOCUMENTS}."
        raise over_limit("too_many_attachments", f"{message} Save them, and send each on its own.")
    files = {each: read_file(each.data, each.name) for each in documents}
    if BILL not in map(_rank, files.values()) and (scan := _likeliest_scan(attachments, files)):
        files[scan] = recognised(files.get(scan) or read_file(scan.data, scan.name), recognition)
    ranks = {attachment: _rank(file) for attachment, file in files.items()}
    best = max(ranks.values(), default=NOT_ONE)
    if best == NOT_ONE:
        raise _no_invoice(attachments)
    taken = [each for each in attachments if ranks.get(each) == best]
    taken = taken if best >= READABLE else taken[:1]
    rest = (_passed_over(x, ranks.get(x)) for x in attachments if x not in taken)
    return [files[each] for each in taken], tuple(rest)


def _rank(file: File) -> int:
    if file.xml:
        return (
            BILL if file.printed or any(is_a_bill(x.invoice.header) for x in file.xml) else POSSIBLE
        )
    if file.refusal:
        return NOT_ONE if file.refusal.reason == "unknown_xml" else UNOPENED
    return max(map(_rank_of_pages, file.printed))


def _rank_of_pages(printed: Printed) -> int:
    header, outcome = printed.header, printed.outcome
    if isinstance(outcome, Refusal):
        if is_a_bill(header) and header.number:
            return BILL
        return NOT_ONE if outcome.reason == "no_item_table" and not is_a_bill(header) else POSSIBLE
    if is_a_bill(header) or (header.type is None and header.number):
        return BILL
    return POSSIBLE if header.type else READABLE


def _likeliest_scan(
    attachments: list[Attachment], files: dict[Attachment, File]
) -> Attachment | None:
    """One job recognises one file: the first scanned PDF, or else the largest picture."""
    if scans := [attachment for attachment, file in files.items() if file.is_a_scan]:
        return scans[0]
    photos = [each for each in attachments if each.kind == "picture" and not _is_a_logo(each)]
    return max(photos, key=lambda each: len(each.data), default=None)


def _is_a_logo(picture: Attachment) -> bool:
    return len(picture.data) <= LARGEST_LOGO * (3 if picture.is_in_the_text else 1)


def _passed_over(attachment: Attachment, rank: int | None) -> PassedOver:
    if attachment.kind == "picture":
        return PassedOver(attachment.name, "picture")
    if rank is None:
        return PassedOver(attachment.name, "other_format")
    return PassedOver(attachment.name, "unreadable" if rank == UNOPENED else "no_invoice")


def _no_invoice(attachments: list[Attachment]) -> Refusal:
    names = listed(each.name for each in attachments)
    seen = f"none of its attachments ({names}) is an invoice" if names else "it has no attachment"
    return unsupported(
        "no_attachment",
        f"The invoice is a mail, and {seen}. If the invoice is behind a link, in an archive or in "
        "the mail's own text, save it as a PDF and send that.",
    )
