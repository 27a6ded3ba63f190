from sqlalchemy.orm import Mapped

from gradepanel_service.database.base import RowNumber, Table


class Turn(Table):
    """One row, whose lock is the turn to write."""

    __tablename__ = "turns"

    number: Mapped[RowNumber]
    taken: Mapped[int]
