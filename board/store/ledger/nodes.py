"""The nodes that share this ledger, each as it last reported itself."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from . import rows
from .schema import nodes

State = Literal["serving", "silent", "stopped", "retired"]


@dataclass(frozen=True)
class Node:
    name: str
    run: str  # New for each start, so that a process finds out when it has been replaced.
    state: State
    beats: int
    seen_at: float  # By its own clock, and only for people to read.
    version: str
    gates: dict[str, Any]


def everyone(conn: sa.Connection) -> list[Node]:
    return sorted(rows.select(conn, Node, nodes), key=lambda node: node.name)


def get(conn: sa.Connection, name: str) -> Node | None:
    return rows.find(conn, Node, nodes, name=name)


def put(conn: sa.Connection, node: Node) -> None:
    if not rows.update(conn, nodes, vars(node), name=node.name):
        rows.insert(conn, nodes, node)


def mark(conn: sa.Connection, node: Node, state: State) -> bool:
    """False if the node has been heard from, or marked, since it was read."""
    as_read = {"name": node.name, "run": node.run, "beats": node.beats, "state": node.state}
    return bool(rows.update(conn, nodes, {"state": state}, **as_read))


def remove(conn: sa.Connection, node: Node) -> None:
    conn.execute(nodes.delete().filter_by(name=node.name, run=node.run))
