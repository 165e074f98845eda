"""Makes the tables of a new ledger, and brings an older ledger to this program's format.

A format is the number of the last migration that the ledger has been through, such as 0002.
"""

from collections.abc import Callable
from pathlib import Path

import sqlalchemy as sa

from ...problems import CannotStart
from .schema import metadata

MIGRATIONS = Path(__file__).parents[1] / "migrations"

# Alembic's own table.
version = sa.Table(
    "alembic_version",
    sa.MetaData(),
    sa.Column("version_num", sa.String(32)),
    sa.PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)


def migrate(
    conn: sa.Connection, name: Path | str, migrations: Path, snapshot: Callable[[str], None] | None
) -> None:
    """Runs in a write transaction, so a migration that fails changes nothing.

    `snapshot` is called with the old format, to copy the ledger first. If it is None, an older
    ledger keeps its format.
    """
    if not sa.inspect(conn).has_table(version.name):
        # The migrations would arrive at the same tables.
        metadata.create_all(conn, checkfirst=False)
        version.create(conn)
        conn.execute(version.insert(), {"version_num": _formats(migrations)[-1]})
    elif not is_current(conn, name, migrations) and snapshot:
        snapshot(format_of(conn))
        upgrade(conn, migrations)


def format_of(conn: sa.Connection) -> str:
    return str(conn.scalar(version.select()))


def is_current(conn: sa.Connection, name: Path | str, migrations: Path = MIGRATIONS) -> bool:
    """False if it is older than this program. Raises if it is newer."""
    found, known = format_of(conn), _formats(migrations)
    if found not in known:
        raise CannotStart(
            f"The ledger {name} has format {found}, which is newer than this program's "
            f"{known[-1]}. Run the newer Tympan that wrote it."
        )
    return found == known[-1]


def _formats(migrations: Path) -> list[str]:
    return sorted(script.name.partition("_")[0] for script in migrations.glob("versions/*.py"))


def upgrade(conn: sa.Connection, migrations: Path, to_format: str = "head") -> None:
    # Imported only when needed, as it would double the time that a short command takes.
    from alembic import command, config

    location = {"script_location": str(migrations).replace("%", "%%")}
    command.upgrade(config.Config(attributes={"connection": conn}, config_args=location), to_format)
