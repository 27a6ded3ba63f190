from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradepanel_service.database.base import CreatedAt, RowNumber, Table

MAX_IDENTIFIER_LENGTH = 200


class Case(Table):
    """What gets one grade."""

    __tablename__ = "cases"

    number: Mapped[RowNumber]
    accession: Mapped[str | None] = mapped_column(String(MAX_IDENTIFIER_LENGTH), index=True)
    created_at: Mapped[CreatedAt]

    slides: Mapped[list["Slide"]] = relationship(lazy="selectin", order_by="Slide.number")


class Slide(Table):
    """A slide as it was submitted. Files are named by their hash, so several rows may share one."""

    __tablename__ = "slides"

    number: Mapped[RowNumber]
    case_number: Mapped[int] = mapped_column(ForeignKey(Case.number), index=True)
    sha256: Mapped[str] = mapped_column(String(64), index=True)
    extension: Mapped[str] = mapped_column(String(16))
    size_bytes: Mapped[int]
    given_mpp: Mapped[float | None]
    region_sha256: Mapped[str | None] = mapped_column(String(64))
    region_extension: Mapped[str | None] = mapped_column(String(16))
