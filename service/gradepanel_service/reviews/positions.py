"""Finding accessions in the worklist's order, without sorting the cases stored.

The index of reviews holds one run, in order of position, for each state and urgency. Each run is searched by
itself, since a database that is asked for several would sort them whole.
"""

from collections.abc import Sequence
from itertools import product

from sqlalchemy import ColumnElement, bindparam, exists, select
from sqlalchemy.orm import Session

from gradepanel_service.reviews.tables import Review, State

ANY_URGENCY = (True, False)
Positions = range | list[int]
"""Where to look. A query gets a list or a range and never both, or SQLite would walk the range."""
EVERYWHERE = range(2**62)


def overlap(positions: Positions, others: Positions) -> Positions:
    if isinstance(positions, list):
        return [position for position in positions if position in others]
    if isinstance(others, list):
        return overlap(others, positions)
    return range(max(positions.start, others.start), min(positions.stop, others.stop))


def within(
    states: Sequence[State], positions: Positions, urgencies: Sequence[bool] = ANY_URGENCY
) -> ColumnElement[bool]:
    """It names both of the index's first columns, without which a position can't be looked up."""
    return Review.state.in_(states) & Review.urgent.in_(urgencies) & _at(positions)


def first_positions(
    session: Session,
    states: Sequence[State],
    positions: Positions,
    urgencies: Sequence[bool],
    wanted: ColumnElement[bool],
    limit: int,
    *,
    newest: bool = False,
    unless_urgent: bool = False,
) -> list[int]:
    """Of the reviews that are wanted. `unless_urgent` leaves out those that also have an urgent one."""
    in_run = (Review.state == bindparam("state")) & (Review.urgent == bindparam("urgent"))
    position = select(Review.position).where(in_run, _at(positions), wanted).subquery().c.position
    query = select(position).distinct().order_by(position.desc() if newest else position).limit(limit)
    if unless_urgent:
        beside = Review.state.in_(states) & Review.urgent.in_([True]) & (Review.position == position)
        query = query.where(~exists().where(beside, wanted))
    found: set[int] = set()
    for state, urgent in product(states, urgencies) if positions else ():
        found.update(session.scalars(query, {"state": state, "urgent": urgent}))
    return sorted(found, reverse=newest)[:limit]


def _at(positions: Positions) -> ColumnElement[bool]:
    if isinstance(positions, list):
        return Review.position.in_(positions)
    return Review.position.between(positions.start, positions.stop - 1)
