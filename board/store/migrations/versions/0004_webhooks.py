"""A column for a job's webhook, and tables for deliveries and signing secrets. No row changes."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("sealed_webhook", sa.LargeBinary()))
    op.create_table(
        "webhook_secrets",
        sa.Column(
            "owner_id", sa.Text(), sa.ForeignKey("users.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("sealed_secret", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column(
            "owner_id", sa.Text(), sa.ForeignKey("users.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("sealed_message", sa.LargeBinary()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double()),
        sa.Column("sender", sa.Text()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("attempted_at", sa.Double()),
        sa.Column("status", sa.Integer()),
        sa.Column("error", sa.Text()),
        sa.CheckConstraint("state IN ('pending', 'delivered', 'failed')", "ck_deliveries_state"),
        sa.CheckConstraint("(state = 'pending') = (due_at IS NOT NULL)", "ck_deliveries_due"),
        sa.CheckConstraint(
            "(state = 'pending') = (sealed_message IS NOT NULL)", "ck_deliveries_message"
        ),
        sa.CheckConstraint("state = 'pending' OR sender IS NULL", "ck_deliveries_sender"),
    )
    op.create_index("ix_deliveries_job_id", "deliveries", ["job_id"])
    op.create_index("ix_deliveries_by_state", "deliveries", ["state", "owner_id"])
