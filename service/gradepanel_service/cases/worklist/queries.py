"""Which reviews are on each list, and the order of their accessions."""

from sqlalchemy import ColumnElement, and_, select, true
from sqlalchemy.orm import Session

from gradepanel_service.cases.rules.blinding import is_blind
from gradepanel_service.cases.rules.flags import flag_for
from gradepanel_service.cases.worklist.schemas import Show, WorklistFilter
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.cases import Accession
from gradepanel_service.infra.tables.reviews import SIGNED, UNDER_REVIEW, Review

ARCHIVES: tuple[Show, ...] = ("signed", "all")
"""These grow without end, so they run from the newest."""
URGENT, ROUTINE = 0, 1

Place = tuple[int, int]
"""An accession's rank, URGENT or ROUTINE, and its position."""


def looks_flagged_to(caller: Account) -> ColumnElement[bool]:
    return and_(flag_for(caller, Review, is_blind(caller, Review)))


def on_list(caller: Account, show: Show) -> ColumnElement[bool]:
    match show:
        case "to_read":
            # A case that only looks flagged is wanted for as long as a flagged one would be.
            short = (Review.state == "reading") | (~Review.has_quorum & looks_flagged_to(caller))
            unread = Review.is_open & Review.state.in_(UNDER_REVIEW) & Review.voters.excludes(caller.number)
            return and_(unread, short | Review.asked.includes(caller.number))
        case "asked":
            return and_(Review.shortlisted, Review.asked.includes(caller.number))
        case "meeting" | "to_sign":
            state = "ready" if show == "to_sign" else "meeting"
            return and_(Review.shortlisted, Review.state == state, ~and_(is_blind(caller, Review)))
        # Blindness hides no doubted case, since those who read it may have left.
        case "doubted":
            return Review.shortlisted & (Review.state == "doubted")
        case "signed":
            return Review.state.in_(SIGNED)
        case "open":
            return and_(Review.is_open)
        case "all":
            return true()


def passes_filters(caller: Account, asked: WorklistFilter) -> ColumnElement[bool]:
    filters = [on_list(caller, asked.show)]
    if asked.task is not None:
        filters.append(Review.task_name == asked.task)
    if asked.urgent is not None:
        filters.append(Review.urgent == asked.urgent)
    if asked.flagged is not None:
        filters.append(looks_flagged_to(caller) if asked.flagged else ~looks_flagged_to(caller))
    if asked.accession is not None:
        named = select(Accession.number).where(
            Accession.identifier.icontains(asked.accession, autoescape=True)
        )
        filters.append(Review.accession_number.in_(named))
    return and_(*filters)


def first_places(
    session: Session, asked: WorklistFilter, passes: ColumnElement[bool], most: int
) -> list[Place]:
    """Select the places that follow the cursor. An accession is urgent if any of its listed cases is."""
    rank, last = map(int, asked.cursor.split("-")) if asked.cursor else (URGENT, -1)
    positions = select(Review.position).where(passes).distinct()
    if asked.show in ARCHIVES:
        earlier = positions.where(Review.position < (last if asked.cursor else 2**62))
        return [
            (ROUTINE, each) for each in session.scalars(earlier.order_by(Review.position.desc()).limit(most))
        ]
    urgent = positions.where(Review.urgent).correlate(None)
    places: list[Place] = []
    for each, query in enumerate((urgent, positions.where(~Review.urgent, Review.position.not_in(urgent)))):
        if each >= rank:
            later = query.where(Review.position > (last if each == rank else -1))
            found = session.scalars(later.order_by(Review.position).limit(most - len(places)))
            places += [(each, position) for position in found]
    return places
