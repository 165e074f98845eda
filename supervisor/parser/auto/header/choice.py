"""Chooses among the values that a page offers for one member of the header."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from ...model import Cited

T = TypeVar("T")


def best(ranked: Iterable[tuple[int, Cited[T]]], key: Callable[[T], Hashable]) -> Cited[T] | None:
    """The first value of the lowest rank, or none if the values of that rank disagree."""
    candidates = list(ranked)
    lowest = min((rank for rank, _ in candidates), default=0)
    equals = [cited for rank, cited in candidates if rank == lowest]
    return equals[0] if len({key(cited.value) for cited in equals}) == 1 else None
