from typing import Any

from sqlalchemy import JSON, Index, String
from sqlalchemy.orm import Mapped, mapped_column

from gradepanel_service.database.base import CreatedAt, RowNumber, Table


class AuditEntry(Table):
    """The migration adds triggers that refuse any change or deletion."""

    __tablename__ = "audit_entries"
    __table_args__ = (Index(None, "subject", "number"),)

    number: Mapped[RowNumber]
    time: Mapped[CreatedAt] = mapped_column(index=True)
    actor: Mapped[str] = mapped_column(String(100))
    role: Mapped[str | None] = mapped_column(String(16))
    action: Mapped[str] = mapped_column(String(64))
    subject: Mapped[str] = mapped_column(String(255))
    details: Mapped[dict[str, Any]] = mapped_column(JSON)
