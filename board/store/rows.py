"""Rows as frozen dataclasses whose fields are a table's columns."""

from collections.abc import Callable
from typing import Any, TypeVar

import sqlalchemy as sa

T = TypeVar("T")


def all_of(conn: sa.Connection, record: Callable[..., T], query: sa.Executable) -> list[T]:
    return [record(**row._mapping) for row in conn.execute(query)]


def first_of(conn: sa.Connection, record: Callable[..., T], query: sa.Executable) -> T | None:
    row = conn.execute(query).first()
    return None if row is None else record(**row._mapping)


def insert(conn: sa.Connection, table: sa.Table, record: Any) -> None:
    conn.execute(table.insert(), vars(record))
