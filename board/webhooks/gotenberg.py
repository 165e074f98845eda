"""The messages that Gotenberg's webhook headers ask for.

A result goes to the webhook's URL, and once it has arrived the events URL is told so. An error goes
to both the error URL and the events URL. A result that cannot be delivered is such an error.
"""

import json
import time
import uuid
from collections.abc import Mapping
from pathlib import PurePosixPath
from urllib.parse import quote

from ..basics import rfc3339
from ..store.ledger.deliveries import Error
from .messages import Failure, GotenbergOptions, Message

PICTURES = ("png", "jpeg", "webp")
_UNQUOTABLE = str.maketrans('"/\\', "___")
_REASONS: Mapping[Error, str] = {
    "refused": "its receiver answered {status}",
    "not_allowed": "its address is no longer allowed",
    "unreachable": "its receiver could not be reached",
    "timeout": "its receiver did not answer in time",
    "output_gone": "it has been deleted, or is damaged",
    "internal": "the server met an error of its own",
}


def attachment(stem: str, keeps_name: bool, output: str, own_name: str | None) -> str:
    """The Content-Disposition of a job's output. The job gave that output `own_name`, if any."""
    suffix = PurePosixPath(output).suffix
    if keeps_name and not stem and suffix == ".pdf":
        name = own_name or output
        name += "" if name.lower().endswith(suffix) else suffix
    else:
        name = f"{stem or uuid.uuid4()}{suffix}"
    name = "".join(c if c.isprintable() else "_" for c in name).translate(_UNQUOTABLE)
    # Gotenberg writes UTF-8 between the quotes, and some of its clients read nothing else.
    exact = "" if name.isascii() else f"; filename*=UTF-8''{quote(name, safe='')}"
    return f'attachment; filename="{name}"{exact}'


def of_result(url: str, options: GotenbergOptions, output: str, own_name: str | None) -> Message:
    extension = output.rpartition(".")[2]
    media_type = f"{'image' if extension in PICTURES else 'application'}/{extension}"
    offer = attachment(options.stem, options.keeps_name, output, own_name)
    headers = _merged({"Content-Disposition": offer}, _headers(options, media_type))
    return Message("result", options.method, url, headers, output=output, options=vars(options))


def of_success(options: GotenbergOptions) -> list[Message]:
    return _events(options, "webhook.success")


def of_failure(options: GotenbergOptions, failure: Failure) -> list[Message]:
    error, headers = failure._asdict(), _headers(options, "application/json")
    told = Message("error", options.error_method, options.error_url, headers, _json(error))
    events = _events(options, "webhook.error", error=error)
    return [told, *events] if options.error_url else events


def undelivered(error: Error, status: int | None) -> Failure:
    return Failure(500, f"The result was not delivered: {_REASONS[error].format(status=status)}.")


def _events(options: GotenbergOptions, name: str, **more: object) -> list[Message]:
    if not options.events_url:
        return []
    event = {"event": name, "correlationId": options.trace, "timestamp": rfc3339(time.time())}
    headers = _headers(options, "application/json")
    return [Message("event", "POST", options.events_url, headers, _json(event | more))]


def _headers(options: GotenbergOptions, media_type: str) -> dict[str, str]:
    fixed = {"Content-Type": media_type, "Gotenberg-Trace": options.trace}
    return _merged({"User-Agent": "Gotenberg"}, options.headers, fixed)


def _merged(*layers: Mapping[str, str]) -> dict[str, str]:
    """A later header replaces an earlier one of that name, however each is capitalised."""
    return dict({pair[0].lower(): pair for layer in layers for pair in layer.items()}.values())


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
