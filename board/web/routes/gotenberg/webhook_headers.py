"""Reads Gotenberg's webhook headers, and refuses wrong ones in its words."""

from ....exports.gotenberg.values import is_header, object_of, shortened, unmarshal
from ....problems import InvalidRequest
from ....webhooks.client import checked_url
from ....webhooks.messages import GotenbergOptions, Webhook, Wording
from ...requests import services
from .wire import header, trace

URL = "Gotenberg-Webhook-Url"
ERROR_URL = "Gotenberg-Webhook-Error-Url"
EVENTS_URL = "Gotenberg-Webhook-Events-Url"
EXTRA = "Gotenberg-Webhook-Extra-Http-Headers"

# These say where a request goes and where it ends. Gotenberg lets no caller set them either.
_FRAMING = ("host", "content-length", "transfer-encoding", "trailer")
_TRACING = ("traceparent", "tracestate")  # So that the receiver goes on with the caller's trace.


async def read_webhook(stem: str, keeps_name: bool, wording: Wording) -> Webhook | None:
    if not (url := _address(URL)):
        return None
    if header("Tympan-Webhook"):
        raise InvalidRequest(f"Give either '{URL}' or 'Tympan-Webhook', and not both")
    error_url, events_url = _address(ERROR_URL), _address(EVENTS_URL)
    if not (error_url or events_url):
        raise InvalidRequest(
            f"At least one of '{ERROR_URL}' or '{EVENTS_URL}' headers must be provided"
        )
    options = GotenbergOptions(
        method=_method("Gotenberg-Webhook-Method"),
        error_url=error_url,
        error_method=_method("Gotenberg-Webhook-Error-Method") if error_url else "POST",
        events_url=events_url,
        headers={name: header(name) for name in _TRACING if header(name)} | _extra_headers(),
        trace=trace(),
        stem=stem,
        keeps_name=keeps_name,
    )
    webhook = Webhook(url, options, wording)
    await services().webhook_client.check(webhook)
    return webhook


def _address(name: str) -> str:
    try:
        return header(name) and checked_url(header(name))
    except ValueError:
        raise InvalidRequest(
            f"Invalid '{name}' header: want an absolute URL with an http or https scheme and a "
            "host, such as https://example.com/upload"
        ) from None


def _method(name: str) -> str:
    method = header(name).upper() or "POST"
    if method not in ("POST", "PATCH", "PUT"):
        expected = f"expected 'POST', 'PATCH' or 'PUT', but got '{shortened(method)}'"
        raise InvalidRequest(f"Invalid '{name}' header value: {expected}")
    return method


def _extra_headers() -> dict[str, str]:
    try:
        given = object_of(str, unmarshal(EXTRA, header(EXTRA) or "null"), "strings")
        for name, value in given.items():
            if not is_header(name, value):
                raise ValueError(f"{shortened(name)!r} is not a valid header")
    except ValueError as error:
        fault = str(error).removeprefix(f"unmarshal {EXTRA}: ")
        raise InvalidRequest(f"Invalid '{EXTRA}' header value: {fault}") from None
    return {name: value.strip() for name, value in given.items() if name.lower() not in _FRAMING}
