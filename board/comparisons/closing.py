"""How a pair comes to nothing. Each function is a transaction, or part of one."""

from collections.abc import Container

import sqlalchemy as sa

from ..store.ledger import files, pairs
from ..store.ledger.pairs import PENDING, Pair, State

MAX_GENERATIONS = 2


def close(conn: sa.Connection, pair: Pair, state: State) -> Pair:
    # A file that is still being written is left to its writer, and keeps the pair charged.
    files.discard(conn, pair.id, only="stored")
    return pairs.update(conn, pair, state=state)


def fail_generation(conn: sa.Connection, pair_id: str, file_id: str) -> None:
    # A file that no longer arrives was accepted by a commit that went unanswered, or cleared.
    if pair := pairs.find(conn, id=pair_id, arriving=file_id):
        files.discard(conn, pair.id)
        state = pair.state
        if state == "receiving":
            state = "reserved" if pair.generation < MAX_GENERATIONS else "failed"
        pairs.update(conn, pair, state=state, arriving=None)


def is_stray(pair: Pair, node: str, in_hand: Container[str]) -> bool:
    """Whether the request that `node` served it in has ended, and could not tidy up.

    Nobody else knows the id of a one-step pair, and no upload can be taken up again.
    """
    if pair.node != node or pair.id in in_hand or pair.arriving in in_hand:
        return False
    return bool(pair.arriving) or (pair.announced is None and pair.state != "deleted")


def clear_strays(conn: sa.Connection, node: str, in_hand: Container[str] = ()) -> None:
    for pair in pairs.unbound(conn):
        if is_stray(pair, node, in_hand):
            if pair.arriving:
                fail_generation(conn, pair.id, pair.arriving)
            if pair.announced is None:
                close(conn, pair, "deleted")


def give_up_on(conn: sa.Connection, silent_node: str) -> None:
    """Its uploads can no longer be accepted, but stay charged, as it may still be writing."""
    for pair in pairs.unbound(conn):
        if pair.state in PENDING and is_stray(pair, silent_node, ()):
            close(conn, pair, "failed")
