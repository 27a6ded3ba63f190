from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from sqlalchemy import ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradepanel_service.accessions.tables import Accession
from gradepanel_service.database.base import CreatedAt, PublicId, RowNumber, Table
from gradepanel_service.keys.tables import Account
from gradepanel_service.text import MAX_IDENTIFIER_LENGTH

if TYPE_CHECKING:
    from gradepanel_service.reviews.tables import Review

Opaque = Annotated[str | None, mapped_column(String(MAX_IDENTIFIER_LENGTH))]


class Case(Table):
    """What gets one grade."""

    __tablename__ = "cases"

    number: Mapped[RowNumber]
    id: Mapped[PublicId]
    account_number: Mapped[int] = mapped_column(ForeignKey(Account.number))
    accession_number: Mapped[int | None] = mapped_column(ForeignKey(Accession.number), index=True)
    specimen: Mapped[Opaque]
    site: Mapped[Opaque]
    patient_key: Mapped[Opaque]
    current_analysis_id: Mapped[str | None] = mapped_column(String(36))
    """The analysis that counts. It is no foreign key, since analyses refer to cases."""
    created_at: Mapped[CreatedAt]
    withdrawn_at: Mapped[datetime | None]

    account: Mapped[Account] = relationship()
    accession: Mapped[Accession | None] = relationship(lazy="joined")
    slides: Mapped[list["Slide"]] = relationship(
        lazy="selectin", order_by="Slide.number", cascade="all, delete-orphan"
    )
    review: Mapped["Review"] = relationship(back_populates="case")


class Slide(Table):
    """A slide as it was submitted. Files are named by their hash, so several rows may share one."""

    __tablename__ = "slides"
    __table_args__ = (Index(None, "expired_at", "created_at"),)

    number: Mapped[RowNumber]
    id: Mapped[PublicId]
    case_number: Mapped[int] = mapped_column(ForeignKey(Case.number), index=True)
    sha256: Mapped[str] = mapped_column(String(64), index=True)
    extension: Mapped[str] = mapped_column(String(16))
    size_bytes: Mapped[int]
    given_mpp: Mapped[float | None]
    region_sha256: Mapped[str | None] = mapped_column(String(64), index=True)
    region_extension: Mapped[str | None] = mapped_column(String(16))
    block: Mapped[Opaque]
    barcode: Mapped[Opaque] = mapped_column(index=True)
    stain: Mapped[Opaque]
    graded: Mapped[bool]
    """False for another stain, which is only shown."""
    created_at: Mapped[CreatedAt]
    expired_at: Mapped[datetime | None]
    """When retention gave up its file."""


class Discard(Table):
    """A hash whose files are to go unless a slide still needs them. It makes deletion survive a crash."""

    __tablename__ = "discards"

    number: Mapped[RowNumber]
    sha256: Mapped[str] = mapped_column(String(64))
    created_at: Mapped[CreatedAt]
