import click

from ..client import Gate
from .common import plain
from .connect import DEFAULT_SERVER, on_server, server_flag

gate_name = click.argument("name", type=click.Choice(["export", "compare"]))


@click.group("gate")
def command() -> None:
    """Control a running server's gates, with an operator's token."""


@command.command()
@gate_name
@server_flag(DEFAULT_SERVER)
def pause(server: str, name: str) -> None:
    """Refuse new jobs. Running ones finish, and queued ones wait."""
    _show(name, on_server(server, lambda client: client.pause_gate(name)))


@command.command()
@gate_name
@server_flag(DEFAULT_SERVER)
def resume(server: str, name: str) -> None:
    """End a pause."""
    _show(name, on_server(server, lambda client: client.resume_gate(name)))


@command.command()
@gate_name
@server_flag(DEFAULT_SERVER)
def recover(server: str, name: str) -> None:
    """Give your word that a disabled gate's processes are gone, and open it.

    It refuses while a recorded process lives.
    """
    _show(name, on_server(server, lambda client: client.recover_gate(name)))


def _show(name: str, gate: Gate) -> None:
    click.echo(plain(f"The {name} gate is {gate.state}. {gate.reason or ''}").strip())
