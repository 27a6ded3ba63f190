from sqlalchemy import String, Text
from sqlalchemy.orm import Mapped, mapped_column

from gradepanel_service.database.base import Table


class Tally(Table):
    """One running total of a metric."""

    __tablename__ = "tallies"

    metric: Mapped[str] = mapped_column(String(64), primary_key=True)
    labels: Mapped[str] = mapped_column(Text, primary_key=True)
    """The labels' values, as a JSON list."""
    part: Mapped[str] = mapped_column(String(16), primary_key=True)
    """`sum`, or the upper bound of one of a histogram's buckets."""
    value: Mapped[float]
