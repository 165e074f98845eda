"""Gives a command a client: of a running server, or of a private one inside this process."""

import signal
from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeVar

import click
import httpx
import trio

from ..client import AsyncClient, TympanError
from ..client._wire import DEFAULT_SERVER as DEFAULT_SERVER
from ..client._wire import TrioWire
from ..problems import Problem
from ..settings import Settings
from .common import Failure, interrupted, run

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

Job = Callable[[AsyncClient], Awaitable[T]]

# A comparison may wait in the queue for as long as its pair lasts, which is an hour.
TIMEOUT = 3700


def server_flag(default: str | None = None) -> Callable[[F], F]:
    return click.option(
        "--server",
        envvar="TYMPAN_SERVER",
        default=default,
        show_default=True,
        show_envvar=True,
        is_eager=True,  # Other flags ask whether there is one.
        metavar="URL",
        help="A running server, for which TYMPAN_TOKEN holds a token",
    )


def _needs_server(context: click.Context, _: click.Parameter, url: str | None) -> str | None:
    if url is not None and not context.params.get("server"):
        raise click.UsageError("--webhook needs a running server. Name it with --server.")
    return url


webhook_flag = click.option(
    "--webhook",
    metavar="URL",
    callback=_needs_server,
    help="With --server: an address that is told when the job ends",
)


def on_server(server: str, job: Job[T]) -> T:
    try:
        client = AsyncClient(server, timeout=TIMEOUT)
    except ValueError as error:
        raise Failure(str(error)) from None
    return run(_with_client, client, job)


def as_problem(error: TympanError) -> Problem:
    """The commands report only the codes of the manual, so the client's own are internal errors."""
    return Problem.from_json(error.problem)


async def _with_client(client: AsyncClient, job: Job[T]) -> T:
    async with client:
        try:
            return await job(client)
        except TympanError as error:
            raise as_problem(error) from None


def anywhere(server: str | None, settings: Settings, kinds: Collection[str], job: Job[T]) -> T:
    """A private server makes only those `kinds` of job ready."""
    if server:
        return on_server(server, job)
    return run(_in_process, settings, kinds, job)


async def _in_process(settings: Settings, kinds: Collection[str], job: Job[T]) -> T:
    """The same routes, gate and supervisor as a server's, with no port."""
    # Imported here, so that a command that only talks to a server starts quickly.
    from .. import server
    from ..accounts.directory import NewUser
    from ..web.app import make_app
    from ..web.bodies import INVITE_KEY

    results: list[T] = []
    failures: list[Exception] = []
    with trio.open_signal_receiver(*_stop_signals()) as signals:
        async with server.open_temporary_services(settings) as services:

            async def main() -> None:
                user = await services.directory.add_user(NewUser(name="local"))
                _, token = await services.directory.create_token(user, None)
                # With no listener, there is nobody to tell that a body is wanted.
                app, state = make_app(services), {INVITE_KEY: trio.lowlevel.checkpoint}
                transport = httpx.ASGITransport(
                    lambda scope, receive, send: app({**scope, "state": state}, receive, send)
                )
                signed_in = {"Authorization": f"Bearer {token}"}
                wire = TrioWire(base_url="http://local", headers=signed_in, transport=transport)
                try:
                    results.append(await _with_client(AsyncClient._over(wire), job))
                except Exception as error:  # Raised once the services have stopped in order.
                    failures.append(error)

            await server.run(services, kinds, main, signals)
    if not results:
        raise failures[0] if failures else interrupted()
    return results[0]


def _stop_signals() -> list[signal.Signals]:
    hangup = [] if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN else [signal.SIGHUP]  # nohup
    return [signal.SIGTERM, signal.SIGINT, *hangup]
