from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, CheckConstraint, ForeignKey, Index, String, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradepanel_service.database.base import CreatedAt, RowNumber, Table
from gradepanel_service.keys.tables import Account
from gradepanel_service.slides.tables import Case

Status = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED: tuple[Status, ...] = ("queued", "running")


class Analysis(Table):
    __tablename__ = "analyses"
    __table_args__ = (
        CheckConstraint("(status = 'done') = (verdict IS NOT NULL)", name="verdict_when_done"),
        CheckConstraint("flagged OR status = 'done'", name="only_a_verdict_clears"),
        *(Index(None, column, "number") for column in ("account_number", "status", "model", "flagged")),
    )

    number: Mapped[RowNumber]
    """Orders the analyses. It is never shown, since it would tell one client how much the others submit."""
    id: Mapped[str] = mapped_column(String(36), unique=True)
    account_number: Mapped[int] = mapped_column(ForeignKey(Account.number))
    case_number: Mapped[int] = mapped_column(ForeignKey(Case.number), index=True)
    model: Mapped[str] = mapped_column(String(255))
    samples: Mapped[int | None]
    panel: Mapped[str | None] = mapped_column(Text)

    status: Mapped[Status] = mapped_column(String(16))
    flagged: Mapped[bool]
    worker_id: Mapped[str | None] = mapped_column(String(32))
    device: Mapped[str | None] = mapped_column(String(16))
    model_version: Mapped[str | None] = mapped_column(Text)
    verdict: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    error: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))

    created_at: Mapped[CreatedAt]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    case: Mapped[Case] = relationship(lazy="joined", innerjoin=True)
