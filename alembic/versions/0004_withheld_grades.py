"""A grade can be withheld from the LIS until a pathologist has read the case."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("analyses", sa.Column("withheld", sa.Boolean(), nullable=False, server_default=sa.false()))
