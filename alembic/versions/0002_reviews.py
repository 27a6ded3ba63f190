"""Reviews, with their reads, meetings and signatures."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "reviews",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("case_number", NUMBER, sa.ForeignKey("cases.number"), nullable=False, unique=True),
        sa.Column("audit_sample", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("urgent", sa.Boolean(), nullable=False),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.Column("flag_tells_grade", sa.Boolean(), nullable=False),
        sa.Column("has_quorum", sa.Boolean(), nullable=False),
        sa.Column("quorum", NUMBER),
        sa.Column("held_panel_size", NUMBER, nullable=False),
        sa.Column("task_name", sa.Text(), nullable=False),
        sa.Column("position", NUMBER, nullable=False),
        sa.Column("version", NUMBER, nullable=False),
        sa.Column("claimant_number", NUMBER, sa.ForeignKey("accounts.number")),
        sa.Column("claimed_until", TIME),
        sa.Column("created_at", TIME, nullable=False),
    )
    worklist = ["state", "urgent", "position", "task_name", "flagged", "flag_tells_grade"]
    op.create_index("ix_reviews_worklist", "reviews", worklist)
    op.create_table(
        "reads",
        *_answer_columns(),
        sa.Column("blind", sa.Boolean(), nullable=False),
        sa.Column("counts", sa.Boolean(), nullable=False),
    )
    op.create_table("meetings", *_answer_columns(), sa.Column("attendees", sa.JSON(), nullable=False))
    op.create_table(
        "signatures",
        *_answer_columns(),
        sa.Column("revision", NUMBER, nullable=False),
        sa.Column("basis", sa.String(16), nullable=False),
        sa.Column("analysis_id", sa.String(36), nullable=False),
        sa.Column("amendment_reason", sa.Text()),
        sa.UniqueConstraint("review_number", "revision"),
    )
    op.create_table(
        "reveals",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("review_number", NUMBER, sa.ForeignKey("reviews.number"), nullable=False),
        sa.Column("account_number", NUMBER, sa.ForeignKey("accounts.number"), nullable=False, index=True),
        sa.Column("early", sa.Boolean(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.UniqueConstraint("review_number", "account_number"),
    )
    op.create_table(
        "read_requests",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("review_number", NUMBER, sa.ForeignKey("reviews.number"), nullable=False, index=True),
        sa.Column("asker_number", NUMBER, sa.ForeignKey("accounts.number"), nullable=False),
        sa.Column("colleague_number", NUMBER, sa.ForeignKey("accounts.number"), nullable=False, index=True),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
    )
    _open_reviews_of_earlier_cases()


def _answer_columns() -> list[sa.Column[Any]]:
    return [
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("id", sa.String(36), nullable=False, unique=True),
        sa.Column("review_number", NUMBER, sa.ForeignKey("reviews.number"), nullable=False, index=True),
        sa.Column("account_number", NUMBER, sa.ForeignKey("accounts.number"), nullable=False, index=True),
        sa.Column("task_name", sa.Text(), nullable=False),
        sa.Column("slide_ids", sa.JSON(), nullable=False),
        sa.Column("grade", sa.Text()),
        sa.Column("outside", sa.String(16)),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
    ]


def _open_reviews_of_earlier_cases() -> None:
    """None joins the audit sample, since their verdicts have been seen."""
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    name, panel_size, first_always_flagged = (
        f"json_extract(definition, '$.{path}')" if on_sqlite else f"definition #>> '{{{keys}}}'"
        for path, keys in (("name",) * 2, ("panel_size",) * 2, ("always_flagged[0]", "always_flagged,0"))
    )
    op.execute(f"""
        INSERT INTO reviews (
            case_number, audit_sample, state, urgent, flagged, flag_tells_grade, has_quorum, held_panel_size,
            task_name, position, version, created_at
        )
        SELECT
            cases.number,
            false,
            CASE
                WHEN cases.withdrawn_at IS NOT NULL OR analyses.status IN ('skipped', 'erased') THEN 'closed'
                WHEN analyses.status IN ('queued', 'running') THEN 'waiting'
                ELSE 'reading'
            END,
            analyses.priority = 'urgent',
            analyses.flagged,
            ({first_always_flagged}) IS NOT NULL,
            false,
            CASE
                WHEN cases.withdrawn_at IS NULL AND analyses.status = 'done' AND analyses.flagged
                THEN CAST({panel_size} AS INTEGER) ELSE 0
            END,
            {name},
            coalesce(
                (SELECT min(number) FROM cases AS others WHERE accession_number = cases.accession_number),
                cases.number
            ),
            1,
            cases.created_at
        FROM cases
        JOIN analyses ON analyses.id = cases.current_analysis_id
        JOIN tasks ON tasks.sha256 = analyses.task_sha256
        ORDER BY cases.number
    """)
