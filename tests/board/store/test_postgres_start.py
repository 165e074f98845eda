"""Opening a ledger on PostgreSQL: the URL, the database, migrations and the master key."""

import shutil
import sys
from contextlib import closing

import pytest
import sqlalchemy as sa
import trio
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pydantic import SecretStr

from tests.engines.postgres import PASSWORD, sql
from tests.servers import at_once
from tympan.board.database_url import shown
from tympan.board.problems import CannotStart
from tympan.board.settings import Settings, load_settings
from tympan.board.store import keys, open_ledger
from tympan.board.store.ledger import schema
from tympan.board.store.ledger.migrate import MIGRATIONS, upgrade
from tympan.board.store.ledger.postgres import PostgresLedger

slow = pytest.mark.slow


def open_and_close(url, migrations=MIGRATIONS):
    PostgresLedger(SecretStr(url), migrations).close()


def refusal_of(url):
    with pytest.raises(CannotStart) as refused:
        open_ledger(load_settings({"database_url": url}, {}))
    assert PASSWORD not in str(refused.value)
    return str(refused.value)


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("postgres://ada:hush@db/t", "postgresql://ada@db/t"),
        ("postgresql+psycopg://ada:h:u%40sh@[::1]:1,b/t", "postgresql://ada@[::1]:1,b/t"),
        ("postgresql:///t?password=hush&host=/run&sslpassword=hush", "postgresql:///t?host=/run"),
    ],
)
def test_a_url_is_shown_without_its_password(url, name):
    settings = Settings(database_url=url)
    assert shown(settings.database_url) == name
    assert "hush" not in f"{settings} {settings!r} {settings.model_dump_json()}"


@pytest.mark.parametrize(
    "url",
    [
        "",
        f"mysql://ada:{PASSWORD}@127.0.0.1/t",
        f"host=127.0.0.1 password={PASSWORD}",
        f"postgresql://ada:x@{PASSWORD}@127.0.0.1/t",
        f"postgresql://ada:1/{PASSWORD}@127.0.0.1/t",
        f"postgresql://ada:{PASSWORD}/t",
        f"postgresql://ada:{PASSWORD}%zz@127.0.0.1/t",
        f"postgresql://ada:{PASSWORD}%ff@127.0.0.1/t",
        f"postgresql://ada:{PASSWORD}\0@127.0.0.1/t",
        f"postgresql://ada:{PASSWORD}@127.0.0.1/t?sslmod=require",
        f"postgresql://127.0.0.1/t?password=a&{PASSWORD}=b",
    ],
)
def test_a_malformed_url_is_refused_and_not_quoted(url):
    assert refusal_of(url).startswith("Setting database_url")


def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, PostgresLedger.__module__)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "[postgres]" in refusal_of("postgresql://127.0.0.1/t")


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@slow
def test_a_database_that_cannot_be_used_says_why(postgres, url):
    assert "does not exist" in refusal_of(postgres.url("absent"))
    assert "authentication failed" in refusal_of(url.replace(PASSWORD, f"{PASSWORD}2"))
    assert "sslmode" in refusal_of(f"{url}?sslmode=sometimes")
    assert "no schema" in refusal_of(f"{url}?options=-csearch_path%3Dabsent")
    assert "read-only" in refusal_of(f"{url}?options=-cdefault_transaction_read_only%3Don")
    assert "LATIN1" in refusal_of(postgres.new_database("TEMPLATE template0 ENCODING LATIN1"))
    sql(url, "CREATE ROLE guest LOGIN PASSWORD 'guest'; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    assert "permission denied" in refusal_of(url.replace(f"tympan:{PASSWORD}", "guest:guest"))
    sql(url, "CREATE TABLE users (name text)")
    assert "not Tympan's: users" in refusal_of(url)
    with postgres.stopped():
        assert "refused" in refusal_of(url)
    with postgres.frozen():
        assert "timeout" in refusal_of(url)
        assert "does not answer" in refusal_of(f"{url}?connect_timeout=100")


@slow
def test_the_migrations_arrive_at_the_schema(url):
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as conn:
        upgrade(conn, MIGRATIONS)
        assert compare_metadata(MigrationContext.configure(conn), schema.metadata) == []


def with_next_migration(url, folder, statement):
    at_once([lambda: open_and_close(url)] * 4)
    sql(url, "INSERT INTO users VALUES ('1', 'ada', false, NULL, 0)")
    [(present,)] = sql(url, "TABLE alembic_version")
    migrations = shutil.copytree(MIGRATIONS, folder / "migrations")
    (migrations / "versions" / "9999_next.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9999', {present!r}\n"
        f"def upgrade(): op.execute({statement!r})"
    )
    return migrations, present


@slow
def test_nodes_wait_for_one_long_migration_which_first_takes_a_snapshot(url, tmp_path):
    change = "ALTER TABLE users ADD mail text; UPDATE users SET name = 'bob'; SELECT pg_sleep(5)"
    migrations, former = with_next_migration(url, tmp_path, change)
    at_once([lambda: open_and_close(url, migrations)] * 3)
    assert sql(url, "SELECT name, mail FROM users") == [("bob", None)]
    assert sql(url, f"SELECT name FROM snapshot_{former}_users") == [("ada",)]
    assert "newer than this program" in refusal_of(url)


@slow
def test_a_migration_that_fails_changes_nothing(url, tmp_path):
    migrations, _ = with_next_migration(url, tmp_path, "DROP TABLE goals; DROP TABLE absent")
    tables = "SELECT tablename FROM pg_tables ORDER BY 1"
    before = sql(url, tables)
    with pytest.raises(CannotStart, match="absent"):
        open_and_close(url, migrations)
    assert sql(url, tables) == before


async def start_together(url, key_files):
    """What each node makes of its key. All find the database empty before any goes on."""
    outcomes, all_have_looked = [], trio.Event()
    waiting = set(range(len(key_files)))

    class Punctual(PostgresLedger):
        async def read(self, *arguments):
            found = await super().read(*arguments)
            waiting.pop()
            if not waiting:
                all_have_looked.set()
            await all_have_looked.wait()
            return found

    async def start(key_file):
        with closing(Punctual(SecretStr(url))) as ledger:
            try:
                outcomes.append((await keys.open_keyring(ledger, key_file)).fingerprint("same"))
            except CannotStart as error:
                outcomes.append(error)

    async with trio.open_nursery() as nursery:
        for key_file in key_files:
            nursery.start_soon(start, key_file)
    return outcomes


@slow
async def test_nodes_that_share_a_missing_key_file_make_it_once(url, tmp_path):
    assert set(map(type, outcomes := await start_together(url, [tmp_path / "key"] * 4))) == {str}
    assert len(set(outcomes)) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["key"]


@slow
async def test_of_nodes_with_key_files_of_their_own_one_starts(url, tmp_path):
    outcomes = await start_together(url, [tmp_path / name for name in "abcd"])
    assert sum("copy the key file" in str(outcome) for outcome in outcomes) == 3
    [right] = tmp_path.iterdir()
    assert (await start_together(url, [right]))[0] in outcomes
    (wrong := tmp_path / "wrong").write_text(keys.encode(bytes(32)))
    assert "holds another key" in str(*await start_together(url, [wrong]))
    assert "No such file" in str(*await start_together(url, [tmp_path / "missing"]))
    assert set(tmp_path.iterdir()) == {right, wrong}
