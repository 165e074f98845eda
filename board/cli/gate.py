import click

from ..client import AsyncClient, Gate
from .common import plain
from .connect import DEFAULT_SERVER, Job, on_server, server_flag
from .node import GATES, faults

gate_name = click.argument("name", type=click.Choice(GATES))
one_node = click.option(
    "--node", "target", metavar="NAME", help="Only on this node  [default: on all]"
)


@click.group("gate")
def command() -> None:
    """Control a running server's gates, with an operator's token."""


@command.command()
@gate_name
@one_node
@server_flag(DEFAULT_SERVER)
def pause(server: str, name: str, target: str | None) -> None:
    """Refuse new jobs. Running ones finish, and queued ones wait."""
    _order(server, name, target, lambda client: client.pause_gate(name, node=target))


@command.command()
@gate_name
@one_node
@server_flag(DEFAULT_SERVER)
def resume(server: str, name: str, target: str | None) -> None:
    """End a pause."""
    _order(server, name, target, lambda client: client.resume_gate(name, node=target))


@command.command()
@gate_name
@click.option(
    "--node", "target", metavar="NAME", help="On this node  [default: the one that answers]"
)
@server_flag(DEFAULT_SERVER)
def recover(server: str, name: str, target: str | None) -> None:
    """Give your word that a disabled gate's processes are gone, and open it.

    It refuses while a recorded process lives.
    """
    _order(server, name, target, lambda client: client.recover_gate(name, node=target))


def _order(server: str, name: str, node: str | None, send: Job[Gate]) -> None:
    async def outcome(client: AsyncClient) -> str:
        gate, nodes = await send(client), await client.nodes()
        for each in nodes:
            if each.name == node and each.state != "serving":  # Its gate is as it last reported.
                return f"The node {node} is {each.state}. It will obey when it returns."
        where = f" on {node}" if node else ""
        lines = [f"The {name} gate is {gate.state}{where}. {gate.reason or ''}".strip()]
        if len(nodes) > 1:  # The one that answered may not be the one in trouble.
            lines += [fault for each in nodes for fault in faults(each, [name])]
        return "\n".join(lines)

    click.echo(plain(on_server(server, outcome)))
