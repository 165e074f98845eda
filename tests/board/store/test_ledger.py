import multiprocessing
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
import trio
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tympan.board.accounts.directory import Directory, NewUser
from tympan.board.problems import CannotStart, StorageFull
from tympan.board.settings import Settings
from tympan.board.store import folder
from tympan.board.store.ledger import facts, jobs, schema
from tympan.board.store.ledger.migrate import MIGRATIONS, upgrade
from tympan.board.store.ledger.sqlite import SqliteLedger

RESHAPE_USERS = """
    with op.batch_alter_table("users", recreate="always") as users:
        users.add_column(sa.Column("mail", sa.Text))
"""


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def path(tmp_path):
    """A ledger with one user, who has one token."""

    async def fill(directory):
        await directory.create_token(await directory.add_user(NewUser(name="ada")), None)

    with closing(SqliteLedger(tmp_path / "ledger.sqlite3")) as ledger:
        trio.run(fill, Directory(ledger, Settings()))
    return tmp_path / "ledger.sqlite3"


def with_next_migration(path, body):
    [(present,)] = sql(path, "SELECT * FROM alembic_version")
    migrations = shutil.copytree(MIGRATIONS, path.with_name("100% migrations"))
    (migrations / "versions" / "9999_next.py").write_text(
        "import sqlalchemy as sa\nfrom alembic import op\n"
        f"revision, down_revision = '9999', {present!r}\ndef upgrade():{body}"
    )
    return migrations


def definitions(path):
    """Each table's and index's SQL, whatever the order of its clauses and the quoting of names."""
    return {
        name: sorted(filter(None, re.split(r"\s*[,\n]\s*", text.replace('"', ""))))
        for name, text in sql(path, "SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
    }


def test_a_new_ledger_is_the_one_that_the_migrations_arrive_at(path):
    migrated = path.with_name("migrated.sqlite3")
    with sa.create_engine(f"sqlite:///{migrated}", poolclass=sa.NullPool).begin() as conn:
        upgrade(conn, MIGRATIONS)
        assert compare_metadata(MigrationContext.configure(conn), schema.metadata) == []
    assert definitions(path) == definitions(migrated)
    version = "SELECT * FROM alembic_version"
    assert sql(path, version) == sql(migrated, version)


@pytest.mark.parametrize("who", [{}, {"owner_id": "1"}, {"owner": "ada"}])
@pytest.mark.parametrize("what", [{}, {"kind": "export"}, {"state": "failed"}])
def test_no_list_of_jobs_sorts_the_ledger(path, who, what):
    engine, asked = sa.create_engine(f"sqlite:///{path}", poolclass=sa.NullPool), []
    with engine.connect() as conn:
        sa.event.listen(conn, "before_cursor_execute", lambda *call: asked.append(call[2:4]))
        jobs.newest(conn, who | what, 50)
        statement, parameters = asked[0]
        plan = conn.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters).all()
    assert not [step for step in plan if "TEMP B-TREE" in step.detail]


def test_a_migration_first_takes_a_private_snapshot_and_loses_no_row(path):
    SqliteLedger(path, with_next_migration(path, RESHAPE_USERS)).close()
    [snapshot] = path.parent.glob("*.format-*")
    assert snapshot.stat().st_mode & 0o777 == 0o600
    assert sql(snapshot, "SELECT name FROM users") == [("ada",)]
    assert sql(snapshot, "SELECT * FROM alembic_version") != [("9999",)]
    assert sql(path, "SELECT name, mail FROM users") == [("ada", None)]
    assert sql(path, "SELECT kind FROM credentials") == [("token",)]


def test_a_migration_that_fails_changes_nothing(path):
    before = sql(path, "SELECT sql FROM sqlite_master")
    with pytest.raises(CannotStart, match="no such table"):
        SqliteLedger(path, with_next_migration(path, RESHAPE_USERS + "    op.drop_table('absent')"))
    assert sql(path, "SELECT sql FROM sqlite_master") == before


def test_a_newer_ledger_stops_the_start(path):
    sql(path, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(CannotStart, match="newer than this program"):
        SqliteLedger(path)


def test_a_file_that_is_no_ledger_is_refused_and_kept(tmp_path):
    (path := tmp_path / "ledger.sqlite3").write_text("precious" * 100)
    with pytest.raises(CannotStart, match="not a database"):
        SqliteLedger(path)
    assert path.read_text() == "precious" * 100


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_programs_that_open_a_new_folder_at_once_all_succeed(path):
    processes = multiprocessing.get_context("fork")
    together = processes.Barrier(4)

    def open_each():
        for number in range(5):
            together.wait(20)
            folder.make_private(new := path.with_name(str(number)))
            SqliteLedger(new / path.name).close()

    programs = [processes.Process(target=open_each) for _ in range(together.parties)]
    for program in programs:
        program.start()
    for program in programs:
        program.join(60)
    assert [program.exitcode for program in programs] == [0] * 4


async def test_foreign_keys_hold_once_the_ledger_is_open(path):
    with closing(SqliteLedger(path)) as ledger:
        await Directory(ledger, Settings()).remove_user("ada")
    assert sql(path, "SELECT * FROM credentials") == []


async def test_a_full_ledger_refuses_the_whole_write_and_harms_nothing(path):
    def overfill(conn):
        facts.put(conn, "first", "small")
        conn.exec_driver_sql("PRAGMA max_page_count=1")
        facts.put(conn, "second", "large" * 100_000)

    with closing(SqliteLedger(path)) as ledger:
        with pytest.raises(StorageFull):
            await ledger.write(overfill)
        assert await ledger.read(facts.get, "first") is None
    assert sql(path, "SELECT name FROM users") == [("ada",)]


def test_a_folder_that_everyone_shares_is_not_made_private(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(CannotStart, match="is shared"):
        folder.make_private(tmp_path)
    assert tmp_path.stat().st_mode & 0o777 == 0o777
