"""A column for the progress of a job that works through many documents. No row changes."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("progress", sa.JSON(none_as_null=True)))
