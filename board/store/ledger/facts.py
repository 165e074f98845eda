"""A table of single named values, such as the ledger's id and which gates are paused."""

import sqlalchemy as sa

from .schema import facts

_all = sa.select(facts.c.name, facts.c.value)
_value = sa.select(facts.c.value).where(facts.c.name == sa.bindparam("name"))


def get(conn: sa.Connection, name: str) -> str | None:
    value: str | None = conn.scalar(_value, {"name": name})
    return value


def under(conn: sa.Connection, prefix: str) -> dict[str, str]:
    """The table is small, and SQLite's LIKE would ignore case."""
    return {name: value for name, value in conn.execute(_all) if name.startswith(prefix)}


def put(conn: sa.Connection, name: str, value: str | None) -> None:
    conn.execute(facts.delete().where(facts.c.name == name))
    if value is not None:
        conn.execute(facts.insert().values(name=name, value=value))


def put_if_missing(conn: sa.Connection, name: str, value: str) -> str:
    """Gives the value that the fact has afterwards."""
    if (found := get(conn, name)) is None:
        put(conn, name, value)
    return found or value
