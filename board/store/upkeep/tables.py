"""Copies a ledger's rows between SQLite and PostgreSQL. Both must have the same format."""

import sqlalchemy as sa

from ..ledger.schema import credentials, metadata

BATCH = 1000

_NUMBERED = [table for table in metadata.sorted_tables if "seq" in table.c]
_sqlite_sequence = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def tables_in(conn: sa.Connection) -> list[sa.Table]:
    """A ledger of an older format lacks the tables that came later, and some columns too."""
    present = sa.inspect(conn).get_table_names()
    return [table for table in metadata.sorted_tables if table.name in present]


def copy(source: sa.Connection, target: sa.Connection) -> None:
    """The target's tables must be empty."""
    for table in tables_in(target):
        present = {column["name"] for column in sa.inspect(target).get_columns(table.name)}
        query = sa.select(*(column for column in table.c if column.name in present))
        if table is credentials:  # A session refers to the token that opened it.
            query = query.order_by(table.c.parent_id.is_not(None))
        with source.execute(query.execution_options(yield_per=BATCH)) as found:
            for batch in found.partitions():
                target.execute(table.insert(), [row._asdict() for row in batch])
    # The highest rows may have been deleted, and cursors that clients hold still count them.
    for table in _NUMBERED:
        if last := _last_number(source, table):
            _go_on_from(target, table, last)


def _last_number(conn: sa.Connection, table: sa.Table) -> int | None:
    if conn.dialect.name == "sqlite":
        query = sa.select(_sqlite_sequence.c.seq).filter_by(name=table.name)
    else:
        query = sa.select(sa.func.pg_sequence_last_value(_sequence_of(table)))
    last: int | None = conn.scalar(query)
    return last


def _go_on_from(conn: sa.Connection, table: sa.Table, last: int) -> None:
    if conn.dialect.name == "sqlite":
        conn.execute(_sqlite_sequence.delete().filter_by(name=table.name))
        conn.execute(_sqlite_sequence.insert().values(name=table.name, seq=last))
    else:
        conn.execute(sa.select(sa.func.setval(_sequence_of(table), last)))


def _sequence_of(table: sa.Table) -> sa.ColumnElement[str]:
    return sa.func.pg_get_serial_sequence(table.name, "seq")
