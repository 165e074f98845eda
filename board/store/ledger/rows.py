"""Reads and writes rows as frozen dataclasses, whose fields are named after the table's columns.

Building a statement costs several times as much as running it, so each is built once and kept.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

import sqlalchemy as sa

T = TypeVar("T")


def all_of(
    conn: sa.Connection, record: Callable[..., T], query: sa.Executable, **bound: Any
) -> list[T]:
    found = conn.execute(query, bound)
    names = list(found.keys())
    return [record(**dict(zip(names, row, strict=True))) for row in found.all()]


def first_of(
    conn: sa.Connection, record: Callable[..., T], query: sa.Executable, **bound: Any
) -> T | None:
    row = conn.execute(query, bound).first()
    return None if row is None else record(**row._asdict())


def select(conn: sa.Connection, record: Callable[..., T], table: sa.Table, **equal: Any) -> list[T]:
    return all_of(conn, record, _matching(sa.select, table, *equal), **_bound(equal))


def find(conn: sa.Connection, record: Callable[..., T], table: sa.Table, **equal: Any) -> T | None:
    return first_of(conn, record, _matching(sa.select, table, *equal), **_bound(equal))


def insert(conn: sa.Connection, table: sa.Table, *records: Any) -> None:
    if records:
        conn.execute(_matching(sa.insert, table), [vars(record) for record in records])


def update(conn: sa.Connection, table: sa.Table, changes: Mapping[str, Any], **equal: Any) -> int:
    """Returns the number of rows that matched."""
    return conn.execute(_matching(sa.update, table, *equal), {**changes, **_bound(equal)}).rowcount


@cache
def _matching(verb: Callable[[sa.Table], Any], table: sa.Table, *names: str) -> sa.Executable:
    statement = verb(table)
    for name in names:
        statement = statement.where(table.c[name] == sa.bindparam(f"is_{name}"))
    return statement  # type: ignore[no-any-return]


def _bound(equal: Mapping[str, Any]) -> dict[str, Any]:
    return {f"is_{name}": value for name, value in equal.items()}
