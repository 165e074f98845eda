"""What every route needs of its request: the services, the caller, and checked input."""

import hmac
from typing import Any, TypeVar, cast
from urllib.parse import SplitResult, urlsplit

import pydantic
from quart import current_app, request
from quart.wrappers.base import BaseRequestWebsocket

from ..accounts.credentials import Caller
from ..problems import Forbidden, InvalidRequest, SessionContextRequired, Unauthenticated, mistake
from ..services import Services
from ..validation import parse_json, validate
from ..webhooks.client import WANTED_URL, checked_url
from ..webhooks.messages import Webhook
from .bodies import SCOPE_KEY, SMALL, Body
from .forwarded import is_trusted, original_client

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


async def signed_in(token: str | None = None) -> Caller:
    """Who is asking. A route that finds tokens in a place of its own passes the one it found."""
    caller = await (services().sessions.identify("token", token) if token else identify(request))
    _body().owner = caller.id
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
    if not ours and (public_url := services().settings.public_url):
        ours = origin == "{0.scheme}://{0.netloc}".format(urlsplit(public_url))
    if not ours:
        raise Forbidden("The request's Origin is not this server.")


def client_address() -> str:
    hops = request.headers.getlist("X-Forwarded-For")
    return original_client(_peer(), hops, services().settings.trusted_proxies)


def site() -> str:
    """What links begin with."""
    return services().settings.public_url or f"{_scheme()}://{request.host}"


def cookie_attributes() -> dict[str, Any]:
    """Narrowed to `public_url`, but not for a browser that reaches the server by another way."""
    settings, is_secure, path = services().settings, _scheme() == "https", "/"
    if settings.public_url and _came_by(public := urlsplit(settings.public_url)):
        is_secure = is_secure or public.scheme == "https"
        home = f"{settings.public_url}/"
        if public.path and request.headers.get("Referer", home).startswith(home):
            path = public.path
    return {"httponly": True, "samesite": "Lax", "secure": is_secure, "path": path}


def _came_by(public: SplitResult) -> bool:
    # What a browser says comes first, as a proxy may change both the Host and the path.
    if origin := request.headers.get("Origin"):
        return origin == f"{public.scheme}://{public.netloc}"
    has_prefix = public.path and request.scope["raw_path"].startswith(f"{public.path}/".encode())
    return bool(has_prefix) or request.headers.get("Host", "").lower() == public.netloc


def _scheme() -> str:
    said = ",".join(request.headers.getlist("X-Forwarded-Proto")).rpartition(",")[2].strip().lower()
    if said in ("http", "https") and is_trusted(_peer(), services().settings.trusted_proxies):
        return said
    return request.scheme


def _peer() -> str:
    return (request.scope.get("client") or ("",))[0]


def _body() -> Body:
    return cast(dict[str, Body], request.scope)[SCOPE_KEY]


def body(limit: int = SMALL) -> Body:
    _body().limit = limit
    return _body()


async def json_body(model: type[M]) -> M:
    return validate(model, parse_json(await body().read_all() or b"{}"))


def query() -> dict[str, str]:
    if repeated := [name for name, values in request.args.lists() if len(values) > 1]:
        raise InvalidRequest(f"{repeated[0][:100]}: given more than once")
    return {name: value for name, value in request.args.items() if value}


def query_with_objects(*names: str) -> dict[str, object]:
    """The query, in which the parameters of these names are JSON text."""
    given: dict[str, object] = {}
    for name, text in query().items():
        try:
            given[name] = parse_json(text) if name in names else text
        except InvalidRequest as fault:
            raise InvalidRequest(f"{name}: give a JSON object. {fault.detail}") from None
    return given


def prefers_async() -> bool:
    preferences = ",".join(request.headers.getlist("Prefer")).lower().replace(";", ",")
    return "respond-async" in map(str.strip, preferences.split(","))


def idempotency_key() -> str | None:
    return request.headers.get("Idempotency-Key")


def wanted_webhook() -> Webhook | None:
    given = request.headers.getlist("Tympan-Webhook")
    if len(given) > 1:
        raise mistake("Tympan-Webhook", "given more than once")
    try:
        return Webhook(checked_url(given[0].encode("latin-1").decode())) if any(given) else None
    except ValueError:
        raise mistake("Tympan-Webhook", WANTED_URL) from None
