"""Connections to PostgreSQL on which every wait has a time limit.

The database's own timeouts do not help when it is frozen or the network is gone. So this module
also keeps time on our side, and closes a connection that has been silent for too long.
"""

import threading
import time
from collections.abc import Callable
from concurrent import futures
from typing import Any, TypeVar, cast

import psycopg
import sqlalchemy as sa
from psycopg.abc import Buffer, PQGen
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import StrDumperUnknown
from pydantic import SecretStr

from .... import database_url
from ....problems import CannotStart

T = TypeVar("T")

# Each is longer than the last: a frozen node loses the write lock before those who wait for it
# give up, and a server that is merely slow says so before it is taken for gone.
IDLE_SECONDS, STATEMENT_SECONDS, SILENCE_SECONDS = 3, 4, 4.5
LONG_IDLE_SECONDS, LONG_SECONDS = 30, 600
LOOK_SECONDS = 0.1

_UNLESS_GIVEN = {
    "fallback_application_name": "tympan",
    "connect_timeout": 3,  # For each host, so that a second one gets its turn.
    # A listener only reads, and would never learn that its server has vanished.
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
}
# tcp_user_timeout ends a session that is stuck in sending rows to a frozen node.
_SESSION = f"""
    SET idle_in_transaction_session_timeout = '{IDLE_SECONDS}s';
    SET tcp_user_timeout = '{IDLE_SECONDS}s';
    SET statement_timeout = '{STATEMENT_SECONDS}s';
    SET lock_timeout = 0;
    SET extra_float_digits = 3;
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off';
    SELECT set_config('search_path', quote_ident(current_schema()), false);
"""


class Silence(psycopg.OperationalError):
    def __init__(self) -> None:
        super().__init__("the server does not answer")


class _TextDumper(StrDumperUnknown):
    """PostgreSQL refuses NUL. No stored text has a control character, so this matches nothing."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\N{SUBSTITUTE}"))


class Connection(psycopg.Connection[Any]):
    patience = SILENCE_SECONDS
    has_timed_out: Callable[[float, float], bool]

    def wait(self, gen: PQGen[T], *args: Any, **options: Any) -> T:
        """All of psycopg's exchanges pass through here. It resumes them several times a second."""
        return super().wait(self._bounded(gen), *args, **options)

    def _bounded(self, exchange: PQGen[T]) -> PQGen[T]:
        began = time.monotonic()
        try:
            wanted = next(exchange)
            while (ready := (yield wanted)) or not self.has_timed_out(began, self.patience):
                wanted = exchange.send(ready)
        except StopIteration as done:
            return done.value  # type: ignore[no-any-return]
        self.close()
        raise Silence


class Connector:
    def __init__(self, url: SecretStr) -> None:
        self._name = database_url.shown(url)
        self._options = {**_UNLESS_GIVEN, **_options_in(url), "client_encoding": "UTF8"}
        self._stopped_at = float("-inf")

    def __str__(self) -> str:
        return self._name

    def stop_waiting(self) -> None:
        """Ends the waits that are under way, on all connections."""
        self._stopped_at = time.monotonic()

    def _has_timed_out(self, began: float, patience: float) -> bool:
        return began < self._stopped_at or began + patience < time.monotonic()

    def connect(self, first: str = "") -> Connection:
        """In a thread that can be left behind, as nothing interrupts the lookup of a name."""
        began = time.monotonic()
        attempt: futures.Future[Connection] = futures.Future()
        threading.Thread(target=self._attempt, args=(attempt, first), daemon=True).start()
        while not futures.wait([attempt], LOOK_SECONDS).done:
            if self._has_timed_out(began, SILENCE_SECONDS) and attempt.cancel():
                raise Silence
        return attempt.result()

    def _attempt(self, attempt: futures.Future[Connection], first: str) -> None:
        connection = None
        try:
            # With autocommit, psycopg leaves BEGIN and COMMIT to us.
            connection = Connection.connect(autocommit=True, **self._options)
            connection.has_timed_out = self._has_timed_out
            connection.adapters.register_dumper(str, _TextDumper)
            connection.execute(_SESSION + first)
        except Exception as error:
            if attempt.set_running_or_notify_cancel():
                attempt.set_exception(error)
        else:
            if attempt.set_running_or_notify_cancel():
                attempt.set_result(connection)
                return
        if connection:
            connection.close()


def lift_time_limits(conn: sa.Connection) -> None:
    """Lifts the usual bounds for the rest of a transaction, which goes through a whole ledger."""
    cast(Connection, conn.connection.driver_connection).patience = LONG_SECONDS + 1
    conn.exec_driver_sql(
        f"SET LOCAL statement_timeout = '{LONG_SECONDS}s';"
        f" SET LOCAL idle_in_transaction_session_timeout = '{LONG_IDLE_SECONDS}s'"
    )


def restore_patience(connection: Connection, *_: object) -> None:
    connection.patience = SILENCE_SECONDS


def _options_in(url: SecretStr) -> dict[str, Any]:
    text = url.get_secret_value()
    try:
        return conninfo_to_dict(text)
    except (psycopg.Error, UnicodeError) as error:
        cause = str(error).strip()
        # libpq's other complaints quote the URL, or the part of it that may be the password.
        if not cause.startswith("invalid URI query parameter") or "password=" in text:
            cause = "an option is unknown or has no value, or a space, =, & or % is not encoded"
        raise CannotStart(f"Setting database_url (TYMPAN_DATABASE_URL): {cause}.") from None
