"""Passwords, sessions and attempts to sign in. Accounts get an id, and can be disabled."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    _give_accounts_an_id()
    op.add_column("accounts", sa.Column("disabled_at", TIME))
    op.create_table(
        "passwords",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("account_number", NUMBER, sa.ForeignKey("accounts.number"), nullable=False, unique=True),
        sa.Column("folded_name", sa.Text(), nullable=False, unique=True),
        sa.Column("argon2", sa.Text(), nullable=False),
    )
    op.create_table(
        "browser_sessions",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("account_number", NUMBER, sa.ForeignKey("accounts.number"), nullable=False, index=True),
        sa.Column("sha256", sa.String(64), nullable=False, unique=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("used_at", TIME, nullable=False),
    )
    op.create_table(
        "sign_in_attempts",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("name_sha256", sa.String(64), nullable=False, index=True),
        sa.Column("address", sa.String(64), nullable=False, index=True),
        sa.Column("created_at", TIME, nullable=False, index=True),
    )


def _give_accounts_an_id() -> None:
    # SQLite adds a column that can't be null only with a default, and a constraint only as an index.
    op.add_column("accounts", sa.Column("id", sa.String(36), nullable=False, server_default=""))
    connection, give = op.get_bind(), sa.text("UPDATE accounts SET id = :id WHERE number = :number")
    for number in connection.scalars(sa.text("SELECT number FROM accounts")).all():
        connection.execute(give, {"id": str(uuid4()), "number": number})
    op.create_index("ix_accounts_id", "accounts", ["id"], unique=True)
