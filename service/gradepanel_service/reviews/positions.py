"""Finding accessions in the worklist's order, at a cost that does not grow with the cases stored.

The index of reviews holds one run, in order of position, for each state and urgency. Each run is searched by
itself, since a database that is asked for several would sort them whole.
"""

from collections.abc import Sequence
from itertools import product

from sqlalchemy import ColumnElement, bindparam, exists, select
from sqlalchemy.orm import Session

from gradepanel_service.reviews.tables import Review, State

ANY_URGENCY = (True, False)


def within(states: Sequence[State], urgencies: Sequence[bool] = ANY_URGENCY) -> ColumnElement[bool]:
    """It names both of the index's first columns, without which a position can't be looked up."""
    return Review.state.in_(states) & Review.urgent.in_(urgencies)


def first_positions(
    session: Session,
    states: Sequence[State],
    urgencies: Sequence[bool],
    conditions: Sequence[ColumnElement[bool]],
    limit: int,
    *,
    newest: bool = False,
    unless_any: ColumnElement[bool] | None = None,
) -> list[int]:
    """Of the reviews that meet the conditions, less those where some review meets `unless_any`."""
    in_run = (Review.state == bindparam("state")) & (Review.urgent == bindparam("urgent"))
    position = select(Review.position).where(in_run, *conditions).subquery().c.position
    query = select(position).distinct().order_by(position.desc() if newest else position).limit(limit)
    if unless_any is not None:
        query = query.where(~exists().where(Review.position == position, unless_any))
    found: set[int] = set()
    for state, urgent in product(states, urgencies):
        found.update(session.scalars(query, {"state": state, "urgent": urgent}))
    return sorted(found, reverse=newest)[:limit]
