"""Finding reviews by a part of their accession."""

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session

from gradepanel_service.accessions.tables import Accession
from gradepanel_service.reviews.tables import Review
from gradepanel_service.slides.tables import Case

FEW = 200


def in_accession(session: Session, part: str) -> ColumnElement[bool]:
    """No index finds a part of a name. So accessions are searched first, to say where their reviews lie."""
    named = Accession.identifier.icontains(part, autoescape=True)
    # A position is not enough: an erased case keeps its own, but has left the accession.
    own = exists().where(Case.number == Review.case_number, Accession.number == Case.accession_number, named)
    of_cases = select(Review.position).join(Case).where(Case.accession_number == Accession.number)
    found = select(of_cases.limit(1).scalar_subquery()).select_from(Accession).where(named)
    oldest = session.scalars(found.order_by(Accession.number).limit(FEW + 1)).all()
    if len(oldest) <= FEW:
        return Review.position.in_(oldest) & own.correlate(Review)
    newest = session.scalar(found.order_by(Accession.number.desc()).limit(1))
    return Review.position.between(oldest[0], newest) & own.correlate(Review)
