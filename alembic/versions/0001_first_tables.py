"""Accounts and keys, cases and slides, analyses, workers and tallies."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("name", sa.String(100), nullable=False),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.UniqueConstraint("name", "role"),
    )
    op.create_table(
        "keys",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("account_number", NUMBER, sa.ForeignKey("accounts.number"), nullable=False),
        sa.Column("sha256", sa.String(64), nullable=False, unique=True),
        sa.Column("created_at", TIME, nullable=False),
    )
    op.create_table(
        "cases",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("accession", sa.String(200), index=True),
        sa.Column("created_at", TIME, nullable=False),
    )
    op.create_table(
        "slides",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("case_number", NUMBER, sa.ForeignKey("cases.number"), nullable=False, index=True),
        sa.Column("sha256", sa.String(64), nullable=False, index=True),
        sa.Column("extension", sa.String(16), nullable=False),
        sa.Column("size_bytes", NUMBER, nullable=False),
        sa.Column("given_mpp", sa.Double()),
        sa.Column("region_sha256", sa.String(64)),
        sa.Column("region_extension", sa.String(16)),
    )
    op.create_table(
        "analyses",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("id", sa.String(36), nullable=False, unique=True),
        sa.Column("account_number", NUMBER, sa.ForeignKey("accounts.number"), nullable=False),
        sa.Column("case_number", NUMBER, sa.ForeignKey("cases.number"), nullable=False, index=True),
        sa.Column("model", sa.String(255), nullable=False),
        sa.Column("samples", NUMBER),
        sa.Column("panel", sa.Text()),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.Column("worker_id", sa.String(32)),
        sa.Column("device", sa.String(16)),
        sa.Column("model_version", sa.Text()),
        sa.Column("verdict", sa.JSON()),
        sa.Column("error", sa.JSON()),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("started_at", TIME),
        sa.Column("finished_at", TIME),
        sa.CheckConstraint("(status = 'done') = (verdict IS NOT NULL)", name="verdict_when_done"),
        sa.CheckConstraint("flagged OR status = 'done'", name="only_a_verdict_clears"),
    )
    for column in ("account_number", "status", "model", "flagged"):
        op.create_index(f"ix_analyses_{column}_number", "analyses", [column, "number"])
    op.create_table(
        "workers",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("device", sa.String(16), nullable=False),
        sa.Column("heartbeat_at", TIME, nullable=False),
    )
    op.create_table(
        "tallies",
        sa.Column("metric", sa.String(64), primary_key=True),
        sa.Column("labels", sa.Text(), primary_key=True),
        sa.Column("part", sa.String(16), primary_key=True),
        sa.Column("value", sa.Double(), nullable=False),
    )
