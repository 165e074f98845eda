"""Single named values: the event log's epoch, which gates are paused, and the like."""

import sqlalchemy as sa

from .schema import facts

_value = sa.select(facts.c.value).where(facts.c.name == sa.bindparam("name"))


def get(conn: sa.Connection, name: str) -> str | None:
    value: str | None = conn.scalar(_value, {"name": name})
    return value


def put(conn: sa.Connection, name: str, value: str | None) -> None:
    conn.execute(facts.delete().where(facts.c.name == name))
    if value is not None:
        conn.execute(facts.insert().values(name=name, value=value))
