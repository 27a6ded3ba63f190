from datetime import datetime

from sqlalchemy import ForeignKey, Index, String, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradepanel_service.database.base import CreatedAt, PublicId, RowNumber, Table
from gradepanel_service.events.tables import Event
from gradepanel_service.keys.tables import Account


class Endpoint(Table):
    __tablename__ = "endpoints"

    number: Mapped[RowNumber]
    id: Mapped[PublicId]
    account_number: Mapped[int] = mapped_column(ForeignKey(Account.number), index=True)
    url: Mapped[str] = mapped_column(Text)
    secret: Mapped[str] = mapped_column(String(64))
    last_outcome: Mapped[str | None] = mapped_column(String(64))
    last_attempt_at: Mapped[datetime | None]
    created_at: Mapped[CreatedAt]

    account: Mapped[Account] = relationship()


class Delivery(Table):
    """An event that is owed to an endpoint. The row goes when the endpoint has accepted it."""

    __tablename__ = "deliveries"
    __table_args__ = (Index(None, "endpoint_number", "due_at"),)

    endpoint_number: Mapped[int] = mapped_column(
        ForeignKey(Endpoint.number, ondelete="CASCADE"), primary_key=True
    )
    event_number: Mapped[int] = mapped_column(ForeignKey(Event.number), primary_key=True)
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime | None]
    """Null once it has been given up."""

    event: Mapped[Event] = relationship()
