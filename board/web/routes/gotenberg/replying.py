"""Gives a job's result as Gotenberg would."""

import uuid

from quart import Response

from ....exports.gotenberg.files import flat_name
from ....problems import mistake
from ...responses import disposition
from .wire import ZIP, header

MAX_NAME = 196  # With its extension, as long as the option `filename` may be.


def wanted_filename() -> str | None:
    """Gotenberg adds the extension, even to a name that has it."""
    name = flat_name(header("Gotenberg-Output-Filename"))
    if len(name) > MAX_NAME or not name.isprintable():
        raise mistake("Gotenberg-Output-Filename", f"give {MAX_NAME} printable characters at most")
    return f"{name}.pdf" if name else None


def as_download(response: Response, filename: str | None, *, keeps_name: bool = False) -> Response:
    """Without a `filename` the result gets a random one, but for one PDF that `keeps_name`."""
    if response.status_code != 200:
        return response
    is_zip = response.mimetype == ZIP
    if keeps_name and not (filename or is_zip):
        offer = "attachment;" + response.headers["Content-Disposition"].partition(";")[2]
    else:
        stem = filename.removesuffix(".pdf") if filename else uuid.uuid4()
        offer = disposition(f"{stem}.{'zip' if is_zip else 'pdf'}", "attachment")
    response.headers["Content-Disposition"] = offer
    return response
