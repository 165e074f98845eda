import json
from collections.abc import Iterable, Iterator

import click

from ..client import Node
from .common import plain
from .connect import DEFAULT_SERVER, on_server, server_flag
from .jobs import json_flag
from .tables import add_row, make_table, show

GATES = ("export", "compare")


@click.group("node")
def command() -> None:
    """The nodes that share a database, with an operator's token."""


@command.command("list")
@json_flag
@server_flag(DEFAULT_SERVER)
def list_nodes(server: str, as_json: bool) -> None:
    """List the nodes with their gates."""
    nodes = on_server(server, lambda client: client.nodes())
    if as_json:
        click.echo(json.dumps({"nodes": [node.raw for node in nodes]}, indent=2))
        return
    table = make_table("Name", "State", *map(str.title, GATES), "Last heard", "Version")
    for node in nodes:
        heard = f"{node.seen_at:%Y-%m-%dT%H:%M:%SZ}"
        add_row(table, node.name, node.state, *_gates(node), heard, node.version)
    show(table, *(plain(fault) for node in nodes for fault in faults(node, GATES)))


@command.command()
@click.argument("name")
@server_flag(DEFAULT_SERVER)
def retire(server: str, name: str) -> None:
    """Give your word that a node, with every process on it, is gone for good.

    Its open jobs end, and cannot be retried. It refuses while the node is serving.
    """
    on_server(server, lambda client: client.retire_node(name))
    click.echo(plain(f"The node {name} is retired."))


def _gates(node: Node) -> Iterator[str]:
    """What an absent node last reported would pass for the present."""
    for name in GATES:
        gate = node.gates[name]
        yield f"{gate.state} {gate.active}/{gate.limit}" if node.state == "serving" else "-"


def faults(node: Node, gates: Iterable[str]) -> Iterator[str]:
    for name in gates if node.state == "serving" else ():
        gate = node.gates[name]
        if gate.state in ("disabled", "unavailable"):
            yield f"On {node.name}, the {name} gate is {gate.state}. {gate.reason}"
