"""The routes that print HTML and Markdown."""

from functools import partial

import trio
from quart import Response

from ....accounts.credentials import Caller
from ....exports.gotenberg.chromium import content_of, in_their_words
from ....problems import InvalidRequest, RenderFailed
from ...job_replies import submit_and_reply
from ...requests import services
from ...routing import FORM, FormBody
from ..exports import FILES, PACKED_BYTES
from .fields import FINISHING_FIELDS, PRINTING_FIELDS
from .reading import read_form
from .replying import as_download, wanted_filename
from .wire import Client, form_route

route = partial(
    form_route, body={FORM: FormBody({"files": FILES}, PRINTING_FIELDS | FINISHING_FIELDS)}
)


@route("POST /forms/chromium/convert/html")
async def gotenberg_html(caller: Client) -> Response:
    """Print HTML for a Gotenberg client.

    A field that Tympan cannot honour is a 400 that names it.
    """
    return await _print(caller, has_markdown=False)


@route("POST /forms/chromium/convert/markdown")
async def gotenberg_markdown(caller: Client) -> Response:
    """Print Markdown for a Gotenberg client.

    A field that Tympan cannot honour is a 400 that names it.
    """
    return await _print(caller, has_markdown=True)


async def _print(caller: Caller, *, has_markdown: bool) -> Response:
    form, filename = await read_form(PACKED_BYTES), wanted_filename()
    translate = partial(content_of, form, filename, has_markdown=has_markdown)
    content = await trio.to_thread.run_sync(translate)
    try:
        response = await submit_and_reply(services().exports.of_content(caller.user, content))
    except RenderFailed as problem:
        if theirs := in_their_words(form, problem.detail):
            raise InvalidRequest(theirs, **problem.members) from None
        raise
    return as_download(response, filename)
