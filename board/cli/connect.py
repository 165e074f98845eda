"""Gives a command a client: of a running server, or of a private one inside this process."""

import os
import signal
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Literal, TypeVar

import click
import httpx
import pydantic
import trio

from ..client import AsyncClient
from ..problems import InternalError
from ..settings import Settings
from .common import Failure, interrupted, run

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

Job = Callable[[AsyncClient], Awaitable[T]]

DEFAULT_SERVER = "http://127.0.0.1:8700"


def server_flag(default: str | None = None) -> Callable[[F], F]:
    return click.option(
        "--server",
        envvar="TYMPAN_SERVER",
        default=default,
        show_default=True,
        show_envvar=True,
        metavar="URL",
        help="A running server, for which TYMPAN_TOKEN holds a token",
    )


def on_server(server: str, job: Job[T]) -> T:
    token = os.environ.get("TYMPAN_TOKEN", "").strip()
    if not token or not token.isascii() or not token.isprintable():
        raise Failure("Set TYMPAN_TOKEN to a token. `tympan token create USER` makes one.")
    address = _address_of(server)

    async def main() -> T:
        try:
            async with AsyncClient(address, token) as client:
                return await job(client)
        except httpx.RequestError as error:
            reason = str(error) or type(error).__name__
            raise InternalError(f"No answer from {address}: {reason}") from None

    return run(main)


def _address_of(server: str) -> str:
    try:
        return str(pydantic.HttpUrl(server if "://" in server else f"http://{server}")).rstrip("/")
    except ValueError:
        raise Failure(f"--server takes an address such as {DEFAULT_SERVER}, not {server}") from None


def anywhere(
    server: str | None, settings: Settings, kind: Literal["export", "compare"], job: Job[T]
) -> T:
    if server:
        return on_server(server, job)
    return run(lambda: _in_process(settings, kind, job))


async def _in_process(settings: Settings, kind: Literal["export", "compare"], job: Job[T]) -> T:
    """The same routes, gate and supervisor as a server's, with no port."""
    # Imported here, so that a command that only talks to a server starts quickly.
    from .. import server
    from ..accounts.directory import NewUser
    from ..web.app import make_app
    from ..web.bodies import INVITE_KEY

    results: list[T] = []
    failures: list[Exception] = []
    # Signals are caught for as long as the folder exists, so that none leaves it behind.
    with (
        trio.open_signal_receiver(*_stop_signals()) as signals,
        tempfile.TemporaryDirectory(prefix="tympan-") as folder,
    ):
        # The reserve of free disk protects a server's ledger, and this one is thrown away.
        private = {"data_dir": Path(folder), "node": None, "min_free_mb": 1}
        settings = settings.model_copy(update=private)
        async with server.open_services(settings, temporary=True) as services:

            async def main() -> None:
                user = await services.directory.add_user(NewUser(name="local"))
                _, token = await services.directory.create_token(user, None)
                # With no listener, there is nobody to tell that a body is wanted.
                app, state = make_app(services), {INVITE_KEY: trio.lowlevel.checkpoint}
                transport = httpx.ASGITransport(
                    lambda scope, receive, send: app({**scope, "state": state}, receive, send)
                )
                async with AsyncClient("http://local", token, transport=transport) as client:
                    try:
                        results.append(await job(client))
                    except Exception as error:  # Raised once the services have stopped in order.
                        failures.append(error)

            await server.run(services, [kind], main, signals)
    if not results:
        raise failures[0] if failures else interrupted()
    return results[0]


def _stop_signals() -> list[signal.Signals]:
    hangup = [] if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN else [signal.SIGHUP]  # nohup
    return [signal.SIGTERM, signal.SIGINT, *hangup]
