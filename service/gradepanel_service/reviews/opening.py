"""Giving a new case its review."""

from secrets import SystemRandom

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradepanel_service.reviews.tables import Review
from gradepanel_service.slides.tables import Case


def open_review(session: Session, case: Case, audit_share: float, quorum: int | None = None) -> Review:
    """The audit sample is drawn here, so that neither a verdict nor a submitter has a say in it."""
    session.flush()
    position = None
    if case.accession_number is not None:
        siblings = select(Review.position).join(Case).filter_by(accession_number=case.accession_number)
        position = session.scalar(siblings.limit(1))
    review = Review(
        case=case,
        audit_sample=SystemRandom().random() < audit_share,
        state="waiting",
        urgent=False,
        quorum=quorum,
        position=position or case.number,
    )
    session.add(review)
    return review
