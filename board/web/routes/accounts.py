"""Sessions, users and tokens."""

from contextlib import suppress

from quart import Blueprint, Response, request

from ...accounts.credentials import Caller
from ...accounts.directory import NewToken, NewUser, describe_token, describe_user
from ...accounts.sessions import NewPassword, SignIn
from ...problems import Conflict, Unauthenticated
from ..requests import (
    COOKIE,
    check_origin,
    client_address,
    cookie_attributes,
    json_body,
    operator,
    services,
    signed_in,
)
from ..responses import as_json, no_content

routes = Blueprint("accounts", __name__, url_prefix="/api")


def _session(caller: Caller, secret: str | None = None) -> Response:
    user, credential = caller.user, caller.credential
    context = credential.id if credential.kind == "session" else None
    response = as_json({"user": user.name, "operator": user.operator, "context": context})
    if secret:
        response.set_cookie(COOKIE, secret, **cookie_attributes())
    return response


async def _begin(caller: Caller, secret: str) -> Response:
    """The new cookie takes the place of another user's, whose open tabs must not go on acting."""
    sessions = services().sessions
    with suppress(Unauthenticated):
        former = await sessions.identify("session", request.cookies.get(COOKIE, ""))
        if former.id != caller.id:
            await sessions.sign_out(former)
    return _session(caller, secret)


@routes.post("/session")
async def sign_in() -> Response:
    check_origin(request, required=False)
    offered = await json_body(SignIn)
    return await _begin(*await services().sessions.sign_in(offered, client_address()))


@routes.get("/session")
async def who_am_i() -> Response:
    try:
        return _session(await signed_in())
    except Unauthenticated:
        if request.args.get("optional") != "true":
            raise
        return as_json({"user": None, "operator": False, "context": None})


@routes.delete("/session")
async def sign_out() -> Response:
    await services().sessions.sign_out(await signed_in())
    response = no_content()
    response.delete_cookie(COOKIE, **cookie_attributes())
    return response


@routes.post("/password")
async def set_password() -> Response:
    check_origin(request, required=False)
    chosen = await json_body(NewPassword)
    return await _begin(*await services().sessions.set_password(chosen, client_address()))


@routes.get("/users")
async def list_users() -> Response:
    await operator()
    return as_json({"users": [describe_user(user) for user in await services().directory.users()]})


@routes.post("/users")
async def add_user() -> Response:
    await operator()
    directory = services().directory
    user = await directory.add_user(await json_body(NewUser))
    return as_json({**describe_user(user), "link": await directory.link(user)}, 201)


@routes.delete("/users/<path:name>")
async def remove_user(name: str) -> Response:
    if (await operator()).user.name == name:
        raise Conflict("You cannot remove yourself.")
    await services().directory.remove_user(name)
    return no_content()


@routes.get("/tokens")
async def list_tokens() -> Response:
    return as_json({"tokens": await services().directory.tokens((await signed_in()).sees)})


@routes.post("/tokens")
async def create_token() -> Response:
    # Only for oneself: an operator who could mint another's token could read their documents.
    user = (await signed_in()).user
    token, secret = await services().directory.create_token(user, (await json_body(NewToken)).label)
    return as_json({**describe_token(token, user), "token": secret}, 201)


@routes.delete("/tokens/<token_id>")
async def revoke_token(token_id: str) -> Response:
    await services().directory.revoke_token(token_id, (await signed_in()).sees)
    return no_content()
