"""Brings a ledger to this program's format."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from ..problems import CannotStart

MIGRATIONS = Path(__file__).with_name("migrations")


def migrate(conn: sa.Connection, path: Path, migrations: Path) -> None:
    """Runs in a write transaction, so a migration that fails changes nothing."""
    known = sorted(script.name.partition("_")[0] for script in migrations.glob("versions/*.py"))
    found = None
    if sa.inspect(conn).has_table("alembic_version"):
        found = conn.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if found == known[-1]:
        return
    if found is not None:
        if found not in known:
            raise CannotStart(
                f"The ledger {path} has format {found}, which is newer than this program's "
                f"{known[-1]}. Run the newer Tympan that wrote it."
            )
        _snapshot(path, path.with_name(f"{path.name}.format-{found}"))

    # Imported only when needed, as it would double the time that a short command takes.
    from alembic import command, config

    command.upgrade(
        config.Config(
            attributes={"connection": conn},
            config_args={"script_location": str(migrations).replace("%", "%%")},
        ),
        "head",
    )


def _snapshot(path: Path, copy: Path) -> None:
    os.close(os.open(copy, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW, 0o600))
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
