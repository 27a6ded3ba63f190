"""Stored case state"""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0002", "0001"


def upgrade() -> None:
    op.add_column("discards", sa.Column("case_id", sa.String(36)))
