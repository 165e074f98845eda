"""What every route needs of its request: the services, the caller, and checked input."""

import hmac
from typing import Any, TypeVar
from urllib.parse import urlsplit

import pydantic
from quart import current_app, request
from quart.wrappers.base import BaseRequestWebsocket

from ..accounts.credentials import Caller
from ..problems import Forbidden, InvalidRequest, SessionContextRequired, Unauthenticated
from ..services import Services
from ..validation import parse_json, validate
from .bodies import SCOPE_KEY, SMALL, Body

M = TypeVar("M", bound=pydantic.BaseModel)

COOKIE = "tympan_session"


def services() -> Services:
    found: Services = current_app.extensions["tympan"]
    return found


async def identify(asking: BaseRequestWebsocket) -> Caller:
    if header := asking.headers.get("Authorization"):
        scheme, _, token = header.partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthenticated("Send the token as: Authorization: Bearer TOKEN")
        return await services().sessions.identify("token", token.strip())
    if secret := asking.cookies.get(COOKIE):
        return await services().sessions.identify("session", secret)
    raise Unauthenticated


async def signed_in() -> Caller:
    caller = await identify(request)
    is_a_write = request.method not in ("GET", "HEAD")
    check_context(caller, request.headers.get("X-Session-Context"), required=is_a_write)
    return caller


def check_context(caller: Caller, named: str | None, *, required: bool) -> None:
    """A cookie follows the browser to whoever signs in next, so a page names its own session."""
    if caller.credential.kind != "session" or not (named or required):
        return
    if not named:
        raise SessionContextRequired(
            "Repeat the session's context in the header X-Session-Context."
        )
    if not hmac.compare_digest(named.encode(), caller.credential.id.encode()):
        raise SessionContextRequired(
            "This page belongs to another session than the one now signed in. Reload it."
        )


async def operator() -> Caller:
    caller = await signed_in()
    caller.require_operator()
    return caller


def check_origin(asking: BaseRequestWebsocket, *, required: bool) -> None:
    origin = asking.headers.get("Origin")
    if origin is None and not required:
        return
    try:
        ours = urlsplit(origin or "").netloc.lower() == asking.headers.get("Host", "?").lower()
    except ValueError:
        ours = False
    # A proxy may pass on a Host of its own.
    if not ours and (site := services().settings.public_url):
        ours = origin == "{0.scheme}://{0.netloc}".format(urlsplit(site))
    if not ours:
        raise Forbidden("The request's Origin is not this server.")


def client_address() -> str:
    return (request.scope.get("client") or ("",))[0]


def body(limit: int = SMALL) -> Body:
    scope: Any = request.scope
    found: Body = scope[SCOPE_KEY]
    found.limit = limit
    return found


async def json_body(model: type[M]) -> M:
    return validate(model, parse_json(await body().read_all() or b"{}"))


def query() -> dict[str, str]:
    if repeated := [name for name, values in request.args.lists() if len(values) > 1]:
        raise InvalidRequest(f"{repeated[0][:100]}: given more than once")
    return {name: value for name, value in request.args.items() if value}


def prefers_async() -> bool:
    preferences = ",".join(request.headers.getlist("Prefer")).lower().replace(";", ",")
    return "respond-async" in map(str.strip, preferences.split(","))


def idempotency_key() -> str | None:
    return request.headers.get("Idempotency-Key")
