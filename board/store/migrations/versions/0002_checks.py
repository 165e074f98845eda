"""CHECK constraints that forbid impossible rows. No column and no row changes."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

CHECKS = {
    "credentials": {
        "kind": "kind IN ('token', 'session', 'link')",
        "expiry": "kind = 'token' OR expires_at IS NOT NULL",
        "parent": "kind = 'session' OR parent_id IS NULL",
    },
    "files": {
        "state": "state IN ('reserved', 'stored', 'doomed')",
        "stored": "state <> 'stored' OR (sha256 IS NOT NULL AND length IS NOT NULL)",
        "length": "length >= 0",
    },
    "jobs": {
        "state": "state IN ('queued', 'running', 'unknown', 'succeeded', 'failed', 'cancelled',"
        " 'blocked')",
        "end": "(ended_at IS NULL) = (state IN ('queued', 'running', 'unknown'))",
        "error": "(error IS NULL) = (state IN ('queued', 'running', 'succeeded'))",
        "retryable": "state = 'failed' OR NOT retryable",
        "attempt": "attempt BETWEEN 1 AND 2",
        "revision": "revision >= 1",
        "priority": "priority BETWEEN 0 AND 9",
    },
    "trees": {"proof": "proof IS NOT NULL OR (returncode IS NULL AND cause IS NULL)"},
    "goals": {
        "budget": "(budget_jobs IS NULL) = (budget_ends_at IS NULL)",
        "counts": "budget_jobs >= 1 AND jobs_used >= 0",
    },
    "documents": {
        "slug": "(slug_digest IS NULL) = (sealed_slug IS NULL)",
        "published": "(slug_digest IS NULL) = (published_at IS NULL)",
        "printed": "slug_digest IS NOT NULL OR printed_from IS NULL",
    },
    "pairs": {
        "state": "state IN ('reserved', 'receiving', 'sealed', 'bound', 'failed', 'expired',"
        " 'revoked', 'deleted')",
        "job": "(state = 'bound') = (job_id IS NOT NULL)",
        "generation": "generation BETWEEN 0 AND 2",
    },
    "nodes": {"state": "state IN ('serving', 'silent', 'stopped', 'retired')"},
}


def upgrade() -> None:
    # SQLite adds a constraint by copying the table. The copy would lose AUTOINCREMENT and its
    # counter, and the numbers of deleted rows would then be given out again.
    conn = op.get_bind()
    counters = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))
    before = conn.execute(counters.select()).all() if conn.dialect.name == "sqlite" else []
    for table, checks in CHECKS.items():
        options = {"sqlite_autoincrement": table in ("jobs", "documents")}
        with op.batch_alter_table(table, table_kwargs=options) as batch:
            for name, condition in checks.items():
                batch.create_check_constraint(f"ck_{table}_{name}", condition)
    for name, last in before:
        conn.execute(counters.delete().filter_by(name=name))
        conn.execute(counters.insert().values(name=name, seq=last))
