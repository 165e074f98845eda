"""How many runs an owner, and the host, may be uploading or have unfinished."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import sqlalchemy as sa

from ..jobs.gates import RETRY_AFTER, Gate
from ..problems import CompareQuotaExceeded
from ..store.ledger import jobs
from ..store.ledger.jobs import OPEN

UPLOADS_PER_OWNER, UPLOADS_PER_HOST = 2, 8
RUNS_PER_OWNER, RUNS_PER_HOST = 4, 16


class Quotas:
    def __init__(self, kind: str, gate: Gate) -> None:
        self._kind, self._gate = kind, gate
        self._uploading: list[str] = []  # The owner of each upload to this node.

    @contextmanager
    def upload(self, owner_id: str) -> Iterator[None]:
        limits = (UPLOADS_PER_OWNER, UPLOADS_PER_HOST)
        try:
            _check("run_uploads", "uploads of month-end runs", self._uploading, owner_id, *limits)
            self._uploading.append(owner_id)
            try:
                yield
            finally:
                self._uploading.remove(owner_id)
        except CompareQuotaExceeded:
            self._gate.count_refusal("quota", owner_id)
            raise

    def check_unfinished(self, conn: sa.Connection, owner_id: str) -> None:
        owners = [job.owner_id for job in jobs.in_states(conn, OPEN) if job.kind == self._kind]
        _check("runs", "unfinished month-end runs", owners, owner_id, RUNS_PER_OWNER, RUNS_PER_HOST)


def _check(
    name: str, what: str, owners: Sequence[str], owner_id: str, per_owner: int, per_host: int
) -> None:
    if owners.count(owner_id) >= per_owner:
        detail, limit = f"You have as many {what} as one owner may ({per_owner}).", "owner"
    elif len(owners) >= per_host:
        detail, limit = f"The server has as many {what} as it may ({per_host}).", "host"
    else:
        return
    raise CompareQuotaExceeded(detail, limit=f"{name}_per_{limit}", retry_after=RETRY_AFTER)
