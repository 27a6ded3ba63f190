from sqlalchemy import String
from sqlalchemy.orm import Mapped, mapped_column

from gradepanel_service.database.base import RowNumber, Table


class Turn(Table):
    """One row, whose lock is the turn to write."""

    __tablename__ = "turns"

    number: Mapped[RowNumber]
    taken: Mapped[int]


class Home(Table):
    """One row, which names the home that holds this database's slides."""

    __tablename__ = "homes"

    id: Mapped[str] = mapped_column(String(36), primary_key=True)
