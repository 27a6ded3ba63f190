"""Saying who is looking at a case. A claim steers colleagues elsewhere, and forbids them nothing."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import Session

from gradepanel_service.cases.reviews import schemas
from gradepanel_service.cases.reviews.checks import acting_on
from gradepanel_service.cases.reviews.positions import (
    ANY_URGENCY,
    EVERYWHERE,
    Positions,
    first_positions,
    positions_asked_of,
    within,
)
from gradepanel_service.cases.reviews.queries import load_case
from gradepanel_service.cases.reviews.views import review_view
from gradepanel_service.cases.rules import conditions
from gradepanel_service.cases.rules.votes import claimant_of, voters_of
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.base import now
from gradepanel_service.infra.tables.reviews import UNDER_REVIEW, UNSIGNED, Review


def claim(context: Context, caller: Account, case_id: str) -> schemas.Review:
    """Takes or renews it, if the caller has the case to read and no colleague holds it."""
    with acting_on(context, case_id) as (session, analysis):
        review = analysis.case.review
        if review.state in UNSIGNED and caller.number not in voters_of(review):
            _take(context, review, session.get_one(Account, caller.number))
        return review_view(session, analysis, caller)


def release(context: Context, caller: Account, case_id: str) -> schemas.Review:
    with acting_on(context, case_id) as (session, analysis):
        drop_claim(analysis.case.review, caller)
        return review_view(session, analysis, caller)


def claim_next(context: Context, caller: Account, after: str | None) -> schemas.NextCase:
    """A case that a colleague holds comes last, and only if it needs a panel, which need not queue."""
    with context.database.writing() as session:
        wanted, left = conditions.needs_read_by(caller), None
        if after is not None:
            drop_claim(left := load_case(session, after).case.review, caller)
            wanted &= Review.number != left.number
        held = Review.claimed_until.is_not(None) & (Review.claimed_until > now())
        held &= Review.claimant_number != caller.number
        for available in (~held, held & conditions.looks_flagged_to(caller)):
            if review := _first(session, caller, available & wanted, left):
                _take(context, review, session.get_one(Account, caller.number))
                return schemas.NextCase(case_id=review.case.id)
        return schemas.NextCase(case_id=None)


def _first(
    session: Session, caller: Account, wanted: ColumnElement[bool], left: Review | None
) -> Review | None:
    """From the accession just left, then what is urgent, what colleagues asked for, and the rest."""
    asked = positions_asked_of(session, caller), conditions.asked_of(caller)
    turns: list[tuple[Sequence[bool], Positions, ColumnElement[bool]]] = []
    if left is not None:
        turns += [(ANY_URGENCY, [left.position], due) for due in (Review.number > left.number, true())]
    for urgent in (True, False):
        turns += [([urgent], *asked), ([urgent], EVERYWHERE, true())]
    for urgencies, positions, due in turns:
        if first := first_positions(session, UNDER_REVIEW, positions, urgencies, due & wanted, 1):
            here = select(Review.number).where(within(UNDER_REVIEW, first, urgencies), due, wanted)
            return session.get_one(Review, min(session.scalars(here)))
    return None


def drop_claim(review: Review, caller: Account) -> None:
    if review.claimant_number == caller.number:
        review.claimant = review.claimed_until = None


def _take(context: Context, review: Review, reader: Account) -> None:
    if claimant_of(review) in (None, reader):
        review.claimant = reader
        review.claimed_until = now() + timedelta(minutes=context.settings.claim_minutes)
