"""The rows that describe the vault's files.

A row is written before its file and deleted after it, so a crash never leaves a file without one.
It is `reserved` while the file is being written, and `stored` once the file has been read back.
Discarding a file only changes its row. `Vault.purge` deletes the file and the row later.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from ...problems import Interrupted
from . import deletion_pauses, rows
from .schema import files

DRAFTS = "drafts:"  # With a node's name, this holds the files that it has yet to hand over.

_DISCARDED = {"state": "doomed"}  # The stored name of a discarded file's state.
_mark_stored = files.update().where(files.c.id == sa.bindparam("file")).values(state="stored")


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
    rows.insert(conn, files, *reserved)


def mark_stored(conn: sa.Connection, published: Iterable[File]) -> None:
    if found := [{"file": f.id, "length": f.length, "sha256": f.sha256} for f in published]:
        conn.execute(_mark_stored, found)


def held_by(conn: sa.Connection, holder: str, state: str = "stored") -> dict[str, File]:
    return {file.name: file for file in rows.select(conn, File, files, holder=holder, state=state)}


def state_of(conn: sa.Connection, file_id: str) -> str | None:
    state: str | None = conn.scalar(sa.select(files.c.state).where(files.c.id == file_id))
    return state


def roles_of(conn: sa.Connection, holder: str) -> set[tuple[str, str]]:
    """The name and the state of each of its files."""
    return {(file.name, file.state) for file in rows.select(conn, File, files, holder=holder)}


def discard(conn: sa.Connection, holder: str, *, only: str | None = None) -> None:
    """Mark a holder's files for deletion: all of them, or `only` those in one state."""
    rows.update(conn, files, _DISCARDED, holder=holder, **({"state": only} if only else {}))


def hand_over(conn: sa.Connection, published: File, holder: str) -> None:
    mark_stored(conn, [published])
    rows.update(conn, files, {"holder": holder}, id=published.id)


def pass_on(conn: sa.Connection, holder: str, ids: Collection[str], new_holder: str) -> None:
    """Raises `Interrupted` unless the holder still has each of these files, and it is stored."""
    theirs = (files.c.holder == holder, files.c.id.in_(ids), files.c.state == "stored")
    if conn.execute(files.update().where(*theirs).values(holder=new_holder)).rowcount != len(ids):
        raise Interrupted("The files that were being stored have been discarded.")


def discard_those_of(conn: sa.Connection, holder: str, ids: Collection[str]) -> None:
    theirs = (files.c.holder == holder, files.c.id.in_(ids))
    conn.execute(files.update().where(*theirs).values(_DISCARDED))


def discard_named(conn: sa.Connection, holder: str, name: str) -> None:
    rows.update(conn, files, _DISCARDED, holder=holder, name=name)


def discard_draft(conn: sa.Connection, draft: File) -> None:
    rows.update(conn, files, _DISCARDED, id=draft.id, state="reserved")


def discard_all_drafts(conn: sa.Connection) -> None:
    conn.execute(files.update().where(files.c.holder.startswith(DRAFTS)).values(_DISCARDED))


def discarded(conn: sa.Connection, limit: int) -> list[str]:
    """The ids of files to delete now. During a backup, only those that were never stored."""
    query = sa.select(files.c.id).where(files.c.state == "doomed").limit(limit)
    if (found := list(conn.scalars(query))) and deletion_pauses.in_force(conn):
        return list(conn.scalars(query.where(files.c.sha256.is_(None))))
    return found


def forget(conn: sa.Connection, ids: list[str]) -> None:
    conn.execute(files.delete().where(files.c.id.in_(ids)))


_total = sa.select(sa.func.sum(files.c.length)).where(files.c.owner_id == sa.bindparam("owner_id"))


def bytes_of(conn: sa.Connection, owner_id: str) -> int:
    return int(conn.scalar(_total, {"owner_id": owner_id}) or 0)
