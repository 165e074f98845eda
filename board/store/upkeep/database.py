"""The `BlockingLedger` for PostgreSQL. Importing it needs the `postgres` extra.

It also has the steps by which a move takes an empty database and fills it.
"""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import psycopg
import sqlalchemy as sa
from pydantic import SecretStr

from ...problems import CannotStart
from ..ledger import T, facts, migrate, schema
from ..ledger.postgres import KEY_CHECK, PostgresLedger, opening
from ..ledger.postgres.connections import LONG_SECONDS, lift_time_limits
from ..store_mark import LEDGER_ID, STORE_MARK
from . import tables
from .blocking_ledger import BlockingLedger

MOVE_DONE = "move.done"  # A fact: the id of the move that brought this ledger here.


class LedgerDatabase(BlockingLedger, PostgresLedger):
    def __init__(self, url: SecretStr) -> None:
        super().__init__(url, migrations=None)
        self.name = str(self._connector)

    def transact(self, work: Callable[[sa.Connection], T], write: bool) -> tuple[T, list[object]]:
        try:
            return super().transact(work, write)
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]  # The other lines may quote a row.
            raise CannotStart(f"Cannot use the ledger {self.name}: {cause}.") from None

    def lift_time_limits(self, conn: sa.Connection) -> None:
        lift_time_limits(conn)

    def is_used(self) -> bool:
        return self.ask(opening.state_of, self.name, migrate.MIGRATIONS) != "empty"

    def clock_lead(self) -> float:
        """By how many seconds our clock is surely ahead of the database's, or behind it."""

        def measure(conn: sa.Connection) -> float:
            before = time.time()
            now = conn.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())")
            theirs, after = float(now.scalar_one()), time.time()
            return min(max(theirs, before), after) - theirs

        return self.ask(measure)

    def check_room_for(self, conn: sa.Connection, move_id: str) -> bool:
        """Raises unless it is empty or that move's. False if the move has filled it already."""
        if not sa.inspect(conn).has_table(schema.master_keys.name):
            opening.state_of(conn, self.name, migrate.MIGRATIONS)  # Refuses others' tables.
            return True
        if facts.get(conn, MOVE_DONE) == move_id:
            return False
        is_ours = facts.get(conn, opening.MOVE_CLAIM) in (None, move_id)
        content = (table for table in tables.tables_in(conn) if table is not schema.facts)
        if not is_ours or any(conn.execute(table.select().limit(1)).first() for table in content):
            raise CannotStart(
                f"The database {self.name} already holds a ledger, and a move replaces nothing. "
                "Name an empty database."
            )
        return True

    def claim(self, conn: sa.Connection, move_id: str, ledger_id: str) -> None:
        """Makes the tables, on which nothing starts until the move has filled them."""
        if self.check_room_for(conn, move_id):
            opening.make_ready(conn, self.name, migrate.MIGRATIONS)
            facts.put(conn, opening.MOVE_CLAIM, move_id)
            facts.put(conn, LEDGER_ID, ledger_id)

    def fill(self, conn: sa.Connection, source: sa.Connection, move_id: str) -> None:
        lift_time_limits(conn)
        if self.check_room_for(conn, move_id):
            mark = facts.get(conn, STORE_MARK)
            conn.execute(schema.facts.delete())
            tables.copy(source, conn)
            facts.put(conn, STORE_MARK, mark)
            facts.put(conn, MOVE_DONE, move_id)

    def refuse_older_keys(self, conn: sa.Connection, key_version: int) -> None:
        # A constraint stops a frozen node in the very transaction in which it comes back.
        conn.exec_driver_sql(
            f"ALTER TABLE files DROP CONSTRAINT IF EXISTS {KEY_CHECK},"
            f" ADD CONSTRAINT {KEY_CHECK} CHECK (key_version >= {key_version:d})"
        )

    def erase_old_data(self) -> list[Path | str]:
        dropped = self.change(_drop_snapshots)
        try:
            lift = f"SET statement_timeout = '{LONG_SECONDS}s'"
            with closing(self._connector.connect(lift)) as connection:
                connection.patience = LONG_SECONDS + 1
                connection.execute("VACUUM (FULL, ANALYZE) files, master_keys")
        except psycopg.Error as error:
            raise CannotStart(f"Cannot rebuild the tables: {type(error).__name__}.") from None
        return [f"the table {name}" for name in dropped]


def _drop_snapshots(conn: sa.Connection) -> list[str]:
    with_keys = (f"_{schema.files.name}", f"_{schema.master_keys.name}")
    present = sorted(sa.inspect(conn).get_table_names())
    snapshots = [name for name in present if name.startswith(opening.SNAPSHOT)]
    names = [name for name in snapshots if name.endswith(with_keys)]
    for name in names:
        sa.Table(name, sa.MetaData()).drop(conn)
    return names
