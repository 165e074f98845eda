"""Tells one version of a stored document from the next, so that a write can name the one it saw."""

import hashlib
from dataclasses import dataclass

from ...problems import PreconditionFailed
from ...store.ledger.documents import StoredDocument


def etag_of(stored: StoredDocument) -> str:
    """It changes with the name, the source and the publication, and with nothing else."""
    version = f"{stored.source_id} {stored.updated_at!r} {stored.published_at!r}"
    return f'"{hashlib.sha256(version.encode()).hexdigest()[:32]}"'


@dataclass(frozen=True)
class Precondition:
    """The header If-Match, or None for a write that holds whatever the version."""

    if_match: str | None = None

    def check(self, stored: StoredDocument) -> StoredDocument:
        """Call it inside the write's transaction, where nothing can come between the two."""
        if self.if_match is None or self.if_match.strip() == "*":
            return stored
        if etag_of(stored) in map(str.strip, self.if_match.split(",")):
            return stored
        raise PreconditionFailed(
            "The document's ETag is not the one in If-Match, so nothing was done. "
            "Get the document again to see what has changed."
        )
