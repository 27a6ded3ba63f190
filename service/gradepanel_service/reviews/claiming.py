"""Saying who is looking at a case. A claim steers colleagues elsewhere, and forbids them nothing."""

from datetime import timedelta

from sqlalchemy import ColumnElement, select

from gradepanel_service.context import Service
from gradepanel_service.database.base import now
from gradepanel_service.keys.tables import Account
from gradepanel_service.reviews import schemas
from gradepanel_service.reviews.acting import acting_on
from gradepanel_service.reviews.conditions import asked_of, needs_read_by
from gradepanel_service.reviews.finding import analysis_of
from gradepanel_service.reviews.showing import in_full
from gradepanel_service.reviews.standing import OPEN, claimant_of, voters_of
from gradepanel_service.reviews.tables import Review


def claim(service: Service, caller: Account, case_id: str) -> schemas.Review:
    """Takes or renews it, if the caller has the case to read and no colleague holds it."""
    with acting_on(service, case_id) as (session, analysis):
        review = analysis.case.review
        if review.state in OPEN and caller.number not in voters_of(review):
            _take(service, review, session.get_one(Account, caller.number))
        return in_full(session, analysis, caller)


def release(service: Service, caller: Account, case_id: str) -> schemas.Review:
    with acting_on(service, case_id) as (session, analysis):
        drop_claim(analysis.case.review, caller)
        return in_full(session, analysis, caller)


def claim_next(service: Service, caller: Account, after: str | None) -> schemas.NextCase:
    """A case that a colleague holds comes last, and only if it needs a panel, whose readers need not queue."""
    with service.database.writing() as session:
        held = Review.claimed_until.is_not(None) & (Review.claimed_until > now())
        held &= Review.claimant_number != caller.number
        query = select(Review.number).where(needs_read_by(caller), ~held | Review.flagged)
        order: list[ColumnElement[bool]] = [held]
        if after is not None:
            left = analysis_of(session, after).case.review
            drop_claim(left, caller)
            query = query.where(Review.number != left.number)
            beside = Review.position == left.position
            order += [~beside, beside & (Review.number < left.number)]
        order += [~Review.urgent, ~asked_of(caller)]
        number = session.scalar(query.order_by(*order, Review.position, Review.number).limit(1))
        if number is None:
            return schemas.NextCase(case_id=None)
        review = session.get_one(Review, number)
        _take(service, review, session.get_one(Account, caller.number))
        return schemas.NextCase(case_id=review.case.id)


def drop_claim(review: Review, caller: Account) -> None:
    if review.claimant_number == caller.number:
        review.claimant = review.claimed_until = None


def _take(service: Service, review: Review, reader: Account) -> None:
    if claimant_of(review) in (None, reader):
        review.claimant = reader
        review.claimed_until = now() + timedelta(minutes=service.settings.claim_minutes)
