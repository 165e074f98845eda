"""Checks that a PostgreSQL database can hold a ledger, and makes or migrates its tables."""

from pathlib import Path
from typing import Literal

import sqlalchemy as sa

from ....problems import CannotStart
from .. import facts, migrate
from ..schema import master_keys, metadata
from .connections import lift_time_limits

SNAPSHOT = "snapshot_"
MOVE_CLAIM = "move.unfinished"  # A fact: the id of the move that has claimed the database.

_our_tables = sa.text(
    "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    " AND pg_has_role(tableowner, 'USAGE')"
)


def usable_schema(conn: sa.Connection, name: str) -> str:
    schema, encoding, standby = conn.exec_driver_sql(
        "SELECT current_schema(), current_setting('server_encoding'),"
        " pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean"
    ).one()
    if encoding not in ("UTF8", "SQL_ASCII"):  # The second stores whatever bytes it is given.
        raise CannotStart(
            f"The database {name} has the encoding {encoding}, which cannot hold every name. "
            "Make one with: createdb --encoding=UTF8 --locale=C --template=template0 NAME"
        )
    if standby:
        raise CannotStart(f"The database {name} is read-only. Point database_url at the primary.")
    if schema is None:
        raise CannotStart(
            f"The search_path of {name} names no schema that exists and that this user may use."
        )
    return str(schema)


def state_of(
    conn: sa.Connection, name: str, migrations: Path
) -> Literal["empty", "older", "current"]:
    """Raises if the ledger cannot be used. Takes no lock, so a node that joins delays nobody."""
    present = set(sa.inspect(conn).get_table_names())
    if {master_keys.name, migrate.version.name} <= present:
        if facts.get(conn, MOVE_CLAIM):
            raise CannotStart(
                f"A move into the database {name} has not finished. If it was interrupted, run "
                "tympan move again."
            )
        return "current" if migrate.is_current(conn, name, migrations) else "older"
    if taken := present & {*metadata.tables, migrate.version.name}:
        raise CannotStart(
            f"The database {name} has tables that are not Tympan's: {', '.join(sorted(taken))}. "
            "Give Tympan a database or a schema of its own."
        )
    return "empty"


def make_ready(conn: sa.Connection, name: str, migrations: Path) -> None:
    def snapshot(its_format: str) -> None:
        lift_time_limits(conn)
        quoted = conn.dialect.identifier_preparer.quote
        for table in conn.scalars(_our_tables).all():
            if not table.startswith(SNAPSHOT):
                # In the ledger's own schema, as making another takes a right that we may lack.
                copy = quoted(f"{SNAPSHOT}{its_format}_{table}")
                conn.exec_driver_sql(f"DROP TABLE IF EXISTS {copy}")
                conn.exec_driver_sql(f"CREATE TABLE {copy} AS TABLE {quoted(table)}")

    migrate.migrate(conn, name, migrations, snapshot)
