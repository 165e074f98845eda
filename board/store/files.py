"""The vault's rows. A row is written before its file and deleted after it, so no file lacks one."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from . import rows
from .schema import files


@dataclass(frozen=True)
class File:
    id: str
    owner_id: str
    holder: str  # The id of the job, pair or document that it belongs to.
    name: str  # Its role there, never a name that a user chose.
    key_version: int
    wrapped_key: bytes
    state: Literal["reserved", "stored", "doomed"] = "reserved"
    length: int | None = None
    sha256: str | None = None


def reserve(conn: sa.Connection, reserved: Iterable[File]) -> None:
    for file in reserved:
        rows.insert(conn, files, file)


def mark_stored(conn: sa.Connection, published: Iterable[File]) -> None:
    for file in published:
        change = files.update().where(files.c.id == file.id)
        conn.execute(change.values(state="stored", length=file.length, sha256=file.sha256))


def held_by(conn: sa.Connection, holder: str, state: str = "stored") -> dict[str, File]:
    query = files.select().where(files.c.holder == holder, files.c.state == state)
    return {file.name: file for file in rows.all_of(conn, File, query)}


def doom(conn: sa.Connection, holder: str, *, only: str | None = None) -> None:
    """Mark a holder's files for deletion: all of them, or `only` those in one state."""
    change = files.update().where(files.c.holder == holder).values(state="doomed")
    conn.execute(change.where(files.c.state == only) if only else change)


def hand_over(conn: sa.Connection, published: File, holder: str) -> None:
    mark_stored(conn, [published])
    conn.execute(files.update().filter_by(id=published.id).values(holder=holder))


def doom_named(conn: sa.Connection, holder: str, name: str) -> None:
    conn.execute(files.update().filter_by(holder=holder, name=name).values(state="doomed"))


def doom_draft(conn: sa.Connection, draft: File) -> None:
    conn.execute(files.update().filter_by(id=draft.id, state="reserved").values(state="doomed"))


def doomed(conn: sa.Connection, limit: int) -> list[str]:
    return list(conn.scalars(sa.select(files.c.id).where(files.c.state == "doomed").limit(limit)))


def forget(conn: sa.Connection, ids: list[str]) -> None:
    conn.execute(files.delete().where(files.c.id.in_(ids)))


def bytes_of(conn: sa.Connection, owner_id: str) -> int:
    total = sa.select(sa.func.sum(files.c.length)).where(files.c.owner_id == owner_id)
    return int(conn.scalar(total) or 0)
