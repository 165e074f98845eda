"""The database refuses impossible rows, and a ledger of the first format gains those rules."""

import hashlib
from contextlib import closing
from functools import partial

import pytest
import sqlalchemy as sa
from pydantic import SecretStr

from tympan.board.problems import CannotStart
from tympan.board.settings import Settings
from tympan.board.store import open_ledger
from tympan.board.store.ledger import migrate, schema
from tympan.board.store.upkeep import locate, tables
from tympan.board.store.upkeep.blocking_ledger import LedgerFile

# Each table's possible row has these values, and a blank in every other column that needs one.
POSSIBLE = {
    "credentials": {"kind": "token"},
    "files": {"state": "reserved"},
    "jobs": {"state": "queued", "attempt": 1, "revision": 1, "kind": "any kind"},
    "pairs": {"state": "reserved"},
    "nodes": {"state": "serving"},
    "deliveries": {"state": "failed"},
}
FAILED = {"state": "failed", "ended_at": 1, "error": "interrupted"}
PUBLISHED = {"slug_digest": "", "sealed_slug": b"", "published_at": 1}
IMPOSSIBLE = {
    "ck_credentials_kind": [{"kind": "badge", "expires_at": 1}],
    "ck_credentials_expiry": [{"kind": "session"}, {"kind": "link"}],
    "ck_credentials_parent": [{"parent_id": ""}],
    "ck_files_state": [{"state": "lost"}],
    "ck_files_stored": [{"state": "stored", "length": 1}, {"state": "stored", "sha256": ""}],
    "ck_files_length": [{"length": -1}],
    "ck_jobs_state": [FAILED | {"state": "done"}],
    "ck_jobs_end": [{"ended_at": 1}, FAILED | {"ended_at": None}, FAILED | {"state": "unknown"}],
    "ck_jobs_error": [FAILED | {"state": "succeeded"}, FAILED | {"error": None}, {"error": ""}],
    "ck_jobs_retryable": [FAILED | {"state": "blocked", "retryable": True}, {"retryable": True}],
    "ck_jobs_attempt": [{"attempt": 0}, {"attempt": 3}],
    "ck_jobs_revision": [{"revision": 0}],
    "ck_jobs_priority": [{"priority": -1}, {"priority": 10}],
    "ck_trees_proof": [{"returncode": 0}, {"cause": "exit"}],
    "ck_goals_budget": [{"budget_jobs": 1}, {"budget_ends_at": 1}],
    "ck_goals_counts": [{"jobs_used": -1}, {"budget_jobs": 0, "budget_ends_at": 1}],
    "ck_documents_slug": [PUBLISHED | {"sealed_slug": None}, {"sealed_slug": b""}],
    "ck_documents_published": [PUBLISHED | {"published_at": None}, {"published_at": 1}],
    "ck_documents_printed": [{"printed_from": ""}],
    "ck_pairs_state": [{"state": "lost"}],
    "ck_pairs_job": [{"state": "bound"}, {"job_id": ""}],
    "ck_pairs_generation": [{"generation": -1}, {"generation": 3}],
    "ck_nodes_state": [{"state": "asleep"}],
    "ck_deliveries_state": [{"state": "lost"}],
    "ck_deliveries_due": [{"due_at": 1}, {"state": "pending", "sealed_message": b""}],
    "ck_deliveries_message": [{"sealed_message": b""}, {"state": "pending", "due_at": 1}],
    "ck_deliveries_sender": [{"sender": ""}],
}
RELEASED = {"0001": "2934de4ea0149f4950fd741bdbe86d2f1ab011f5f24afef53f5e073e017e236d"}


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def new_settings(request, tmp_path_factory):
    """Makes the settings of an empty data folder or database."""

    def make():
        shared = request.param == "postgres" and request.getfixturevalue("postgres")
        url = SecretStr(shared.new_database()) if shared else None
        return Settings(data_dir=tmp_path_factory.mktemp("data"), database_url=url)

    return make


def blocking(settings):
    """Opens the ledger without making or migrating it."""
    if settings.database_url:
        return closing(locate.database(settings.database_url))
    (path := settings.data_dir / "ledger.sqlite3").touch()
    return closing(LedgerFile(path))


