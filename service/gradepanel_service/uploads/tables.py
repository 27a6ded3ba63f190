from datetime import datetime

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from gradepanel_service.database.base import PublicId, RowNumber, Table
from gradepanel_service.keys.tables import Account


class Upload(Table):
    """Its offset is its file's size, which is still right after a crash."""

    __tablename__ = "uploads"

    number: Mapped[RowNumber]
    id: Mapped[PublicId]
    account_number: Mapped[int] = mapped_column(ForeignKey(Account.number), index=True)
    length: Mapped[int]
    extension: Mapped[str] = mapped_column(String(16))
    expires_at: Mapped[datetime]
