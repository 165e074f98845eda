"""Submits the job of a request to one of Gotenberg's routes, and answers as Gotenberg would."""

import uuid
from collections.abc import Awaitable, Callable

import trio
from quart import Response

from ....accounts.credentials import Caller
from ....exports.gotenberg.descriptions import Reading, by_file_name, check_length
from ....exports.gotenberg.files import flat_name
from ....jobs.run import Submission
from ....problems import Problem, mistake
from ...job_replies import submit_and_reply
from ...responses import disposition
from .wire import ZIP, header

MAX_NAME = 196  # With its extension, as long as the option `filename` may be.

Translate = Callable[[], Awaitable[Submission]]
Reword = Callable[[Problem], Problem | None]


async def submit_and_answer(
    caller: Caller,
    translate: Translate,
    *,
    reword: Reword = lambda _: None,
    keeps_name: bool = False,
    reading: Reading | None = None,
) -> Response:
    """`translate` checks the form, which has been read, and gives its job.

    `reword` gives what Gotenberg says in place of a problem, if it says something else. With
    `keeps_name`, one PDF goes by the name that its job gave it. With `reading` the answer is JSON.
    """
    try:
        response = await submit_and_reply(await translate())
    except Problem as problem:
        raise reword(problem) or problem from None
    if reading is None:
        return as_download(response, wanted_filename(), keeps_name=keeps_name)
    if response.status_code == 200:
        check_length(response.content_length or 0)
        description = await response.get_data(as_text=False)
        response.set_data(await trio.to_thread.run_sync(by_file_name, description, reading))
        del response.headers["Content-Disposition"]
    return response


def wanted_filename(suffix: str = ".pdf") -> str | None:
    """Gotenberg adds the extension, even to a name that has it."""
    name = flat_name(header("Gotenberg-Output-Filename"))
    if len(name) > MAX_NAME or not name.isprintable():
        raise mistake("Gotenberg-Output-Filename", f"give {MAX_NAME} printable characters at most")
    return name + suffix if name else None


def as_download(response: Response, filename: str | None, *, keeps_name: bool = False) -> Response:
    """Without a `filename` the result gets a random one, but for one PDF that `keeps_name`."""
    if response.status_code != 200:
        return response
    if keeps_name and not (filename or response.mimetype == ZIP):
        offer = "attachment;" + response.headers["Content-Disposition"].partition(";")[2]
    else:
        stem = filename.removesuffix(".pdf") if filename else uuid.uuid4()
        offer = disposition(f"{stem}.{(response.mimetype or '').partition('/')[2]}", "attachment")
    response.headers["Content-Disposition"] = offer
    return response