def add_row(conn, table, **values):
    needed = [column for column in table.c if not column.nullable and column.name != "seq"]
    blanks = {c.name: {} if isinstance(c.type, sa.JSON) else c.type.python_type() for c in needed}
    conn.execute(table.insert(), blanks | POSSIBLE.get(table.name, {}) | values)


def fill(conn):
    for table in tables.tables_in(conn):
        add_row(conn, table)


def in_first_format(settings):
    with blocking(settings) as ledger:
        ledger.change(migrate.upgrade, migrate.MIGRATIONS, "0001")
        ledger.change(fill)
    return settings


def upgraded(settings):
    open_ledger(settings, upgrade=True).close()
    return settings


def all_rows(conn):
    """Without empty cells, so that a new column or table changes nothing unless it is filled."""
    return [
        (table.name, {name: cell for name, cell in row.items() if cell is not None})
        for table in tables.tables_in(conn)
        for row in conn.execute(sa.text(f"SELECT * FROM {table.name}")).mappings()
    ]


def structure(conn):
    """What the database says of each table. Only the order of its clauses is left out."""
    found = sa.inspect(conn)
    parts = ("columns", "check_constraints", "unique_constraints", "foreign_keys", "indexes")
    return {
        table: [found.get_pk_constraint(table)]
        + [sorted(map(repr, getattr(found, f"get_{part}")(table))) for part in parts]
        for table in (each.name for each in tables.tables_in(conn))
    }


def test_a_migrated_ledger_has_the_tables_of_a_new_one(new_settings):
    with (
        blocking(upgraded(in_first_format(new_settings()))) as migrated,
        blocking(upgraded(new_settings())) as new,
    ):
        assert migrated.ask(structure) == new.ask(structure)
        assert migrated.ask(migrate.format_of) == new.ask(migrate.format_of) != "0001"


async def test_each_constraint_refuses_a_row(new_settings):
    with closing(open_ledger(upgraded(in_first_format(new_settings())))) as ledger:
        await ledger.write(add_row, schema.deliveries)
        described = repr(await ledger.read(structure))
        assert described.count("ck_") == len(IMPOSSIBLE)
        for name, changes in IMPOSSIBLE.items():
            table = schema.metadata.tables[name.split("_")[1]]
            for change in changes:
                with pytest.raises(sa.exc.IntegrityError, match=name):
                    await ledger.write(sa.Connection.execute, table.update(), change)


@pytest.mark.parametrize("table", [schema.jobs, schema.documents, schema.events], ids=str)
@pytest.mark.parametrize("kept", [0, 1])
def test_a_migration_keeps_all_rows_and_gives_no_number_out_twice(new_settings, table, kept):
    def add(conn):
        add_row(conn, table, **({"id": "another"} if "id" in table.c else {}))
        return conn.scalar(sa.select(sa.func.max(table.c.seq)))

    with blocking(settings := in_first_format(new_settings())) as ledger:
        assert ledger.change(add) == 2
        ledger.change(sa.Connection.execute, table.delete().where(table.c.seq > kept))
        before = ledger.ask(all_rows)
    with blocking(upgraded(settings)) as ledger:
        assert ledger.ask(all_rows) == before
        assert ledger.change(add) == 3


def test_a_ledger_that_lacks_the_later_tables_is_copied_for_a_backup(new_settings):
    with blocking(in_first_format(new_settings())) as source, blocking(new_settings()) as copy:
        copy.change(migrate.upgrade, migrate.MIGRATIONS, "0001")
        source.ask(lambda rows: copy.change(partial(tables.copy, rows)))
        assert copy.ask(all_rows) == source.ask(all_rows)


def test_an_impossible_row_stops_the_migration_which_changes_nothing(new_settings):
    with blocking(settings := in_first_format(new_settings())) as ledger:
        ledger.change(sa.Connection.execute, schema.pairs.update(), {"state": "bound"})
        before = ledger.ask(structure), ledger.ask(all_rows)
        with pytest.raises(CannotStart, match="ck_pairs_job"):
            upgraded(settings)
        assert (ledger.ask(structure), ledger.ask(all_rows)) == before
        assert ledger.ask(migrate.format_of) == "0001"


@pytest.mark.parametrize("number", RELEASED)
def test_a_released_migration_is_never_edited(number):
    (script,) = migrate.MIGRATIONS.glob(f"versions/{number}_*.py")
    assert hashlib.sha256(script.read_bytes()).hexdigest() == RELEASED[number]
