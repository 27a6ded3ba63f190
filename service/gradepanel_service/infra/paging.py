"""Keyset paging, which costs the same on the last page as on the first."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session
from sqlalchemy.orm.interfaces import ORMOption

from gradepanel.values import Value
from gradepanel_service.infra.problems import invalid
from gradepanel_service.infra.text import Line

T = TypeVar("T")


class Paging(Value):
    limit: int = Field(default=50, ge=1, le=200)
    cursor: Line | None = Field(default=None, description="The `next_cursor` of the page before")


class Page(BaseModel, Generic[T]):
    items: list[T] = Field(description="Newest first")
    next_cursor: str | None = Field(description="Null on the last page")


def cursor_position(session: Session, table: Any, visible: ColumnElement[bool], cursor: str) -> int:
    """Return the number of the row that a cursor names. The caller must be allowed to see that row."""
    number: int | None = session.scalar(select(table.number).where(visible, table.id == cursor))
    if number is None:
        raise invalid("cursor: Not the next_cursor of any page. Leave it out to start again.")
    return number


def newest_first(
    session: Session,
    table: type[T],
    paging: Paging,
    visible: ColumnElement[bool],
    *filters: Any,
    options: Sequence[ORMOption] = (),
) -> tuple[list[T], str | None]:
    """Return one page of a table that has a `number` and an `id`, and the next page's cursor."""
    columns: Any = table
    # The numbers alone, so that the search never leaves an index.
    query = select(columns.number).where(visible, *filters)
    if paging.cursor is not None:
        query = query.where(columns.number < cursor_position(session, table, visible, paging.cursor))
    numbers = session.scalars(query.order_by(columns.number.desc()).limit(paging.limit + 1)).all()
    wanted = select(columns).where(columns.number.in_(numbers[: paging.limit]))
    rows = list(session.scalars(wanted.order_by(columns.number.desc()).options(*options)).unique())
    return rows, rows[-1].id if len(numbers) > paging.limit else None
