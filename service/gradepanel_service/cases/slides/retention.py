"""Giving up the files of old slides."""

from datetime import timedelta

from sqlalchemy import exists, select
from sqlalchemy.orm import aliased

from gradepanel_service.auth.audit_log import SERVICE, write_audit
from gradepanel_service.cases.slides.discards import discard
from gradepanel_service.infra.database import Database
from gradepanel_service.infra.tables.base import now
from gradepanel_service.infra.tables.cases import UNFINISHED, Analysis, Case, Slide
from gradepanel_service.infra.tables.reviews import OPEN, Review

BATCH = 200


def expire_slides(database: Database, days: float) -> None:
    """A reviewer needs the accession's other slides too, so one case that awaits review spares them all."""
    other = aliased(Case)
    reviewed_with = (other.number == Case.number) | (other.accession_number == Case.accession_number)
    # A value for each case, so that the planner starts from the accession and not from all open reviews.
    state = select(Review.state).where(Review.case_number == other.number).correlate(other).scalar_subquery()
    due = (
        select(Slide)
        .join(Case)
        .where(Slide.expired_at.is_(None), Slide.created_at < now() - timedelta(days=days))
        .where(~exists().where(reviewed_with, state.in_(OPEN)))
        .where(~exists().where(Analysis.case_number == Case.number, Analysis.status.in_(UNFINISHED)))
    )
    # The search may be long, so it is made without the turn, and each batch is checked again with it.
    with database.transaction() as session:
        numbers = session.scalars(due.with_only_columns(Slide.number)).all()
    for start in range(0, len(numbers), BATCH):
        with database.writing() as session:
            slides = session.scalars(due.where(Slide.number.in_(numbers[start : start + BATCH]))).all()
            for slide in slides:
                slide.expired_at = now()
                discard(session, session.get_one(Case, slide.case_number), slide)
                write_audit(session, SERVICE, "slide.expired", slide.id)
