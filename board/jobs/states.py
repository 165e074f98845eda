"""A job's life, as a table. A move that is not listed is a bug.

An export starts as `running`, because it is admitted or refused at once. A comparison starts as
`queued`. `unknown` means that the job's child may still live, so the job keeps its slot.
`blocked` is a refusal, and final. `failed` is final too, except that an interrupted comparison may
be retried.
"""

from collections.abc import Mapping

from ..store.ledger.jobs import Kind, State

FIRST: Mapping[Kind, State] = {"export": "running", "compare": "queued"}

MOVES: Mapping[State, tuple[State, ...]] = {
    "queued": ("running", "cancelled", "blocked"),
    "running": ("succeeded", "failed", "cancelled", "blocked", "unknown"),
    "unknown": ("succeeded", "failed", "blocked"),
    "failed": ("queued",),
    "succeeded": (),
    "cancelled": (),
    "blocked": (),
}


class IllegalMove(Exception):
    pass


def check_move(kind: Kind, source: State, target: State) -> None:
    if target not in MOVES[source] or (target == "queued" and FIRST[kind] != "queued"):
        raise IllegalMove(f"{kind}: {source} -> {target}")
