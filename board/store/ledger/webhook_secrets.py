"""The rows of the secrets that users' webhooks are signed with."""

import sqlalchemy as sa

from ...problems import Unauthenticated
from . import rows, users
from .schema import webhook_secrets


def get(conn: sa.Connection, owner_id: str) -> bytes | None:
    query = sa.select(webhook_secrets.c.sealed_secret).filter_by(owner_id=owner_id)
    sealed: bytes | None = conn.scalar(query)
    return sealed


def put(conn: sa.Connection, owner_id: str, sealed: bytes) -> bytes:
    if users.get(conn, owner_id) is None:
        raise Unauthenticated("The user has been removed.")
    if not rows.update(conn, webhook_secrets, {"sealed_secret": sealed}, owner_id=owner_id):
        conn.execute(webhook_secrets.insert(), {"owner_id": owner_id, "sealed_secret": sealed})
    return sealed


def put_if_missing(conn: sa.Connection, owner_id: str, sealed: bytes) -> bytes:
    return get(conn, owner_id) or put(conn, owner_id, sealed)
