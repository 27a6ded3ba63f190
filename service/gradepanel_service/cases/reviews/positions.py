"""Finding accessions in the worklist's order, without sorting the cases stored.

The index of reviews holds one run, in order of position, for each state and urgency. Each run is searched by
itself, since a database that is asked for several would sort them whole.
"""

from collections.abc import Sequence
from itertools import product

from sqlalchemy import ColumnElement, bindparam, exists, select
from sqlalchemy.orm import Session

from gradepanel_service.cases.rules.conditions import has_row, read_by
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Accession, Case
from gradepanel_service.infra.tables.reviews import UNSIGNED, ReadRequest, Review, State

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


FEW = 200


def in_accession(part: str) -> ColumnElement[bool]:
    """A position is not enough: an erased case keeps its own, but has left the accession."""
    return has_row(Case.number == Review.case_number, Accession.number == Case.accession_number, _named(part))


def positions_named(session: Session, part: str) -> Positions:
    """Accessions are in the same order as their positions, so the first and the last enclose the rest."""
    of_cases = select(Review.position).join(Case).where(Case.accession_number == Accession.number)
    found = select(of_cases.limit(1).scalar_subquery()).select_from(Accession).where(_named(part))
    oldest = list(session.scalars(found.order_by(Accession.number).limit(FEW + 1)))
    if len(oldest) <= FEW:
        return oldest
    newest = session.scalar(found.order_by(Accession.number.desc()).limit(1))
    return range(oldest[0], (newest or 0) + 1)


def positions_asked_of(session: Session, caller: Account) -> Positions:
    requested = select(ReadRequest.review_number).filter_by(colleague_number=caller.number)
    # The state is tested here, since SQLite would otherwise start from all open cases.
    unread = select(Review.position, Review.state).where(Review.number.in_(requested), ~read_by(caller))
    found = sorted({position for position, state in session.execute(unread) if state in UNSIGNED})
    return found if len(found) <= FEW else range(found[0], found[-1] + 1)


def _named(part: str) -> ColumnElement[bool]:
    return Accession.identifier.icontains(part, autoescape=True)
