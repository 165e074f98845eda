"""The rows of stored documents.

A document's source is a file in the vault. So is the PDF of its public link, once that is printed.
"""

from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from . import files, rows
from .schema import documents, users


@dataclass(frozen=True)
class StoredDocument:
    id: str
    owner_id: str
    sealed_details: bytes
    source_id: str  # A file never changes, so this also tells one version from the next.
    created_at: float
    updated_at: float
    seq: int | None = None
    slug_digest: str | None = None
    sealed_slug: bytes | None = None
    published_at: float | None = None
    printed_from: str | None = None  # The fingerprint of what the link's PDF was made of.


def insert(conn: sa.Connection, document: StoredDocument) -> None:
    values = {name: value for name, value in vars(document).items() if name != "seq"}
    conn.execute(documents.insert(), values)


def get(conn: sa.Connection, owner_id: str, document_id: str) -> StoredDocument | None:
    return rows.find(conn, StoredDocument, documents, id=document_id, owner_id=owner_id)


def published(conn: sa.Connection, slug_digest: str) -> StoredDocument | None:
    return rows.find(conn, StoredDocument, documents, slug_digest=slug_digest)


def newest(
    conn: sa.Connection, owner_id: str, limit: int, before: int | None
) -> list[StoredDocument]:
    query = documents.select().filter_by(owner_id=owner_id)
    if before is not None:
        query = query.where(documents.c.seq < before)
    return rows.all_of(conn, StoredDocument, query.order_by(documents.c.seq.desc()).limit(limit))


def update(conn: sa.Connection, document: StoredDocument, **changes: Any) -> StoredDocument:
    conn.execute(documents.update().filter_by(id=document.id), changes)
    return replace(document, **changes)


def remove(conn: sa.Connection, document_id: str) -> None:
    conn.execute(documents.delete().filter_by(id=document_id))
    files.discard(conn, document_id)


def ownerless(conn: sa.Connection, limit: int) -> list[str]:
    query = sa.select(documents.c.id).where(documents.c.owner_id.not_in(sa.select(users.c.id)))
    return list(conn.scalars(query.limit(limit)))
