"""The routes that change or read uploaded PDFs. Each request is one job of the kind `pdf`."""

from collections.abc import Callable
from functools import partial

import trio
from quart import Response

from ....accounts.credentials import Caller
from ....exports.gotenberg.bookmarks import bookmarks_of
from ....exports.gotenberg.descriptions import Reading
from ....exports.gotenberg.engines import pdfs_and_steps
from ....exports.gotenberg.form import GotenbergForm
from ....exports.gotenberg.metadata import tags_of
from ....jobs.run import Submission
from ....pdfs.kind import PdfOptions, PdfRequest
from ....validation import validate
from ...requests import services
from ...routing import FORM, JSON, FormBody, Reply
from ..pdfs import FORM_BYTES
from .fields import FINISHING_FIELDS, MERGING_FIELDS, SOURCE_FIELDS, files
from .reading import read_form
from .replying import submit_and_answer, wanted_filename
from .wire import OTHER_REPLIES, Client, form_route

PDFS = {"files": files("The PDFs. Each name must end in .pdf") | {"minItems": 1}}

route = partial(form_route, body={FORM: FormBody(PDFS, FINISHING_FIELDS)})
reading_route = partial(
    form_route,
    body={FORM: FormBody(PDFS, SOURCE_FIELDS)},
    replies={
        200: Reply(
            "A member for each file's name",
            {JSON: {"type": "object"}},
            ["Tympan-Job", "Tympan-Warnings", "Tympan-Ignored-Fields"],
        ),
        **OTHER_REPLIES,
    },
)


@route(
    "POST /forms/pdfengines/merge", body={FORM: FormBody(PDFS, FINISHING_FIELDS | MERGING_FIELDS)}
)
async def gotenberg_pdf_merge(caller: Client) -> Response:
    """Merge PDFs, in the order of their names."""
    return await _change(caller, "merge")


@route("POST /forms/pdfengines/split")
async def gotenberg_pdf_split(caller: Client) -> Response:
    """Split PDFs, as `splitMode` and `splitSpan` say."""
    return await _change(caller, "split")


@route("POST /forms/pdfengines/flatten")
async def gotenberg_pdf_flatten(caller: Client) -> Response:
    """Draw form fields and comments into the pages."""
    return await _change(caller, "flatten")


@route("POST /forms/pdfengines/optimize")
async def gotenberg_pdf_optimize(caller: Client) -> Response:
    """Store the pictures of PDFs in fewer bytes."""
    return await _change(caller, "optimize")


@route("POST /forms/pdfengines/convert")
async def gotenberg_pdf_convert(caller: Client) -> Response:
    """Convert PDFs to PDF/A or PDF/UA, as `pdfa` and `pdfua` say."""
    return await _change(caller, "convert")


@route("POST /forms/pdfengines/metadata/write")
async def gotenberg_pdf_metadata_write(caller: Client) -> Response:
    """Write `metadata` into PDFs."""
    return await _change(caller, "metadata/write")


@route("POST /forms/pdfengines/bookmarks/write")
async def gotenberg_pdf_bookmarks_write(caller: Client) -> Response:
    """Write `bookmarks` into PDFs."""
    return await _change(caller, "bookmarks/write")


@route("POST /forms/pdfengines/encrypt")
async def gotenberg_pdf_encrypt(caller: Client) -> Response:
    """Encrypt PDFs with `userPassword`, `ownerPassword` or both."""
    return await _change(caller, "encrypt")


@route("POST /forms/pdfengines/embed")
async def gotenberg_pdf_embed(caller: Client) -> Response:
    """Attach the files in `embeds` to PDFs."""
    return await _change(caller, "embed")


@route("POST /forms/pdfengines/watermark")
async def gotenberg_pdf_watermark(caller: Client) -> Response:
    """Put watermarks on PDFs, one for each `watermarkSource`."""
    return await _change(caller, "watermark")


@route("POST /forms/pdfengines/stamp")
async def gotenberg_pdf_stamp(caller: Client) -> Response:
    """Put stamps on PDFs, one for each `stampSource`."""
    return await _change(caller, "stamp")


@route("POST /forms/pdfengines/rotate")
async def gotenberg_pdf_rotate(caller: Client) -> Response:
    """Turn pages by `rotateAngle`."""
    return await _change(caller, "rotate")


@route("POST /forms/pdfengines/factur-x")
async def gotenberg_pdf_factur_x(caller: Client) -> Response:
    """Make Factur-X invoices of PDFs, `facturxXml` and `facturxConformanceLevel`."""
    return await _change(caller, "factur-x")


@reading_route("POST /forms/pdfengines/metadata/read")
async def gotenberg_pdf_metadata_read(caller: Client) -> Response:
    """Read the metadata of PDFs, under ExifTool's tag names."""
    return await _read(caller, "metadata/read", tags_of)


@reading_route("POST /forms/pdfengines/bookmarks/read")
async def gotenberg_pdf_bookmarks_read(caller: Client) -> Response:
    """Read the bookmarks of PDFs."""
    return await _read(caller, "bookmarks/read", bookmarks_of)


async def _change(caller: Caller, engine: str) -> Response:
    return await run_steps(caller, partial(_request, engine), keeps_name=engine != "merge")


async def _read(caller: Caller, engine: str, reading: Reading) -> Response:
    return await run_steps(caller, partial(_request, engine), reading=reading)


async def run_steps(
    caller: Caller,
    request_of: Callable[[GotenbergForm, str | None], PdfRequest],
    *,
    keeps_name: bool = False,
    reading: Reading | None = None,
) -> Response:
    """`request_of` is given the form, and the name that was asked for the result."""
    form = await read_form(FORM_BYTES)

    async def translate() -> Submission:
        wanted = await trio.to_thread.run_sync(request_of, form, wanted_filename())
        return services().pdfs.of_request(caller.user, wanted)

    return await submit_and_answer(caller, translate, keeps_name=keeps_name, reading=reading)


def _request(engine: str, form: GotenbergForm, filename: str | None) -> PdfRequest:
    pdfs, steps = pdfs_and_steps(engine, form)
    options = validate(PdfOptions, {"finish": steps, "filename": filename})
    return PdfRequest(pdfs, form.assets, options)
