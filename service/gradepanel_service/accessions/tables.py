from typing import Literal

from sqlalchemy import ForeignKey, Index, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradepanel_service.database.base import CreatedAt, PublicId, RowNumber, Table
from gradepanel_service.keys.tables import Account
from gradepanel_service.text import MAX_IDENTIFIER_LENGTH

AccessionStatus = Literal["open", "complete"]


class Accession(Table):
    __tablename__ = "accessions"
    __table_args__ = (
        UniqueConstraint("identifier", "issuer", "account_number"),
        Index(None, "account_number", "number", "status"),
        Index(None, "status", "number", "account_number"),
    )

    number: Mapped[RowNumber]
    id: Mapped[PublicId]
    account_number: Mapped[int] = mapped_column(ForeignKey(Account.number))
    identifier: Mapped[str] = mapped_column(String(MAX_IDENTIFIER_LENGTH))
    issuer: Mapped[str] = mapped_column(String(MAX_IDENTIFIER_LENGTH))
    """Empty if none was given, since nulls would not count as equal in the constraint."""
    expected_cases: Mapped[int | None]
    status: Mapped[AccessionStatus] = mapped_column(String(16), default="open")
    """As last announced."""
    created_at: Mapped[CreatedAt]

    account: Mapped[Account] = relationship()

    @property
    def page(self) -> str:
        return f"/accessions/{self.id}"
