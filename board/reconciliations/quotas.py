"""How many runs an owner, and the host, may be uploading or have unfinished."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from ..jobs.gates import Gate
from ..jobs.quotas import check_quota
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
            check_quota("run_uploads", "runs being uploaded", self._uploading, owner_id, *limits)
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
        check_quota("runs", "unfinished runs", owners, owner_id, RUNS_PER_OWNER, RUNS_PER_HOST)
