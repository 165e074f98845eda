"""The states of a job, and the moves between them, as a table. A move that is not listed is a bug.

A job whose gate keeps a queue, such as a comparison, starts as `queued`. Any other job, such as an
export, starts as `running`, because it is either admitted at once or not made at all.

`unknown` means that the job's child may still live, so the job keeps its slot. `blocked` is a
refusal, and final. `failed` is final too, unless the job was marked as retryable when it failed.
"""

from collections.abc import Mapping

from ..store.ledger.jobs import State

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


def check_move(source: State, target: State, retryable: bool = False) -> None:
    if target not in MOVES[source] or (source == "failed" and not retryable):
        raise IllegalMove(f"{source} -> {target}")
