"""Reads the form of a request to one of Gotenberg's routes, with the files that it refers to."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING
from urllib.parse import quote

import trio
from quart import Response, after_this_request, g, request

from ....basics import MIB
from ....exports.gotenberg.archives import add_entries, entries_of
from ....exports.gotenberg.downloads import wanted_downloads
from ....exports.gotenberg.form import INVALID, GotenbergForm
from ....exports.gotenberg.renamed_fields import rename_fields
from ....exports.gotenberg.stages import read_stages
from ....problems import InvalidRequest, TooLarge
from ...bodies import Body
from ...multipart import Form, as_text
from ...requests import body, services
from .wire import IGNORED, REMEDIATION_HEADERS, WEBHOOK_HEADERS, NotAForm, header, trace

if TYPE_CHECKING:
    from ....exports.gotenberg.downloader import Downloader

MAX_IGNORED = 2000  # Characters in the header. Proxies refuse a reply whose head is large.


async def read_form(most_bytes: int) -> GotenbergForm:
    """Downloads and the entries of archives count as uploads, also against `most_bytes`.

    The fields have Gotenberg 8's names. What is wrong with them is raised by the form's `check`.
    """
    boundary = request.mimetype_params.get("boundary")
    if request.mimetype != "multipart/form-data" or not boundary:
        raise NotAForm("Content-Type must be multipart/form-data, with a boundary.")
    form = g.gotenberg_form = GotenbergForm(str(request.url_rule).removeprefix("/forms/"))
    sent = body(most_bytes)
    parts, uploads = Form(sent.hold_some, boundary), []
    while part := await parts.next_part():
        (field, filename), content = part, await parts.read_all()
        if filename:
            uploads.append((field, filename, content))
        else:
            form.add_field(field, as_text(content))
    # Downloads come first, so that an upload with the same name counts, as in Gotenberg.
    if form.text("downloadFrom"):
        await _download(form, sent)
    while uploads:
        form.add_file(*uploads.pop(0))
    if form.archives:
        await _unpack(form, sent)
    await trio.to_thread.run_sync(_as_version_8, form)
    after_this_request(partial(_with_notes, form))
    return form


async def _download(form: GotenbergForm, sent: Body) -> None:
    if not (downloads := await trio.to_thread.run_sync(wanted_downloads, form)):
        return
    settings = services().settings
    new = await trio.to_thread.run_sync(_downloaders, tuple(settings.export_allow_hosts))
    downloader = new(
        partial(_hold, sent),
        {"user-agent": "Gotenberg", "gotenberg-trace": trace()},
        settings.upload_window_seconds,
        settings.upload_stall_seconds,
    )
    for download, file in zip(downloads, await downloader.fetch_all(downloads), strict=True):
        form.add_download(download.field, *file)


@cache
def _downloaders(allowed: tuple[str, ...]) -> Callable[..., "Downloader"]:
    """Blocks the first time, as httpx and the certificates load slowly."""
    from ....exports.gotenberg.downloader import SETTING, Downloader
    from ....outbound import Outbound

    return partial(Downloader, Outbound(allowed, SETTING))


async def _unpack(form: GotenbergForm, sent: Body) -> None:
    board = services()
    try:
        entries = await entries_of(form.archives, board.tasks, board.exports.gate, sent.owner)
    except InvalidRequest as fault:
        raise InvalidRequest(f"{INVALID}form field 'archives' is invalid: {fault.detail}") from None
    # The entries take the place of their archives.
    packed = sum(len(archive.content) for archive in form.archives)
    form.archives.clear()
    _hold(sent, max(sum(map(len, entries.values())) - packed, 0))
    await trio.to_thread.run_sync(add_entries, form, entries)


def _hold(sent: Body, count: int) -> None:
    try:
        sent.hold_more(count)
    except TooLarge:
        size = f"{sent.limit // MIB} MiB"
        raise TooLarge(f"With its downloads and archives, a form may be {size} at most.") from None


def _as_version_8(form: GotenbergForm) -> None:
    rename_fields(form)
    read_stages(form)


async def _with_notes(form: GotenbergForm, response: Response) -> Response:
    unused = [] if header("Gotenberg-Webhook-Url") else filter(header, WEBHOOK_HEADERS)
    if response.status_code < 300 and (ignored := [*form.ignored(), *unused]):
        names = ", ".join(quote(name[:100], safe="") for name in ignored)
        if len(names) > MAX_IGNORED:
            names = names[:MAX_IGNORED].rpartition(", ")[0] + ", ..."
        response.headers[IGNORED] = names
    # A PDF that cannot be made to conform is refused, so no violation is ever left.
    if response.status_code == 200 and {"pdfa", "pdfua", "factur_x"} & {s.op for s in form.stages}:
        response.headers.update(dict.fromkeys(REMEDIATION_HEADERS, "0"))
    return response
